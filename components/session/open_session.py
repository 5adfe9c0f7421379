"""What one browser tab has before it: the session as shown, its undo list and its place."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from components.sign_in import workspace
from components.sound_route import sound_address
from data.i18n import t
from data.transcript import Note, Session
from workflows import correcting
from workflows.correcting import Change, Edit


@dataclass
class OpenSession:
    key: str
    seen: Session
    # Each is what one Undo takes back.
    changes: list[list[Change]] = field(default_factory=list)
    removed_notes: list[Note] = field(default_factory=list)
    # The ids of the transcript's actions that have been dealt with.
    handled: list[str] = field(default_factory=list)
    # A quick second click starts its run while the first one's is still saving.
    acting: threading.Lock = field(default_factory=threading.Lock)
    # The first and last sentence to show, and a count that makes asking again scroll again.
    focus: tuple[int, int, int] | None = None
    # The sentence whose dialog is to open.
    opened: int | None = None
    # The turn from which a passage is to be pinned.
    pinning: int | None = None
    # The first sentence of the risk cue that was last decided, which stays in view.
    last_cue: int | None = None
    # The focus that is also to be played, and where the sound is.
    played: tuple[int, int, int] | None = None
    sound: str | None = None

    def look_at(self, first: int, last: int | None = None) -> None:
        self.focus = (first, max(first, last or 0), self.focus[2] + 1 if self.focus else 0)

    def edit(self, place: int, edit: Edit) -> None:
        self.edit_together([place], edit)

    def edit_together(self, places: Sequence[int], edit: Edit) -> None:
        """Sentences of one turn."""
        change = correcting.edit_sentences(workspace(), self.key, self.seen, places, edit)
        self.changes.append([change])
        self.seen = self.seen.with_turn(change.turn, change.after)

    @contextmanager
    def as_one_step(self) -> Iterator[None]:
        start = len(self.changes)
        try:
            yield
        finally:
            if made := [change for step in self.changes[start:] for change in step]:
                self.changes[start:] = [made]

    def undo(self) -> None:
        own = workspace()
        for change in reversed(self.changes.pop() if self.changes else []):
            correcting.undo(own, change)
            self.seen = self.seen.with_turn(change.turn, change.before)
            self.look_at(sum(len(turn.sentences) for turn in self.seen.turns[: change.turn]))


def desk_for(key: str, session: Session) -> OpenSession:
    desk: OpenSession | None = st.session_state.get("desk")
    if desk is None or desk.key != key:
        desk = st.session_state["desk"] = OpenSession(
            key, session, handled=st.session_state.setdefault("handled", [])
        )
    desk.seen, desk.sound = session, sound_address(key)
    return desk


def show_button(
    desk: OpenSession, key: str, first: int, last: int | None = None, label: str | None = None
) -> None:
    st.button(
        "▶ " * bool(desk.sound) + (label or t("Show in the transcript")),
        key=key,
        type="tertiary",
        on_click=_go_to,
        args=(desk, first, last),
    )


def _go_to(desk: OpenSession, first: int, last: int | None) -> None:
    """The address follows, so that it is a link to this place."""
    desk.look_at(first, last)
    desk.played = desk.focus
    st.query_params.update(at=str(first), to=str(last or first))
    st.session_state["linked_place"] = (desk.key, str(first), str(last or first))


def follow_link(desk: OpenSession) -> None:
    link = (desk.key, st.query_params.get("at", ""), st.query_params.get("to", ""))
    if link != st.session_state.get("linked_place") and link[1].isdecimal():
        desk.look_at(int(link[1][:9]), int(link[2][:9]) if link[2].isdecimal() else None)
    st.session_state["linked_place"] = link
