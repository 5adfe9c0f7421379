"""Errors and notices on a page."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from components.browser import language
from components.text import md
from data.errors import TooLittleData, UserError
from data.i18n import speaking, t
from data.progress import Progress

_MOST_ALERTS = 20


@contextmanager
def explained() -> Iterator[None]:
    """Speak the viewer's language, and show what they can put right in place of the rest of the block.

    Every way into the pages' code needs it: `main`, and each dialog and fragment, which skip that.
    """
    try:
        with speaking(language()):
            yield
    except TooLittleData as reason:
        st.info(md(str(reason)))
    except UserError as error:
        st.error(md(str(error)))


@contextmanager
def explained_next() -> Iterator[None]:
    """The same for a callback, which runs before there is a page to show it on."""
    try:
        with speaking(language()):
            yield
    except UserError as error:
        say_next(str(error), is_error=True)


def on_click(action: Callable[..., object], *arguments: object) -> Callable[[], None]:
    def run() -> None:
        with explained_next():
            action(*arguments)

    return run


def show_errors(messages: Sequence[str]) -> None:
    for message in messages[:_MOST_ALERTS]:
        st.error(md(message))
    if rest := messages[_MOST_ALERTS:]:
        st.dataframe({t("And these"): rest})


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
    with explained():
        if isinstance(error, UserError):
            raise error
        st.error(
            t("Something went wrong. The server's log says where, and holds none of your text.")
        )
    return True


def then_close(action: Callable[[], object]) -> None:
    """For a dialog or a form. After an error it stays as it is, so nothing typed is lost."""
    with explained():
        with st.spinner(t("Saving")):
            action()
        st.rerun()


def confirm(title: str, consequence: str, verb: str, action: Callable[[], object]) -> None:
    """The second step of anything that cannot be undone. `consequence` holds the true count."""

    def ask() -> None:
        with explained():
            st.warning(md(consequence))
            with st.container(horizontal=True):
                is_confirmed = st.button(verb, type="primary")
                if st.button(t("Cancel")):
                    st.rerun()
            if is_confirmed:
                then_close(action)

    st.dialog(title)(ask)()
