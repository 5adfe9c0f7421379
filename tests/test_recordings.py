import json
import os
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from analytics.timing import pace_of, sentence_times
from benchmarks.hearing_scores import is_right_speaker
from data import native, sound
from data.errors import AccessDenied, EditConflict, InputError
from data.heard import Heard, Hints, Word
from data.readers.assembly import assemble
from data.readers.recordings import draft_of
from data.sentences import with_sentences
from data.sound import RATE, checked_sound
from data.store.jobs import ClaimLost
from data.store.opening import open_store
from data.transcript import Session, Turn
from models.speech import listener
from models.speech.recognizer import Recognizer
from tests.support.clinic import VIEWERS, fill_clinic
from tests.support.sessions import bytes_under, scripted
from tests.support.sounds import CODECS, TINY, TRUTH, TWO_CHANNELS, channels, music, written
from workflows import correcting, edits, jobs, listening, transcribing
from workflows.deidentifying import deidentified
from workflows.importing import import_session
from workflows.labelling import label
from workflows.worker import Worker
from workflows.workspace import Workspace

SECONDS = channels().shape[1] / RATE


def words(script, by_channel=False):
    """From (speaker, start, text), at half a second a word."""
    said = [
        Word(f" {text}", start + n / 2, start + (n + 1) / 2, 0.3 if text == "flower" else 0.9, who)
        for who, start, line in script
        for n, text in enumerate(line.split())
    ]
    draft = draft_of(Heard(said, 60, TINY, by_channel), "a.wav")
    return with_sentences(assemble(draft, {"Speaker 1": "counselor", "Speaker 2": "client"}))


def timed(**details):
    session = scripted("IO | GI", **details)
    return session.with_turns(replace(x, time=10.0 * n) for n, x in enumerate(session.turns))


@pytest.mark.parametrize("suffix", CODECS)
def test_every_format_gives_the_same_sound_and_is_refused_when_cut_short(suffix, tmp_path):
    path = written(tmp_path / f"a.{suffix}")
    samples = np.concatenate(list(checked_sound(path).blocks()), axis=1)
    assert samples.shape[1] / RATE == pytest.approx(SECONDS, abs=0.2)
    assert samples.std() == pytest.approx(channels().sum(axis=0).std(), rel=0.15)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="cut short"):
        checked_sound(path)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.wav", lambda: {"samples": np.zeros(5 * RATE)}, "silent"),
        ("a.wav", lambda: {"samples": music(8)}, "No speech"),
        ("a.mp4", lambda: {"with_sound": False}, "no sound"),
        ("a.wav", lambda: {"samples": channels()[1]}, "Only one voice.*--speakers 2"),
        ("a.wav", lambda: {"samples": channels() * [[0], [1]]}, "Only one voice"),
    ],
)
def test_refusals_need_no_speech_model_and_store_nothing(
    name, make, cause, tmp_path, command, workspace
):
    file = written(tmp_path / name, **make())
    code, _, said = command("import", file, "--keep-sound", "--speech-model", "no such model")
    assert code == 2
    assert re.search(cause, said)
    assert workspace.listing().empty
    assert not [x for x in workspace.store.sounds.folder.rglob("*") if x.is_file()]


