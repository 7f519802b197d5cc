"""`judgeboard serve`"""

import argparse
import os
import socket
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from judgeboard.cli import terminal
from judgeboard.storage.errors import InputError

_ROOT = Path(__file__).parents[1]
SLOW_IMPORTS = (
    "altair",
    "pandas",
    "streamlit.emojis",
    "judgeboard.judges.builtin.gate.judge",
    "judgeboard.judges.providers.ollama",
    "judgeboard.judges.providers.sdk",
    "judgeboard.pages.components.frame",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=terminal.between(int, 1, 65535), default=8501, metavar="N")
    parser.add_argument(
        "--only", choices=("payments", "clinical"), help="serve one half, deep links included"
    )


def run(options: argparse.Namespace) -> int:
    import streamlit as st
    from starlette.middleware import Middleware
    from starlette.middleware.gzip import GZipMiddleware

    from judgeboard.judges.samples import offer_samples
    from judgeboard.pages.components import access
    from judgeboard.storage.database import open_database

    _require_free(options.port)
    offer_samples(open_database())
    for slow in SLOW_IMPORTS:
        with suppress(ImportError):
            import_module(slow)  # Now, so that no visitor waits for them.
    if options.only:
        os.environ[access.HALF_SETTING] = options.only
    access.harden_streamlit()
    # Given here, the settings outrank environment variables and any other config file.
    shipped = tomllib.loads((_ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    config = dict(_dotted(shipped)) | {"server.port": options.port, "logger.hideWelcomeMessage": True}
    sys.argv = [str(_ROOT / "app.py")]
    terminal.tell(f"Judgeboard is at http://127.0.0.1:{options.port}")
    # Streamlit sends its 3 MB of scripts uncompressed, which is slow through a tunnel.
    middleware = [Middleware(access.LoopbackOnly), Middleware(GZipMiddleware, compresslevel=1)]
    st.App(sys.argv[0], middleware=middleware).run(config=config)
    return terminal.DONE


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
