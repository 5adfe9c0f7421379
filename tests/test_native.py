import json

import pytest

from data import native
from data.errors import InputError

TURN = {"role": "client", "text": "No. I have no choice."}


def test_only_roles_and_text_are_needed_and_unknown_keys_are_ignored():
    session = native.from_record({"turns": [TURN | {"mood": 3}], "notes": "from another tool"})
    assert native.to_record(session) == {"format_version": 1, "turns": [TURN]}


def test_a_line_holds_no_character_that_other_readers_cut_at():
    line = native.to_line(native.from_record({"turns": [TURN | {"text": "a\u2028b\x85c\n"}]}))
    assert len(line.splitlines()) == 1
    assert json.loads(line)["turns"][0]["text"] == "a\u2028b\x85c\n"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"format_version": 2, "turns": []}, "newer"),
        ({"turns": [TURN | {"role": "nurse"}]}, "Turn 1.*role"),
        ({"turns": [TURN | {"sentences": [{"start": 0, "end": 99}]}]}, "inside its text"),
        (
            {"turns": [TURN | {"sentences": [{"start": 0, "end": 3, "label": "answer"}]}]},
            "defending",
        ),
        ({"turns": [TURN], "score": 21, "score_max": 20}, "above"),
        ({"turns": [TURN], "score": "NaN"}, "number"),
        ({"turns": [TURN], "date": "3/4/2026"}, "year-month-day"),
    ],
)
def test_refusals_name_the_cause(record, cause):
    with pytest.raises(InputError, match=cause):
        native.from_record(record)
