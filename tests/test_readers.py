import codecs
import csv
import datetime as dt
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data import native
from data.errors import InputError
from data.readers.assembly import assemble, propose_roles, roles_from_names
from data.readers.draft import MAX_FILE_BYTES, MAX_TURNS, AmbiguousDate, Draft, Problem
from data.readers.times import parse_date
from tests.support.reading import floors, read, session_in
from tests.support.sessions import FORMATS

CONVERSATIONS = json.loads((FORMATS / "conversations.json").read_bytes())
EXPECTED = json.loads((FORMATS / "expected.json").read_bytes())


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("has_suffix", [True, False])
def test_each_tools_export_gives_the_conversation(name, has_suffix):
    session = session_in((FORMATS / name).read_bytes(), name if has_suffix else "upload")
    assert floors(session.turns) == floors(CONVERSATIONS[EXPECTED[name]["conversation"]])


@pytest.mark.parametrize("name", ["whisper.srt", "whisper.tsv", "whisper_zh.json"])
def test_without_speakers_the_words_are_kept_and_no_role_is_invented(name):
    [draft] = read((FORMATS / "no_speakers" / name).read_bytes(), name)
    said = "".join(text for _, text in floors(CONVERSATIONS["zh" if "zh" in name else "en"]))
    assert "".join("".join(u.text for u in draft.utterances).split()) == said
    with pytest.raises(InputError, match="No speakers"):
        assemble(draft, {})


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("en", "cp1252"),
        ("en", "utf-8-sig"),
        ("en", "utf-16-le"),
        ("zh", "utf-16"),
        ("zh", "gb18030"),
        ("zh", "big5"),
    ],
)
def test_encodings_and_line_ends(language, encoding, line_end):
    turns = CONVERSATIONS[language]
    if encoding == "big5":
        turns = [
            {"role": "counselor", "text": "最近睡得怎麼樣？"},
            {"role": "client", "text": "還是會半夜醒來，覺得很累。"},
        ]
    text = line_end.join(f"{turn['role'].upper()}: {turn['text']}" for turn in turns)
    assert floors(session_in(codecs.encode(text, encoding)).turns) == floors(turns)


def _csv(turns, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(
        [("Speaker", "Text"), *((t["role"], t["text"]) for t in turns)]
    )
    return buffer.getvalue()


LINES = [
    "{role}\n2026年03月23日 14:{n:02}\n{text}\n\n",
    "{role}: 03-23 14:{n:02}:05\n{text}\n\n",
    "{role}:\t00:{n:02}\t{text}\n",
    "{role}: {text}\n",
    "**{role}:** {text}\n\n",
    "{role}\n{text}\n\n",
    "[00:{n:02}:05] {role}: {text}\n",
    "{role}  {n}:05\n{text}\n\n",
    "{role} (00:{n:02}):\n{text}\n\n",
    "23.03.26, 10:{n:02} - {role}: {text}\n",
    "[3/23/26, 1:{n:02}:00\u202fPM] {role}: {text}\n",
    "2026-03-23 10:{n:02}:00 {role}(12345678)\n{text}\n\n",
    "10:{n:02}:00 From {role} to Everyone:\n\t{text}\n",
    "{n}\n00:{n:02}:00,000 --> 00:{n:02}:09,000\n{role}: {text}\n\n",
]
WORDS = ["tired", "at 3:30", "well,", "I said: no", '"fine"', "café", "50%", "我很累", "😀", "a;b"]


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6), min_size=4, max_size=9))
def test_a_conversation_reads_back_the_same_in_every_layout(said):
    turns = [
        {"role": ("counselor", "client")[n % 2], "text": f"So {' '.join(words)}."}
        for n, words in enumerate(said)
    ]
    files = [
        "".join(
            line.format(n=n + 1, role=t["role"].title(), text=t["text"])
            for n, t in enumerate(turns)
        )
        for line in LINES
    ]
    for content in (
        *files,
        _csv(turns, ","),
        _csv(turns, ";"),
        _csv(turns, "\t"),
        json.dumps({"messages": turns}),
    ):
        assert floors(session_in(content).turns) == floors(turns), content


