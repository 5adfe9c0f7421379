"""Agreement among blind coders, and between each of them and the model."""

import warnings
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from data.taxonomy import ROLES
from data.transcript import Session

# Not a name that a coder can have: theirs are never empty.
MODEL = ""
MIN_SENTENCES = 10


def codings(session: Session) -> pd.DataFrame:
    """A row for each coded sentence, by its number and role. A column for the model and each coder."""
    rows = {
        (place, turn.role): {MODEL: s.prediction and s.prediction.label}
        | {c.by or "?": c.label for c in s.codings}
        for place, (turn, s) in enumerate(session.sentences())
        if s.codings
    }
    return pd.DataFrame(
        list(rows.values()), pd.MultiIndex.from_tuples(list(rows), names=["sentence", "role"])
    )


def kappas(coded: pd.DataFrame) -> pd.DataFrame:
    """For each role apart: the two share no label, so pooling them would flatter the coders.

    Cohen's for each pair, and Fleiss' (with no `a` and `b`) over the sentences that all coders did.
    """
    from sklearn.metrics import cohen_kappa_score
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    people = [name for name in coded.columns if name != MODEL]
    rows: list[tuple[str, str | None, str | None, float, int]] = []
    with warnings.catch_warnings(action="ignore"):
        for role in ROLES:
            table = coded[coded.index.get_level_values("role") == role]
            for a, b in combinations([*people, MODEL], 2):
                both = table[[a, b]].dropna()
                rows.append(
                    (
                        role,
                        a,
                        b,
                        cohen_kappa_score(both[a], both[b])
                        if len(both) >= MIN_SENTENCES
                        else np.nan,
                        len(both),
                    )
                )
            if len(people) > 1:
                whole = table[people].dropna().to_numpy(str)
                rows.append(
                    (
                        role,
                        None,
                        None,
                        fleiss_kappa(aggregate_raters(whole)[0])
                        if len(whole) >= MIN_SENTENCES
                        else np.nan,
                        len(whole),
                    )
                )
    return pd.DataFrame(rows, columns=["role", "a", "b", "kappa", "n"])


def disagreements(session: Session) -> dict[int, str | None]:
    """The sentences still to settle, each with the label of more than half of its coders, if any.

    A lone coder disagrees with the model. A review made since the last coding has settled it.
    """
    found = {}
    for place, (_, s) in enumerate(session.sentences()):
        votes = Counter(coding.label for coding in s.codings)
        is_settled = s.review and (s.review.at or "") >= max(
            (c.at or "" for c in s.codings), default=""
        )
        if votes and set(votes) != {s.label} and not is_settled:
            [(label, count)] = votes.most_common(1)
            found[place] = label if count > max(len(s.codings) / 2, 1) else None
    return found