def test_limits_and_playlists(tmp_path, monkeypatch):
    real = written(tmp_path / "real.wav")
    (playlist := tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile real.wav\n")
    with pytest.raises(InputError, match="cannot be read"):
        checked_sound(playlist)
    monkeypatch.setattr(sound, "MAX_HOURS", 0.001)
    with pytest.raises(InputError, match="Split it"):
        checked_sound(real)


def test_two_voices_on_one_track_with_silence_and_music_between(tmp_path):
    mono, cut = channels().sum(axis=0), int((TRUTH[2].start - 0.1) * RATE)
    samples = np.concatenate(
        [mono[:cut], np.zeros(25 * RATE), music(15), np.zeros(RATE), mono[cut:]]
    )
    heard = listener.hear(checked_sound(written(tmp_path / "a.flac", samples)), Hints(TINY))
    truth = [*TRUTH[:2], *(replace(x, start=x.start + 41, end=x.end + 41) for x in TRUTH[2:])]
    assert not [x for x in heard.words if cut / RATE + 1 < x.end_time < cut / RATE + 40]
    assert is_right_speaker(truth, heard.words).all()
    turns = draft_of(heard, "a").utterances
    assert [x.end_time for x in turns] == pytest.approx([x.end for x in truth], abs=0.6)
    assert "letting everyone down" in turns[3].text


def test_a_recording_from_import_to_deletion(command, workspace, tmp_path, tiny_model):
    assert command("import", TWO_CHANNELS, "--speech-model", TINY, "--keep-sound")[0] == 0
    [key] = workspace.listing().key
    session = workspace.session(key)
    assert [x.role for x in session.turns] == ["counselor", "client"] * 3
    assert pace_of(session).counselor_share == pytest.approx(
        sum(x.end - x.start for x in TRUTH[::2]) / sum(x.end - x.start for x in TRUTH), abs=0.04
    )
    assert checked_sound(listening.sound_of(workspace, key)).seconds == pytest.approx(
        SECONDS, abs=0.2
    )
    exported = command("export")[1]
    assert native.from_record(json.loads(exported)) == session
    assert "mp3" not in exported
    assert "holds no sound. To save the 1 recording" in command("backup", tmp_path / "b.db")[2]
    command("delete", session.id)
    assert not [x for x in workspace.store.sounds.folder.rglob("*") if x.is_file()]


def test_a_job_goes_on_from_its_checkpoint_and_leaves_nothing_when_closed(
    workspace, home, monkeypatch
):
    with TWO_CHANNELS.open("rb") as file:
        job = transcribing.start_transcribing(workspace, "a.ogg", file, Hints(TINY, language="en"))
    store, worker = workspace.store, Worker(workspace.store)
    claim = store.jobs.claim(job.id, 0)

    def dies_at_the_end(doing, _share):
        if doing == "Saving the sound":
            raise ClaimLost

    with pytest.raises(ClaimLost):
        transcribing.transcribe_step(workspace, claim, dies_at_the_end)
    store.jobs.take_back(claim.token, 0)
    monkeypatch.delattr(Recognizer, "words")
    worker._perform(job.id, 0)
    assert transcribing.waiting_jobs(workspace) == [job.id]
    assert (
        "letting everyone" in transcribing.transcribed(workspace, job.id).draft.utterances[3].text
    )
    with pytest.raises(AccessDenied):
        transcribing.transcribed(Workspace(store, VIEWERS["counselor"]), job.id)
    jobs.close(workspace, job.id)
    assert not store.sounds.waiting(job.id).exists()
    assert b"letting" not in bytes_under(home / "sounds") + (home / "counselscope.db").read_bytes()


def test_cancelling_drops_the_file(workspace):
    with TWO_CHANNELS.open("rb") as file:
        job = transcribing.start_transcribing(workspace, "a.ogg", file, Hints())
    assert workspace.store.sounds.waiting(job.id).exists()
    jobs.cancel(workspace, job.id)
    assert not workspace.store.sounds.waiting(job.id).exists()


def test_sound_is_attached_only_where_it_fits(workspace, tiny_model):
    late = timed(id="late")
    for session, cause in (
        (scripted("IO | GI", id="plain"), "no times"),
        (timed(id="hidden", deidentified=True), "voice identifies"),
        (late.with_turn(1, replace(late.turns[1], time=600.0)), "goes on to 10:00"),
    ):
        with pytest.raises(InputError, match=cause):
            listening.attach_sound(workspace, workspace.add(session)[0], TWO_CHANNELS)
    key, _ = import_session(workspace, timed(id="also", deidentified=True), sound=TWO_CHANNELS)
    assert workspace.store.sounds.kept() == set()
    listening.attach_sound(workspace, key := workspace.add(timed(id="fits"))[0], TWO_CHANNELS)
    assert workspace.store.sounds.kept() == {key}


def test_only_those_who_may_read_a_session_get_its_sound():
    keys, store = fill_clinic(), open_store()
    for key in keys.values():
        store.sounds.keep(key, TWO_CHANNELS)
    for role, viewer in VIEWERS.items():
        for whose, key in keys.items():
            find = partial(listening.sound_of, Workspace(store, viewer), key)
            if whose == "own" and role in ("counselor", "supervisor"):
                assert find().exists()
            else:
                with pytest.raises(AccessDenied):
                    find()


def test_purge_takes_what_a_kill_left_and_a_restore_loses_no_sound(
    workspace, command, home, tmp_path
):
    sounds = workspace.store.sounds
    command("backup", tmp_path / "empty.db")
    for key in (kept := workspace.add(timed())[0], "0" * 16):
        sounds.keep(key, TWO_CHANNELS)
    for path in (*sounds.folder.glob("*.mp3"), stray := sounds.waiting("stray", make=True)):
        os.utime(path, (0, 0))
    command("purge")
    assert (sounds.kept(), stray.exists()) == ({kept}, False)
    command("restore", tmp_path / "empty.db", "--replace")
    assert [x.stem for x in home.rglob("*.mp3") if "backups" in x.parts] == [kept]


def test_a_backchannel_does_not_break_the_other_channels_sentence():
    session = words(
        [(0, 0, "Go on."), (1, 2, "It was a long week. I gave up."), (0, 3, "Mm-hm.")], True
    )
    assert [x.text for x in session.turns] == [
        "Go on.",
        "It was a long week.",
        "Mm-hm.",
        "I gave up.",
    ]
    assert pace_of(session).interruptions == []


def test_talk_time_silences_and_interruptions():
    pace = pace_of(
        words(
            [
                (0, 0, "How are you?"),
                (1, 6, "Tired."),
                (1, 10, "And I think that"),
                (0, 12, "Try a walk."),
                (1, 13.5, "No."),
            ]
        )
    )
    assert pace.talk == {"counselor": 3.0, "client": 3.0}
    assert [(x.place, x.time, x.seconds) for x in pace.silences] == [(1, 1.5, 4.5), (2, 6.5, 3.5)]
    assert [(x.place, x.role) for x in pace.interruptions] == [(3, "counselor")]
    starts_only = with_sentences(
        Session((Turn("counselor", "Hi. Sit", time=0), Turn("client", "Ok", time=0.7)))
    )
    assert pace_of(starts_only) is None
    assert np.allclose(sentence_times(starts_only), [(0, 0.3), (0.4, 0.7), (0.7, 1.1)])


def test_rewording_relabels_the_turn_and_keeps_what_people_did(workspace):
    session = label(words([(0, 0, "How are you?"), (1, 2, "I need a flower. It is my fault.")]))
    key, _ = workspace.add(session)
    correcting.edit_sentence(workspace, key, session, 2, partial(edits.reviewed, label="defending"))
    correcting.add_note(workspace, key, seen := workspace.session(key), "note", "Here", 2)
    typed = "What do you think I should do about all of this?"
    change = correcting.edit_sentence(workspace, key, seen, 1, partial(edits.reworded, words=typed))
    after = workspace.session(key)
    turn = after.turns[1]
    assert [(turn.words_of(s), s.label) for s in turn.sentences] == [
        (typed, "reasonable_request"),
        ("It is my fault.", "defending"),
    ]
    assert after.place_of(after.notes[0]) == 2
    assert sentence_times(after) == sentence_times(session)
    assert min(x.confidence for x in turn.timings) > 0.5
    with pytest.raises(EditConflict):
        correcting.edit_sentence(workspace, key, seen, 1, partial(edits.reworded, words="Other."))
    correcting.undo(workspace, change)
    assert (workspace.session(key).turns, workspace.session(key).notes[0].start) == (seen.turns, 17)


def test_word_times_follow_de_identification(workspace):
    session = words(
        [(0, 0, "How is Bartholomew Smith?"), (1, 3, "Bartholomew Smith left. I cried.")]
    )
    hidden = deidentified(workspace, session, {"Bartholomew Smith": "person"})
    assert sentence_times(hidden) == sentence_times(session)
    assert native.from_record(native.to_record(hidden)) == hidden
