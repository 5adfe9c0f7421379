"""Delete everything of one client, however their code is spelled."""

import unicodedata
from dataclasses import dataclass

import pandas as pd

from data.errors import InputError
from data.folding import folded_code
from workflows.importing import drop_spent_sounds
from workflows.workspace import Workspace


@dataclass(frozen=True)
class ClientRecord:
    keys: list[str]
    # Sessions of theirs that are still waiting to be imported.
    waiting: int
    # As jobs hold them. With no `counselors`, under any.
    client: str
    counselors: set[str | None] | None


def keys_of_client(workspace: Workspace, client: str, *, invented: bool = False) -> list[str]:
    """Under every counselor."""
    listing = workspace.listing()
    return list(
        listing.key[is_named(workspace, listing, "client", client) & (listing.invented == invented)]
    )


def is_named(workspace: Workspace, rows: pd.DataFrame, role: str, name: str) -> "pd.Series[bool]":
    """In any spelling, or by the pseudonym that de-identification gave one."""
    # Version 1.0 made a pseudonym from the exact spelling, which is not kept.
    cases = (
        name,
        (bare := " ".join(name.split())),
        bare.upper(),
        bare.lower(),
        bare.title(),
        folded_code(name),
    )
    spellings = {unicodedata.normalize(form, x) for x in cases for form in ("NFC", "NFD")} | {name}
    codes = {folded_code(x) for x in (name, *(workspace.pseudonym(role, x) for x in spellings))}
    return rows[role].isin([x for x in set(rows[role]) if x and folded_code(x) in codes])


def client_record(
    workspace: Workspace,
    client: str,
    counselor: str | None = None,
    *,
    everywhere: bool = False,
    invented: bool = False,
) -> ClientRecord:
    """Several counselors can each have a client with this code, and then it has to be said whose."""
    listing = workspace.listing()
    rows = listing[is_named(workspace, listing, "client", client) & (listing.invented == invented)]
    theirs = {workspace.stand_in("counselor", name): name for name in rows.counselor.dropna()}
    is_one = everywhere or rows.client_is_shared.any()
    counselors: set[str | None] | None = None
    if counselor and not is_one:
        counselors = {workspace.stand_in("counselor", counselor)}
        is_only = set(theirs) <= counselors
        rows = rows[
            is_named(workspace, rows, "counselor", counselor) | (rows.counselor.isna() & is_only)
        ]
        counselors |= {None} if is_only else set()
    elif len(theirs) > 1 and not is_one:
        raise InputError(
            "Several counselors have a client with this code: {names}. Say whose you mean.",
            names=", ".join(sorted(theirs.values())),
        ).with_option("--counselor NAME or --every-counselor")
    if counselors is None and not workspace.viewer.sees_every_counselor:
        counselors = {workspace.stand_in("counselor", name) for name in workspace.viewer.counselors}
    tag = workspace.stand_in("client", client)
    return ClientRecord(
        list(rows.key), workspace.store.jobs.of_client(tag, counselors), tag, counselors
    )


def delete_client(workspace: Workspace, record: ClientRecord) -> None:
    """Jobs first, so that none can store a session of theirs afterwards."""
    workspace.viewer.require("delete")
    workspace.store.jobs.forget_client(record.client, record.counselors)
    workspace.delete(record.keys)
    drop_spent_sounds(workspace.store)
