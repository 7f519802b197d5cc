"""JSON over HTTP, with no way of diverting a call."""

import json
import re
import ssl
from base64 import b64encode
from http.client import HTTPException
from typing import Any
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from judgeboard.judges.deadline import check_deadline, seconds_left
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers.connections import Connections, NotConnected, Response
from judgeboard.judges.providers.destinations import is_loopback
from judgeboard.judges.providers.provider import REPLY_SECONDS, Destination
from judgeboard.judges.providers.refusals import ServerRefusal, complaint_in, not_a_reply
from judgeboard.storage.errors import InputError

LOOKUP_SECONDS = 10
_USUAL_PORTS = {"http": 80, "https": 443}
_URL_MARKS = "%/:@!$&'()*+,;=?"


class Server:
    def __init__(self, kind: str, url: str, start_advice: str, key: str | None = None) -> None:
        try:
            parts = urlsplit(url)
            self._host, self._port = parts.hostname or "", parts.port or _USUAL_PORTS[parts.scheme]
            if parts.scheme not in _USUAL_PORTS or not re.fullmatch(r"[\w.:%-]+", self._host):
                raise ValueError
        except (KeyError, ValueError):
            raise InputError(f"The address of {kind} must look like http://127.0.0.1:8000.") from None
        written = f"[{self._host}]" if ":" in self._host else self._host
        self._addresses = [written] * (self._port == _USUAL_PORTS[parts.scheme]) + [f"{written}:{self._port}"]
        self.name = f"{kind} at {self._addresses[0]}"
        self.origin = f"{parts.scheme}://{self._addresses[0]}"
        self.path = quote(parts.path.rstrip("/"), _URL_MARKS)
        self._query = parts.query and f"?{quote(parts.query, _URL_MARKS)}"
        self._start_advice = start_advice
        self._headers = {"Content-Type": "application/json", "User-Agent": "judgeboard"}
        self._headers |= self._credentials(parts, (key or "").strip())
        self._connections = Connections(self._host, self._port, secure=parts.scheme == "https")

    def _credentials(self, url: SplitResult, key: str) -> dict[str, str]:
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"The key for {self.name} holds a character that a key cannot. Copy it again.")
        if url.username or url.password:
            login = unquote(f"{url.username}:{url.password or ''}")
            return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}
        if not key:
            return {}
        is_azure = "api-version" in parse_qs(url.query)
        return {"Authorization": f"Bearer {key}"} | ({"api-key": key} if is_azure else {})

    def destinations(self) -> list[Destination]:
        if is_loopback(self._host):
            return []
        origins = [f"{self.origin.partition(':')[0]}://{address}" for address in self._addresses]
        return [Destination(self._host, (*self._addresses, *origins, *(one + self.path for one in origins)))]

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
        try:
            reply = self._send(path + self._query, content, seconds)
        except (OSError, HTTPException) as error:
            raise self._connection_failure(error, seconds) from None
        if not 200 <= reply.status < 300:
            raise _refusal(reply.status, reply)
        try:
            found = json.loads(reply.body)
        except (ValueError, RecursionError):
            return None
        if not isinstance(found, dict):
            return None
        # A gateway that has already sent its 200 can only report a failure in the body.
        if isinstance(failure := found.get("error"), dict) and failure.get("code") in range(400, 600):
            raise _refusal(int(failure["code"]), reply)
        return found

    def _send(self, target: str, content: bytes | None, seconds: float) -> Response:
        return self._connections.exchange(target, self._headers, content, seconds)

    def _connection_failure(self, error: Exception, seconds: float) -> JudgeError:
        if isinstance(error, TimeoutError):
            return JudgeError(Cause.TIMEOUT, f"{self.name} did not answer within {seconds:.0f} seconds.")
        if not isinstance(error, NotConnected):
            return JudgeError(Cause.UNREACHABLE, f"{self.name} dropped the connection. {self._start_advice}")
        cause = error.__cause__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return JudgeError(
                Cause.SETUP,
                f"The certificate of {self.name} is not trusted: {str(cause.verify_message).rstrip('.')}. "
                "If a private authority signed it, set SSL_CERT_FILE to that authority's certificate.",
            )
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
            advice = "If it serves plain HTTP, start its address with http://."
            return JudgeError(Cause.SETUP, f"{self.name} did not agree to a secure connection. {advice}")
        return JudgeError(Cause.UNREACHABLE, f"{self.name} cannot be reached. {self._start_advice}")


def _refusal(status: int, reply: Response) -> ServerRefusal:
    return ServerRefusal(status, complaint_in(reply.body.decode(errors="replace")), reply.headers)
