"""The same server, reached through the openai SDK's client. Importing the SDK takes over half a second."""

import logging

import httpx2
import openai

from judgeboard.judges.providers.connections import Connections, Response
from judgeboard.judges.providers.http import Server


class SdkServer(Server):
    def __init__(self, kind: str, url: str, start_advice: str) -> None:
        super().__init__(kind, url, start_advice)
        logging.getLogger("openai").setLevel(logging.WARNING)  # Its debug log holds request bodies.
        transport = _Transport(self._connections, self._headers)
        http = httpx2.Client(transport=transport, trust_env=False, follow_redirects=False)
        # With no key given, the SDK would take the user's OPENAI_API_KEY.
        self._client = openai.OpenAI(base_url=self.origin, api_key="unused", max_retries=0, http_client=http)

    def _send(self, target: str, content: bytes | None, seconds: float) -> Response:
        options: openai.RequestOptions = {"timeout": seconds}
        try:
            if content is None:
                reply = self._client.get(target, cast_to=httpx2.Response, options=options)
            else:
                reply = self._client.post(target, cast_to=httpx2.Response, content=content, options=options)
        except openai.APIStatusError as error:
            reply = error.response
        except openai.APIConnectionError as error:
            failure = error.__cause__ or error
            raise failure from failure.__cause__
        return Response(reply.status_code, dict(reply.headers), reply.content)


class _Transport(httpx2.BaseTransport):
    def __init__(self, connections: Connections, headers: dict[str, str]) -> None:
        self._connections, self._headers = connections, headers

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        target, seconds = request.url.raw_path.decode(), request.extensions["timeout"]["read"]
        reply = self._connections.exchange(target, self._headers, request.content or None, seconds)
        headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in reply.headers.items()]
        return httpx2.Response(reply.status, headers=headers, stream=httpx2.ByteStream(reply.body))
