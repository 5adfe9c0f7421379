"""Two counselors' sessions, and someone in each role."""

import datetime as dt

from data.store.clinic import Person
from data.store.database import file_url
from data.store.opening import Store, open_store
from data.transcript import Note
from tests.support.sessions import scripted
from workflows.access import Viewer

SCRIPT = "@exploration IO | GI | CF | DF | RF | EX | @insight IN | RE | RS | CO"
# Every word, name and title of a counselor's sessions holds that counselor's marker.
MARKERS = {"own": "ownmarker", "other": "othermarker"}
VIEWERS = {
    "counselor": Viewer("counselor@example.org", "counselor", ("ownmarker",)),
    "supervisor": Viewer("supervisor@example.org", "supervisor", ("ownmarker", "someone")),
    "researcher": Viewer("researcher@example.org", "researcher"),
    "administrator": Viewer("administrator@example.org", "administrator"),
}


def fill_clinic(home=None):
    """The key of one session of each counselor."""
    store, keys = Store(file_url(home / "counselscope.db")) if home else open_store(), {}
    for viewer in VIEWERS.values():
        store.clinic.set_person(
            viewer.name, Person(viewer.name, viewer.role, viewer.counselors), "test"
        )
    for whose, marker in MARKERS.items():
        for number in range(2):
            details = dict.fromkeys(("id", "title", "client"), f"{marker} {number}")
            session = scripted(
                SCRIPT,
                f"{marker} said",
                counselor=marker,
                date=dt.date(2026, 3, number + 1),
                score=10,
                notes=(Note("goal", marker),),
                **details,
            )
            keys[whose], _ = store.sessions.add(session, "test")
    return keys
