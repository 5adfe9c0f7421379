"""What a researcher has added to a session, without its words: measures, variables and own codes."""

from collections.abc import Mapping, Sequence

import msgspec

from data.errors import InputError
from data.i18n import t
from data.instruments import Range
from data.transcript import OwnCode, Session, Variable

# In place of a confidence, and of a code.
BY_A_PERSON = UNCODED = 255


class OwnTrack(msgspec.Struct, frozen=True, array_like=True):
    """A byte for each sentence: its code's place in `ids`, and the model's confidence in percent."""

    ids: list[str]
    codes: bytes
    confidences: bytes


class Study(msgspec.Struct, frozen=True, omit_defaults=True):
    measures: dict[str, float] = {}
    scales: dict[str, Range] = {}
    variables: dict[str, Variable] = {}
    # By scheme.
    codes: dict[str, OwnTrack] = {}


def study_of(session: Session) -> Study:
    sentences = [s for _, s in session.sentences()]
    schemes = dict.fromkeys(x.scheme for s in sentences for x in s.own_codes)
    tracks = {name: _track([own_code(s.own_codes, name) for s in sentences]) for name in schemes}
    return Study(dict(session.measures), dict(session.scales), dict(session.variables), tracks)


def own_code(codes: Sequence[OwnCode], scheme: str) -> OwnCode | None:
    """The one that counts: that of most coders and then the latest, or else the model's."""
    own = [x for x in codes if x.scheme == scheme]
    people = [x for x in own if x.confidence is None]
    votes = [x.code for x in people]
    return max(reversed(people or own), key=lambda x: votes.count(x.code), default=None)


def _track(codes: Sequence[OwnCode | None]) -> OwnTrack:
    ids = list(dict.fromkeys(x.code for x in codes if x))[: UNCODED - 1]
    return OwnTrack(
        ids,
        bytes(ids.index(x.code) if x and x.code in ids else UNCODED for x in codes),
        bytes(
            round(100 * x.confidence) if x and x.confidence is not None else BY_A_PERSON
            for x in codes
        ),
    )


def as_text(value: Variable) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def require_same_types(new: Mapping[str, Variable], stored: Mapping[str, Variable]) -> None:
    for name in new.keys() & stored.keys():
        if isinstance(new[name], str) != isinstance(stored[name], str):
            kinds = [t("a number"), t("text")]
            raise InputError(
                "The variable {name} is {here} here, but {there} in other sessions. Give it one type, or another name.",
                name=name,
                here=kinds[isinstance(new[name], str)],
                there=kinds[isinstance(stored[name], str)],
            )
