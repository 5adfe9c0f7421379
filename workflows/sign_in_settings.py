"""Read the sign-in settings, so that a mistake in them closes the server and never opens it."""

import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from data.errors import InputError
from data.home import home_folder
from data.readers.decoding import decode
from data.store.clinic import Clinic

WITHOUT_SIGN_IN = "COUNSELSCOPE_WITHOUT_SIGN_IN"
_NEEDED = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_ABOUT_SIGN_IN = re.compile(r"(?im)^\W*(?:auth\W*$|redirect_uri|cookie_secret|server_metadata_url)")


def read_settings(paths: Iterable[Path]) -> dict[str, Any] | None:
    """The [auth] table of the last file that is about sign-in. The data folder's always is."""
    own, settings = home_folder() / "secrets.toml", None
    for path in dict.fromkeys([*paths, own]):
        if not os.path.lexists(path) or (path != own and path.is_dir()):
            continue
        try:
            text = decode(path.read_bytes())
            if path != own and not _ABOUT_SIGN_IN.search(text):
                continue
            settings = tomllib.loads(text).get("auth")
        except (OSError, InputError):
            raise _refusal(path, InputError("It cannot be read.")) from None
        except tomllib.TOMLDecodeError as error:
            raise _refusal(path, error) from None
        if not isinstance(settings, dict):
            raise _refusal(path, InputError("It has no [auth] table."))
        if missing := [name for name in _NEEDED if not settings.get(name)]:
            raise _refusal(
                path, InputError("Its [auth] table lacks {names}.", names=", ".join(missing))
            )
    return settings


def require_never_shared(clinic: Clinic) -> None:
    """For a start without sign-in. A file that was moved or misnamed must not open a clinic's data."""
    if not os.environ.get(WITHOUT_SIGN_IN) and any(x.subject for x in clinic.people().values()):
        raise InputError(
            "People have signed in to this database, and {path} is missing. Put it back or, for a copy that is yours alone, set {variable}=1.",
            path=home_folder() / "secrets.toml",
            variable=WITHOUT_SIGN_IN,
        )


def _refusal(path: Path, cause: Exception) -> InputError:
    return InputError(
        "Nobody can sign in until {path} is put right. {cause}", path=path, cause=cause
    )
