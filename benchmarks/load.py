"""A correction in a long session, and twenty browsers at work while a bulk import runs."""

import json
import random
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.dashboard import Dashboard, chromium, dashboard, settle
from benchmarks.memory import memory_of
from benchmarks.synthetic import World
from data.store.database import file_url
from data.store.opening import Store
from data.transcript import Session
from workflows.bundled import bundled_sessions

# Timed inside the page, from the second click until the server's answer is drawn.
_CORRECT = """(place) => {
  const reader = [...document.querySelectorAll('*')].map((x) => x.shadowRoot?.reader).find(Boolean);
  reader.show(place);
  const top = reader.list.scrollTop;
  reader.sentences[place].chip.click();
  const start = performance.now();
  reader.menu.querySelector('.choices .chip:not(.chosen)').click();
  new MutationObserver((_, watcher) => {
    if (reader.root.dataset.saving !== '0') return;
    watcher.disconnect();
    (window.corrections ??= []).push([(performance.now() - start) / 1000, reader.list.scrollTop - top]);
  }).observe(reader.root, { attributes: true });
}"""
_SECONDS_BETWEEN_CLICKS = 10


@dataclass
class Reader:
    page: Page
    # Sentences that no other reader corrects.
    places: list[int]

    def correct(self) -> None:
        self.page.evaluate(_CORRECT, self.places.pop())

    def results(self) -> list[list[float]]:
        self.page.locator(".reader[data-saving='0']").wait_for(timeout=120_000)
        return self.page.evaluate("() => (window.corrections ?? []).splice(0)")


def _open(browser: Browser, server: Dashboard, key: str, places: range) -> Reader:
    page = browser.new_page()
    page.goto(f"{server.url}/session?s={key}")
    settle(page)
    return Reader(page, list(places))


def _work(readers: list[Reader], rounds: int) -> list[float]:
    chance = random.Random(0)
    start = time.monotonic()
    clicks = sorted(
        ((n + chance.random()) * _SECONDS_BETWEEN_CLICKS, i)
        for i in range(len(readers))
        for n in range(rounds)
    )
    for when, index in clicks:
        time.sleep(max(0.0, start + when - time.monotonic()))
        readers[index].correct()
    return [took for reader in readers for took, _ in reader.results()]


def _unlabelled(count: int) -> bytes:
    turns = [
        {"role": turn.role, "text": turn.text} for turn in bundled_sessions("samples")[0].turns
    ]
    return "".join(
        json.dumps({"id": f"bulk-{n}", "turns": turns}) + "\n" for n in range(count)
    ).encode()


@click.command()
@click.option("--browsers", default=20)
@click.option("--rounds", default=5)
def main(browsers: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        store = Store(file_url(Path(home, "counselscope.db")))
        long: Session = next(World(1, 1, exchanges=250, sentences_each=2).sessions(0))
        long_key, _ = store.sessions.add(long, "benchmark")
        keys = [
            store.sessions.add(
                replace(bundled_sessions("samples")[0], id=f"shared-{n}"), "benchmark"
            )[0]
            for n in range(browsers // 2)
        ]
        with dashboard(Path(home)) as server, chromium() as browser:
            alone = _open(browser, server, long_key, range(300, 900, 30))
            time.sleep(20)
            timings = []
            while alone.places:
                alone.correct()
                timings += alone.results()
                settle(alone.page)
            alone.page.close()
            took, moved = np.array(timings).T
            print(
                f"A correction among 1,000 sentences: median {np.median(took):.2f} s, slowest {took.max():.2f} s; scrolled by {np.abs(moved).max():.0f} px"
            )

            # Two readers share each session.
            readers = [
                _open(browser, server, keys[n // 2], range(n % 2, 120, 2)) for n in range(browsers)
            ]
            idle = _work(readers, rounds)
            before = memory_of(server.pid, "VmRSS")
            uploader = browser.new_page()
            uploader.goto(f"{server.url}/add")
            uploader.locator("input[type=file]").set_input_files(
                {"name": "bulk.jsonl", "mimeType": "text/plain", "buffer": _unlabelled(400)}
            )
            uploader.get_by_role("button", name="Label and store 400").click(timeout=120_000)
            uploader.get_by_text("This goes on if you leave the page").wait_for()
            uploader.close()
            busy = _work(readers, rounds)
            imported = store.sessions.listing().id.str.startswith("bulk").sum()
            stored = sum(
                s.review is not None
                for _, session in store.sessions.read(keys)
                for _, s in session.sentences()
            )
            errors = sum(
                reader.page.locator(
                    "[data-testid=stAlertContentError], [data-testid=stToast]"
                ).count()
                for reader in readers
            )
            print(
                f"95th percentile of a correction and its redraw: {np.percentile(idle, 95):.2f} s idle, {np.percentile(busy, 95):.2f} s during the import"
            )
            print(
                f"Corrections stored: {stored} of {2 * rounds * browsers}. Errors: {errors + server.log.read_text().count('Uncaught')}. Imported meanwhile: {imported} of 400"
            )
            print(
                f"The server's memory: {before:.2f} GB before the import, {memory_of(server.pid, 'VmRSS'):.2f} GB during it"
            )


if __name__ == "__main__":
    main()
