"""The sound that is kept with a stored session."""

from pathlib import Path
from typing import IO

from data.errors import InputError
from data.home import write_privately
from data.places import clock
from data.progress import Progress, quietly
from data.pseudonyms import is_deidentified
from data.sound import checked_sound
from data.transcript import Session
from workflows.transcribing import make_playable, scratch_folder
from workflows.workspace import Workspace

# A transcriber's last stamp can lie a little past the end.
_SECONDS_OVER = 5


def sound_of(workspace: Workspace, key: str) -> Path | None:
    workspace.require_visible([key])
    return workspace.store.sounds.find(key)


def require_attachable(session: Session) -> None:
    if is_deidentified(session):
        raise InputError("A de-identified session cannot keep sound: a voice identifies its owner.")
    if not any(turn.time for turn in session.turns):
        raise InputError(
            "This transcript has no times, so nothing can be found in the sound. Add the recording as a session of its own."
        )


def attach_sound(
    workspace: Workspace, key: str, source: Path | IO[bytes], progress: Progress = quietly
) -> None:
    require_attachable(session := workspace.session(key))
    if sound_of(workspace, key):
        raise InputError("This session has its sound already. Remove that first.")
    with scratch_folder(workspace.store) as folder:
        if not isinstance(source, Path):
            write_privately(folder / "original", source)
            source = folder / "original"
        seconds, last = checked_sound(source).seconds, max(x.time or 0 for x in session.turns)
        if last > seconds + _SECONDS_OVER:
            raise InputError(
                "The transcript goes on to {last}, but this recording ends at {end}. Check that they belong together.",
                last=clock(last),
                end=clock(seconds),
            )
        playable = make_playable(source, folder / "sound.mp3", progress)
        workspace.require_visible([key])
        workspace.store.sounds.keep(key, playable)
    workspace.record("attached a recording", [key])


def remove_sound(workspace: Workspace, key: str) -> None:
    """Anyone who may hear it: a client can take back their consent at any time."""
    if sound_of(workspace, key):
        workspace.record("removed a recording", [key])
        workspace.store.sounds.remove([key])
