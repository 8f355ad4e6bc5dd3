"""One Chromium for a run, started by the first page that needs it."""

from __future__ import annotations

import asyncio
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import product

from playwright import async_api as playwright

from selheal_action.fetch.results import STOPPED, FetchError
from selheal_action.fetch.secrets import PREFIX, redact
from selheal_action.fetch.tab import Rendered, Tab

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MAX_TABS = 4
REQUEST_THREADS = 24
_FLAGS = (
    # Every request is answered by selheal's own client. Whatever slips past that finds no network.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--js-flags=--max-old-space-size=512",
)


class Browser:
    """Playwright belongs to one thread, so it has its own, and other threads hand their pages to it."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(REQUEST_THREADS))
        # Each failure reaches its page's result. asyncio would also print it, with the URL's secrets.
        self._loop.set_exception_handler(lambda *_: None)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._tabs, self._starting = asyncio.Semaphore(MAX_TABS), asyncio.Lock()
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None
        self._rendering: set[asyncio.Task[object] | None] = set()

    def start(self, tab: Tab) -> Callable[[], Rendered]:
        """Gives a function that waits for the page."""
        return partial(_outcome, asyncio.run_coroutine_threadsafe(self._render(tab), self._loop))

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _render(self, tab: Tab) -> Rendered:
        self._rendering.add(asyncio.current_task())
        try:
            async with self._tabs:
                return await tab.load(await asyncio.shield(self._started()))
        finally:
            self._rendering.remove(asyncio.current_task())

    async def _started(self) -> playwright.Browser:
        async with self._starting:
            self._driver = self._driver or await playwright.async_playwright().start()
            if self._chromium is None or not self._chromium.is_connected():
                self._chromium = await _launch(self._driver)
            return self._chromium

    async def _close(self) -> None:
        await asyncio.gather(*[task for task in self._rendering if task and task.cancel()], return_exceptions=True)
        async with self._starting:
            # Ctrl-C reaches the driver too.
            with suppress(Exception):
                if self._chromium:
                    await self._chromium.close()
            if self._driver:
                await self._driver.stop()


def _outcome(rendering: Future[Rendered]) -> Rendered:
    try:
        return rendering.result()
    except CancelledError:
        raise FetchError("network", STOPPED) from None
    except FetchError:
        raise
    except Exception as error:  # Playwright's, when its driver dies
        raise FetchError("network", f"the browser failed: {_first_line(error)}") from None


async def _launch(driver: playwright.Playwright) -> playwright.Browser:
    environment: dict[str, str | float | bool] = {
        name: value for name, value in os.environ.items() if not name.startswith(PREFIX) and redact(value) == value
    }
    problems: dict[str | None, str] = {}
    # The sandbox can't start as root, in most containers, or where user namespaces are restricted.
    for program, sandbox in product(_programs(), (True, False)):
        try:
            return await driver.chromium.launch(
                executable_path=program, args=_FLAGS, env=environment, chromium_sandbox=sandbox
            )
        except playwright.Error as error:
            problems[program] = _first_line(error)
    advice = "Put `chromium` on PATH, or run `playwright install chromium`"
    raise FetchError(
        "set-up", f"`render: true` needs Chromium, which did not start. {advice} ({next(iter(problems.values()))})"
    )


def _programs() -> list[str | None]:
    """Every one on PATH, since Ubuntu's may be a stub that asks for a snap. None is Playwright's own."""
    found = (shutil.which(name, path=folder) for name in PROGRAMS for folder in os.get_exec_path())
    return [*dict.fromkeys(filter(None, found)), None]


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
