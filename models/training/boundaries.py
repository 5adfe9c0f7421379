"""Fit the model that cuts unpunctuated speech, on punctuated text with its marks taken out."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier

from data.boundaries import BUCKETS, STEP, gaps
from data.language import count_han
from data.sentences import is_punctuated, split_sentences, unpunctuated
from data.transcript import Session


def boundary_weights(sessions: Sequence[Session]) -> bytes:
    chance = random.Random(0)
    texts = (turn.text for session in sessions for turn in session.turns)
    buckets, is_start = zip(*(x for text in texts for x in _examples(text, chance)), strict=True)
    columns = np.array(buckets, np.int32)
    starts = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    features = csr_array((np.ones(columns.size), columns.ravel(), starts), (len(columns), BUCKETS))
    model = SGDClassifier(
        "log_loss", alpha=1e-6, fit_intercept=False, max_iter=12, tol=None, random_state=0
    ).fit(features, is_start)
    return bytes(np.round(model.coef_[0] / STEP).clip(-127, 127).astype(np.int8))


def _examples(text: str, chance: random.Random) -> Iterator[tuple[list[int], bool]]:
    """Some transcribers keep capitals, and some leave a space where a Chinese mark stood."""
    if not is_punctuated(text):
        return
    gap = "" if count_han(text) and chance.random() < 0.7 else " "
    sentences = [unpunctuated(text[a:b], gap) + gap for a, b in split_sentences(text)]
    starts, joined = set(accumulate(map(len, sentences))), "".join(sentences)
    for at, buckets in gaps(joined if chance.random() < 0.25 else joined.lower()):
        yield buckets, at in starts
