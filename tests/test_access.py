import datetime as dt
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest

from data.errors import AccessDenied, InputError, StoreError
from data.store.clinic import Person
from data.store.opening import open_store
from models.manifest import SHIPPED
from tests.support.clinic import VIEWERS, fill_clinic
from tests.support.sessions import scripted
from workflows import browsing, correcting, labelling, tables
from workflows.access import admitted, signed_in
from workflows.administration import Administration
from workflows.alternatives import how_else
from workflows.excerpts import search
from workflows.selection import Selection
from workflows.sign_in_settings import read_settings, require_never_shared
from workflows.supervision import Supervision
from workflows.workspace import Workspace

STAFF = {"counselor", "supervisor"}
ACTIONS = {
    "open": (lambda w, key: Supervision(w, key), STAFF),
    "export": (lambda w, key: list(browsing.exported(w, [key])), STAFF),
    "change": (lambda w, key: w.change(key, lambda s: replace(s, score=1), "rated"), STAFF),
    "delete": (lambda w, key: w.delete([key]), {"supervisor"}),
}


def as_role(role):
    return Workspace(open_store(), VIEWERS[role])


def is_allowed(action, *arguments):
    try:
        action(*arguments)
    except AccessDenied:
        return False
    return True


@pytest.mark.parametrize("role", VIEWERS)
def test_what_each_role_may_do(role):
    keys, workspace = fill_clinic(), as_role(role)
    for action, roles in ACTIONS.values():
        assert not is_allowed(action, workspace, keys["other"])
        assert is_allowed(action, workspace, keys["own"]) == (role in roles)
    assert is_allowed(workspace.add, scripted("RS | CO", counselor="ownmarker")) == (role in STAFF)
    assert not is_allowed(workspace.add, scripted("RS | CO", counselor="othermarker"))
    assert is_allowed(workspace.containing, "said") == (role in STAFF)
    assert is_allowed(workspace.listing) == (role != "administrator")
    assert is_allowed(Administration, open_store(), workspace.viewer) == (role == "administrator")
    assert is_allowed(labelling.activate, SHIPPED, workspace) == (role == "administrator")


def test_search_and_suggestions_stay_within_ones_own(workspace):
    keys, own = fill_clinic(), as_role("counselor")
    assert len(browsing.find_sessions(workspace, "said", "date")) == 4
    assert browsing.find_sessions(own, "othermarker", "date").empty
    assert own.containing("othermarker said") == set()
    assert not is_allowed(own.read, [keys["own"], keys["other"]])
    supervision = Supervision(own, keys["own"])
    found = [
        x
        for moment in supervision.moments
        for x in how_else(own, keys["own"], supervision.session, moment, 99)
    ]
    found += search(own, Selection().caseload(own.listing()), "said", [], unsure_only=False)
    assert {x.session.counselor for x in found if x.key} == {"ownmarker"}


def test_a_session_cannot_be_handed_to_a_stranger_or_passed_off_as_bundled():
    keys, own = fill_clinic(), as_role("counselor")
    with pytest.raises(AccessDenied):
        correcting.edit_details(
            own, keys["own"], own.session(keys["own"]), {"counselor": "othermarker"}
        )
    key, _ = as_role("supervisor").add(scripted("RS | CO", counselor="someone", invented=True))
    assert key not in set(own.listing().key)


def test_a_researchers_files_hold_every_session_and_no_name():
    fill_clinic()
    caseload = Selection().caseload(as_role("researcher").listing())
    assert (len(caseload), caseload.client_count, caseload.sessions.counselor.nunique()) == (
        4,
        4,
        2,
    )
    assert not any(b"marker" in content for _, content in tables.analysis_files(caseload, None))


def test_a_researchers_listing_has_no_id_from_a_table_and_no_hash_of_the_words(workspace):
    workspace.add(session := scripted("IO | GI", id="Odell 1", local_id="Odell 1"))
    listed = as_role("researcher").listing().to_csv()
    assert ("Odell" in listed, session.fingerprint() in listed) == (False, False)


def test_staff_read_nothing_that_cannot_be_recorded(workspace, monkeypatch):
    key = fill_clinic()["own"]
    monkeypatch.setattr(workspace.store.clinic, "record", Mock(side_effect=StoreError("Full.")))
    with pytest.raises(StoreError):
        as_role("counselor").session(key)
    assert workspace.session(key).counselor == "ownmarker"


