"""Write the model's readings into a session, around whatever people have decided."""

from dataclasses import replace

from data.taxonomy import NO_RISK
from data.transcript import Mark, Sentence, Session, Turn
from models.decoding import Reading, read_sentences, read_stages
from models.manifest import Encoder
from models.outputs import Floats
from models.risk_phrases import with_phrase_cues


def annotate(
    session: Session, logits: Floats, spec: Encoder, model: str, *, again: bool
) -> Session:
    roles = [turn.role for turn, _ in session.sentences()]
    readings = iter(read_sentences(logits, roles, spec, model))
    stages = read_stages(logits, [len(turn.sentences) for turn in session.turns])
    turns = []
    for turn, stage in zip(session.turns, stages, strict=True):
        if "stage" in spec.heads:
            turn = _with_stage(turn, stage, again)
        sentences = tuple(_with_reading(s, next(readings), again) for s in turn.sentences)
        turns.append(replace(turn, sentences=sentences))
    return with_phrase_cues(replace(session, turns=tuple(turns)))


def _is_marked(marks: tuple[Mark, ...], *kinds: str) -> bool:
    return any(mark.kind in kinds for mark in marks)


def _with_stage(turn: Turn, stage: str, again: bool) -> Turn:
    if _is_marked(turn.marks, "stage"):
        return turn
    if turn.stage and turn.sentences and all(s.review and not s.prediction for s in turn.sentences):
        # It came with the file's own labels. The mark keeps it through any later relabelling.
        return replace(turn, marks=(*turn.marks, Mark("stage")))
    return replace(turn, stage=stage) if again or not turn.stage else turn


def _with_reading(sentence: Sentence, reading: Reading, again: bool) -> Sentence:
    if sentence.prediction is None:
        given = {"topics": sentence.topics, "risk": not sentence.risk_source and sentence.risk}
        kinds = [
            k
            for k, value in given.items()
            if value not in (None, False) and not _is_marked(sentence.marks, k)
        ]
        sentence = replace(sentence, marks=(*sentence.marks, *map(Mark, kinds)))
    if again or sentence.prediction is None:
        sentence = replace(sentence, prediction=reading.prediction)
    if (again or sentence.topics is None) and not _is_marked(sentence.marks, "topics"):
        topics = sentence.topics if reading.topics is None else reading.topics
        sentence = replace(sentence, topics=topics, denied=None)
    if sentence.topics and sentence.denied is None:
        sentence = replace(sentence, denied=reading.denied)
    is_open = again or sentence.risk is None or sentence.risk_source == "phrases"
    if is_open and reading.risk and not _is_marked(sentence.marks, "risk", "flag"):
        source = None if reading.risk == NO_RISK else "model"
        sentence = replace(sentence, risk=reading.risk, risk_source=source)
    return sentence
