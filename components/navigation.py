"""The pages, and links between them."""

from pathlib import Path
from typing import Any, Literal

import streamlit as st

from data.i18n import t, translatable
from workflows.access import Right, Viewer

_PAGES = Path(__file__).parent.parent / "pages"
# The right only decides what the menu lists. The workspace is what refuses.
MENU: dict[str, list[tuple[str, str, Right | None]]] = {
    translatable("Review"): [
        ("add", translatable("Add transcripts"), "read"),
        ("sessions", translatable("Sessions"), "read"),
        ("session", translatable("Current session"), "read"),
        ("search", translatable("Search"), "read"),
        ("patterns", translatable("Counselor's patterns"), "analyse"),
        ("coding", translatable("Second coder"), "read"),
    ],
    translatable("Analyse"): [
        ("heatmap", translatable("Strategy → behavior"), "analyse"),
        ("trajectories", translatable("Stage trajectories"), "analyse"),
        ("importance", translatable("Behavior importance"), "analyse"),
        ("drift", translatable("Score drift"), "analyse"),
        ("compare", translatable("Compare groups"), "analyse"),
        ("corpus", translatable("Corpus and export"), "analyse"),
    ],
    translatable("Reference"): [
        ("codebook", translatable("Codebook"), None),
        ("model", translatable("Model"), None),
        ("administration", translatable("Administration"), "manage"),
    ],
}
THE_FOUR_VIEWS = [(name, title) for name, title, _ in MENU["Analyse"][:4]]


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
                default=name == "add",
                visibility=visibility(right),
            )
            for name, title, right in pages
        ]
        for section, pages in MENU.items()
    }
    return st.navigation(sections, position="sidebar" if viewer else "hidden", expanded=True)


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
