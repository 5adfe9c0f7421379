"""Small labelled sessions, written as a script."""

from dataclasses import replace
from pathlib import Path

from data.annotations import Annotation, Source
from data.taxonomy import LABEL_IDS, LABELS, NO_RISK
from data.transcript import Prediction, Sentence, Session, Turn

ROOT = Path(__file__).parents[2]
FORMATS, RELEASED = ROOT / "tests" / "formats", ROOT / "tests" / "released"
CODES = dict(
    zip(
        [
            "RS",
            "RF",
            "SD",
            "IS",
            "IO",
            "AR",
            "ME",
            "AN",
            "IN",
            "CF",
            "NP",
            "NA",
            "OT",
            "GI",
            "CO",
            "RQ",
            "EX",
            "RE",
            "EC",
            "DF",
            "SH",
            "ST",
            "FD",
            "SA",
            "CX",
        ],
        LABEL_IDS,
        strict=True,
    )
)


def scripted(script, words="Sentence", **details):
    """ "IO RS | GI | @action NA | DF?" is four turns. "@" sets the stage, and "?" is unsure."""
    turns, stage, count = [], None, 0
    for part in script.split("|"):
        text, sentences = "", []
        for code in part.split():
            if code.startswith("@"):
                stage = code[1:]
                continue
            label, count = CODES[code.rstrip("?")], count + 1
            text += " " * bool(text)
            start, text = len(text), f"{text}{words} {count}."
            guess = Prediction(label, 0.3 if code.endswith("?") else 0.9, "test-model")
            sentences.append(Sentence(start, len(text), guess, topics=(), risk=NO_RISK))
        turns.append(Turn(LABELS[label].role, text, stage=stage, sentences=tuple(sentences)))
    return Session(tuple(turns), **{"language": "en"} | details)


def with_sentence(session, place, **changes):
    number, index = session.locate(place)
    sentences = list(session.turns[number].sentences)
    sentences[index] = replace(sentences[index], **changes)
    return session.with_turn(number, replace(session.turns[number], sentences=tuple(sentences)))


def with_layers(session, place, confidence=None, **values):
    annotations = {name: Annotation(x, Source.MODEL, confidence) for name, x in values.items()}
    return with_sentence(
        session, place, annotations=sentence_at(session, place).annotations | annotations
    )


def sentence_at(session, place):
    return list(session.sentences())[place][1]


def as_plain_text(session):
    return "".join(f"{turn.role.capitalize()}: {turn.text}\n" for turn in session.turns)


def bytes_under(folder):
    """Every file but the compiled models, which are large and are made before any text is seen."""
    return b"".join(
        path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".onnx"
    )
