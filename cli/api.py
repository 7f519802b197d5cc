"""`judgeboard api`"""

import argparse
import gc
import signal
import socket
from functools import partial

from judgeboard.cli import terminal
from judgeboard.cli.gate import add_gate_options, configured_gate
from judgeboard.storage.errors import InputError

_HOST = "127.0.0.1"
_IDLE_SECONDS = 75
"""Longer than clients and proxies keep a connection, so that none is closed just as it is reused."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=terminal.between(int, 1, 65535), default=8600, metavar="N", help="default: 8600"
    )
    add_gate_options(parser)
    parser.add_argument(
        "--concurrency",
        type=terminal.between(int, 1, 256),
        metavar="N",
        help="calls judged at once (default: 2 for builtin, 4 for Ollama, else 64)",
    )
    parser.add_argument(
        "--queue",
        type=terminal.between(int, 0, 4096),
        default=128,
        metavar="N",
        help="calls that may wait before more get a 503 (default: 128)",
    )
    parser.add_argument(
        "--workers",
        type=terminal.between(int, 0, 32),
        metavar="N",
        help="extra processes that judge in a rush (default: 0 for builtin, else one a core, up to 4)",
    )


def run(options: argparse.Namespace) -> int:
    import uvicorn

    from judgeboard.api.app import build_app
    from judgeboard.api.current import CurrentGate
    from judgeboard.api.service import Service
    from judgeboard.api.tokens import load_token
    from judgeboard.api.turns import Turns, usual_concurrency
    from judgeboard.api.workers import Workers, usual_workers
    from judgeboard.storage.database import open_database

    with _reserved(options.port) as port:
        token, current = load_token(open_database()), CurrentGate(partial(configured_gate, options))
        gate = current.latest
        terminal.tell(f"Judge: {gate.judge.name}. {gate.judge_accuracy}")
        gate.judge.prepare()
        concurrency = options.concurrency or usual_concurrency(gate)
        count = usual_workers(gate) if options.workers is None else options.workers
        service = Service(
            current, Turns(concurrency, options.queue), Workers(count, current.configure, concurrency)
        )
        config = uvicorn.Config(
            build_app(service, token),
            log_level="warning",
            access_log=False,
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
        )
        server = uvicorn.Server(config)
        # Having finished the calls in flight, uvicorn raises the signal again. This makes that a clean exit.
        signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
        port.listen(config.backlog)
        terminal.tell(f"The gate is at http://{_HOST}:{options.port}, and its token is in {token.kept_in}.")
        gc.freeze()  # What start-up made is never garbage, and walking it again would stall calls.
        server.run([port])
    return terminal.DONE


def _reserved(number: int) -> socket.socket:
    """Bound now, so that a port in use is reported before a model is loaded."""
    port = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        port.bind((_HOST, number))
    except OSError:
        port.close()
        raise InputError(f"Port {number} is in use or not allowed. Choose another with --port.") from None
    return port
