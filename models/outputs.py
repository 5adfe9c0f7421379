"""The layout of the one row of logits that the network gives for each sentence."""

from itertools import accumulate
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from data.released import forward_moved_names
from data.scheme import ACTS, LAYERS, SCHEME, Outline
from data.taxonomy import LABELS, ROLES

Floats = NDArray[np.float32]

OUTPUT_NAMES = [code for _, code in SCHEME.outline.places]
_ENDS = accumulate(len(layer.classes) for layer in LAYERS.values())
# By layer.
HEADS = {
    name: slice(end - len(x.classes), end)
    for (name, x), end in zip(LAYERS.items(), _ENDS, strict=True)
}
LABEL = HEADS[ACTS]
# What a model that records no scheme was trained for.
FIRST_OUTLINE = msgspec.json.decode(
    Path(__file__).with_name("first_scheme.json").read_bytes(), type=Outline
)
NOT_TRAINED = -1

# [role, label]: which labels a speaker can have.
ALLOWED = np.array([[label.role == role for label in LABELS.values()] for role in ROLES])
# [label, label]: whether two labels share an intention or a reaction.
SAME_GROUP = np.array(
    [[(a.role, a.group) == (b.role, b.group) for b in LABELS.values()] for a in LABELS.values()]
)


def is_readable(outline: Outline) -> bool:
    """A model made before a code or a layer was added is, and never gives that code."""
    return ACTS in outline.layers and set(outline.places) <= set(SCHEME.outline.places)


def outline_metadata() -> dict[str, str]:
    """For a weights file, which a later model can take over as it is."""
    return {"scheme": msgspec.json.encode(SCHEME.outline).decode()}


def head_rows(weights: Path) -> NDArray[np.intp]:
    """For each of today's outputs, its row in this file's head, or `NOT_TRAINED`."""
    with safe_open(weights, "numpy") as file:
        recorded = (file.metadata() or {}).get("scheme")
    outline = msgspec.json.decode(recorded, type=Outline) if recorded else FIRST_OUTLINE
    rows = {place: row for row, place in enumerate(outline.places)}
    return np.array([rows.get(place, NOT_TRAINED) for place in SCHEME.outline.places])


forward_moved_names(__name__)
