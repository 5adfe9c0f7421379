"""Score a labeler against labelled sessions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

from data.i18n import t
from data.language import language_of
from data.progress import Progress
from data.reference.paper import BEHAVIORS_LEFT_OUT
from data.sentences import with_sentences
from data.taxonomy import (
    BEHAVIORS,
    CLIENT,
    GROUP_OF,
    INTENTIONS,
    LABEL_IDS,
    NO_RISK,
    REACTIONS,
    RISKS,
    STAGES,
    STRATEGIES,
    TOPICS,
)
from data.transcript import UNSURE_BELOW, Prediction, Sentence, Session
from models.labeler import Labeler

Scores = dict[str, Any]
# A session with the labels to score against, and the same with the model's.
Pair = tuple[Session, Session]

# With fewer test sentences than this, a label's own figures read "not measured".
MIN_SUPPORT = 10
SUICIDE_OR_SELF_HARM = RISKS[:5]


def predict(labeler: Labeler, sessions: Sequence[Session], progress: Progress) -> list[Pair]:
    """The model sees the words and the sentence boundaries, and nothing else."""
    pairs = []
    for done, session in enumerate(map(with_sentences, sessions)):
        progress(t("Labelling"), done / len(sessions))
        turns = (
            replace(
                turn,
                annotations={},
                marks=(),
                sentences=tuple(Sentence(s.start, s.end) for s in turn.sentences),
            )
            for turn in session.turns
        )
        pairs.append((session, labeler.label(Session(tuple(turns)))))
    return pairs


def by_language(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    groups: dict[str, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(pair[0].language or language_of(pair[0]), []).append(pair)
    return dict(sorted(groups.items()))


def _sentences(pairs: Sequence[Pair]) -> list[tuple[Sentence, Sentence]]:
    return [
        (truth, guess)
        for gold, predicted in pairs
        for (_, truth), (_, guess) in zip(gold.sentences(), predicted.sentences(), strict=True)
    ]


def score(pairs: Sequence[Pair]) -> Scores:
    sentences = _sentences(pairs)
    known = [
        (truth.label, guess.prediction)
        for truth, guess in sentences
        if truth.label and guess.prediction
    ]
    scores: Scores = {"sessions": len(pairs), "sentences": len(known)}
    if known:
        scores |= label_scores([label for label, _ in known], [guess for _, guess in known])
    stages = [
        (truth.stage, guess.stage)
        for gold, predicted in pairs
        for truth, guess in zip(gold.turns, predicted.turns, strict=True)
        if truth.stage and guess.stage
    ]
    if stages:
        scores["stage"] = _macro_f1([a for a, _ in stages], [b for _, b in stages], STAGES)
    topics = np.array(
        [
            [[topic in given for topic in TOPICS] for given in (truth.topics, guess.topics)]
            for truth, guess in sentences
            if truth.topics is not None and guess.topics is not None
        ]
    )
    if topics.size and topics[:, 0].sum() >= MIN_SUPPORT:
        scores["topics"] = float(f1_score(topics[:, 0], topics[:, 1], average="micro"))
    denials = np.array(
        [(a.denied, b.denied) for a, b in sentences if None not in (a.denied, b.denied)]
    )
    if denials.size and denials[:, 0].sum() >= MIN_SUPPORT:
        scores["denied"] = float(f1_score(denials[:, 0], denials[:, 1]))
    return scores


def label_scores(true_labels: Sequence[str], guesses: Sequence[Prediction]) -> Scores:
    truth, guess = np.array(true_labels), np.array([g.label for g in guesses])
    true_group, guessed_group = (np.array([GROUP_OF[x] for x in side]) for side in (truth, guess))
    counselor, client = np.isin(truth, STRATEGIES), np.isin(truth, BEHAVIORS)
    nine = [behavior for behavior in BEHAVIORS if behavior not in BEHAVIORS_LEFT_OUT]
    in_nine = np.isin(truth, nine)
    confidence, is_right = np.array([g.confidence for g in guesses]), truth == guess
    bins = np.minimum((confidence * 10).astype(int), 9)
    unsure = confidence < UNSURE_BELOW
    table = zip(
        LABEL_IDS,
        *precision_recall_fscore_support(truth, guess, labels=LABEL_IDS, zero_division=0),
        strict=True,
    )
    return {
        "intention": _macro_f1(true_group[counselor], guessed_group[counselor], INTENTIONS),
        "strategy": _macro_f1(truth[counselor], guess[counselor], STRATEGIES),
        "reaction": _macro_f1(true_group[client], guessed_group[client], REACTIONS),
        "behavior": _macro_f1(truth[in_nine], guess[in_nine], nine),
        "negative": _macro_f1(true_group[client], guessed_group[client], ["negative"]),
        "accuracy": float(is_right.mean()),
        "counselor_accuracy": _mean(is_right[counselor]),
        "client_accuracy": _mean(is_right[client]),
        "calibration_error": float(
            np.abs(np.bincount(bins, is_right - confidence)).sum() / len(truth)
        ),
        "unsure_share": float(unsure.mean()),
        "accuracy_when_unsure": _mean(is_right[unsure]),
        "accuracy_when_sure": _mean(is_right[~unsure]),
        "true_negative_share": _mean(true_group[client] == "negative"),
        "predicted_negative_share": _mean(guessed_group[client] == "negative"),
        "labels": {
            label: {"support": int(support)}
            | (
                {"precision": float(precision), "recall": float(recall), "f1": float(f1)}
                if support >= MIN_SUPPORT
                else {}
            )
            for label, precision, recall, f1, support in table
        },
        "confusion": confusion_matrix(truth, guess, labels=LABEL_IDS).tolist(),
    }


def _macro_f1(truth: Any, guess: Any, labels: Sequence[str]) -> float | None:
    """Over the labels that occur in the test set, however rarely."""
    present = [label for label in labels if label in set(truth)]
    return (
        float(f1_score(truth, guess, labels=present, average="macro", zero_division=0))
        if present
        else None
    )


def _mean(values: Any) -> float | None:
    return float(np.mean(values)) if len(values) else None


def cue_scores(pairs: Sequence[Pair]) -> Scores:
    """Each session is one short text, which counts as flagged if any sentence of it is."""
    caught, by_model, false_alarms = [], [], []
    for gold, predicted in pairs:
        truth = {s.risk for turn, s in gold.sentences() if turn.role == CLIENT}
        sources = {s.risk_source for _, s in predicted.sentences() if s.flag}
        if truth & set(SUICIDE_OR_SELF_HARM):
            caught.append(bool(sources))
            by_model.append(bool(sources - {"phrases"}))
        elif truth == {NO_RISK}:
            false_alarms.append(bool(sources))
    return {
        "with_cue": len(caught),
        "recall": _mean(caught),
        "recall_model_alone": _mean(by_model),
        "without_cue": len(false_alarms),
        "false_alarms": _mean(false_alarms),
    }
