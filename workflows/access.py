"""Who is looking, and what their role allows."""

import datetime as dt
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from data.errors import AccessDenied
from data.i18n import later
from data.store.clinic import Person

Right = Literal["analyse", "read", "delete", "manage"]

# Whoever is at the laptop or the command line, and so can open the database anyway.
OWNER = "owner"
# To read is also to add, correct and export the sessions that one may see.
_RIGHTS: dict[str, set[Right]] = {
    OWNER: {"analyse", "read", "delete", "manage"},
    "counselor": {"analyse", "read"},
    "supervisor": {"analyse", "read", "delete"},
    "researcher": {"analyse"},
    "administrator": {"manage"},
}
STAFF_ROLES = {
    "counselor": later("Counselor"),
    "supervisor": later("Supervisor"),
    "researcher": later("Researcher"),
    "administrator": later("Administrator"),
}
LONGEST_SIGN_IN_HOURS = 12


@dataclass(frozen=True)
class Viewer:
    name: str
    role: str = OWNER
    counselors: tuple[str, ...] = ()

    def may(self, right: Right) -> bool:
        return right in _RIGHTS.get(self.role, ())

    def require(self, right: Right) -> None:
        if not self.may(right):
            raise AccessDenied("Your role does not allow this. An administrator can change it.")

    @property
    def sees_every_counselor(self) -> bool:
        return self.role in (OWNER, "researcher")


def signed_in(claims: Mapping[str, Any], people: Mapping[str, Person]) -> Viewer:
    """From an identity provider's token. Streamlit checks its signature, but never its age."""
    issued, expires = (claims.get(name) for name in ("iat", "exp"))
    is_dated = isinstance(issued, int | float) and isinstance(expires, int | float)
    if not is_dated or time.time() >= min(
        claims["exp"], claims["iat"] + LONGEST_SIGN_IN_HOURS * 3600
    ):
        raise AccessDenied("Your sign-in has expired. Sign in again.")
    if claims.get("email_verified") in (False, "false"):
        raise AccessDenied(
            "Your identity provider has not verified this e-mail address. Verify it, then sign in again."
        )
    person = people.get(str(claims.get("email", "")).strip().lower())
    if person is None or (person.until and person.until < dt.date.today()):
        raise AccessDenied(
            "This account is not on the list, or its access has ended. Ask an administrator to add it."
        )
    return Viewer(person.email, person.role, person.counselors)
