"""An encoder's second stage: all that the reviewer reads for, learned from whole sessions."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from data.annotations import Annotation, Source
from data.language import language_of
from data.scheme import CHILDREN, CUES, LAYERS, SKILLS, STEPS, TALK
from data.sentences import with_sentences
from data.taxonomy import NO_RISK, skills_open_to
from data.transcript import Sentence, Session, Turn
from models.outputs import HEADS, Floats
from models.reviewing.outputs import REVIEWED_LAYERS, TURN_OUTPUTS
from models.training.corpus import names_matching
from models.training.examples import UNKNOWN, Lesson, lesson_of
from models.training.readings import Reading, labelled_readings, moment_shares


def refining_lessons(
    plan: Mapping[str, Any], before: Callable[[Lesson], Floats], corpus: Path, public: Path
) -> list[Lesson]:
    """The plan says how often each file's sessions are used. A fraction takes a sample.

    What the encoder made of them `before` is taught too, so that it keeps what its teachers knew.
    """
    chance, lessons = random.Random(0), []
    for pattern, times in plan["corpus"].items():
        for name in names_matching(corpus, pattern):
            for session, reading in labelled_readings(corpus, name, public):
                if language_of(session) == plan["language"] and (
                    count := int(times + chance.random())
                ):
                    lesson = _lesson(with_sentences(session), reading)
                    taught = before(lesson).copy()
                    for layer in REVIEWED_LAYERS:
                        taught[:, HEADS[layer]] = np.nan
                    lessons += [replace(lesson, taught=taught)] * count
    return lessons


def _lesson(session: Session, reading: Reading) -> Lesson:
    sizes = [len(turn.sentences) for turn in session.turns]
    shares = np.full((len(sizes), len(TURN_OUTPUTS)), UNKNOWN, np.float32)
    if "moments" in reading:
        shares = moment_shares(len(sizes), reading)
    if all(s.value(STEPS) is None for _, s in session.sentences()):
        session = session.with_turns(_spread(x, n, reading) for n, x in enumerate(session.turns))
    return replace(lesson_of(session), moments=np.repeat(shares, sizes, axis=0))


def _spread(turn: Turn, number: int, reading: Reading) -> Turn:
    """What was said of a turn, on those of its sentences of which it must be true."""

    def marked(sentence: Sentence) -> Sentence:
        for layer, value in _implied(turn, sentence, number, reading):
            given = None if value is None else Annotation(value, Source.FILE)
            sentence = sentence.with_annotation(layer, given)
        return sentence

    return replace(turn, sentences=tuple(map(marked, turn.sentences)))


def _implied(
    turn: Turn, sentence: Sentence, number: int, reading: Reading
) -> Iterator[tuple[str, Any]]:
    is_alone = len(turn.sentences) == 1
    if "cues" in reading:
        kinds = [x for cue in reading["cues"] if cue["turn"] == number for x in cue["kinds"]]
        steps = tuple(x["step"] for x in reading["steps"] if x["turn"] == number)
        yield STEPS, steps if is_alone or not steps else None
        if not kinds or is_alone:
            yield CUES, min(kinds, key=LAYERS[CUES].ids.index, default=NO_RISK)
        elif not any(s.flag for s in turn.sentences):
            yield CUES, None
        if kinds and (is_alone or sentence.flag):
            yield CHILDREN, LAYERS[CHILDREN].key in kinds
    possible = skills_open_to(sentence.label, turn.words_of(sentence))
    for at, code in reading.get(SKILLS, ()):
        if at == number and (is_alone or code in possible):
            yield SKILLS, code
    yield from ((TALK, code) for at, code in reading.get(TALK, ()) if at == number)
