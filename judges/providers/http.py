"""JSON over HTTP, with every way of diverting a call turned off."""

import json
import ssl
from functools import lru_cache
from typing import Any

import httpx2

from judgeboard.judges.deadline import check_deadline, seconds_left
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers.connections import Connections
from judgeboard.judges.providers.destinations import is_loopback
from judgeboard.judges.providers.provider import CONNECT_SECONDS, REPLY_SECONDS, Destination
from judgeboard.judges.providers.refusals import ServerRefusal, complaint_in, not_a_reply
from judgeboard.storage.errors import InputError

LOOKUP_SECONDS = 10


class Server:
    def __init__(self, kind: str, url: str, start_advice: str, key: str | None = None) -> None:
        try:
            self.url = httpx2.URL(url)
        except httpx2.InvalidURL:
            self.url = httpx2.URL()
        if self.url.scheme not in ("http", "https") or not self.url.host:
            raise InputError(f"The address of {kind} must look like http://127.0.0.1:8000.")
        self.name = f"{kind} at {self.url.netloc.decode()}"
        self.path = self.url.path.rstrip("/")
        self._start_advice = start_advice
        self._http = httpx2.Client(
            transport=Connections(self.url),
            headers={"Content-Type": "application/json", **self._signed_with((key or "").strip())},
            trust_env=False,
            follow_redirects=False,
        )

    def _signed_with(self, key: str) -> dict[str, str]:
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key for {self.name} holds a character that a key cannot. Copy it again.")
        if not key:
            return {}
        is_azure = "api-version" in self.url.params
        return {"Authorization": f"Bearer {key}"} | ({"api-key": key} if is_azure else {})

    def destinations(self) -> list[Destination]:
        if is_loopback(self.url.host):
            return []
        address = self.url.netloc.decode()
        origin = f"{self.url.scheme}://{address}"
        return [Destination(self.url.host, (address, origin, origin + self.path))]

    def call(
        self, path: str, body: dict[str, Any] | None = None, seconds: float = REPLY_SECONDS
    ) -> dict[str, Any]:
        """POST `body`, or GET with none. `path` starts at the server's root. Raises ServerRefusal on an error."""
        found = self._fetch(path, body, seconds)
        if found is None:
            raise not_a_reply(self.name)
        return found

    def look_up(
        self, path: str, body: dict[str, Any] | None = None, seconds: float = LOOKUP_SECONDS
    ) -> dict[str, Any]:
        """A fact about the server, or {} where the route is absent, barred, or answered with a web page."""
        try:
            return self._fetch(path, body, seconds) or {}
        except ServerRefusal as refusal:
            if refusal.status == 501 or (refusal.status < 500 and refusal.status not in (408, 429)):
                return {}
            raise refusal.explained(self.name, clinical=False) from None

    def _fetch(self, path: str, body: dict[str, Any] | None, seconds: float) -> dict[str, Any] | None:
        check_deadline()
        seconds = min(seconds, seconds_left() + 1)
        content = None if body is None else json.dumps(body).encode()
        timeout = httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        try:
            reply = self._send(_with_path(self.url, path), content, timeout)
        except httpx2.RequestError as error:
            raise self._connection_failure(error, seconds) from None
        if not reply.is_success:
            raise ServerRefusal(reply.status_code, complaint_in(reply.text), reply.headers)
        try:
            found = json.loads(reply.content)
        except (ValueError, RecursionError):
            return None
        if not isinstance(found, dict):
            return None
        # A gateway that has already sent its 200 can only report a failure in the body.
        if isinstance(failure := found.get("error"), dict) and failure.get("code") in range(400, 600):
            raise ServerRefusal(int(failure["code"]), complaint_in(reply.text), reply.headers)
        return found

    def _send(self, url: httpx2.URL, content: bytes | None, timeout: httpx2.Timeout) -> httpx2.Response:
        return self._http.request("POST" if content else "GET", url, content=content, timeout=timeout)

    def _connection_failure(self, error: httpx2.RequestError, seconds: float) -> JudgeError:
        if isinstance(error, httpx2.ReadTimeout):
            return JudgeError(Cause.TIMEOUT, f"{self.name} did not answer within {seconds:.0f} seconds.")
        if not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            return JudgeError(Cause.UNREACHABLE, f"{self.name} dropped the connection. {self._start_advice}")
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return JudgeError(
                Cause.SETUP,
                f"The certificate of {self.name} is not trusted: {str(cause.verify_message).rstrip('.')}. "
                "If a private authority signed it, set SSL_CERT_FILE to that authority's certificate.",
            )
        if cause and not isinstance(cause, ssl.SSLEOFError):
            advice = "If it serves plain HTTP, start its address with http://."
            return JudgeError(Cause.SETUP, f"{self.name} did not agree to a secure connection. {advice}")
        return JudgeError(Cause.UNREACHABLE, f"{self.name} cannot be reached. {self._start_advice}")


@lru_cache(maxsize=128)
def _with_path(url: httpx2.URL, path: str) -> httpx2.URL:
    """Keeps the query, such as `?api-version=`."""
    return url.copy_with(path=path)
