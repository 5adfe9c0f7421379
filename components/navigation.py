"""The pages, and links between them."""

from pathlib import Path
from typing import Any, Literal

import streamlit as st

from components.sign_in import workspace
from data.i18n import t, translatable
from workflows.access import Right, Viewer

_PAGES = Path(__file__).parent.parent / "pages"
# The right only decides what the menu lists. The workspace is what refuses.
MENU: dict[str, list[tuple[str, str, Right | None]]] = {
    translatable("Supervise"): [
        ("week", translatable("What needs me?"), "read"),
        ("session", translatable("Current session"), "read"),
        ("practice", translatable("Practice"), "read"),
        ("patterns", translatable("Counselor's term"), "analyse"),
    ],
    translatable("Keep sessions"): [
        ("add", translatable("Add transcripts"), "read"),
        ("sessions", translatable("Sessions"), "read"),
    ],
    translatable("Research"): [
        ("heatmap", translatable("Strategy → behavior"), "analyse"),
        ("trajectories", translatable("Stage trajectories"), "analyse"),
        ("importance", translatable("Behavior importance"), "analyse"),
        ("drift", translatable("Score drift"), "analyse"),
        ("compare", translatable("Compare groups"), "analyse"),
        ("corpus", translatable("Corpus and export"), "analyse"),
        ("coding", translatable("Coding"), "read"),
    ],
    translatable("Reference"): [
        ("codebook", translatable("Codebook"), None),
        ("model", translatable("Model"), None),
        ("administration", translatable("Administration"), "manage"),
    ],
}
THE_FOUR_VIEWS = [(name, title) for name, title, _ in MENU["Research"][:4]]
# The key of the Sessions page's choice between sessions and sentences.
SEARCH_FOR = "search_for"


def script(name: str) -> Path:
    return _PAGES / f"{name}.py"


def current_page(viewer: Viewer | None) -> Any:
    def visibility(right: Right | None) -> Literal["visible", "hidden"]:
        return "visible" if viewer and (right is None or viewer.may(right)) else "hidden"

    sections = {
        t(section): [
            st.Page(
                script(name),
                title=t(title),
                url_path=name,
                visibility=visibility(right),
            )
            for name, title, right in pages
        ]
        for section, pages in MENU.items()
    }
    sections[t("Reference")] += [
        st.Page(_first_page, title="CounselScope", default=True, visibility="hidden"),
        st.Page(_sentence_search, title=t("Search"), url_path="search", visibility="hidden"),
    ]
    return st.navigation(sections, position="sidebar" if viewer else "hidden", expanded=True)


def _first_page() -> None:
    own = workspace()
    has_sessions = own.viewer.may("read") and not own.listing().empty
    st.switch_page(script("week" if has_sessions else "add"))


def _sentence_search() -> None:
    st.session_state[SEARCH_FOR] = "sentences"
    st.switch_page(script("sessions"))


def link_to_session(
    key: str, label: str, place: int | None = None, last: int | None = None
) -> None:
    """A link holds a random key and numbers, and so can be shared."""
    query = {"s": key, "at": place, "to": last}
    st.page_link(
        script("session"),
        label=label,
        query_params={k: str(v) for k, v in query.items() if v is not None},
    )


def open_session(key: str) -> None:
    st.switch_page(script("session"), query_params={"s": key})


def open_practice(key: str) -> None:
    st.switch_page(script("practice"), query_params={"p": key})
