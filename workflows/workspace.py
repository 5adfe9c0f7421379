"""The one way to stored sessions. It applies the viewer's role, and writes the audit trail."""

import getpass
import hmac
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import pandas as pd

from analytics.caseload import Caseload
from data.errors import AccessDenied, StoreError
from data.store.opening import Store, open_store
from data.transcript import Session
from workflows.access import OWNER, Viewer

_ONE_VISIT_SECONDS = 600
_last_viewed: dict[tuple[Store, str, str], float] = {}


def local_user() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "local user"


def own_workspace() -> "Workspace":
    return Workspace(open_store(), Viewer(local_user()))


class Workspace:
    def __init__(self, store: Store, viewer: Viewer) -> None:
        self._store, self.viewer = store, viewer

    def listing(self) -> pd.DataFrame:
        """The sessions that the viewer may see, without their words. A researcher gets no names."""
        self.viewer.require("analyse")
        listing = self._store.sessions.listing()
        if not self.viewer.sees_every_counselor:
            listing = listing[listing.counselor.isin(self.viewer.counselors) | listing.is_bundled]
        if self.viewer.may("read"):
            return listing
        hidden = {
            role: listing[role].map(
                {name: self.pseudonym(role, name) for name in listing[role].dropna().unique()}
            )
            for role in ("counselor", "client")
        }
        return listing.assign(id=listing.key, title=None, fingerprint=None, **hidden)

    def caseload(self, keys: Sequence[str]) -> Caseload:
        listing = self.listing()
        return Caseload(listing[listing.key.isin(keys)])

    def read(self, keys: Sequence[str], purpose: str = "viewed") -> Iterator[tuple[str, Session]]:
        self._require_visible(keys)
        self.record(purpose, keys)
        return self._store.sessions.read(keys)

    def session(self, key: str, purpose: str = "viewed") -> Session:
        for _, session in self.read([key], purpose):
            return session
        raise _not_there()

    def containing(self, words: str) -> set[str]:
        self.viewer.require("read")
        return self._store.sessions.containing(words) & set(self.listing().key)

    def twin_of(self, session: Session) -> str | None:
        self._require_own(session)
        return self._store.sessions.twin_of(session)

    def id_of(self, key: str) -> str | None:
        """Without reading the listing again, which an import would do for every session."""
        self.viewer.require("read")
        return self._store.sessions.id_of(key) if self.viewer.sees_every_counselor else None

    def add(self, session: Session) -> tuple[str, bool]:
        self._require_own(session)
        return self._store.sessions.add(session, self.viewer.name)

    def add_bundled(self, session: Session) -> str:
        """Only for the invented sessions that ship with the product, which everyone may see."""
        self.viewer.require("read")
        return self._store.sessions.add(session, self.viewer.name, is_bundled=True)[0]

    def change(self, key: str, edit: Callable[[Session], Session], action: str) -> Session:
        self._require_visible([key])

        def checked(session: Session) -> Session:
            changed = edit(session)
            if changed.counselor != session.counselor:
                self._require_own(changed)
            return changed

        if changed := self._store.sessions.change(key, checked, self.viewer.name, action):
            return changed
        raise _not_there()

    def delete(self, keys: Sequence[str]) -> None:
        if not self._require_visible(keys).is_bundled.all():
            self.viewer.require("delete")
        self._store.sessions.delete(keys, self.viewer.name)

    def record(self, action: str, subjects: Sequence[str]) -> None:
        """Looking at something again within a few minutes is the same visit."""
        visits = {
            (self._store, self.viewer.name, subject): time.monotonic() for subject in subjects
        }
        if action == "viewed":
            visits = {
                k: at
                for k, at in visits.items()
                if k not in _last_viewed or at - _last_viewed[k] > _ONE_VISIT_SECONDS
            }
        try:
            if visits:
                self._store.clinic.record(
                    self.viewer.name, action, [subject for _, _, subject in visits]
                )
        except StoreError:
            # With a full disk, the owner can still read and export. Nobody else goes unrecorded.
            if self.viewer.role != OWNER:
                raise
        _last_viewed.update(visits)

    def opaque_id(self, name: str) -> str:
        """The same for one name throughout this database, and meaningless outside it."""
        return hmac.digest(self._pseudonym_key, name.encode(), "sha256").hex()[:10]

    def pseudonym(self, role: str, name: str) -> str:
        return f"{role.capitalize()} {self.opaque_id(name)}"

    def decides_access(self, counselor: str) -> bool:
        """Whether someone's right to a session hangs on this name in its Counselor field."""
        return any(
            counselor in person.counselors for person in self._store.clinic.people().values()
        )

    @cached_property
    def _pseudonym_key(self) -> bytes:
        return str(self._store.clinic.setting("pseudonym_key")).encode()

    def _require_visible(self, keys: Sequence[str]) -> pd.DataFrame:
        self.viewer.require("read")
        listing = self.listing()
        found = listing[listing.key.isin(keys)]
        if len(found) < len(set(keys)):
            raise _not_there()
        return found

    def _require_own(self, session: Session) -> None:
        self.viewer.require("read")
        if not self.viewer.sees_every_counselor and session.counselor not in self.viewer.counselors:
            raise AccessDenied(
                "The session's counselor must be one of yours: {names}.",
                names=", ".join(self.viewer.counselors),
            )


def _not_there() -> AccessDenied:
    return AccessDenied("This session is not one that you can open. It may have been deleted.")
