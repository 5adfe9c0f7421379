"""The one way to stored sessions. It applies the viewer's role, and writes the audit trail."""

import getpass
import hmac
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import pandas as pd
from cachetools import TTLCache

from analytics.caseload import Caseload
from data.errors import AccessDenied, StoreError
from data.folding import folded_code
from data.pseudonyms import is_pseudonym
from data.store.opening import Store, open_store
from data.store.sessions import Alongside, OnDamage
from data.transcript import Session
from workflows.access import OWNER, Viewer

# Looking at something again within ten minutes is the same visit.
_visits: TTLCache[tuple[Store, str, str, str], bool] = TTLCache(100_000, 600)
_visiting = threading.Lock()
# Between a bundled session's id and the owner of one copy of it.
_COPY = "~"


def bundled_id(stored_id: str) -> str:
    return stored_id.partition(_COPY)[0]


def local_user() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "local user"


def own_workspace() -> "Workspace":
    return Workspace(open_store(), Viewer(local_user()))


class Workspace:
    def __init__(self, store: Store, viewer: Viewer) -> None:
        """`store` is for other workflows, which check access here first."""
        self.store, self.viewer = store, viewer

    def listing(self) -> pd.DataFrame:
        """The sessions that the viewer may see, without their words. A researcher gets no names."""
        self.viewer.require("analyse")
        listing = self.store.sessions.listing()
        if not self.viewer.sees_every_counselor:
            listing = listing[listing.counselor.isin(self.viewer.counselors) | listing.is_bundled]
        if self.viewer.role != OWNER and listing.is_bundled.any():
            listing = listing.drop(self._others_copies(listing[listing.is_bundled]))
        if self.viewer.may("read"):
            return listing
        hidden = {
            column: pd.Series(
                [names.get(x) for x in listing[column].tolist()], listing.index, object
            )
            for column, role in (("counselor", "counselor"), ("person", "client"))
            for names in [{x: self.pseudonym(role, x) for x in listing[column].dropna().unique()}]
        }
        nameless = dict.fromkeys(("local_id", "title", "fingerprint", "bundled_for"))
        return listing.assign(
            id=listing.key, client=hidden["person"], client_is_shared=True, **nameless, **hidden
        )

    def caseload(self, keys: Sequence[str]) -> Caseload:
        listing = self.listing()
        return Caseload(listing[listing.key.isin(keys)])

    def read(
        self, keys: Sequence[str], purpose: str = "viewed", on_damage: OnDamage | None = None
    ) -> Iterator[tuple[str, Session]]:
        """A damaged one is raised or, with `on_damage`, passed to it and skipped."""
        common = self._common(self.require_visible(keys))
        self.record(purpose, keys)
        return (
            (key, self._with_own_notes(session) if key in common else session)
            for key, session in self.store.sessions.read(keys, on_damage)
        )

    def readable(self, keys: Sequence[str]) -> Iterator[tuple[str, Session]]:
        """For examples, which can do without a damaged session."""
        return self.read(keys, on_damage=lambda _: None)

    def session(self, key: str, purpose: str = "viewed") -> Session:
        for _, session in self.read([key], purpose):
            return session
        raise _not_there()

    def containing(self, words: str) -> set[str]:
        self.viewer.require("read")
        return self.store.sessions.containing(words) & set(self.listing().key)

    def twin_of(self, session: Session) -> str | None:
        self.require_own(session)
        return self.store.sessions.twin_of(session)

    def id_of(self, key: str) -> str | None:
        """Without reading the listing again, which an import would do for every session."""
        self.viewer.require("read")
        return self.store.sessions.id_of(key) if self.viewer.sees_every_counselor else None

    def add(self, session: Session, alongside: Alongside | None = None) -> tuple[str, bool]:
        self.require_own(session)
        if not self.viewer.may("supervise"):
            # A file must not sign for a supervisor.
            meeting = replace(session.meeting, sign_offs=(), evidence=())
            session = replace(session, meeting=meeting, assessment=None)
        return self.store.sessions.add(session, self.viewer.name, alongside=alongside)

    def add_bundled(self, session: Session) -> str:
        """Only for the invented sessions that ship with the product. Staff each get a copy."""
        self.viewer.require("read")
        name = None if self.viewer.role == OWNER else self.viewer.name
        if name:
            listing = self.listing()
            for key in listing.key[listing.is_bundled & (listing.id == session.id)]:
                session = self.session(key)
            session = replace(session, id=f"{session.id}{_COPY}{self.opaque_id(name)}")
        return self.store.sessions.add(
            session, self.viewer.name, is_bundled=True, bundled_for=name
        )[0]

    def change(self, key: str, edit: Callable[[Session], Session], action: str) -> Session:
        common = self._common(self.require_visible([key]))
        if changed := self.store.sessions.change(key, self.guarded(edit), self.viewer.name, action):
            return self._with_own_notes(changed) if common else changed
        raise _not_there()

    def guarded(self, edit: Callable[[Session], Session]) -> Callable[[Session], Session]:
        """The same edit, refused if it hands the session to a stranger."""

        def checked(session: Session) -> Session:
            changed = edit(session)
            if changed.counselor != session.counselor:
                self.require_own(changed)
            return changed

        return checked

    def delete(self, keys: Sequence[str]) -> None:
        rows = self.require_visible(keys)
        if not all(
            x or own.practice for x, own in zip(rows.is_bundled, rows.standing, strict=True)
        ):
            self.viewer.require("delete")
        self.store.sessions.delete(keys, self.viewer.name)

    def record(self, action: str, subjects: Sequence[str]) -> None:
        kind = "" if action != "listened" else action
        visits = [
            (self.store, self.viewer.name, kind, subject) for subject in dict.fromkeys(subjects)
        ]
        if action in ("viewed", "listened"):
            with _visiting:
                visits = [visit for visit in visits if visit not in _visits]
        try:
            if visits:
                self.store.clinic.record(
                    self.viewer.name, action, [subject for *_, subject in visits]
                )
        except StoreError:
            # With a full disk, the owner can still read and export. Nobody else goes unrecorded.
            if self.viewer.role != OWNER:
                raise
        with _visiting:
            _visits.update(dict.fromkeys(visits, True))

    def opaque_id(self, name: str) -> str:
        """The same for one name throughout this database, and meaningless outside it."""
        return hmac.digest(self._pseudonym_key, name.encode(), "sha256").hex()[:10]

    def pseudonym(self, role: str, name: str) -> str:
        return f"{role.capitalize()} {self.opaque_id(name)}"

    def stand_in(self, role: str, name: str) -> str:
        """The pseudonym under which de-identified sessions hold this person, however spelled."""
        if is_pseudonym(name):
            return name
        # Version 1.0 made it from the exact spelling, and a client must stay one person.
        exact = self.pseudonym(role, name)
        return (
            exact
            if self.store.sessions.names(role, exact)
            else self.pseudonym(role, folded_code(name))
        )

    def decides_access(self, counselor: str) -> bool:
        """Whether someone's right to a session hangs on this name in its Counselor field."""
        return any(counselor in person.counselors for person in self.store.clinic.people().values())

    @cached_property
    def _pseudonym_key(self) -> bytes:
        return str(self.store.clinic.setting("pseudonym_key")).encode()

    def _others_copies(self, bundled: pd.DataFrame) -> pd.Index:
        """Of each bundled session one sees one's own copy, or else the one that belongs to nobody."""
        is_own = bundled.bundled_for == self.viewer.name
        if self.viewer.may("read"):
            allowed = pd.concat([bundled[is_own], bundled[bundled.bundled_for.isna()]])
        else:
            allowed = bundled
        return bundled.index.difference(allowed.index[~allowed.id.map(bundled_id).duplicated()])

    def _common(self, rows: pd.DataFrame) -> set[str]:
        """The keys of the bundled sessions that other staff can open too."""
        return (
            set()
            if self.viewer.role == OWNER
            else set(rows.key[rows.is_bundled & rows.bundled_for.isna()])
        )

    def _with_own_notes(self, session: Session) -> Session:
        return replace(
            session, notes=tuple(x for x in session.notes if x.by in (None, self.viewer.name))
        )

    def require_visible(self, keys: Sequence[str]) -> pd.DataFrame:
        self.viewer.require("read")
        listing = self.listing()
        found = listing[listing.key.isin(keys)]
        if len(found) < len(set(keys)):
            raise _not_there()
        return found

    def require_own(self, session: Session) -> None:
        self.viewer.require("read")
        if not self.viewer.sees_every_counselor and session.counselor not in self.viewer.counselors:
            raise AccessDenied(
                "The session's counselor must be one of yours: {names}.",
                names=", ".join(self.viewer.counselors),
            )


def _not_there() -> AccessDenied:
    return AccessDenied("This session is not one that you can open. It may have been deleted.")
