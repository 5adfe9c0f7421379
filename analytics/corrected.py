"""Shares that allow for the labeler's mistakes: prediction-powered inference (Angelopoulos et al. 2023).

The unit that people check is a round: a floor of the counselor's and the client's after it. Every
round has a lot, and the sample is the checked rounds that come before the first unchecked one in
the order of lots. So it is random within any selection, and nothing about it has to be stored.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analytics import sequences
from analytics.caseload import Array, Caseload, codes, share
from analytics.measures import MEASURES, TALK, measure
from analytics.resampling import MIN_CLIENTS, critical_t, wilson
from data.errors import TooLittleData
from data.taxonomy import BEHAVIORS, LABEL_IDS, STRATEGIES

FEWEST_CHECKED = 100
SHARES = [name for name in (*MEASURES, *LABEL_IDS) if measure(name).is_share and name != TALK]
# With fewer cases in the sample, its errors say too little of the labeler's.
_FEWEST_CASES = 10


@dataclass(frozen=True)
class _Estimate:
    share: Array
    model_share: Array
    # [client, figure]: each client's part in the estimate's error.
    errors: Array
    # The variance that comes of checking only a sample, for a sample of one round.
    of_checking: Array
    # That which only more clients would lessen.
    of_clients: Array
    cases: Array


class Checks:
    def __init__(self, caseload: Caseload) -> None:
        self.caseload = Caseload(caseload.sessions)
        sentences, session = self.caseload.sentences, self.caseload.session_of
        is_new_session = np.diff(session, prepend=-1) != 0
        is_new_floor = np.diff(sentences["floor"], prepend=-1) != 0
        self._starts = np.flatnonzero(is_new_session | (is_new_floor & ~sentences["is_client"]))
        self._offsets = np.searchsorted(session, np.arange(len(caseload)))
        owner = session[self._starts]
        is_settled = sentences["is_reviewed"] | sentences["is_backchannel"]
        rounds = {
            "session": owner,
            "first": self._starts - self._offsets[owner],
            "last": np.append(self._starts, len(session))[1:] - 1 - self._offsets[owner],
            "is_checked": np.logical_and.reduceat(is_settled, self._starts) if len(session) else [],
        }
        self.rounds = pd.DataFrame(rounds)
        seeds = self.caseload.sessions.lot.to_numpy(np.uint64)[owner] << np.uint64(32)
        self._order = np.argsort(
            pd.util.hash_array(seeds + sentences["turn"][self._starts].astype(np.uint64))
        )
        in_order = self.rounds.is_checked.to_numpy(bool)[self._order]
        self.size = int(np.argmin(np.append(in_order, False)))

    @property
    def is_enough(self) -> bool:
        return self.size >= min(FEWEST_CHECKED, max(len(self.rounds), 1))

    def to_check(self) -> pd.DataFrame:
        """The first one first."""
        ordered = self.rounds.iloc[self._order]
        return ordered[~ordered.is_checked]

    def shares(self) -> pd.DataFrame:
        return self._table(self.of_shares, measure=SHARES)

    def transitions(self) -> pd.DataFrame:
        cells = len(STRATEGIES) * len(BEHAVIORS)
        same_row = np.kron(np.eye(len(STRATEGIES)), np.ones((len(BEHAVIORS),) * 2))
        counts = (self._pair_counts(x) for x in (self.caseload, self._by_the_model))
        found = self._estimate(*counts, parts=np.eye(cells), wholes=same_row)
        return self._table(
            found,
            strategy=np.repeat(STRATEGIES, len(BEHAVIORS)),
            behavior=BEHAVIORS * len(STRATEGIES),
        )

    @cached_property
    def _by_the_model(self) -> Caseload:
        return self.caseload.with_labels(self.caseload.sentences["model_label"])

    @cached_property
    def of_shares(self) -> _Estimate:
        parts, wholes = np.zeros((2, len(LABEL_IDS), len(SHARES)))
        for column, name in enumerate(SHARES):
            parts[codes(measure(name).part), column] = wholes[
                codes(measure(name).whole), column
            ] = 1
        counts = (
            self._counts(x.acts, x.acts.label, len(LABEL_IDS))
            for x in (self.caseload, self._by_the_model)
        )
        return self._estimate(*counts, parts=parts, wholes=wholes)

    def _pair_counts(self, caseload: Caseload) -> sparse.csr_array:
        steps = sequences.lagged(sequences.coded(caseload))
        rows, strategy, behavior = sequences.pairs_of(steps)
        cell = strategy.astype(int) * len(BEHAVIORS) + behavior
        return self._counts(steps.iloc[rows], cell, len(STRATEGIES) * len(BEHAVIORS))

    def _counts(self, places: pd.DataFrame, column: Array, columns: int) -> sparse.csr_array:
        """[round, column]"""
        sentence = self._offsets[places.session.to_numpy()] + places["first"].to_numpy()
        row = np.searchsorted(self._starts, sentence, side="right") - 1
        return sparse.csr_array(
            (np.ones(len(row)), (row, np.asarray(column))), (len(self._starts), columns)
        )

    def _estimate(
        self, true: sparse.csr_array, guessed: sparse.csr_array, *, parts: Array, wholes: Array
    ) -> _Estimate:
        """Each figure is a ratio of totals. A total is the model's, plus its mean error on the sample."""
        if not self.is_enough:
            raise TooLittleData(
                "This needs {least} rounds of the random sample checked, and {count} are. Check more under Coding.",
                least=min(FEWEST_CHECKED, len(self.rounds)),
                count=self.size,
            )
        sample, total, n = self._order[: self.size], len(self.rounds), self.size
        client = self.caseload.clients[self.rounds.session.to_numpy()]
        of_client = sparse.csr_array((np.ones(total), (client, np.arange(total))))
        y, f, everyones = (
            true[sample].toarray(),
            guessed[sample].toarray(),
            (of_client @ guessed).toarray(),
        )
        model_share = share(everyones.sum(axis=0) @ parts, everyones.sum(axis=0) @ wholes)
        plain = np.nan_to_num(share(y.sum(axis=0) @ parts, y.sum(axis=0) @ wholes))
        # How far to lean on the model, as in PPI++: not at all where its labels tell nothing.
        a, b = (
            x - x.mean(axis=0) for x in (y @ (parts - plain * wholes), f @ (parts - plain * wholes))
        )
        trust = np.nan_to_num(share((a * b).sum(axis=0), (b * b).sum(axis=0))).clip(0, 1)
        part, whole = (
            trust * (everyones.sum(axis=0) @ x) + total * (y @ x - trust * (f @ x)).mean(axis=0)
            for x in (parts, wholes)
        )
        ratio = share(part, whole).clip(0, 1)
        residual = parts - np.nan_to_num(ratio) * wholes
        gaps = y @ residual - trust * (f @ residual)
        gaps -= gaps.mean(axis=0)
        modelled = everyones @ residual
        modelled -= np.outer(of_client.sum(axis=1), modelled.sum(axis=0) / total)
        errors = share(trust * modelled + total / n * (of_client[:, sample] @ gaps), whole)
        cases = np.maximum(y @ parts, f @ parts).sum(axis=0)
        of_checking = share(total**2 * gaps.var(axis=0), whole**2)
        own = share(trust * modelled, whole)
        # The model blurs how clients differ, and the sample's errors tell by how much.
        of_clients = np.maximum(_variance(own), _variance(errors) - _variance(errors - own))
        return _Estimate(ratio, model_share, errors, of_checking, of_clients, cases)

    def _table(self, found: _Estimate, **names: object) -> pd.DataFrame:
        """`checks_to_halve` is empty where only more clients would do it."""
        clients, n, total = len(found.errors), self.size, len(self.rounds)
        variance = _variance(found.errors)
        is_sound = (found.cases >= _FEWEST_CASES) & (clients >= MIN_CLIENTS)
        size = np.where(is_sound, share(found.share * (1 - found.share), variance), np.nan)
        low, high = wilson(found.share, size, critical_t(clients - 1))
        needed = share(found.of_checking, variance / 4 - found.of_clients)
        more = np.where(is_sound & (needed <= total), np.ceil(needed - n), np.nan)
        columns = {"share": found.share, "low": low, "high": high, "model_share": found.model_share}
        return pd.DataFrame(
            names
            | columns
            | {
                "cases_checked": found.cases.astype(int),
                "rounds_checked": n,
                "checks_to_halve": more,
            }
        )


