"""The units that every analysis counts: acts, exchanges and pairs."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from data.summary import summary_of, summary_table, with_people
from data.taxonomy import CHALLENGING, LABEL_IDS, NEGATIVE, POSITIVE, SUPPORTING
from data.track import NONE, TRACK, Track
from data.transcript import Session

Array = NDArray[Any]


def codes(labels: Sequence[str]) -> list[int]:
    return [LABEL_IDS.index(label) for label in labels]


def bits(labels: Sequence[str]) -> int:
    """A set of labels as one number, which is how an exchange holds them."""
    return sum(1 << code for code in codes(labels))


def labels_in(held: int) -> list[str]:
    return [label for code, label in enumerate(LABEL_IDS) if held >> code & 1]


def tally(shape: tuple[int, ...], *places: Any) -> Array:
    """How often each combination of whole numbers occurs, as an array of `shape`."""
    flat = np.zeros(len(places[0]), np.int64)
    for size, place in zip(shape, places, strict=True):
        flat = flat * size + np.asarray(place)
    return np.bincount(flat, minlength=int(np.prod(shape))).reshape(shape)


def share(part: Any, whole: Any) -> Array:
    """NaN where there is no whole."""
    return np.asarray(part / np.where(np.asarray(whole) > 0, whole, np.nan))


_BITS = np.int32 if len(LABEL_IDS) < 32 else np.int64
_FILLERS = bits(["minimal_encouragement", "counselor_other"])


class Caseload:
    """Some sessions, as rows of a summary table.

    In the other tables `session` is a row number here, and `first` and `last` number the
    sentences of that session from 0.
    """

    def __init__(self, sessions: pd.DataFrame, *, reviewed_only: bool = False) -> None:
        self.sessions, self.reviewed_only = sessions.reset_index(drop=True), reviewed_only

    @classmethod
    def of(cls, sessions: Sequence[Session]) -> "Caseload":
        """For sessions in hand, which need not be stored. Their keys are their positions."""
        return cls(summary_table([summary_of(x) | {"key": str(n)} for n, x in enumerate(sessions)]))

    def __len__(self) -> int:
        return len(self.sessions)

    def where(self, wanted: Any) -> "Caseload":
        return Caseload(self.sessions[np.asarray(wanted, bool)], reviewed_only=self.reviewed_only)

    def with_details(self, **columns: Any) -> "Caseload":
        """Which must leave its labels and its clients as they are, since what follows from those is kept."""
        changed = copy(self)
        changed.sessions = self.sessions.assign(**columns)
        return changed

    def with_labels(self, labels: Array) -> "Caseload":
        """With another code for each sentence, and so other acts."""
        changed, sentences = Caseload(self.sessions), self.sentences.copy()
        sentences["label"] = labels
        vars(changed).update(sentences=sentences, session_of=self.session_of, clients=self.clients)
        return changed

    @cached_property
    def people(self) -> "pd.Series[str]":
        """Each session's client, under a name that no other client here has."""
        return with_people(self.sessions).person

    @cached_property
    def clients(self) -> Array:
        """A number for each session's client. A session that names none is a client of its own."""
        return pd.factorize(self.people.fillna(self.sessions.key))[0]

    @property
    def client_count(self) -> int:
        return int(self.clients.max(initial=-1)) + 1

    @cached_property
    def sentences(self) -> Track:
        return np.frombuffer(b"".join(track.data for track in self.sessions.track), TRACK)

    @cached_property
    def session_of(self) -> Array:
        """For each sentence."""
        return np.repeat(
            np.arange(len(self), dtype=np.int32), [len(track) for track in self.sessions.track]
        )

    @cached_property
    def acts(self) -> pd.DataFrame:
        """A backchannel is no act, and does not end the one that it interrupts."""
        said = np.flatnonzero(~self.sentences["is_backchannel"])

        def field(name: str) -> Array:
            return self.sentences[name][said]

        label = field("label")
        if self.reviewed_only:
            label = np.where(field("is_reviewed"), label, NONE)
        starts = _run_starts(self.session_of[said], field("floor"), label)
        first, last = said[starts], said[np.append(starts, len(said))[1:] - 1]
        session = self.session_of[first]
        before = np.searchsorted(self.session_of, np.arange(len(self)))[session]
        columns = {
            name: self.sentences[name][first]
            for name in ("turn", "floor", "fifth", "stage", "is_client")
        }
        columns |= {
            "session": session,
            "label": label[starts],
            "first": (first - before).astype(np.int32),
            "last": (last - before).astype(np.int32),
            "length": _over_runs(np.add, field("length"), starts),
            "is_unsure": _over_runs(np.logical_and, field("is_unsure"), starts),
        }
        known = columns["label"] != NONE
        return pd.DataFrame(
            columns if known.all() else {name: x[known] for name, x in columns.items()}, copy=False
        )

    @cached_property
    def exchanges(self) -> pd.DataFrame:
        """A counselor's floor and the client's next, whose first sentence is `answer`."""
        return self._neighbouring_floors(client_first=False)

    @cached_property
    def replies(self) -> pd.DataFrame:
        """The other way round: a client's floor and the counselor's next."""
        return self._neighbouring_floors(client_first=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return pairs_in(self.exchanges)

    @cached_property
    def label_counts(self) -> Array:
        """Acts, [session, label]."""
        return tally((len(self), len(LABEL_IDS)), self.acts.session, self.acts.label)

    def count(self, labels: Sequence[str]) -> Array:
        """Each session's acts with one of these labels."""
        return np.asarray(self.label_counts[:, codes(labels)].sum(axis=1))

    def _neighbouring_floors(self, *, client_first: bool) -> pd.DataFrame:
        """`strategies` and `behaviors` are `bits`."""
        acts = {name: column.to_numpy() for name, column in self.acts.items()}
        starts = _run_starts(acts["session"], acts["floor"])
        ends = np.append(starts[1:], len(acts["floor"])) - 1
        held = _over_runs(np.bitwise_or, _BITS(1) << acts["label"], starts)
        is_followed = (np.diff(acts["session"][starts]) == 0) & (
            np.diff(acts["floor"][starts]) == 1
        )
        opening = np.flatnonzero(is_followed & (acts["is_client"][starts[:-1]] == client_first))
        strategies, behaviors = held[opening + client_first], held[opening + (not client_first)]
        strategies = np.where(strategies & ~_FILLERS, strategies & ~_FILLERS, strategies)
        challenging, negative = strategies & bits(CHALLENGING) > 0, behaviors & bits(NEGATIVE) > 0
        columns = {
            name: acts[name][starts[opening]] for name in ("session", "fifth", "stage", "first")
        }
        columns |= {
            "answer": acts["first"][starts[opening + 1]],
            "last": acts["last"][ends[opening + 1]],
            "strategies": strategies,
            "behaviors": behaviors,
            "challenging": challenging,
            "supporting": (strategies & bits(SUPPORTING) > 0) & ~challenging,
            "negative": negative,
            "positive": (behaviors & bits(POSITIVE) > 0) & ~negative,
        }
        return pd.DataFrame(columns, copy=False)


def pairs_in(exchanges: pd.DataFrame) -> pd.DataFrame:
    """Every strategy of an exchange with every behavior of it."""
    outer, strategy = members(exchanges.strategies.to_numpy())
    inner, behavior = members(exchanges.behaviors.to_numpy()[outer])
    rows = outer[inner]
    columns = {name: exchanges[name].to_numpy()[rows] for name in ("session", "fifth", "stage")}
    return pd.DataFrame(columns | {"strategy": strategy[inner], "behavior": behavior}, copy=False)


def _run_starts(*columns: Array) -> Array:
    is_start = np.zeros(len(columns[0]), bool)
    is_start[:1] = True
    for column in columns:
        is_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_start)


def _over_runs(operation: np.ufunc, values: Array, starts: Array) -> Array:
    return operation.reduceat(values, starts, dtype=values.dtype) if len(starts) else values


def members(sets: Array) -> tuple[Array, Array]:
    """The row and the label code of every member of some `bits`, lowest bit first."""
    rows = np.arange(len(sets))
    found = [(rows[:0], np.empty(0, np.uint8))]
    while len(rows):
        found.append((rows, np.bitwise_count((sets & -sets) - 1)))
        sets = sets & (sets - 1)
        rows, sets = rows[sets > 0], sets[sets > 0]
    return np.concatenate([row for row, _ in found]), np.concatenate([code for _, code in found])
