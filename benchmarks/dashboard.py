"""A real dashboard and a real browser, for the benchmarks and the tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-m", "cli")
IS_SETTLED = """() => {
  const app = document.querySelector('[data-testid=stApp]');
  return app?.dataset.testScriptState === 'notRunning' && !!document.querySelector('h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
}"""


@dataclass(frozen=True)
class Dashboard:
    url: str
    pid: int
    log: Path


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dashboard(
    home: Path, port: int | None = None, command: Sequence[str] = (), folder: Path = ROOT
) -> Iterator[Dashboard]:
    port = port or free_port()
    command = command or [*COMMAND, "serve", "--no-browser", "--port", str(port)]
    with (
        tempfile.TemporaryDirectory() as scratch,
        (log := Path(scratch, "log")).open("wb") as output,
    ):
        environment = os.environ | {"COUNSELSCOPE_HOME": str(home)}
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
        try:
            for _ in range(1200):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                if server.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.05)
            yield Dashboard(f"http://localhost:{port}", server.pid, log)
        finally:
            server.kill()
            server.wait()


@contextmanager
def chromium(*arguments: str) -> Iterator[Browser]:
    installed = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=installed, args=arguments) as browser,
    ):
        yield browser


def settle(page: Page) -> None:
    """Wait until the script has run and stays finished: a page can rerun itself once."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(IS_SETTLED, timeout=120_000)
