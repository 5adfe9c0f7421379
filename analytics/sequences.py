"""Lag-sequential analysis (Bakeman and Quera 2011), in the built-in labels or a researcher's own codes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.caseload import Array, Caseload, members, tally
from analytics.resampling import shares_with_intervals
from analytics.trajectories import FIFTHS
from analytics.transitions import cell_table
from data.own_scheme import OwnScheme
from data.study import BY_A_PERSON, UNCODED
from data.taxonomy import BEHAVIORS, CLIENT, COUNSELOR, ROLES, STRATEGIES, Role
from data.track import NONE

LAGS = [1, 2, 3, 4, 5]
_FILLERS = sum(1 << STRATEGIES.index(x) for x in ("minimal_encouragement", "counselor_other"))


@dataclass(frozen=True)
class Coded:
    """A caseload's acts with a `code` each: its place among the `names` of its speaker."""

    caseload: Caseload
    names: dict[Role, list[str]]
    acts: pd.DataFrame

    def floors(self) -> pd.DataFrame:
        """`held` has a bit for each code."""
        acts = {name: self.acts[name].to_numpy() for name in self.acts}
        is_start = (np.diff(acts["floor"], prepend=-1) != 0) | (
            np.diff(acts["session"], prepend=-1) != 0
        )
        starts = np.flatnonzero(is_start)
        ends = np.append(starts, len(is_start))[1:] - 1
        held = (
            np.bitwise_or.reduceat(1 << acts["code"].astype(np.int64), starts)
            if len(starts)
            else starts
        )
        if self.names[COUNSELOR] == STRATEGIES:
            held = np.where(
                ~acts["is_client"][starts] & (held & ~_FILLERS > 0), held & ~_FILLERS, held
            )
        columns = {name: acts[name][starts] for name in ("session", "floor", "is_client", "first")}
        return pd.DataFrame(columns | {"last": acts["last"][ends], "held": held})


def coded(caseload: Caseload, scheme: OwnScheme | None = None) -> Coded:
    """A speaker whom the scheme does not cover keeps the built-in labels."""
    names: dict[Role, list[str]] = {COUNSELOR: STRATEGIES, CLIENT: BEHAVIORS}
    built_in = caseload.acts.assign(
        code=caseload.acts.label - len(STRATEGIES) * caseload.acts.is_client
    )
    if scheme is None:
        return Coded(caseload, names, built_in)
    everyones, own = list(scheme.codes), caseload.with_labels(own_labels(caseload, scheme)).acts
    parts = []
    for role in names:
        if not (codes := scheme.codes_of(role)):
            parts.append(built_in[built_in.is_client == (role == CLIENT)])
            continue
        names[role] = codes
        places = np.array([codes.index(x) if x in codes else NONE for x in everyones])
        theirs = own.assign(code=places[own.label])
        parts.append(theirs[(theirs.is_client == (role == CLIENT)) & (theirs.code != NONE)])
    return Coded(caseload, names, pd.concat(parts).sort_values(["session", "first"]))


def own_labels(caseload: Caseload, scheme: OwnScheme) -> Array:
    """For each sentence, its code's place in the scheme."""
    order, found = {code: n for n, code in enumerate(scheme.codes)}, [np.empty(0, np.int8)]
    for study, track in zip(caseload.sessions.study, caseload.sessions.track, strict=True):
        places, own = np.full(UNCODED + 1, NONE, np.int8), study.codes.get(scheme.name)
        if own is None or len(own.codes) != len(track):
            found.append(np.full(len(track), NONE, np.int8))
            continue
        places[: len(own.ids)] = [order.get(x, NONE) for x in own.ids]
        labels = places[np.frombuffer(own.codes, np.uint8)]
        is_guess = np.frombuffer(own.confidences, np.uint8) != BY_A_PERSON
        found.append(np.where(is_guess & caseload.reviewed_only, NONE, labels).astype(np.int8))
    return np.concatenate(found)


def lagged(labels: Coded, lag: int = 1, *, reverse: bool = False) -> pd.DataFrame:
    """Each floor of the counselor's, or in `reverse` the client's, with the other's `lag`-th after it."""
    floors = labels.floors()
    given = floors[floors.is_client == reverse]
    keys = floors.session.to_numpy(np.int64) * 2**24 + floors.floor.to_numpy()
    wanted = keys[given.index] + 2 * lag - 1
    found = np.searchsorted(keys, wanted).clip(max=max(len(keys) - 1, 0))
    is_there = keys[found] == wanted
    target = floors.iloc[found[is_there]]
    return given[is_there].assign(last=target["last"].to_numpy(), target=target.held.to_numpy())


def pairs_of(steps: pd.DataFrame) -> tuple[Array, Array, Array]:
    """For every pair of codes: its row of `lagged`, the given code and the target's."""
    outer, given = members(steps.held.to_numpy())
    inner, target = members(steps.target.to_numpy()[outer])
    return outer[inner], given[inner], target


def lag_table(labels: Coded, lag: int = 1, *, reverse: bool = False) -> pd.DataFrame:
    steps, caseload = lagged(labels, lag, reverse=reverse), labels.caseload
    rows, given, target = pairs_of(steps)
    names = [labels.names[role] for role in (ROLES[::-1] if reverse else ROLES)]
    clients = caseload.clients[steps.session.to_numpy()[rows]]
    counts = tally((caseload.client_count, *map(len, names)), clients, given, target)
    return cell_table(counts, given=names[0], target=names[1])


def lag_places(labels: Coded, given: str, target: str, lag: int, *, reverse: bool) -> pd.DataFrame:
    first, second = ROLES[::-1] if reverse else ROLES
    steps = lagged(labels, lag, reverse=reverse)
    bits = 1 << labels.names[first].index(given), 1 << labels.names[second].index(target)
    return steps[(steps.held & bits[0] > 0) & (steps.target & bits[1] > 0)]


def all_lags(labels: Coded) -> pd.DataFrame:
    directions = {False: "counselor_to_client", True: "client_to_counselor"}
    tables = {
        (name, lag): lag_table(labels, lag, reverse=reverse)
        for reverse, name in directions.items()
        for lag in LAGS
    }
    return pd.concat(tables, names=["direction", "lag"]).reset_index([0, 1]).reset_index(drop=True)


def code_places(labels: Coded, role: Role, code: str) -> pd.DataFrame:
    acts = labels.acts
    return acts[
        (acts.is_client == (role == CLIENT)) & (acts.code == labels.names[role].index(code))
    ]


def code_trajectory(labels: Coded, role: Role, code: str) -> pd.DataFrame:
    acts, caseload = labels.acts[labels.acts.is_client == (role == CLIENT)], labels.caseload
    is_hit = acts.code == labels.names[role].index(code)
    counts = tally(
        (caseload.client_count, 5, 2), caseload.clients[acts.session], acts.fifth - 1, is_hit
    )
    shares = shares_with_intervals(counts[..., 1], counts.sum(axis=2))
    return pd.DataFrame({"role": role, "code": code, "fifth": FIFTHS} | shares)
