"""Small classifiers on the frozen encoder's sentence vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from models.outputs import Floats

_REGULARISATION = 0.01


@dataclass(frozen=True)
class Head:
    # [vector and a constant, code]
    weights: Floats

    def chances(self, vectors: Floats) -> Floats:
        """Where a sentence has one code."""
        return softmax(self._scores(vectors), axis=1)

    def chances_of_each(self, vectors: Floats) -> Floats:
        """Where it can have several."""
        return expit(self._scores(vectors))

    def _scores(self, vectors: Floats) -> Floats:
        return vectors @ self.weights[:-1] + self.weights[-1]


def fit_one_of(vectors: Floats, codes: NDArray[Any], count: int) -> Head:
    """`codes` are numbers below `count`. One with no example is never given."""
    weights = np.zeros((vectors.shape[1] + 1, count), np.float32)
    weights[-1] = -1e4
    seen = np.unique(codes)
    fitted = _fitted(vectors, codes) if len(seen) > 1 else np.zeros((len(weights), 1))
    weights[:, seen] = np.hstack([-fitted / 2, fitted / 2]) if len(seen) == 2 else fitted
    return Head(weights)


def fit_each(vectors: Floats, has_code: NDArray[np.bool_]) -> Head:
    return Head(np.hstack([_fitted(vectors, column) for column in has_code.T]))


def _fitted(vectors: Floats, targets: NDArray[Any]) -> Floats:
    """Logistic regression on standardised vectors, with the standardising folded into the weights."""
    from sklearn.linear_model import LogisticRegression

    mean, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
    model = LogisticRegression(C=_REGULARISATION, max_iter=300).fit(
        (vectors - mean) / spread, targets
    )
    slopes = model.coef_.T / spread[:, None]
    return np.vstack([slopes, model.intercept_ - mean @ slopes]).astype(np.float32)
