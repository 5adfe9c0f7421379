"""Kappas between coders, as a table."""

import pandas as pd
import streamlit as st

from components.charts import show_method, show_table
from data.i18n import t
from data.taxonomy import name_of


def show_kappas(kappas: pd.DataFrame) -> None:
    pairs = [
        f"{a} – {b or t('Model')} (Cohen)" if isinstance(a, str) else f"{t('All coders')} (Fleiss)"
        for a, b in zip(kappas.a, kappas.b, strict=True)
    ]
    show_table(
        pd.DataFrame(
            {
                t("Speaker"): kappas.role.map(name_of),
                t("Between"): pairs,
                "Kappa": kappas.kappa,
                t("Sentences"): kappas.n,
            }
        )
    )
    if kappas.kappa.isna().any():
        st.caption(t("A kappa needs ten sentences that both have coded, with more than one label."))
    show_method(
        "agreement",
        kappas,
        t("Each speaker is measured apart, over the sentences that both coded."),
    )
