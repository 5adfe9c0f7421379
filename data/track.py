"""A session's labels as one numpy record for each sentence. It holds no text.

The store keeps it beside the transcript, so that analyses never have to parse one. It holds
positions in the scheme, so the store makes it anew whenever the scheme has changed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from data.floors import backchannels, floors_of
from data.scheme import ACTS, CLIENT, CUES, FURTHER_LAYERS, LAYERS, Layer
from data.transcript import Sentence, Session, Turn

NONE = -1
_LISTENING = ("minimal_encouragement", "confirming", "counselor_other", "client_other")


def _column(layer: Layer) -> tuple[str, np.dtype[Any]]:
    """One code is its position, and several are a bit for each."""
    count = len(layer.ids)
    extreme = {"one": -count - 1, "many": (1 << count) - 1, "yes_no": True}[layer.choice]
    return layer.column or layer.key, np.min_scalar_type(extreme).newbyteorder("<")


TRACK = np.dtype(
    [
        ("turn", "<i4"),
        ("floor", "<i4"),
        ("length", "<i4"),
        ("fifth", "i1"),
        ("is_client", "?"),
        ("is_backchannel", "?"),
        ("is_reviewed", "?"),
        ("is_unsure", "?"),
        ("is_open_flag", "?"),
        # Whatever a person has made of it since.
        ("model_label", "i1"),
        *map(_column, (LAYERS[ACTS], *FURTHER_LAYERS.values())),
    ]
)
Track = NDArray[np.void]
_POSITIONS = {name: {code: n for n, code in enumerate(x.ids)} for name, x in LAYERS.items()}


def track_of(session: Session) -> Track:
    # A person who gave a "yes" some other label has heard more in it than a backchannel.
    lines = [
        (turn.role, "" if s.review and s.label not in _LISTENING else turn.words_of(s))
        for turn, s in session.sentences()
    ]
    listening = backchannels(lines)
    placed = ((index, turn, s) for index, turn in enumerate(session.turns) for s in turn.sentences)
    rows = [
        (
            index,
            floor,
            s.end - s.start,
            5 * index // len(session.turns) + 1,
            turn.role == CLIENT,
            is_backchannel,
            s.review is not None,
            s.is_unsure,
            s.flag == "open",
            _POSITIONS[ACTS].get((s.prediction.label if s.prediction else s.label) or "", NONE),
            _POSITIONS[ACTS].get(s.label or "", NONE),
            *[_cell(name, layer, turn, s) for name, layer in FURTHER_LAYERS.items()],
        )
        for (index, turn, s), floor, is_backchannel in zip(
            placed, floors_of(lines, listening), listening, strict=True
        )
    ]
    return np.array(rows, TRACK)


def _cell(name: str, layer: Layer, turn: Turn, sentence: Sentence) -> int:
    value = (turn if layer.unit == "turn" else sentence).value(name)
    if layer.choice == "one":
        is_dismissed = name == CUES and sentence.flag == "dismissed"
        return NONE if is_dismissed else _POSITIONS[name].get(value, NONE)
    if layer.choice == "many" and value:
        return sum(1 << _POSITIONS[name][code] for code in set(value))
    return bool(value)
