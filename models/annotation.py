"""Offer the model's readings to a session. `data.annotations` decides which of them stand."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from data.annotations import Annotation, Source, prevailing
from data.scheme import ACTS, LAYERS, SENTENCE_LAYERS, TURN_LAYERS, Value
from data.transcript import Sentence, Session, Turn
from models.decoding import read_labels, read_layer, read_turns
from models.manifest import Encoder
from models.outputs import Floats
from models.reviewing.reviewer import Reading
from models.risk_phrases import with_phrase_cues

Unit = TypeVar("Unit", Sentence, Turn)


def with_reading(
    session: Session,
    reading: Reading,
    model: str,
    *,
    again: bool,
    layers: Collection[str] = LAYERS.keys(),
) -> Session:
    if again or session.moments is None:
        session = replace(session, moments=reading.moments)
    return annotate(
        session,
        reading.logits,
        reading.spec,
        model,
        again=again,
        layers=layers,
        confidences=reading.confidences,
    )


def annotate(
    session: Session,
    logits: Floats,
    spec: Encoder,
    model: str,
    *,
    again: bool,
    layers: Collection[str] = LAYERS.keys(),
    confidences: Mapping[str, Floats] | None = None,
) -> Session:
    """`again` first takes back what machines said before."""
    roles = [turn.role for turn, _ in session.sentences()]
    trained = [name for name in layers if LAYERS[name].key in spec.heads]
    guesses = iter(read_labels(logits, roles, spec, model))
    by_sentence = {
        x: _annotations(x, read_layer(x, logits, roles, spec), (confidences or {}).get(x))
        for x in SENTENCE_LAYERS
        if x in trained
    }
    by_turn = {
        x: _annotations(x, read_turns(x, logits, session.turns, spec), None)
        for x in TURN_LAYERS
        if x in trained
    }

    def read(sentence: Sentence) -> Sentence:
        guess = next(guesses)
        if ACTS in layers and (again or sentence.prediction is None):
            sentence = replace(sentence, prediction=guess)
        return _offered(sentence, {x: next(values) for x, values in by_sentence.items()}, again)

    turns = (
        _offered(
            replace(turn, sentences=tuple(map(read, turn.sentences))),
            {x: next(values) for x, values in by_turn.items()},
            again,
        )
        for turn in session.turns
    )
    return with_phrase_cues(session.with_turns(turns))


def _annotations(
    layer: str, values: Sequence[Value | None], confidences: Floats | None
) -> Iterator[Annotation | None]:
    for place, value in enumerate(values):
        is_rated = confidences is not None and value != LAYERS[layer].empty
        chance = round(float(confidences[place]), 3) if is_rated else None  # type: ignore[index]
        yield None if value is None else Annotation(value, Source.MODEL, chance)


def _offered(unit: Unit, offers: Mapping[str, Annotation | None], again: bool) -> Unit:
    annotations = {
        name: x
        for name, x in unit.annotations.items()
        if not (again and name in offers and x.source.is_machine)
    }
    for name, offer in offers.items():
        parent = LAYERS[name].qualifies
        if offer and (not parent or (parent in annotations and annotations[parent].value)):
            annotations[name] = prevailing(name, annotations.get(name), offer)
    return replace(unit, annotations=annotations)
