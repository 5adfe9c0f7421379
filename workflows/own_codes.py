"""A researcher's own scheme: load it, and code with it."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import pandas as pd

from data.errors import EditConflict, InputError
from data.own_scheme import OwnScheme
from data.study import BY_A_PERSON, UNCODED
from data.transcript import OwnCode, Sentence, Session
from workflows.edits import Signature
from workflows.workspace import Workspace

_SCHEMES = "own_schemes"


def schemes(workspace: Workspace) -> dict[str, OwnScheme]:
    stored = workspace.store.clinic.setting(_SCHEMES) or "[]"
    return {x.name: x for x in msgspec.json.decode(stored, type=list[OwnScheme])}


def scheme_named(workspace: Workspace, name: str) -> OwnScheme:
    if name not in (known := schemes(workspace)):
        raise InputError(
            "There is no scheme named {name}. There are: {names}.",
            name=name,
            names=", ".join(known) or "–",
        )
    return known[name]


def load_scheme(workspace: Workspace, scheme: OwnScheme) -> None:
    """One of the same name can gain codes and definitions, but cannot lose a code."""
    workspace.viewer.require("read")
    known = schemes(workspace)
    if lost := [x for x in getattr(known.get(scheme.name), "codes", ()) if x not in scheme.codes]:
        raise InputError(
            "The scheme {name} has codes that this sheet lacks: {codes}. Keep them, or load it under another name.",
            name=scheme.name,
            codes=", ".join(lost),
        )
    stored = msgspec.json.encode(list((known | {scheme.name: scheme}).values())).decode()
    workspace.store.clinic.set_setting(_SCHEMES, stored, workspace.viewer.name)


def code_sentence(
    workspace: Workspace, key: str, seen: Session, place: int, scheme: OwnScheme, code: str
) -> None:
    number, index = seen.locate(place)
    then, signed = seen.turns[number].sentences[index], Signature.now(workspace.viewer.name)
    if code not in scheme.codes_of(seen.turns[number].role):
        raise InputError("This label belongs to the other speaker.")

    def add(current: Session) -> Session:
        turn = current.turns[number]
        if not any((s.start, s.end) == (then.start, then.end) for s in turn.sentences):
            raise EditConflict("Someone has just split or joined this sentence. Label it again.")
        given = OwnCode(scheme.name, code, signed.by, signed.at)
        sentences = (with_code(s, given) if s.start == then.start else s for s in turn.sentences)
        return current.with_turn(number, replace(turn, sentences=tuple(sentences)))

    workspace.change(key, add, "coded")


def coded_keys(sessions: pd.DataFrame, scheme: OwnScheme) -> list[str]:
    tracks = (study.codes.get(scheme.name) for study in sessions.study)
    return [
        key
        for key, x in zip(sessions.key, tracks, strict=True)
        if x
        and any(
            a != UNCODED and b == BY_A_PERSON for a, b in zip(x.codes, x.confidences, strict=True)
        )
    ]


def codings(workspace: Workspace, keys: Sequence[str], scheme: OwnScheme) -> pd.DataFrame:
    """As `analytics.agreement` takes them, over several sessions."""
    rows = {
        (f"{key} {place}", turn.role): given
        for key, session in workspace.readable(keys)
        for place, (turn, s) in enumerate(session.sentences())
        if (
            given := {
                x.by or "?": x.code
                for x in s.own_codes
                if x.scheme == scheme.name and x.confidence is None
            }
        )
    }
    return pd.DataFrame(
        list(rows.values()), pd.MultiIndex.from_tuples(list(rows), names=["sentence", "role"])
    )


def least_sure(sessions: pd.DataFrame, scheme: OwnScheme) -> tuple[str, int] | None:
    """A session's key and a sentence's number, among those that only the head has coded."""
    tracks = zip(
        sessions.key, (study.codes.get(scheme.name) for study in sessions.study), strict=True
    )
    lowest, key, confidences = min(
        ((min(x.confidences), key, x.confidences) for key, x in tracks if x),
        default=(BY_A_PERSON, "", b""),
    )
    return None if lowest == BY_A_PERSON else (key, confidences.index(lowest))


def with_code(sentence: Sentence, new: OwnCode | None) -> Sentence:
    """In place of the same coder's, or the head's, earlier code."""
    if new is None:
        return sentence
    others = (
        x
        for x in sentence.own_codes
        if (x.scheme, x.by, x.confidence is None) != (new.scheme, new.by, new.confidence is None)
    )
    return replace(sentence, own_codes=(*others, new))
