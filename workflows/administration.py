"""People, the audit trail and the retention period."""

import datetime as dt
import math
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from data.errors import EditConflict, InputError
from data.home import home_folder
from data.i18n import plural, t
from data.store.clinic import RETENTION, Person, now
from data.store.copying import copy_to_file
from data.store.opening import Store
from data.store.restoring import restore
from workflows.access import STAFF_ROLES, Viewer
from workflows.transcribing import HEARD

_DAYS_TO_KEEP_A_FINISHED_JOB = 7


class Administration:
    def __init__(self, store: Store, viewer: Viewer) -> None:
        viewer.require("manage")
        self._store, self._actor = store, viewer.name

    def people(self) -> list[Person]:
        return list(self._store.clinic.people().values())

    def admit(self, person: Person, *, is_new: bool = False) -> None:
        """Add someone or, unless `is_new`, change them. They stay bound to their account."""
        person = replace(person, email=person.email.strip().lower())
        if known := self._store.clinic.people().get(person.email):
            if is_new:
                raise InputError(
                    "This address is already on the list. Choose it above to change that person."
                )
            person = replace(person, issuer=known.issuer, subject=known.subject)
        if not re.fullmatch(r"[^@\s]+@[^@\s]+", person.email):
            raise InputError("Give the e-mail address with which this person signs in.")
        if person.role not in STAFF_ROLES:
            raise InputError("The role must be one of {roles}.", roles=", ".join(STAFF_ROLES))
        if person.role in ("counselor", "supervisor") and not person.counselors:
            raise InputError(
                "Name the counselors whose sessions this person may see, as the sessions spell them."
            )
        self._set(person.email, person)

    def remove(self, email: str) -> None:
        self._set(self._listed(email).email, None)

    def forget_account(self, email: str) -> None:
        """Whoever next signs in with this address is bound to it."""
        person = self._listed(email)
        self._set(person.email, replace(person, issuer=None, subject=None))

    def back_up(self, path: Path) -> list[str]:
        """Gives the ids of the sessions that were left out as damaged."""
        damaged = copy_to_file(self._store.database, path)
        self.record("made a backup")
        return damaged

    def restore(self, path: Path, *, replace: bool) -> list[str]:
        """Likewise."""
        sounds = self._store.sounds
        before = [sounds.find(key) for key in sounds.kept()]
        damaged = restore(path, self._store.database, replace=replace)
        # A session that the backup lacks is in the copy that was kept, and so its sound goes there.
        keys = set(self._store.sessions.listing().key)
        for sound in filter(None, before):
            if sound.stem not in keys or sound.parent != sounds.folder:
                sound.replace(home_folder("backups", "sounds", sound.parent.name) / sound.name)
        self.record("restored a backup")
        return damaged

    def sound_outside_backups(self) -> str:
        sounds = self._store.sounds
        if not (count := len(sounds.kept())):
            return t("A backup holds no sound, and no session keeps any.")
        return plural(
            "A backup holds no sound. To save the {count:,} recording that is kept, copy {folder} too.",
            "A backup holds no sound. To save the {count:,} recordings that are kept, copy {folder} too.",
            count,
            folder=sounds.folder,
        )

    def purge(self) -> int:
        count = apply_retention(self._store)
        _sweep_sounds(self._store, spare_seconds=5)
        self._store.database.scrub()
        return count

    def trail(self, limit: int | None = None) -> pd.DataFrame:
        return self._store.clinic.trail(limit)

    def record(self, action: str) -> None:
        self._store.clinic.record(self._actor, action, [None])

    def retention_days(self) -> int | None:
        return int(self._store.clinic.setting(RETENTION) or 0) or None

    def would_expire(self, days: int) -> int:
        return len(_expired(self._store, days))

    def set_retention(self, days: int | None, *, agreed_to: int | None = None) -> int:
        """The number of sessions that this deletes at once, which may not exceed `agreed_to`."""
        if days and self.would_expire(days) > (math.inf if agreed_to is None else agreed_to):
            raise EditConflict(
                "More sessions would now be deleted than were shown, so nothing was changed. Look again."
            )
        self._store.clinic.set_setting(RETENTION, str(days) if days else None, self._actor)
        return apply_retention(self._store)

    def _listed(self, email: str) -> Person:
        if person := self._store.clinic.people().get(email.strip().lower()):
            return person
        raise InputError("Nobody on the list has this address.")

    def _set(self, email: str, person: Person | None) -> None:
        if email == self._actor:
            raise InputError("You cannot change your own access. Ask another administrator.")
        self._store.clinic.set_person(email, person, self._actor)


def apply_retention(store: Store) -> int:
    """Delete the sessions past the retention period, if one is set, and old jobs' reports."""
    for job in store.jobs.all():
        if not job.left and now() - job.created_at > dt.timedelta(_DAYS_TO_KEEP_A_FINISHED_JOB):
            store.jobs.remove(job.id)
    days = int(store.clinic.setting(RETENTION) or 0)
    if expired := _expired(store, days) if days else []:
        store.sessions.delete(expired, "retention period", "expired")
    _sweep_sounds(store, spare_seconds=24 * 3600)
    return len(expired)


def _sweep_sounds(store: Store, spare_seconds: float) -> None:
    """After a kill, or a deletion from another machine."""
    if store.sounds.folder.exists():
        jobs = [job.id for job in store.jobs.all() if job.left or job.outcomes[HEARD]]
        store.sounds.sweep(set(store.sessions.listing().key), jobs, spare_seconds)


def _expired(store: Store, days: int) -> list[str]:
    if not 0 < days <= 36_500:
        raise InputError("The retention period must be between 1 and 36,500 days.")
    return store.sessions.older_than(dt.date.today() - dt.timedelta(days))
