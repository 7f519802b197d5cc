"""Kept-alive connections to one server, for many threads."""

import os
import ssl
from collections import deque

import httpx2

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.storage.errors import InputError

_MAX_REPLY_BYTES = 10_000_000


class Connections(httpx2.BaseTransport):
    """Each call borrows a connection of its own. httpx's shared pool polls every idle socket on every call."""

    def __init__(self, url: httpx2.URL) -> None:
        # Loading the certificate store is slow, and plain HTTP never consults it.
        self._trust = (
            _trusted_authorities() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._idle: deque[httpx2.HTTPTransport] = deque()

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = httpx2.HTTPTransport(verify=self._trust, trust_env=False)
        try:
            response = connection.handle_request(request)
            body = httpx2.ByteStream(_read(response))
            return httpx2.Response(response.status_code, headers=response.headers, stream=body)
        finally:
            self._idle.append(connection)


def _read(response: httpx2.Response) -> bytes:
    """A read timeout restarts with every byte, so it never ends a reply that trickles."""
    received = bytearray()
    try:
        for chunk in response.iter_raw():
            check_deadline()
            received += chunk
            if len(received) > _MAX_REPLY_BYTES:
                raise JudgeError(Cause.BAD_REPLY, f"The reply is over {_MAX_REPLY_BYTES // 1_000_000} MB.")
    finally:
        response.close()
    return bytes(received)


def _trusted_authorities() -> ssl.SSLContext:
    """Those in SSL_CERT_FILE or SSL_CERT_DIR, or else the system's."""
    try:
        return httpx2.create_ssl_context(trust_env=True)
    except OSError:
        named = os.environ.get("SSL_CERT_FILE", "")
        raise InputError(
            f"SSL_CERT_FILE must name a file of PEM certificates, and {named} is not one."
        ) from None
