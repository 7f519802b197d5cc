"""The same server, reached through the openai SDK's client. Importing the SDK takes over half a second."""

import logging

import httpx2
import openai

from judgeboard.judges.providers.http import Server


class SdkServer(Server):
    def __init__(self, kind: str, url: str, start_advice: str) -> None:
        super().__init__(kind, url, start_advice)
        logging.getLogger("openai").setLevel(logging.WARNING)  # Its debug log holds request bodies.
        # With no key given, the SDK would send the user's OPENAI_API_KEY.
        self._client = openai.OpenAI(
            base_url=self.url, api_key="unused", max_retries=0, http_client=self._http
        )

    def _send(self, url: httpx2.URL, content: bytes | None, timeout: httpx2.Timeout) -> httpx2.Response:
        options: openai.RequestOptions = {"timeout": timeout}
        try:
            if content is None:
                return self._client.get(str(url), cast_to=httpx2.Response, options=options)
            return self._client.post(str(url), cast_to=httpx2.Response, content=content, options=options)
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            failure = error.__cause__ or error
        raise failure  # Outside the handler, so that it keeps its own cause, such as a certificate's fault.
