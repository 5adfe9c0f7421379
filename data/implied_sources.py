"""Whose an annotation is, where that is not stated: in a file, or in a constructor's arguments."""

from collections.abc import Iterable
from typing import Any

from data.annotations import Source
from data.scheme import CUES, FURTHER_LAYERS, LAYERS, Value

# The values of the native format's "risk_source".
CUE_RAISERS = {
    "model": Source.MODEL,
    "phrases": Source.PHRASES,
    "both": Source.MODEL | Source.PHRASES,
}
_RAISER_NAMES = {source: name for name, source in CUE_RAISERS.items()}


def implied_source(
    layer: str, value: Value, is_predicted: bool, marks: Iterable[Any], risk_source: str | None
) -> Source:
    """`is_predicted` says whether a model has given the sentence, or any of the turn's, its label."""
    definition = FURTHER_LAYERS[layer]
    source = Source.MODEL if is_predicted else Source.FILE
    if layer == CUES and value != definition.empty:
        source = CUE_RAISERS.get(risk_source or "", Source.FILE)
    edited = LAYERS[definition.qualifies or layer].key
    for mark in marks:
        if mark.kind == edited:
            source = Source.PERSON if mark.by else Source.FILE
        elif mark.kind == "flag" and layer == CUES:
            source |= Source.PERSON
    return source


def raiser_name(source: Source) -> str | None:
    return _RAISER_NAMES.get(source & CUE_RAISERS["both"])
