"""A file is read rightly, or the user is told where it may not have been."""

import io
import json
import random
import re
import subprocess
import sys
import zipfile
from itertools import groupby

import pytest

from data.errors import InputError
from data.readers.assembly import assemble, roles_from_names
from data.readers.draft import Draft
from tests.support.reading import floors, read
from tests.support.sessions import FORMATS, ROOT

CASES = {
    f"{folder}/{name}": expected
    for folder in (".", "more", "typed", "exports", "mixed")
    for name, expected in json.loads((FORMATS / folder / "expected.json").read_bytes()).items()
}


def _refusal_of(found):
    try:
        for draft in found:
            if not isinstance(draft, Draft):
                raise draft.error
            assemble(draft, roles_from_names(draft, [], [], []).roles)
    except InputError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", CASES)
def test_each_sample_is_read_rightly_and_with_no_false_warning(name):
    path, expected = FORMATS / name, CASES[name]
    conversations = json.loads((path.parent / "conversations.json").read_bytes())
    drafts = read(path.read_bytes(), path.name)
    if expected.get("may_refuse") and (refusal := _refusal_of(drafts)):
        assert re.search(
            "No speakers|only one speaker|speakers:|holds no conversation|XML|column", refusal
        )
        return
    named = [] if expected.get("roles_stated") else [expected["counselor"]]
    sessions = [assemble(x, roles_from_names(x, named, [], []).roles) for x in drafts]
    wanted = expected.get("conversations") or [expected["conversation"]]
    assert [floors(x.turns) for x in sessions] == [floors(conversations[x]) for x in wanted]
    if not name.endswith("mistyped_names.txt"):
        assert [x for draft in drafts for x in draft.warnings[draft.date_in_doubt :]] == []
    if "times" in expected:
        starts = [next(run).time for _, run in groupby(sessions[0].turns, lambda x: x.role)]
        assert starts == pytest.approx(expected["times"], abs=1)


def _typed_with_quirks(chance):
    """A conversation of words that are all different, the file, and the words that nobody said."""
    stock = iter(chance.sample([a + b + c for a in "bdgkmp" for b in ("al", "or", "une", "ith") for c in ("an", "ox", "ery", "isk", "ump", "elt", "ard", "ing", "ost")], 216))  # fmt: skip
    names = chance.choice([("Therapist", "Client"), ("T", "C"), ("咨询师", "来访者"), ("Counselor", "Patient")])  # fmt: skip
    label = chance.choice(["{who}: ", "[{at}] {who}: ", "{who}: {at} ", "{who} ({at}): ", "{at}\n{who}: ", "{who}{n}: "])  # fmt: skip
    quirks = {x for x in ("heading", "inner", "interjection", "joined", "slip", "wrapped", "ending", "numbers", "f4") if chance.random() < 0.4}  # fmt: skip
    turns, unsaid, text = [], [], ""

    def words(into, role=None):
        said = f"{next(stock).title()} {next(stock)} {next(stock)}."
        into.append({"role": role, "text": said} if role else said)
        return said

    for n in range(chance.randint(8, 12)):
        role, other = [("counselor", "client"), ("client", "counselor")][n % 2]
        who, at = names[n % 2], f"00:{n:02}:05"
        if "slip" in quirks and n == 6 and len(who) > 5 and "{n}" not in label:
            who = who[:2] + who[3] + who[2] + who[4:]
        if "heading" in quirks and n % 5 == 0:
            text += f"\n[{words(unsaid)[:-1]}]"
        if "joined" in quirks and n == 3 and not quirks & {"f4"}:
            text += f" {who}: {words(turns, role)}"
            continue
        text += "\n" + label.format(who=who, at=at, n=n + 1) + words(turns, role)
        if "interjection" in quirks and n % 4 == 1:
            text += f" ({names[1 - n % 2]}: {words(turns, other)}) {words(turns, role)}"
        if "inner" in quirks and n % 3 == 2:
            text += f" [00:{n:02}:30] {words(turns, role)}"
        if "wrapped" in quirks and n % 4 == 0:
            text += f"\n{words(turns, role)}"
        text += f" #00:{n:02}:50-3#" * ("f4" in quirks)
    if "ending" in quirks:
        text += f"\n\n[End of recording]\n{words(unsaid)}"
    lines = text.strip().split("\n")
    if "numbers" in quirks:
        lines = [f"{n:3}  {line}" for n, line in enumerate(lines, 1)]
    return turns, chance.choice(["\n", "\r\n", "\n\n"]).join(lines), unsaid


