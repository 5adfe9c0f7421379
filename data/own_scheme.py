"""A researcher's own coding scheme, and the sheet that it is read from."""

import re
import unicodedata
from itertools import dropwhile

import msgspec

from data.errors import InputError
from data.folding import folded
from data.native import clean_text
from data.readers.contents import read_sheets
from data.readers.decoding import decode
from data.readers.speakers import role_named
from data.taxonomy import ROLES, Role

MOST_CODES = 30
_NAME = re.compile(r"\w[\w /&'+.()-]{0,39}")
# In order of preference.
_HEADINGS = {
    "code": ("code", "codes", "label", "category", "name", "id", "编码", "代码", "类别", "名称"),
    "meaning": ("definition", "meaning", "description", "定义", "说明", "含义"),
    "role": ("speaker", "role", "who", "applies to", "说话人", "角色"),
}
_BOTH = ("", "both", "any", "all", "either", "双方", "两者")


class Code(msgspec.Struct, frozen=True):
    meaning: str = ""
    # None for either speaker.
    role: Role | None = None


class OwnScheme(msgspec.Struct, frozen=True):
    name: str
    codes: dict[str, Code]

    def codes_of(self, role: Role) -> list[str]:
        return [code for code, x in self.codes.items() if x.role in (None, role)]


def read_scheme(name: str, data: bytes, encoding: str | None = None) -> OwnScheme:
    """A row for each code: Code, and if wanted Definition and Speaker."""
    for rows in read_sheets(data, encoding) or [[[x] for x in decode(data, encoding).splitlines()]]:
        filled = ([_tidied(cell) for cell in row] for row in rows if "".join(row).strip())
        rows = list(
            dropwhile(lambda row: set(_HEADINGS["code"]).isdisjoint(map(folded, row)), filled)
        )
        headings = [folded(cell) for cell in rows[0]] if rows else []
        places = {
            column: next((headings.index(x) for x in words if x in headings), None)
            for column, words in _HEADINGS.items()
        }
        if places["code"] is not None:
            cells = [
                {
                    column: "" if at is None else "".join(row[at : at + 1])
                    for column, at in places.items()
                }
                for row in rows[1:]
            ]
            return _scheme(name.strip(), cells)
    raise InputError(
        "A scheme's sheet needs a column headed Code. Definition and Speaker are optional."
    )


def _tidied(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", clean_text(cell)).split())


def _scheme(name: str, rows: list[dict[str, str]]) -> OwnScheme:
    codes: dict[str, Code] = {}
    for words in (name, *(row["code"] for row in rows)):
        if not _NAME.fullmatch(words):
            raise InputError(
                '"{name}" cannot name a scheme or a code. Use up to 40 letters, digits and spaces.',
                name=words[:60],
            )
    for row in rows:
        role = role_named(folded(row["role"]))
        if not role and folded(row["role"]) not in _BOTH:
            raise InputError(
                'The speaker of "{code}" must be counselor, client or both.', code=row["code"]
            )
        if folded(row["code"]) in map(folded, codes):
            raise InputError(
                'The code "{code}" is listed twice. For both speakers, leave Speaker empty.',
                code=row["code"],
            )
        codes[row["code"]] = Code(row["meaning"][:500], role)
    scheme = OwnScheme(name, codes)
    if not 2 <= len(codes) <= MOST_CODES or any(len(scheme.codes_of(role)) == 1 for role in ROLES):
        raise InputError(
            "A scheme needs 2 to {limit} codes, and at least two for each speaker that it covers. Add one for “none of these”.",
            limit=MOST_CODES,
        )
    return scheme
