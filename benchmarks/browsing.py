"""What the console's benchmarks share: a slow tunnel, and timing a click as the visitor sees it."""

import asyncio
import threading
from collections.abc import Callable

from playwright.sync_api import Page

from tests.support import processes

_ONE_WAY_SECONDS, _BYTES_A_SECOND = 0.05, 5e6 / 8
# Resolves at the frame after the script's run has ended and the reader has caught up, with the time since the click.
_WATCH = """() => { window.drawn = new Promise(resolve => {
    const app = document.querySelector('[data-testid="stApp"]');
    let clicked, ran;
    for (const kind of ['pointerdown', 'keydown'])
        addEventListener(kind, () => clicked = performance.now(), {once: true, capture: true});
    new MutationObserver((_, observer) => {
        if (app.dataset.testScriptState !== 'notRunning') ran = true;
        else if (ran && !app.querySelector('.jb-reader[aria-busy="true"]')) {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - clicked)));
        }
    }).observe(app, {attributeFilter: ['data-test-script-state', 'aria-busy'], subtree: true});
}) }"""


def timed(page: Page, click: Callable[[], object]) -> float:
    """Seconds from a click or key press that reaches the console until its answer is drawn."""
    page.evaluate(_WATCH)
    click()
    return page.evaluate("Promise.race([window.drawn, new Promise((_, no) => setTimeout(no, 60000))])") / 1000


class Tunnel:
    """A loopback relay with a 100 ms round trip and 5 Mbit/s each way."""

    def __init__(self, url: str) -> None:
        self.sent, self._target, port = 0, int(url.rpartition(":")[2]), processes.free_port()
        self.url, self._free_at = f"http://127.0.0.1:{port}", [0.0, 0.0]
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(
            asyncio.start_server(self._connect, "127.0.0.1", port), loop
        ).result()

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        replies, requests = await asyncio.open_connection("127.0.0.1", self._target)
        await asyncio.gather(
            self._carry(reader, requests, 0), self._carry(replies, writer, 1), return_exceptions=True
        )

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, way: int) -> None:
        loop = asyncio.get_running_loop()
        while chunk := await reader.read(16384):
            self.sent += len(chunk)
            self._free_at[way] = max(self._free_at[way], loop.time()) + len(chunk) / _BYTES_A_SECOND
            loop.call_at(self._free_at[way] + _ONE_WAY_SECONDS, writer.write, chunk)
        loop.call_at(max(self._free_at[way], loop.time()) + 2 * _ONE_WAY_SECONDS, writer.close)
