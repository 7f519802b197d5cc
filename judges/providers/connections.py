"""Kept-alive connections to one server, for many threads. They know nothing of proxies or redirects.

This is the standard library's client because, against a quick judge, httpx's took three times the CPU.
"""

import os
import select
import ssl
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection, IncompleteRead

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers.provider import CONNECT_SECONDS
from judgeboard.storage.errors import InputError

_MAX_REPLY_BYTES = 10_000_000
_IDLE_SECONDS = 4
"""Under the five after which vLLM and llama.cpp hang up."""


class NotConnected(OSError):
    """Nothing was sent. Its cause says why."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes


class Connections:
    def __init__(self, host: str, port: int, *, secure: bool) -> None:
        self._host, self._port = host, port
        self._trust = _trusted_authorities() if secure else None
        self._idle: deque[tuple[HTTPConnection, float]] = deque()

    def exchange(
        self, target: str, headers: Mapping[str, str], body: bytes | None, seconds: float
    ) -> Response:
        """POST `body`, or GET with none. Raises OSError or HTTPException."""
        connection = self._idle_one() or self._new_one(min(seconds, CONNECT_SECONDS))
        try:
            connection.sock.settimeout(seconds)
            with suppress(
                ConnectionError
            ):  # A server may refuse a body, and say why, before it has all of it.
                connection.request("POST" if body else "GET", target, body, headers)
            with connection.getresponse() as reply:
                named = {name.lower(): value for name, value in reply.headers.items()}
                response = Response(reply.status, named, _read(reply))
        except BaseException:
            connection.close()
            raise
        if connection.sock:
            self._idle.append((connection, time.monotonic()))
        return response

    def _idle_one(self) -> HTTPConnection | None:
        with suppress(IndexError):
            while True:
                connection, since = self._idle.pop()
                if time.monotonic() - since < _IDLE_SECONDS and _is_silent(connection):
                    return connection
                connection.close()
        return None

    def _new_one(self, seconds: float) -> HTTPConnection:
        connection = (
            HTTPSConnection(self._host, self._port, timeout=seconds, context=self._trust)
            if self._trust
            else HTTPConnection(self._host, self._port, timeout=seconds)
        )
        try:
            connection.connect()
        except (OSError, UnicodeError) as error:
            connection.close()
            raise NotConnected from error
        return connection


def _is_silent(connection: HTTPConnection) -> bool:
    """An idle connection has something to read only when the server has closed it."""
    if not hasattr(select, "poll"):  # Windows
        return not select.select([connection.sock], [], [], 0)[0]
    poll = select.poll()
    poll.register(connection.sock, select.POLLIN)
    return not poll.poll(0)


def _read(reply: HTTPResponse) -> bytes:
    """A read timeout restarts with every byte, so it never ends a reply that trickles."""
    received = bytearray()
    while chunk := reply.read1(65_536):
        check_deadline()
        received += chunk
        if len(received) > _MAX_REPLY_BYTES:
            raise JudgeError(Cause.BAD_REPLY, f"The reply is over {_MAX_REPLY_BYTES // 1_000_000} MB.")
    if reply.length:
        raise IncompleteRead(b"")
    return bytes(received)


def _trusted_authorities() -> ssl.SSLContext:
    """Those in SSL_CERT_FILE or SSL_CERT_DIR, or else the system's, which httpx finds on every platform."""
    import httpx2

    try:
        return httpx2.create_ssl_context(trust_env=True)
    except OSError:
        named = os.environ.get("SSL_CERT_FILE", "")
        raise InputError(
            f"SSL_CERT_FILE must name a file of PEM certificates, and {named} is not one."
        ) from None