def corrected_differences(caseload: Caseload, in_a: Array, in_b: Array) -> pd.DataFrame:
    """Of the pooled shares, B minus A. A client with sessions in both groups counts once."""
    errors, shares, cases = np.zeros((caseload.client_count, len(SHARES))), [], []
    for sign, side in ((-1, in_a & ~in_b), (1, in_b & ~in_a)):
        checks = Checks(caseload.where(side))
        if checks.caseload.client_count < MIN_CLIENTS:
            raise TooLittleData(
                "This needs {least} clients in each group. Choose larger groups.", least=MIN_CLIENTS
            )
        found, numbers = checks.of_shares, pd.unique(caseload.clients[side])
        errors[numbers] += sign * found.errors * np.sqrt(len(numbers) / (len(numbers) - 1))
        shares.append(found)
        cases.append(found.cases)
    difference = shares[1].share - shares[0].share
    reach = critical_t(len(errors) - 2) * np.sqrt((errors**2).sum(axis=0))
    reach = np.where(np.minimum(*cases) >= _FEWEST_CASES, reach, np.nan)
    return pd.DataFrame(
        {
            "measure": SHARES,
            "share_a": shares[0].share,
            "share_b": shares[1].share,
            "difference": difference,
            "low": difference - reach,
            "high": difference + reach,
            "model_difference": shares[1].model_share - shares[0].model_share,
        }
    )


def _variance(errors: Array) -> Array:
    return np.asarray((errors**2).sum(axis=0) * share(len(errors), len(errors) - 1))
