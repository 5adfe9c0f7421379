"""Who is looking, and what their role allows."""

import datetime as dt
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from data.errors import AccessDenied
from data.i18n import translatable
from data.store.clinic import Clinic, Person

Right = Literal["analyse", "read", "supervise", "delete", "manage"]

# Whoever is at the laptop or the command line, and so can open the database anyway.
OWNER = "owner"
# To read is also to add, correct and export the sessions that one may see. To supervise is to
# mark a session as reviewed, close a risk and grade.
_RIGHTS: dict[str, set[Right]] = {
    OWNER: {"analyse", "read", "supervise", "delete", "manage"},
    "counselor": {"analyse", "read"},
    "supervisor": {"analyse", "read", "supervise", "delete"},
    "researcher": {"analyse"},
    "administrator": {"manage"},
}
STAFF_ROLES = {
    "counselor": translatable("Counselor"),
    "supervisor": translatable("Supervisor"),
    "researcher": translatable("Researcher"),
    "administrator": translatable("Administrator"),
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
    """From an identity provider's token. Streamlit checks its signature, but never its age.

    Its `exp` is only how long the token may take to arrive, so a sign-in's length is ours to set.
    """
    issued = claims.get("iat")
    if not isinstance(issued, int | float) or time.time() >= issued + LONGEST_SIGN_IN_HOURS * 3600:
        raise AccessDenied("Your sign-in has expired. Sign in again.")
    account = (claims.get("iss"), claims.get("sub"))
    person = next(
        (x for x in people.values() if x.subject and (x.issuer, x.subject) == account), None
    )
    if person is None:
        if claims.get("email_verified") in (False, "false"):
            raise AccessDenied(
                "Your identity provider has not verified this e-mail address. Verify it, then sign in again."
            )
        person = people.get(str(claims.get("email", "")).strip().lower())
        if person and person.subject:
            raise AccessDenied(
                "Another account has already signed in with this address. If yours has changed, ask an administrator to forget the old one."
            )
    return viewer_of(person)


def viewer_of(person: Person | None) -> Viewer:
    if person is None or (person.until and person.until < dt.date.today()):
        raise AccessDenied(
            "This account is not on the list, or its access has ended. Ask an administrator to add it."
        )
    return Viewer(person.email, person.role, person.counselors)


def admitted(claims: Mapping[str, Any], clinic: Clinic) -> Viewer:
    """The first sign-in binds a person to that account, since some providers let anyone claim an address."""
    if not all(isinstance(claims.get(name), str) and claims[name] for name in ("iss", "sub")):
        raise AccessDenied(
            "Your identity provider did not say which account this is. Sign in again."
        )
    people = clinic.people()
    viewer = signed_in(claims, people)
    if people[viewer.name].subject:
        return viewer
    clinic.bind(viewer.name, claims["iss"], claims["sub"])
    return signed_in(claims, clinic.people())
