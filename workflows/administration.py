"""People, the audit trail and the retention period."""

import datetime as dt
import re
from dataclasses import replace

import pandas as pd

from data.errors import InputError
from data.store.clinic import Person
from data.store.opening import Store
from workflows.access import STAFF_ROLES, Viewer

_RETENTION = "retention_days"


class Administration:
    def __init__(self, store: Store, viewer: Viewer) -> None:
        viewer.require("manage")
        self._store, self._actor = store, viewer.name

    def people(self) -> list[Person]:
        return list(self._store.clinic.people().values())

    def admit(self, person: Person) -> None:
        person = replace(person, email=person.email.strip().lower())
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
        if email.lower() not in self._store.clinic.people():
            raise InputError("Nobody on the list has this address.")
        self._set(email.lower(), None)

    def trail(self, limit: int | None = None) -> pd.DataFrame:
        return self._store.clinic.trail(limit)

    def record(self, action: str) -> None:
        self._store.clinic.record(self._actor, action, [None])

    def retention_days(self) -> int | None:
        return int(self._store.clinic.setting(_RETENTION) or 0) or None

    def would_expire(self, days: int) -> int:
        return len(_expired(self._store, days))

    def set_retention(self, days: int | None) -> int:
        """The number of sessions that this deletes at once."""
        _expired(self._store, days or 1)
        self._store.clinic.set_setting(_RETENTION, str(days) if days else None, self._actor)
        return apply_retention(self._store)

    def _set(self, email: str, person: Person | None) -> None:
        if email == self._actor:
            raise InputError("You cannot change your own access. Ask another administrator.")
        self._store.clinic.set_person(email, person, self._actor)


def apply_retention(store: Store) -> int:
    """Delete the sessions past the retention period, if one is set."""
    days = int(store.clinic.setting(_RETENTION) or 0)
    if expired := _expired(store, days) if days else []:
        store.sessions.delete(expired, "retention period", "expired")
    return len(expired)


def _expired(store: Store, days: int) -> list[str]:
    if not 0 < days <= 36_500:
        raise InputError("The retention period must be between 1 and 36,500 days.")
    return store.sessions.older_than(dt.date.today() - dt.timedelta(days))