@given(st.sampled_from([*EXPECTED, None]), st.binary(max_size=200), st.floats(0, 1), st.booleans())
def test_any_bytes_give_a_result_or_our_own_error(name, noise, place, is_cut):
    sound = (FORMATS / name).read_bytes() if name else b""
    at = int(place * len(sound))
    found = read(sound[:at] + noise + (b"" if is_cut else sound[at:]), name or "upload")
    assert found
    assert all(isinstance(item, Draft) or isinstance(item.error, InputError) for item in found)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"ID3\x04\0\0" + bytes(range(256)), "(?i)audio|recording"),
        (bytes(range(256)) * 4, "(?i)not text|binary"),
        (b'{"turns": [', "damaged"),
        (b'{"a":' + b"[" * 100_000, "nested"),
        (b"T: a\nC: b\n" * MAX_TURNS, "turns"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.txt": "T: a"})})}), "nested"),
    ],
    ids=range(7),
)
def test_refusals_name_the_cause(content, cause):
    [problem] = read(content)
    with pytest.raises(InputError, match=cause):
        raise problem.error


def test_size_limits(monkeypatch):
    assert "larger than 50 MB" in str(read(b"a" * (MAX_FILE_BYTES + 1))[0])
    monkeypatch.setattr("data.readers.files.MAX_UNPACKED_BYTES", 2**20)
    assert "Unpacked" in str(read(zipped({"a.txt": b"a" * 2**21}))[0])


def test_one_bad_file_in_a_zip_leaves_the_rest():
    found = read(
        zipped({"a.txt": "T: Hello.\nC: Hi.", "b.txt": "", "__MACOSX/._a.txt": "x"}), "all.zip"
    )
    assert [(type(item), item.source) for item in found] == [
        (Draft, "all.zip/a.txt"),
        (Problem, "all.zip/b.txt"),
    ]


TABLE = """Ratings, spring;;;;;
Session ID;Date;Score;Speaker;Text;Label
a;{date};17,5;Counselor;How so?;Inquiring Subjective Information
;;;Client;I have no choice.;Defending

b;2026-04-09;many;Counselor;Hello.;
b;;;Client;Hi.;
"""


def test_a_table_keeps_its_labels_and_details_and_reports_a_bad_row():
    draft, problem = read(TABLE.format(date="23.03.2026"), "sessions.csv")
    session = assemble(draft, propose_roles(draft).roles)
    assert (session.id, session.date, session.score) == ("a", dt.date(2026, 3, 23), 17.5)
    assert [s.label for _, s in session.sentences()] == ["inquiring_subjective", "defending"]
    assert "Row 6" in str(problem)


def test_code_fences_a_row_of_totals_and_wide_digits():
    table = "```csv\nsession,score,speaker,text\na,１７．５,T,Hello.\na,,C,Hi.\nTotal,17.5,,\n```\n"
    [draft] = read(table, "a.csv")
    assert (draft.details["score"], [line.line for line in draft.set_aside]) == (17.5, [5])


def test_an_ambiguous_date_is_asked_about():
    table = TABLE.format(date="03/04/2026")
    assert isinstance(read(table, "a.csv")[0].error, AmbiguousDate)
    assert read(table, "a.csv", date_order="mdy")[0].details["date"] == dt.date(2026, 3, 4)


def test_unknown_columns_can_be_picked():
    table = "Wer,Was\nA,What brings you here?\nB,My job.\n"
    assert read(table, "a.csv")[0].error.headings == ("Wer", "Was")
    assert len(session_in(table, "a.csv", columns={"speaker": "Wer", "text": "Was"}).turns) == 2


def test_a_third_speaker_has_to_be_placed():
    [draft] = read("Ana: How are you?\nBo: I am tired.\nCy: So am I.\n" * 3)
    with pytest.raises(InputError, match="3 speakers"):
        roles_from_names(draft, [], [], [])
    assert roles_from_names(draft, ["ana"], [], ["Cy"]).roles == {
        "Ana": "counselor",
        "Bo": "client",
        "Cy": None,
    }


