"""Every analysis of the stored sessions, as `analyze` and the Python API ask for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from analytics.caseload import Caseload
from analytics.outcomes import groups_by, measure_named, measures_in, require_variable, with_outcome
from analytics.scales import Scale, scales_in
from data.errors import InputError
from data.instruments import SCORE
from workflows import own_codes
from workflows.selection import Selection, cautions
from workflows.tables import Extras, analysis_files, analysis_tables
from workflows.workspace import Workspace


@dataclass(frozen=True)
class Analysis:
    caseload: Caseload
    scale: Scale | None
    extras: Extras
    warnings: list[str]

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        return analysis_tables(self.caseload, self.scale, self.extras)

    def files(self, tell: Callable[[str], object] = str) -> Iterator[tuple[str, bytes]]:
        return analysis_files(self.caseload, self.scale, tell, self.extras)


def analysis_of(
    workspace: Workspace,
    selection: Selection,
    *,
    measure: str | None = None,
    where: Mapping[str, Sequence[str]] | None = None,
    by: str | None = None,
    scale: tuple[float, float] | None = None,
) -> Analysis:
    """Refuses at once what cannot be done. The tables are made as they are taken."""
    listing = workspace.listing()
    peers = listing[listing.invented == selection.invented]
    for variable, values in (where or {}).items():
        known = require_variable(peers, variable)
        if unknown := [x for x in values if x not in known]:
            raise InputError(
                "No session has {name} = {value}. Its values are: {values}.",
                name=variable,
                value=unknown[0],
                values=", ".join(known[:30]),
            )
    selection = replace(
        selection, levels=tuple((name, x) for name, own in (where or {}).items() for x in own)
    )
    caseload = selection.caseload(listing)
    if caseload.acts.empty:
        raise InputError(
            "No stored session fits. Import some, loosen the filters, or ask for the invented sessions."
        ).with_option("--invented")
    warnings, present = cautions(caseload), measures_in(caseload.sessions)
    if measure:
        caseload = with_outcome(caseload, measure_named(caseload.sessions, measure))
    elif present and SCORE not in present:
        warnings.append(
            f"no session has a score. Choose the outcome with --measure: {', '.join(present)}."
        )
    if by:
        groups_by(caseload, by)
    scales = scales_in(caseload)
    chosen, listed = (
        [x for x in scales if scale in (None, (x.low, x.high))],
        "; ".join(map(str, scales)),
    )
    if scale and not chosen:
        raise InputError(
            "No session is rated on that scale. The scales here: {scales}.", scales=listed
        )
    if len(chosen) > 1:
        warnings.append(
            f"the ratings are on different scales ({listed}), which cannot be pooled. Choose one with --scale MIN MAX."
        )
    workspace.record("exported a table", ["all analyses"])
    extras = Extras(selection, by, tuple(own_codes.schemes(workspace).values()))
    return Analysis(caseload, chosen[0] if scale else None, extras, warnings)
