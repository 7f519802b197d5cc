"""A process that judges for the HTTP gate. It stores nothing, and ends when the gate closes its input."""

import gc
import os
import pickle
import signal
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from judgeboard.api.current import CurrentGate
from judgeboard.judges.gate.enquiry import Enquiry

LENGTH = struct.Struct("!I")


def framed(message: object) -> bytes:
    """Only ever sent between the gate and its own children, over their pipes."""
    content = pickle.dumps(message)
    return LENGTH.pack(len(content)) + content


def _received(pipe: BinaryIO) -> Any:
    try:
        return pickle.loads(pipe.read(LENGTH.unpack(pipe.read(LENGTH.size))[0]))
    except (struct.error, EOFError, pickle.UnpicklingError):
        os._exit(0)  # The gate has gone, so nobody waits for the calls under way.


def main() -> None:
    # systemd and Ctrl-C signal every process, but the gate needs this one until its last call is answered.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, signal.SIG_IGN)
    replies, writing = sys.stdout.buffer, threading.Lock()
    sys.stdout = sys.stderr
    configure, concurrency = _received(sys.stdin.buffer)
    gate, threads = CurrentGate(configure), ThreadPoolExecutor(concurrency)

    def send(message: object) -> None:
        content = framed(message)
        with writing:
            replies.write(content)
            replies.flush()

    def decide(number: int, enquiry: Enquiry) -> None:
        try:
            send((number, gate().decide(enquiry)))
        except Exception:
            send((number, None))  # The gate tries the case itself, and so can report the fault.

    gc.freeze()
    threads.submit(send, "ready")
    while True:
        threads.submit(decide, *_received(sys.stdin.buffer))


if __name__ == "__main__":
    main()
