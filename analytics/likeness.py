"""Compare passages by their wording, in either language."""

from collections.abc import Sequence

import numpy as np

from analytics.caseload import Array


def similarities(texts: Sequence[str]) -> Array:
    """The cosine of each pair, over character n-grams, which need no word boundaries."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(text.strip() for text in texts):
        return np.zeros((len(texts), len(texts)))
    vectors = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True
    ).fit_transform(texts)
    return np.asarray((vectors @ vectors.T).toarray())
