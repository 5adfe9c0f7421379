"""The pages in a browser with the paper's 2,382 sessions, or a multiple of that."""

import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import Page

from analytics.caseload import Caseload
from analytics.transitions import pair_counts
from benchmarks import plain_pandas
from benchmarks.dashboard import IS_SETTLED, chromium, dashboard, settle
from benchmarks.labelling import seconds
from benchmarks.memory import memory_of
from benchmarks.synthetic import World
from data.store.database import file_url
from data.store.opening import Store

PAGES = (
    "week",
    "heatmap",
    "trajectories",
    "importance",
    "drift",
    "compare",
    "corpus",
    "patterns",
    "sessions",
)


def time_to_settle(page: Page, start: float, shows: str) -> float:
    page.wait_for_function(f"() => ({IS_SETTLED})() && {shows}", timeout=300_000)
    return time.perf_counter() - start


@click.command()
@click.option("--times", default=1, help="A multiple of the paper's corpus.")
@click.option("--page", "pages", multiple=True, default=PAGES, help="Only this page.")
def main(times: int, pages: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as home:
        store = Store(file_url(Path(home, "counselscope.db")))
        for session in World(
            clients=794 * times, sentences_each=2, counselors=4, negative_effect=-20
        ).sessions(0):
            store.sessions.add(session, "benchmark")
        listing = store.sessions.listing()
        one_corpus = listing.head(len(listing) // times)
        fast = seconds(lambda: pair_counts(Caseload(one_corpus)))
        slow = seconds(lambda: plain_pandas.transition_counts(Caseload(one_corpus)), 1)
        print(f"{len(listing):,} sessions, {listing.turns.sum():,.0f} messages")
        print(
            f"Transition counts of {len(one_corpus):,}: {fast:.3f} s; a pandas loop takes {slow:.1f} s, {slow / fast:.0f} times as long"
        )
        with dashboard(Path(home)) as server, chromium() as browser:
            page = browser.new_page()
            page.goto(server.url)
            settle(page)
            # The libraries and the model load in the background once the server has started.
            time.sleep(20)
            for name in pages:
                page.goto(f"{server.url}/codebook")
                settle(page)
                start = time.perf_counter()
                page.locator(f"[data-testid=stSidebarNav] a[href$='/{name}']").click()
                drawn = "document.querySelector('[class*=st-key-row_], .js-plotly-plot .main-svg, table.plain')"
                report = f"{name}: first draw {time_to_settle(page, start, drawn):.2f} s"
                if name not in ("week", "patterns", "sessions"):
                    page.locator("[class*=st-key-filter_counselor] input").click()
                    option = page.get_by_role("option", name="counselor 0")
                    option.hover()
                    start = time.perf_counter()
                    option.click()
                    narrowed = (
                        f"!document.body.textContent.includes('Sessions: {len(listing):,} of')"
                    )
                    report += f", filter change {time_to_settle(page, start, narrowed):.2f} s"
                print(report)
            print(
                f"The server's peak memory, with the model loaded: {memory_of(server.pid):.2f} GB"
            )


if __name__ == "__main__":
    main()
