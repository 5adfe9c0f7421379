"""The preview of de-identification, in which a replacement can be added or undone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape

import streamlit as st

from components.jobs import have_downloaded
from components.messages import progress_bar
from data.i18n import t
from data.released import forward_moved_names
from data.transcript import Session
from workflows.deidentifying import (
    Tagged,
    identifiers_in,
    placeholders,
    replaced_turns,
    reviewed,
    tagged_in,
    texts_of,
)
from workflows.downloading import NAME_TAGGER


def can_find_names(sessions: Iterable[Session]) -> bool:
    """If not, the name tagger's download is shown. Text with no Latin letters does without it."""
    is_needed = any(
        re.search("[A-Za-z]{2}", text) for session in sessions for text in texts_of(session)
    )
    return not is_needed or have_downloaded([NAME_TAGGER], start=True)


@dataclass
class IdentifierReview:
    """Of one batch. A name that is added is replaced in all its sessions; one that is kept, in one."""

    added: list[str] = field(default_factory=list)
    # By the key that `show` was given.
    kept: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _tagged: dict[tuple[str, ...], Tagged] = field(default_factory=dict)

    def tagged(self, session: Session) -> Tagged | None:
        """What the taggers have found, if they have read exactly these words."""
        return self._tagged.get(texts_of(session))

    def show(self, session: Session, key: str) -> dict[str, str]:
        """The findings that the user has left standing or added."""
        if self.tagged(session) is None:
            with progress_bar() as progress:
                self._tagged[texts_of(session)] = tagged_in(session, progress)
        found, widget = identifiers_in(session, tagged=self.tagged(session)), f"{key}_replaced"
        options = list(dict.fromkeys([*found, *self.added]))

        def take() -> None:
            chosen = st.session_state[widget]
            self.kept[key] = set(found) - set(chosen)
            self.added = [words for words in chosen if words not in found or words in self.added]

        st.session_state[widget] = [words for words in options if words not in self.kept[key]]
        st.multiselect(
            t(
                "Replace these. Remove one to keep it here; type one to replace it in every session."
            ),
            options,
            accept_new_options=True,
            key=widget,
            on_change=take,
            wrap=True,
        )
        findings = reviewed(found, self.added, self.kept[key])
        st.caption(
            t(
                "Automatic search misses some identifiers, and a story alone can identify someone. Read the result."
            )
        )
        if findings:
            pairs = (
                escape(f"{words} → {stand_in}")
                for words, stand_in in placeholders(findings).items()
            )
            st.html(f"<small>{' · '.join(pairs)}</small>")
        with st.container(height=180):
            st.text("\n".join(turn.text for turn in replaced_turns(session, findings)[:1000]))
        return findings


forward_moved_names(__name__)
