"""Score what a supervisor is shown against two independent readings of each session."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sklearn.metrics import f1_score

from data.moments import SIDE_OF, SIDES
from data.scheme import LAYERS, SKILLS, TALK
from data.transcript import Session, Turn

# As `counselscope review` writes it.
Review = dict[str, Any]
Span = dict[str, Any]
# A count of hits, and of cases.
Rate = list[int]
# A reader's top moments are the first that they list.
_TOP = 2


def review_scores(
    shown: Sequence[Review], readings: Sequence[Sequence[Review]], turn_counts: Sequence[int]
) -> dict[str, Any]:
    """Right is what either reader has. Found is of what both have or, of moments, their top ones."""
    moments, chances, top = [], [], []
    for review, readers, turns in zip(shown, readings, turn_counts, strict=True):
        raised = [x for reader in readers for x in reader["moments"]]
        for moment in review["moments"]:
            same = _matching(moment, raised)
            moments.append((moment, bool(same), moment["kind"] in [x["kind"] for x in same]))
            length = moment["last_turn"] - moment["first_turn"]
            moved = (
                moment | {"first_turn": n, "last_turn": n + length} for n in range(turns - length)
            )
            chances.append(_share(_rate(bool(_matching(x, raised)) for x in moved)))
        top += [bool(_matching(x, review["moments"])) for r in readers for x in r["moments"][:_TOP]]
    kinds = Counter(moment["kind"] for moment, _, _ in moments)
    return {
        "sessions": len(shown),
        "moments": _rate(is_right for _, is_right, _ in moments),
        "chance": sum(chances) / max(len(chances), 1),
        "same_kind": _rate(is_same for _, _, is_same in moments),
        "top_moments": _rate(top),
        **{side: _rate(x for m, x, _ in moments if _side(m) == side) for side in SIDES},
        "kinds": {
            kind: _rate(x for m, x, _ in moments if m["kind"] == kind) for kind in sorted(kinds)
        },
        "cues": _agreement(shown, readings, lambda r: {x["turn"] for x in r["cues"]}),
        "sessions_with_cues": _agreement(shown, readings, lambda r: {True for _ in r["cues"]}),
        "children": _agreement(
            shown, readings, lambda r: {True for x in r["cues"] if "child_at_risk" in x["kinds"]}
        ),
        "steps": _agreement(
            shown, readings, lambda r: {(x["turn"], x["step"]) for x in r["steps"]}
        ),
    }


def skill_scores(labelled: Sequence[Session], experts: Sequence[Review]) -> dict[str, Any]:
    """Macro-F1 over the turns that the experts gave such a code. Giving none is a miss."""
    found: dict[str, list[tuple[str, str]]] = {}
    for session, reading in zip(labelled, experts, strict=True):
        for layer in (SKILLS, TALK):
            codes = LAYERS[layer].codes
            for turn, code in reading[layer]:
                given = _mostly(session.turns[turn], layer, LAYERS[layer].rivals_of(code))
                found.setdefault(codes[code].group or layer, []).append((code, given))
    return {
        name: {
            "f1": float(
                f1_score(
                    *zip(*pairs, strict=True), labels=sorted({x for x, _ in pairs}), average="macro"
                )
            ),
            "turns": len(pairs),
        }
        for name, pairs in found.items()
    }


def _mostly(turn: Turn, layer: str, codes: Sequence[str]) -> str:
    lengths: Counter[str] = Counter()
    for sentence in turn.sentences:
        if (code := sentence.value(layer)) in codes:
            lengths[code] += sentence.end - sentence.start
    return max(lengths, key=lengths.__getitem__, default="")


def _side(moment: Span) -> str:
    return moment.get("side") or SIDE_OF[moment["kind"]]


def _matching(moment: Span, others: Sequence[Span]) -> list[Span]:
    return [
        x
        for x in others
        if _side(x) == _side(moment)
        and x["first_turn"] <= moment["last_turn"]
        and moment["first_turn"] <= x["last_turn"]
    ]


def _agreement(
    shown: Sequence[Review],
    readings: Sequence[Sequence[Review]],
    items: Callable[[Review], set[Any]],
) -> dict[str, Rate]:
    right, found = [], []
    for review, readers in zip(shown, readings, strict=True):
        own, theirs = items(review), list(map(items, readers))
        right += [x in set.union(*theirs) for x in own]
        found += [x in own for x in set.intersection(*theirs)]
    return {"right": _rate(right), "found": _rate(found)}


def _rate(hits: Iterable[bool]) -> Rate:
    hits = list(hits)
    return [sum(hits), len(hits)]


def _share(rate: Rate) -> float:
    return rate[0] / max(rate[1], 1)
