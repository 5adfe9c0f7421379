import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest

from benchmarks.dashboard import ROOT
from data import native
from data.errors import AccessDenied, StoreError
from data.i18n import speaking
from data.store.jobs import ClaimLost
from data.store.opening import open_store
from tests.support.clinic import VIEWERS, fill_clinic
from tests.support.sessions import bytes_under, scripted
from workflows import importing, jobs, labelling, worker
from workflows.deleting import client_record, delete_client
from workflows.importing import Choices, Incoming, start_import
from workflows.job_kinds import KINDS, remarks, tally
from workflows.workspace import Workspace

pytestmark = pytest.mark.usefixtures("tiny_model")
QUICK_WORKER = (
    "import sys, workflows.worker as w; from cli.main import main; w.LEASE_SECONDS = 3; {}; main()"
)


def batch(count, words="zebrafinch", **details):
    return [
        Incoming(f"{words}{n}.txt", scripted("IO | GI", f"{words} {n}", **details))
        for n in range(count)
    ]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def work_off(workspace):
    (running := worker.Worker(workspace.store)).start()
    wait_until(lambda: not running.has_work())
    running.stop()
    return jobs.jobs_of(workspace)[-1]


def test_a_job_waits_through_a_restart_and_reports_each_step(either_database, workspace):
    workspace.add(scripted("RS | CO", "other", id="taken"))
    clash = Incoming("clash.txt", scripted("IO | GI", id="taken"))
    with speaking("zh"):
        start_import(workspace, [*batch(60), *batch(1), clash], Choices(counselor="mv"))
    job = work_off(workspace)
    assert tally(job) == "Added: 60. Already stored: 1. Failed: 1."
    assert list(remarks(job)) == [
        "clash.txt: 已有另一次会谈使用了这个编号。请换一个编号、注明它的来访者，或先删除那一次。"
    ]
    assert (workspace.listing().counselor == "mv").sum() == 60


