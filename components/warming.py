"""Load what is slow behind the first page, before anyone waits for it."""

import gc
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit as st

from components.figures.base import figure
from data.errors import UserError
from data.store.opening import open_store
from models.devices import limit_threads
from workflows.labelling import warm_up

# Once in a tab, and only after the page that the person asked for has been drawn.
_LOAD_WHEN_IDLE = """export default function ({ data }) {
  const load = () => import(new URL(data, document.baseURI)).catch(() => {});
  window.chartsWarming ??= setTimeout(() => (window.requestIdleCallback ?? setTimeout)(load), 1500);
}"""


def warm_the_server() -> None:
    def load() -> None:
        with suppress(UserError):
            open_store().sessions.listing()
        import sklearn.linear_model  # noqa: F401
        import statsmodels.regression.mixed_linear_model  # noqa: F401

        limit_threads()
        # Plotly loads its validators on first use.
        figure([{"type": kind} for kind in ("heatmap", "scatter", "bar")]).to_json()
        # The libraries stay for good, and going through them again would stall a click.
        gc.collect()
        gc.freeze()
        warm_up()

    timer = threading.Timer(2, load)
    timer.daemon = True
    timer.start()


def warm_the_browser() -> None:
    """Streamlit fetches Plotly's 5 MB of script only when a chart is already waiting for it."""
    if script := _plotly_script():
        st.components.v2.component("warming", js=_LOAD_WHEN_IDLE)(data=script)


@cache
def _plotly_script() -> str | None:
    served = Path(st.__file__).with_name("static")
    found = next(served.glob("static/js/PlotlyChart.*.js"), None)
    return found.relative_to(served).as_posix() if found else None