def test_lines_that_are_not_speech_are_listed_and_times_are_kept():
    [draft] = read("Session notes\n[00:00:05] T: Hello.\n[silence]\n[00:01:10] C: Hi.")
    assert [(line.line, line.text) for line in draft.set_aside] == [
        (1, "Session notes"),
        (3, "[silence]"),
    ]
    assert [u.time for u in draft.utterances] == [5, 70]


def test_the_research_sets_as_published():
    esconv = [
        {
            "dialog": [
                {"speaker": "seeker", "content": "I am sad.\n"},
                {"speaker": "supporter", "content": "Why?"},
            ]
        }
    ]
    annomi = "transcript_id,utterance_id,interlocutor,utterance_text,annotator_id\n0,0,client,I am sad.,1\n0,0,client,I am sad.,2\n0,1,therapist,Why?,1\n"
    kokoro = {
        "dialogue": [
            {"role": "client", "utterance": "I am sad."},
            {"role": "counselor", "utterance": "Why?"},
        ],
        "review_by_client_en": {"score": 70},
    }
    for content in (
        json.dumps(esconv),
        annomi,
        json.dumps(kokoro),
        json.dumps(["来访者：I am sad.", "心理咨询师：Why?"]),
        '["来访者：I am sad.",\n "咨询师：Why?"]',
    ):
        assert floors(session_in(content).turns) == [("client", "Iamsad."), ("counselor", "Why?")]
    assert session_in(json.dumps(kokoro)).score == 70


@pytest.mark.parametrize(
    ("spelling", "year"), [("25/03/99", 1999), ("25/03/26", 2026), ("25 Mar 70", 1970)]
)
def test_a_year_of_two_digits_is_not_in_the_future(spelling, year):
    assert parse_date(spelling, None) == dt.date(year, 3, 25)


@pytest.mark.parametrize("ensure_ascii", [True, False])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_byte_order_mark_inside_a_turn_is_kept(copies, ensure_ascii):
    turns = [
        {"role": role, "text": "a\ufeffb", "sentences": [{"start": 0, "end": 3}]}
        for role in ("counselor", "client")
    ]
    line = "\ufeff" + json.dumps({"turns": turns}, ensure_ascii=ensure_ascii) + "\n"
    assert [draft.session.turns[0].text for draft in read(line * copies)] == ["a\ufeffb"] * copies


def test_a_zips_folders_are_kept_and_can_name_the_client():
    archive = zipped({"2026/Ann/first.txt": "T: Why?\nC: No."})
    assert (session_in(archive).title, session_in(archive).client) == ("2026/Ann/first", None)
    assert session_in(archive, folder_is_client=True).client == "Ann"


@pytest.mark.parametrize(
    "content",
    [
        "WEBVTT\n\n00:01.000 --> 00:02.000\nT: Why\n\n00:02.000 --> 00:03.500\nT: so?\n\n00:04.000 --> 00:05.000\nC: No.",
        "Speaker,Start,End,Text\nT,0:01,0:03.5,Why so?\nC,0:04,0:05,No.",
        '{"segments": [{"speaker": "T", "start": 1, "end": 3.5, "text": "Why"}, {"speaker": "C", "start": 4, "end": 5, "text": "No"}]}',
    ],
)
def test_a_turn_has_its_end_time(content):
    session = session_in(native.to_line(session_in(content)))
    assert [(turn.time, turn.end_time) for turn in session.turns] == [(1, 3.5), (4, 5)]


@pytest.mark.parametrize("name", ["BM", "FORM", "ID3", "RIFF", "OggS", "Rar"])
def test_a_speaker_is_not_taken_for_a_files_signature(name):
    assert len(session_in(f"{name}: How are you?\nClient: I feel free.\n{name}: Good.").turns) == 3