def test_the_audit_trail_says_who_did_what_and_holds_no_text():
    keys, supervisor = fill_clinic(), as_role("supervisor")
    for action, _ in ACTIONS.values():
        action(supervisor, keys["own"])
    trail = open_store().clinic.trail()
    done = trail[trail.actor == supervisor.viewer.name]
    assert list(zip(done.action, done.subject, strict=True))[::-1] == [
        (action, keys["own"]) for action in ("viewed", "exported", "rated", "deleted")
    ]
    assert "marker" not in trail.to_csv()


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"email": "stranger@example.org"}, "not on the list"),
        ({"email": "left@example.org"}, "has ended"),
        ({"email_verified": False}, "verified"),
        ({"email_verified": "false"}, "verified"),
        ({"iat": time.time() - 13 * 3600}, "expired"),
        ({"iat": None}, "expired"),
    ],
)
def test_sign_in_is_refused(claims, cause):
    people = {
        "a@example.org": Person("a@example.org", "researcher", until=dt.date.today()),
        "left@example.org": Person("left@example.org", "researcher", until=dt.date(2020, 1, 1)),
    }
    sound = {
        "email": "A@Example.org",
        "iat": time.time() - 11 * 3600,
        "exp": time.time() - 10 * 3600,
    }
    assert signed_in(sound, people).role == "researcher"
    with pytest.raises(AccessDenied, match=cause):
        signed_in(sound | claims, people)


def test_an_administrator_cannot_give_themselves_the_text():
    viewer = VIEWERS["administrator"]
    with pytest.raises(InputError, match="your own"):
        Administration(open_store(), viewer).admit(
            Person(viewer.name, "supervisor", ("ownmarker",))
        )


def test_a_person_is_bound_to_the_account_of_their_first_sign_in(either_database):
    fill_clinic()
    clinic, email = open_store().clinic, "supervisor@example.org"
    administration = Administration(open_store(), VIEWERS["administrator"])
    own = {"email": email, "iss": "https://login.example.org", "sub": "1", "iat": time.time()}
    assert (
        admitted(own, clinic).name
        == admitted(own | {"email": "counselor@example.org"}, clinic).name
        == email
    )
    administration.admit(Person(email, "counselor", ("a",)))
    for other in ({"sub": "2"}, {"iss": "https://other.example.org"}, {"sub": None}):
        assert not is_allowed(admitted, own | other, clinic)
    administration.forget_account(email)
    assert admitted(own | {"sub": "2"}, clinic).role == "counselor"
    assert not is_allowed(admitted, own, clinic)


def test_a_new_person_never_overwrites_one_who_is_listed():
    fill_clinic()
    with pytest.raises(InputError, match="already on the list"):
        Administration(open_store(), VIEWERS["administrator"]).admit(
            Person(" Supervisor@example.org", "researcher"), is_new=True
        )
    assert open_store().clinic.people()["supervisor@example.org"].role == "supervisor"


SECRETS = '[auth]\nredirect_uri = "a"\ncookie_secret = "b"\nclient_id = "c"\nclient_secret = "d"\nserver_metadata_url = "e"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sign_in_settings_are_read_as_any_editor_saves_them(home, encoding):
    (home / "secrets.toml").write_text(SECRETS, encoding, newline="\r\n")
    assert read_settings([])["client_secret"] == "d"


@pytest.mark.parametrize("folder", ["home", "elsewhere"])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[auth]", "[auht]", "no .auth. table"),
        ("[auth]", "[Auth]", "no .auth."),
        ('"d"', '"d', "line 5"),
        ("client_id", "clientid", "lacks client_id"),
    ],
)
def test_a_typo_in_the_sign_in_settings_closes_the_door(tmp_path, folder, old, new, cause):
    (path := tmp_path / folder / "secrets.toml").parent.mkdir(exist_ok=True)
    path.write_text(SECRETS.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_settings([path])


def test_another_apps_secrets_are_not_ours_and_lost_settings_do_not_open_a_clinic(tmp_path):
    (path := tmp_path / "secrets.toml").write_text('api_key = "x"')
    assert read_settings([path]) is None
    fill_clinic()
    require_never_shared(clinic := open_store().clinic)
    clinic.bind("supervisor@example.org", "issuer", "1")
    with pytest.raises(InputError, match="is missing"):
        require_never_shared(clinic)
