"""A real `judgeboard api` process, and a client that holds its token."""

import os
from contextlib import contextmanager

import httpx

from tests.support.processes import JUDGEBOARD, free_port, serving

TOKEN = "a-token-for-tests"


@contextmanager
def gate_service(folder, *arguments, judge="openai-compat:m", port=None, **environment):
    """Yields the client. Its `process` is the server's."""
    port = port or free_port()
    words = [JUDGEBOARD, "api", "--port", str(port), "--judge", judge, "--workers", "0", *map(str, arguments)]
    settings = os.environ | {"JUDGEBOARD_API_TOKEN": TOKEN} | environment
    with (
        serving(words, port, folder / "api.log", cwd=folder, env=settings) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {TOKEN}"},
            timeout=90,
            trust_env=False,
        ) as client,
    ):
        client.process = process
        yield client
