"""The invented sessions that ship with the product."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import data
from data import native
from data.transcript import Session
from workflows.workspace import Workspace

_FOLDER = Path(data.__file__).with_name("samples")
# Two whole sessions, a demonstration caseload, and short scenes for "How else it can go".
BUNDLES = ("samples", "demo", "scenes")


@cache
def bundled_sessions(name: str) -> list[Session]:
    """They come with the shipped model's labels, so they open at once."""
    return [
        replace(session, invented=True)
        for session in native.read_files([_FOLDER / f"{name}.jsonl"])
    ]


def open_sample(workspace: Workspace, language: str) -> str:
    return workspace.add_bundled(
        next(s for s in bundled_sessions("samples") if s.language == language)
    )


def load_demo(workspace: Workspace) -> None:
    for session in bundled_sessions("demo"):
        workspace.add_bundled(session)


def removable(workspace: Workspace) -> list[str]:
    """One's own copies and, for those who may delete, the copies that belong to nobody."""
    listing, viewer = workspace.listing(), workspace.viewer
    return list(
        listing.key[
            listing.is_bundled & (viewer.may("delete") | (listing.bundled_for == viewer.name))
        ]
    )


def remove_bundled(workspace: Workspace) -> None:
    workspace.delete(removable(workspace))
