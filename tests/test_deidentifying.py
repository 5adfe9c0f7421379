import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data import native
from data.sentences import with_sentences
from data.store.clinic import Person
from data.store.opening import open_store
from data.transcript import Note, Review, Session, Turn
from tests.support.sessions import bytes_under, scripted, with_sentence
from workflows import correcting
from workflows.deidentifying import deidentified, identifiers_in, replaced_turns
from workflows.importing import Choices, Incoming, import_session, prepared

ENGLISH = """Mira Vantol: Hello Odell, how is your sister?
Odell Quince: Thanks, Dr. Vantol. Priya Raman moved to 14 Alder Road last week. Priya says I will mark the day.
Mira Vantol: What is your number, odell?
Odell Quince: It is (202) 555-0143, or oq@example.org. My SSN is 078-05-1120, since 2019.
"""
CHINESE = """林若溪：小周，你今天想谈什么？
周启明：林老师，我同事王建国总找我，我电话是13800138000，住在杭州市西湖区文三路12号。
林若溪：启明，你觉得呢？
周启明：身份证是11010519491231002X。
"""
SECRETS = [
    "Mira",
    "Vantol",
    "dell",
    "Quince",
    "Priya",
    "Raman",
    "Alder",
    "555-0143",
    "oq@",
    "078-05",
    "若溪",
    "启明",
    "小周",
    "林老师",
    "王建国",
    "13800138000",
    "文三路",
    "1101051949",
]


def test_at_import_the_original_is_never_written(command, tmp_path, home):
    (tmp_path / "Odell Quince.txt").write_text(ENGLISH, encoding="utf-8")
    (tmp_path / "周启明.txt").write_text(CHINESE, encoding="utf-8")
    assert command("import", "--deidentify", *sorted(tmp_path.glob("*.txt")))[0] == 0
    written = bytes_under(home)
    assert [secret for secret in SECRETS if secret.encode() in written] == []
    turns = [turn["text"] for turn in json.loads(command("export")[1].splitlines()[0])["turns"]]
    assert (
        turns[1]
        == "Thanks, Dr. [COUNSELOR]. [PERSON 1] moved to [ADDRESS 1] last week. [PERSON 1] says I will mark the day."
    )
    assert turns[3] == "It is [PHONE 1], or [EMAIL 1]. My SSN is [ID 1], since 2019."


def test_at_export_labels_and_notes_stay_on_their_sentences(command, workspace):
    session = scripted(
        "IO RS | GI",
        "I met Odell",
        id="odell-1",
        client="Odell Quince",
        counselor="Mira",
        title="Odell",
        notes=(Note("note", "Odell smiled", 0, 15, by="Mira"),),
    )
    workspace.add(with_sentence(session, 1, review=Review("answer", "Mira")))
    line = command("export", "--deidentify")[1]
    assert not any(name in line.lower() for name in ("odell", "mira"))
    clean = native.from_record(json.loads(line))
    turn, sentence = list(clean.sentences())[clean.place_of(clean.notes[0])]
    assert (turn.words_of(sentence), sentence.label) == ("I met [CLIENT] 2.", "answer")


def test_a_client_keeps_one_pseudonym_and_a_counselor_their_access(workspace):
    open_store().clinic.set_person(
        "m@example.org", Person("m@example.org", "counselor", ("Mira",)), "test"
    )
    session = scripted("IO | GI", counselor="Mira", client="Odell")
    first, second = (
        deidentified(workspace, s, {}, keep_access=True)
        for s in (session, replace(session, counselor="Someone"))
    )
    assert first.client == second.client != "Odell"
    assert (first.counselor, second.counselor.split()[0]) == ("Mira", "Counselor")


@given(
    st.lists(
        st.sampled_from(["Ann", "Ann. Lee", "Annex", "went.", "王芳", "好。"]),
        min_size=1,
        max_size=12,
    )
)
def test_replacing_keeps_the_sentences_valid(words):
    session = with_sentences(Session((Turn("client", " ".join(words)),)))
    [turn] = replaced_turns(session, dict.fromkeys(["Ann. Lee", "Ann", "王芳"], "person"))
    assert native.from_record(native.to_record(Session((turn,)))).turns == (turn,)
    assert turn.text.count("Ann") == words.count("Annex")
    assert "".join("".join(map(turn.words_of, turn.sentences)).split()) == "".join(
        turn.text.split()
    )


def replaced(speaker, words, tagged=(), **details):
    session = Session((Turn("client", words, speaker),), **details)
    return replaced_turns(
        session, identifiers_in(session, tagged=[(name, "person") for name in tagged])
    )[0].text


@pytest.mark.parametrize(
    ("speaker", "words", "tagged", "result"),
    [
        (
            "Odell Quince",
            "Tom Quince came. Tom hit me, Odell.",
            ["Tom Quince", "Tom"],
            "[PERSON 1] came. [PERSON 1] hit me, [CLIENT].",
        ),
        ("Odell Quince", "Mr. Quince hit me.", ["Quince"], "Mr. [SURNAME] hit me."),
        ("Odell", "I am Odell Quince.", ["Odell Quince"], "I am [CLIENT]."),
        ("Quince", "Tom Quince hit me.", ["Tom Quince"], "[PERSON 1] hit me."),
        ("周启明", "周建国打我，启明很怕。", ["周建国"], "[PERSON 1]打我，[CLIENT]很怕。"),
        ("王老师", "我的老师说，王老师来了。", [], "我的老师说，[CLIENT]来了。"),
        ("老师", "我的老师来了。", [], "我的老师来了。"),
        ("A", "A friend had a dog.", [], "A friend had a dog."),
        ("Me", "Me and her.", [], "Me and her."),
        ("José", "JOSÉ and Jose\u0301, not Josée.", [], "[CLIENT] and [CLIENT], not Josée."),
    ],
)
def test_only_the_speaker_becomes_their_role(speaker, words, tagged, result):
    assert replaced(speaker, words, tagged) == result


def test_names_from_the_details_and_names_added_for_a_batch_are_replaced(workspace):
    choices = Choices(counselor="Mira", deidentify=True, added_names=("Bo Xylo",))
    for words in ("mira saw Bo", "Xylo saw mira"):
        session, _ = prepared(
            workspace, Incoming("a", scripted("IO | GI", words), tagged=[]), choices
        )
        assert re.fullmatch(r"\[\w+( 1)?\] saw \[\w+( 1)?\] 1\.", session.turns[0].text)


def test_uploading_again_with_the_switch_on_gives_a_copy_without_names(workspace, tiny_model):
    named = with_sentences(
        Session((Turn("counselor", "why", "Mira"), Turn("client", "no", "Odell")), title="Odell")
    )
    first, _ = import_session(workspace, named)
    session, warning = prepared(
        workspace, Incoming("a", named, tagged=[]), Choices(deidentify=True)
    )
    second, is_new = import_session(workspace, session)
    assert (is_new, second != first, "still has its names" in warning) == (True, True, True)
    assert import_session(workspace, session) == (second, False)
    correcting.edit_details(workspace, second, workspace.session(second), {"client": "Odell"})
    assert "Odell" not in native.to_line(workspace.session(second))
