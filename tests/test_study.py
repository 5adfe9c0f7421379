"""A study's measures, variables and own codes, from the sheet to the tables."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from analytics import agreement, drift
from analytics.caseload import Caseload
from analytics.outcomes import with_outcome
from data import native
from data.errors import InputError, TooLittleData
from data.instruments import Range
from data.own_scheme import read_scheme
from data.study import own_code
from data.transcript import Session, Turn
from tests.support.clinic import VIEWERS
from tests.support.sessions import scripted
from tests.support.study import fill_study
from workflows import own_codes, own_heads
from workflows.labelling import label
from workflows.workspace import Workspace

SCHEME = "Code,Definition,Speaker\nhome,About home,client\nwork,About work,client\n"
SAID = {
    "home": "My {} and I argue at home.",
    "work": "The {} at the office is behind schedule.",
}
WHO = {
    "home": ["mother", "father", "wife", "son", "sister"],
    "work": ["project", "report", "budget", "audit", "launch"],
}


@pytest.fixture
def ratings(command, tmp_path, workspace):
    for name in "ab":
        workspace.add(scripted("IO | GI", name, id=name))

    def run(rows, *options):
        (sheet := tmp_path / "sheet.csv").write_text(rows.replace("|", "\n"), encoding="utf-8")
        code, _, messages = command("ratings", sheet, *options)
        exported = {x["id"]: x for x in map(json.loads, command("export")[1].splitlines())}
        return code, messages, exported

    return run


def test_a_sheet_gives_measures_and_variables_and_can_be_taken_back(ratings, command):
    code, messages, stored = ratings(
        'Session ID,PHQ-9 total,SRS (therapist),"Distress (0-10, lower is better)",Condition,Session number,E-mail'
        "|a,12,35.5,7,CBT,1,x@example.org|b,NA,,3,Waitlist,2,y@example.org"
    )
    assert (code, "not used: E-mail" in messages) == (0, True)
    assert stored["a"]["measures"] == {"phq9": 12, "srs_counselor": 35.5, "distress": 7}
    assert stored["b"]["measures"] == {"distress": 3}
    assert stored["b"]["variables"] == {"condition": "Waitlist", "session_number": 2}
    assert stored["a"].get("score") is None
    assert native.from_record(stored["a"]).scales == {"distress": Range(0, 10, True)}
    command("ratings", "--undo")
    assert "measures" not in command("export")[1]


def test_an_alliance_measure_stands_in_for_a_missing_score_and_replaces_no_other(ratings):
    ratings("Session ID,Score|a,80")
    code, _, stored = ratings("Session ID,WAI-SR,Site|a,48,north|b,50,north")
    assert [(x["score"], x["measures"]["waisr"]) for x in stored.values()] == [(80, 48), (50, 50)]
    assert code == 0


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Session ID,PHQ-9|a,31|b,4", "phq9 is 31, outside its range of 0 to 27"),
        ("Session ID,PHQ-9|a,high|b,4|c,5", "holds numbers, but this cell is text"),
    ],
)
def test_a_bad_cell_is_refused_and_the_other_rows_go_in(ratings, rows, message):
    code, messages, stored = ratings(rows)
    assert (code, message in messages) == (2, True)
    assert [x.get("measures") for x in stored.values()] == [None, {"phq9": 4}]


def test_a_variable_keeps_its_type(ratings, command, tmp_path):
    ratings("Session ID,Site|a,3")
    assert "site is text here, but a number in other" in ratings("Session ID,Site|b,north")[1]
    record = native.to_record(scripted("IO | GI", "c", id="c", variables={"site": "north"}))
    (file := tmp_path / "c.jsonl").write_text(json.dumps(record))
    code, _, messages = command("import", file)
    assert (code, "site is text here" in messages) == (2, True)


@pytest.mark.parametrize(
    "given",
    [{"measures": {"phq9": 28}}, {"measures": {"x": "high"}}, {"variables": {"site": [1]}}],
)
def test_the_native_format_refuses_what_is_no_measure_or_variable(given):
    with pytest.raises(InputError, match=r"measure|variable"):
        native.from_record({"turns": [{"role": "client", "text": "Hello."}]} | given)


def test_a_known_instrument_brings_its_direction_and_reliable_change():
    values = {"2026-01-01": 20, "2026-01-08": 15, "2026-01-15": 9, "2026-01-22": 15}
    sessions = [
        scripted("IO | GI", id=day, client="c", date=pd.Timestamp(day).date(), measures={"phq9": x})
        for day, x in values.items()
    ]
    series = drift.client_series(with_outcome(Caseload.of(sessions), "phq9"))
    assert list(series.mark) == [0, 0, 1, -1]


def test_analyze_takes_a_measure_a_filter_and_groups(command, workspace, tmp_path):
    fill_study(workspace)
    options = ["--measure", "PHQ-9", "--where", "site=north", "--by", "condition"]
    assert command("analyze", "--out", tmp_path / "out", *options)[0] == 0
    tables = {x.stem: pd.read_csv(x) for x in (tmp_path / "out").glob("*.csv")}
    sessions = tables["sessions"]
    assert (set(sessions.site), len(sessions)) == ({"north"}, 48)
    r = tables["correlation"].set_index("measure").r["negative_share"]
    assert r == pytest.approx(sessions.negative_share.corr(sessions.phq9))
    by_group = tables["transitions_by_group"].groupby("condition")["count"].sum()
    assert (list(by_group.index), by_group.sum()) == (
        ["CBT", "Waitlist"],
        tables["transitions"]["count"].sum(),
    )
    assert set(tables["comparison"].group_b) == {"Waitlist"}
    dictionary = tables.pop("data_dictionary").dropna()
    assert set(zip(dictionary.file, dictionary.column, strict=True)) == {
        (f"{name}.csv", column) for name, table in tables.items() for column in table
    }
    methods = (tmp_path / "out" / "methods.txt").read_text(encoding="utf-8")
    assert all(x in methods for x in ("site = north", "PHQ-9", "synthetic", "seed"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--measure", "ors"], "They have: phq9"),
        (["--where", "site=south"], "Its values are: north"),
        (["--by", "arm"], "They have: site"),
    ],
)
def test_analyze_names_the_choices(command, workspace, tmp_path, options, message):
    workspace.add(scripted("IO | GI", measures={"phq9": 3}, variables={"site": "north"}))
    code, _, messages = command("analyze", "--out", tmp_path / "out", *options)
    assert (code, message in messages, (tmp_path / "out").exists()) == (2, True, False)


def test_a_researcher_sees_measures_and_variables_and_no_words(workspace):
    workspace.add(scripted("IO | GI", measures={"phq9": 3}, variables={"site": "north"}))
    [study] = Workspace(workspace.store, VIEWERS["researcher"]).listing().study
    assert (study.measures, study.variables) == ({"phq9": 3}, {"site": "north"})


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Thing,Other\na,b\n", "column headed Code"),
        ("Code\nhome\nHome\n", "listed twice"),
        ("Code,Speaker\nhome,client\nwork,counselor\n", "at least two for each speaker"),
        ("Code,Speaker\nhome,dog\nwork,dog\n", "counselor, client or both"),
        ("Code\n=cmd()\nwork\n", "cannot name"),
    ],
)
def test_a_bad_scheme_is_refused(sheet, message):
    with pytest.raises(InputError, match=message):
        read_scheme("topics", sheet.encode())


def test_a_scheme_is_coded_agreed_on_learnt_and_exported(workspace, command, tmp_path):
    (sheet := tmp_path / "topics.csv").write_text(SCHEME)
    assert command("codes", "--sheet", sheet)[1] == "topics\thome, work\n"
    scheme, keys = own_codes.scheme_named(workspace, "topics"), []
    truth = [code for _ in range(3) for code in SAID]
    for number in range(6):
        said = [SAID[code].format(WHO[code][(number + n) % 5]) for n, code in enumerate(truth)]
        turns = (x for words in said for x in (Turn("counselor", "Go on?"), Turn("client", words)))
        keys.append(workspace.add(label(Session(tuple(turns), id=str(number))))[0])
    with pytest.raises(TooLittleData, match="needs 30 coded"):
        own_heads.train_head(workspace, workspace.listing(), scheme)

    def code(coder, key, codes):
        own = Workspace(workspace.store, replace(workspace.viewer, name=coder))
        for n, x in enumerate(codes):
            own_codes.code_sentence(own, key, own.session(key), 2 * n + 1, scheme, x)

    for key in keys[:2]:
        code("second", key, ["work", *truth[1:]])
    for key in keys[:5]:
        code("first", key, truth)
    coded = own_codes.codings(workspace, keys, scheme).assign(**{agreement.MODEL: None})
    assert agreement.kappas(coded).kappa.max() == pytest.approx(2 / 3)

    assert "100% of the head's codes match" in command("codes", "topics", "--train")[1]
    last = workspace.session(keys[5])
    assert [own_code(x.sentences[0].own_codes, "topics").code for x in last.turns[1::2]] == truth
    assert own_codes.least_sure(workspace.listing(), scheme)[0] == keys[5]
    assert native.from_record(native.to_record(last)).turns == last.turns
    command("analyze", "--out", tmp_path / "out")
    table = pd.read_csv(tmp_path / "out" / "own_codes.csv")
    assert (len(table), table.confidence.count()) == (36, 6)
    pairs = pd.read_csv(tmp_path / "out" / "own_sequences.csv")
    assert pairs.query("lag == 1 and target == 'home'")["count"].sum() == 18
    sheet.write_text(SCHEME.replace("work", "money"))
    assert "codes that this sheet lacks: work" in command("codes", "--sheet", sheet)[2]


def test_a_scheme_may_have_a_title_above_it_and_be_typed_loosely():
    sheet = "Our codebook,\n,\nCode,Speaker\nDe\u0301ni,ｃｌｉｅｎｔ\nNone  of these,Client\n"
    assert read_scheme("x", sheet.encode()).codes_of("client") == ["Déni", "None of these"]


def test_a_condition_in_another_letter_case_is_the_same_group(workspace, command, tmp_path):
    keys = [workspace.add(scripted("IO | GI", id=name))[0] for name in "abc"]
    (sheet := tmp_path / "study.csv").write_text("Session,Condition\na,cbt\nb,CBT\nc,CBT\n")
    assert command("ratings", sheet)[0] == 0
    assert {workspace.session(key).variables["condition"] for key in keys} == {"CBT"}
