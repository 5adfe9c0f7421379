"""What de-identification leaves in a session, by which it is known afterwards."""

import re

from data.transcript import Session

_PSEUDONYM = re.compile(r"(?:Counselor|Client) [0-9a-f]{10}")
_PLACEHOLDER = re.compile(r"\[(?:COUNSELOR|CLIENT|(?:PERSON|PHONE|EMAIL|ID|ADDRESS) \d+)\]")


def is_pseudonym(name: str | None) -> bool:
    return bool(_PSEUDONYM.fullmatch(name or ""))


def is_deidentified(session: Session) -> bool:
    """Sessions that version 1.0 stored do not say so themselves."""
    if session.deidentified or is_pseudonym(session.client) or is_pseudonym(session.counselor):
        return True
    is_bare = not session.title and not any(turn.speaker for turn in session.turns)
    return is_bare and any(_PLACEHOLDER.search(turn.text) for turn in session.turns)
