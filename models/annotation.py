"""Offer the model's readings to a session. `data.annotations` decides which of them stand."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, repeat

from data.annotations import Annotation, Annotations, Source, prevailing
from data.scheme import ACTS, LAYERS, SENTENCE_LAYERS, TURN_LAYERS, Value
from data.transcript import Session
from models.decoding import read_labels, read_layer, read_turns
from models.manifest import Encoder
from models.outputs import Floats
from models.reviewing.reviewer import Reading
from models.risk_phrases import with_phrase_cues

Offers = Mapping[str, Annotation | None]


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
    guesses = read_labels(logits, roles, spec, model)
    by_sentence = _offers(
        {x: read_layer(x, logits, roles, spec) for x in SENTENCE_LAYERS if x in trained},
        confidences or {},
    )
    by_turn = _offers(
        {x: read_turns(x, logits, session.turns, spec) for x in TURN_LAYERS if x in trained}, {}
    )
    sentences = (
        replace(
            s,
            prediction=guess if ACTS in layers and (again or not s.prediction) else s.prediction,
            annotations=_offered(s.annotations, offers, again),
        )
        for (_, s), guess, offers in zip(session.sentences(), guesses, by_sentence, strict=False)
    )
    turns = (
        replace(
            turn,
            sentences=tuple(islice(sentences, len(turn.sentences))),
            annotations=_offered(turn.annotations, offers, again),
        )
        for turn, offers in zip(session.turns, by_turn, strict=False)
    )
    return with_phrase_cues(session.with_turns(turns))


def _offers(
    values: Mapping[str, Sequence[Value | None]], confidences: Mapping[str, Floats]
) -> Iterator[Offers]:
    """For one unit after another. Those of one value are one object, unless it has a confidence."""
    columns = []
    for layer, column in values.items():
        made = {x: None if x is None else Annotation(x, Source.MODEL) for x in set(column)}
        offers = list(map(made.__getitem__, column))
        for place, value in enumerate(column) if layer in confidences else ():
            if value is not None and value != LAYERS[layer].empty:
                chance = round(float(confidences[layer][place]), 3)
                offers[place] = Annotation(value, Source.MODEL, chance)
        columns.append(offers)
    rows = zip(*columns, strict=True) if columns else repeat(())
    return (dict(zip(values, row, strict=True)) for row in rows)


def _offered(standing: Annotations, offers: Offers, again: bool) -> Annotations:
    annotations = {
        name: x
        for name, x in standing.items()
        if not (again and name in offers and x.source.is_machine)
    }
    for name, offer in offers.items():
        parent = LAYERS[name].qualifies
        if offer and (not parent or (parent in annotations and annotations[parent].value)):
            annotations[name] = prevailing(name, annotations.get(name), offer)
    return annotations
