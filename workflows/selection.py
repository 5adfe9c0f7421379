"""The filters that the analysis pages and `analyze` share."""

import datetime as dt
from dataclasses import dataclass

import pandas as pd

from analytics.caseload import Caseload
from analytics.outcomes import values_of
from data.folding import folded_code
from data.i18n import t
from data.language import MEASURED


@dataclass(frozen=True)
class Selection:
    counselors: tuple[str, ...] = ()
    # A code stands for every client who has it. `people` are particular ones.
    clients: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    since: dt.date | None = None
    until: dt.date | None = None
    # Count only the sentences whose label a person has confirmed or corrected.
    reviewed_only: bool = False
    # Invented and real sessions are never selected together.
    invented: bool = False
    people: tuple[str, ...] = ()
    # A variable and a value. Several values of one variable are alternatives.
    levels: tuple[tuple[str, str], ...] = ()

    def matches(self, listing: pd.DataFrame) -> "pd.Series[bool]":
        wanted = listing.invented == self.invented
        for column, names in (
            ("counselor", self.counselors),
            ("language", self.languages),
            ("key", self.keys),
            ("person", self.people),
        ):
            if names:
                wanted &= listing[column].isin(names)
        if self.clients:
            codes = set(map(folded_code, self.clients))
            wanted &= listing.client.isin(
                [x for x in set(listing.client) if x and folded_code(x) in codes]
            )
        if self.tags:
            wanted &= ~listing.tags.map(set(self.tags).isdisjoint).astype(bool)
        for variable in dict(self.levels):
            wanted &= values_of(listing, variable).isin(
                [x for name, x in self.levels if name == variable]
            )
        if self.since:
            wanted &= listing.date >= pd.Timestamp(self.since)
        if self.until:
            wanted &= listing.date <= pd.Timestamp(self.until)
        return wanted

    def in_words(self) -> str:
        """For a methods paragraph. It counts people and does not name them."""
        parts = [
            *(
                f"{len(x)} chosen {name}"
                for name, x in (
                    ("counselors", self.counselors),
                    ("clients", self.clients + self.people),
                    ("sessions", self.keys),
                )
                if x
            ),
            *(
                f"{name} {' or '.join(x)}"
                for name, x in (("tag", self.tags), ("language", self.languages))
                if x
            ),
            *(
                f"{name} = {' or '.join(x for own, x in self.levels if own == name)}"
                for name in dict(self.levels)
            ),
            *(
                f"{name} {day:%Y-%m-%d}"
                for name, day in (("from", self.since), ("until", self.until))
                if day
            ),
            *["reviewed labels only"] * self.reviewed_only,
        ]
        return "; ".join(parts) or "none"

    def caseload(self, listing: pd.DataFrame) -> Caseload:
        return Caseload(listing[self.matches(listing)], reviewed_only=self.reviewed_only)


def model_versions(caseload: Caseload) -> list[str]:
    return sorted({model for models in caseload.sessions.models for model in models})


def cautions(caseload: Caseload) -> list[str]:
    """What a reader of any figure from these sessions has to know."""
    found = []
    if any(x.practice for x in caseload.sessions.standing):
        found.append(
            t("Practice: the client's answers are simulated. It never enters real statistics.")
        )
    if any(
        x and not own.practice
        for x, own in zip(caseload.sessions.invented, caseload.sessions.standing, strict=True)
    ):
        found.append(invented_caution())
    if len(versions := model_versions(caseload)) > 1:
        found.append(
            t(
                "These labels come from {count} model versions, so a difference may be the model's. Relabel on the Model page.",
                count=len(versions),
            )
        )
    if not caseload.sessions.language.str[:2].str.lower().isin(list(MEASURED)).all():
        found.append(unmeasured_language())
    return found


def invented_caution() -> str:
    return t(
        "Invented data: a language model wrote these sessions for demonstration. They never enter real statistics."
    )


def unmeasured_language() -> str:
    return t(
        "Some of this is neither English nor Chinese. The model's accuracy there is unmeasured."
    )