def test_two_workers_and_a_kill_store_each_session_once(
    postgres_url, monkeypatch, command, tmp_path
):

    monkeypatch.setenv("COUNSELSCOPE_DATABASE_URL", postgres_url)
    sessions = [x.session for x in batch(40)]
    (file := tmp_path / "many.jsonl").write_text(
        "".join(native.to_line(x) + "\n" for x in sessions)
    )
    assert command("import", "--queue", file)[0] == 0
    store = open_store()
    stall = "import time, workflows.importing as i; i.with_cues = lambda *_, **__: time.sleep(600)"

    def start(setup):
        process = subprocess.Popen(
            [sys.executable, "-c", QUICK_WORKER.format(setup), "worker", "--until-idle"], cwd=ROOT
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        doomed = start(stall)
        wait_until(store.jobs.heartbeats)
        others = [start("pass"), start("pass")]
        wait_until(lambda: len(store.sessions.listing()) == 39)
        assert store.jobs.all()[0].left == 1
        doomed.kill()
        assert [process.wait(60) for process in others] == [0, 0]
    assert sorted(store.sessions.listing().fingerprint) == sorted(x.fingerprint() for x in sessions)
    assert command("jobs")[1].endswith("ended\tAdded: 40. Already stored: 0.\n")
    assert (store.clinic.trail().action == "imported").sum() == 40


def test_a_worker_whose_step_was_taken_over_stores_nothing(either_database, workspace):
    job, store = start_import(workspace, batch(1), Choices()), workspace.store
    slow = store.jobs.claim(job.id, 0)
    assert store.jobs.claim(job.id, 0) is None
    store.jobs.take_back(slow.token, 0)
    with pytest.raises(ClaimLost):
        importing.import_step(workspace, slow, lambda *_: None)
    assert workspace.listing().empty


def test_a_step_that_kills_three_workers_is_given_up(workspace):
    job, store = start_import(workspace, batch(1), Choices()), workspace.store
    for _ in range(3):
        store.jobs.take_back(store.jobs.claim(job.id, 0).token, 0)
    [ended] = store.jobs.all()
    assert (ended.left, "three times" in next(remarks(ended))) == (0, True)


def test_cancelling_stops_the_step_in_hand_and_leaves_no_text(workspace, home, monkeypatch):
    begun, stopped = threading.Event(), threading.Event()

    def endless(_workspace, _claim, progress):
        begun.set()
        try:
            while True:
                progress("Labelling", 0.5)
                time.sleep(0.01)
        finally:
            stopped.set()

    monkeypatch.setitem(KINDS, "import", replace(KINDS["import"], perform=endless))
    job = start_import(workspace, batch(3), Choices())
    (running := worker.Worker(workspace.store)).start()
    wait_until(lambda: jobs.jobs_of(workspace)[0].under_way == [("Labelling", 0.5)])
    assert b"zebrafinch" in bytes_under(home)
    jobs.cancel(workspace, job.id)
    assert stopped.wait(30)
    running.stop()
    assert tally(jobs.jobs_of(workspace)[0]) == "Added: 0. Already stored: 0. Cancelled: 3."
    assert b"zebrafinch" not in bytes_under(home)


def test_an_ended_job_holds_no_text_and_a_backup_holds_no_waiting_one(
    workspace, home, command, tmp_path
):
    start_import(workspace, batch(3), Choices())
    command("backup", tmp_path / "backup.db")
    assert b"zebrafinch" not in (tmp_path / "backup.db").read_bytes()
    work_off(workspace)
    workspace.delete(list(workspace.listing().key))
    assert b"zebrafinch" not in bytes_under(home)


def test_deleting_a_client_reaches_their_waiting_sessions(workspace, home):
    theirs, namesake = (
        batch(2, client="Quetzal", counselor="a"),
        batch(1, "kept", client="Quetzal", counselor="b"),
    )
    start_import(workspace, theirs + namesake, Choices())
    record = client_record(workspace, "QUETZAL ", "a")
    assert (record.keys, record.waiting) == ([], 2)
    delete_client(workspace, record)
    assert b"zebrafinch" not in bytes_under(home)
    assert tally(work_off(workspace)) == "Added: 1. Already stored: 0. Cancelled: 2."


def test_an_original_to_be_deidentified_never_reaches_the_disk(workspace, home, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr("workflows.deidentifying.find_identifiers", lambda *_: gate.wait(60) and [])
    start_import(workspace, batch(2, "Odell", client="Odell"), Choices(deidentify=True))
    assert b"Odell" not in bytes_under(home)
    gate.set()
    assert tally(work_off(workspace)) == "Added: 2. Already stored: 0."
    assert b"Odell" not in bytes_under(home)


def test_originals_that_a_restart_lost_are_reported(workspace, monkeypatch):
    monkeypatch.setattr(importing, "_prepare_steps", lambda *_: None)
    monkeypatch.setattr(worker, "LEASE_SECONDS", 0.1)
    start_import(workspace, batch(2), Choices(deidentify=True))
    assert [remark[:29] for remark in remarks(work_off(workspace))] == [
        f"Session {n}: The server stopped" for n in (1, 2)
    ]


def test_a_full_disk_stops_the_job_and_keeps_the_rest_for_later(workspace, monkeypatch):
    def full(*_, **__):
        raise StoreError("The disk is full.")

    job = start_import(workspace, batch(3), Choices())
    with monkeypatch.context() as patch:
        patch.setattr(workspace.store.sessions, "add", full)
        assert (work_off(workspace).stopped_by, jobs.jobs_of(workspace)[0].left) == (
            "The disk is full.",
            3,
        )
    jobs.resume(workspace, job.id)
    assert tally(work_off(workspace)) == "Added: 3. Already stored: 0."


def test_a_job_is_its_owners_and_runs_with_the_rights_they_have_now(workspace):
    fill_clinic()
    counselor, supervisor = (
        Workspace(open_store(), VIEWERS[role]) for role in ("counselor", "supervisor")
    )
    job = start_import(counselor, batch(1, counselor="ownmarker"), Choices())
    assert jobs.jobs_of(supervisor) == []
    with pytest.raises(AccessDenied):
        jobs.cancel(supervisor, job.id)
    open_store().clinic.set_person(counselor.viewer.name, None, "test")
    assert "not on the list" in next(remarks(work_off(workspace)))
    assert len(workspace.listing()) == 4


def test_relabelling_is_a_job(workspace):
    key, _ = workspace.add(scripted("IO | GI", "no"))
    labelling.start_relabelling(workspace, [key])
    assert tally(work_off(workspace)) == "Relabelled: 1."
    assert workspace.session(key).models == [labelling.active_labeler().manifest.version]
