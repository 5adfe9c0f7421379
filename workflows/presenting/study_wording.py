"""What the pages and commands say of a head's accuracy, and of corrected figures."""

from typing import Any

import pandas as pd

from data.i18n import t
from workflows.own_heads import Accuracy


def accuracy_words(found: Accuracy) -> str:
    language = t("English") if found.encoder == "en" else t("Chinese and other languages")
    words = t(
        "{language}: on held-out sentences, {accuracy:.0%} of the head's codes match the coders' (kappa {kappa:.2f}; {count:,} sentences). Always giving the commonest code would match {baseline:.0%}.",
        language=language,
        accuracy=found.accuracy,
        kappa=found.kappa,
        count=found.sentences,
        baseline=found.baseline,
    )
    flatters = t(
        "With under five coded sessions, it was tested on sessions that it had partly seen, which flatters it."
    )
    return words if found.by_session else f"{words} {flatters}"


def halving_words(row: Any) -> str:
    if pd.isna(row["low"]):
        return t("too few cases checked")
    if pd.isna(row["checks_to_halve"]):
        return t("only with more clients")
    return t("about {count:,} more checks", count=int(float(f"{row['checks_to_halve']:.2g}")))


def correction_method() -> str:
    return t(
        "The model's figure, corrected by its mistakes in the checked random sample (prediction-powered inference). The 95% intervals allow for those mistakes and for clients. A figure with under ten cases in the sample has none."
    )
