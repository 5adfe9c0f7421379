"""Errors and notices on a page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from components.text import md
from data.errors import TooLittleData, UserError
from data.i18n import t
from models.bases import Progress


@contextmanager
def explained() -> Iterator[None]:
    """Show what the user can put right in place of the rest of the block."""
    try:
        yield
    except TooLittleData as reason:
        st.info(md(str(reason)))
    except UserError as error:
        st.error(md(str(error)))


@contextmanager
def explained_next() -> Iterator[None]:
    """The same for a callback, which runs before there is a page to show it on."""
    try:
        yield
    except UserError as error:
        say_next(str(error), is_error=True)


def say_next(message: str, *, is_error: bool = False) -> None:
    st.session_state.setdefault("pending_messages", []).append((message, is_error))


def show_pending() -> None:
    """As toasts, which do not move the page under the reader."""
    for message, is_error in st.session_state.pop("pending_messages", []):
        st.toast(
            md(message),
            icon="⚠️" if is_error else None,
            duration="infinite" if is_error else "short",
        )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = st.empty()

    def report(doing: str, share: float) -> None:
        bar.progress(share, md(doing))

    try:
        yield report
    finally:
        bar.empty()


def on_unexpected_error(error: Exception) -> bool:
    known = isinstance(error, UserError)
    st.error(
        md(str(error))
        if known
        else t("Something went wrong. The server's log says where, and holds none of your text.")
    )
    return True


def then_close(action: Callable[[], None]) -> None:
    """For a dialog or a form. After an error it stays as it is, so nothing typed is lost."""
    with explained():
        with st.spinner(t("Saving")):
            action()
        st.rerun()