def test_every_word_is_in_its_speakers_turn_or_listed_as_set_aside():
    for seed in range(300):
        turns, text, unsaid = _typed_with_quirks(random.Random(seed))
        [draft] = read(text)
        session = assemble(draft, roles_from_names(draft, [], [], []).roles)
        assert (floors(session.turns), draft.warnings) == (floors(turns), []), text
        listed = " ".join(x.text for x in draft.set_aside)
        assert all(x[:-1] in listed for x in unsaid), text


def test_a_note_with_a_time_in_it_stays_whole():
    [draft] = read("T: And then?\nC: I [inaudible 00:01:33] left.")
    assert (draft.utterances[1].text, draft.warnings) == ("I [inaudible 00:01:33] left.", [])


def test_rows_are_put_in_order_though_one_has_no_time():
    [draft] = read("speaker,start,text\nT,,One\nT,20,Three\nT,40,Five\nC,10,Two\nC,30,Four")
    assert [u.text for u in draft.utterances] == ["One", "Two", "Three", "Four", "Five"]
    assert [u.time for u in draft.utterances] == [None, 10, 20, 30, 40]


@pytest.mark.parametrize(
    "said", ["I just left the meeting.", "Anyone can make mistakes.", "我们也可能会犯错。"]
)
def test_speech_that_is_worded_like_a_notice_is_kept(said):
    [draft] = read(f"T: And then?\nC: {said}\nT: Go on.")
    assert [u.text for u in draft.utterances] == ["And then?", said, "Go on."]


TALK = (
    "Therapist: How was the week?\nClient: Long.\nTherapist: Long how?\nClient: Too many shifts.\n"
)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"{TALK}Therapist: And then you Client: no, I stayed", 5, "name and a colon"),
        (f"{TALK}Therapist: At 1h 00:12:09x you said so.", 5, "a time or a date"),
        (f"{TALK}Therapist: So <span class=a>tired</span>.", 5, "tags or garbled"),
        (f"{TALK}Therapist: You could not face going back in there.\nClient: Re you could not face going back in there", 6, "repeats"),
        (TALK.replace("Therapist", "Anna").replace("Client", "Ben") * 2 + "Anne: Go on.", 9, "close to another"),
        (f"{TALK}\nShe looked tired to me, and I forgot to ask why.", 6, "last turn"),
        ("An essay on my practice, at some length.\n" * 20 + TALK, 1, "Much of the file"),
        ("Speaker,Time,Text\n" + "".join(f"{'TC'[n % 2]},0:{n % 4}5,Word {n}\n" for n in range(8)), 6, "time goes back"),
    ],
)  # fmt: skip
def test_a_sign_of_a_misread_is_named_with_its_line(text, line, cause, command, tmp_path):
    [draft] = read(text)
    assert any(cause in x and re.search(rf"(?i)line {line}\b", x) for x in draft.warnings), (
        draft.warnings
    )
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert cause in command("convert", tmp_path / "a.txt", "--client", "Anne", "--client", "Ben")[2]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("séance.txt", None), ("咨询.txt", None), ("咨询.txt", "gbk"), ("咨询.txt", "utf-8")],
)
def test_a_name_in_a_zip_with_and_without_the_flag(name, encoding):
    stand_in, buffer = "x" * len(name.encode(encoding)) if encoding else name, io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(stand_in, TALK)
    data = buffer.getvalue().replace(stand_in.encode(), name.encode(encoding or "utf-8"))
    assert [draft.source for draft in read(data, "a.zip")] == [f"a.zip/{name}"]


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
def test_mutated_files_give_a_result_or_our_own_error_within_caps_on_time_and_memory():
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.fuzzing", "700"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.strip()) == (0, "700 files"), done.stderr[-3000:]
