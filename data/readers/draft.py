"""What a reader gives: the words and their speakers, before anyone is named the counselor."""

from dataclasses import dataclass, field
from typing import Any, Literal

from data.errors import InputError
from data.i18n import later
from data.transcript import Session

DateOrder = Literal["dmy", "mdy"]

MAX_FILE_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_ZIP_DEPTH = 2
MAX_ZIP_FILES = 20_000
MAX_LINES = 1_000_000
MAX_TURNS = 20_000
MAX_SESSION_CHARACTERS = 2_000_000
MAX_PDF_PAGES = 500

BEFORE_SPEECH = later("heading before the first speaker")
NOT_SPEECH = later("a notice or a note, not speech")
NO_WORDS = later("no words")


@dataclass(frozen=True)
class Options:
    """The user's answers where a file alone leaves doubt."""

    date_order: DateOrder | None = None
    # From "speaker", "text" and the other names in `columns.py` to a heading in the file.
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Utterance:
    speaker: str | None
    text: str
    time: float | None = None
    label: str | None = None


@dataclass(frozen=True, slots=True)
class SetAside:
    line: int | None
    text: str
    reason: str


@dataclass
class Draft:
    layout: str
    utterances: list[Utterance] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Fields of `Session` that the file stated.
    details: dict[str, Any] = field(default_factory=dict)
    # Captions are cut by the clock, so a speaker's neighbouring ones make one turn.
    is_captions: bool = False
    # Whether the date was left out because day and month could be either way round.
    date_in_doubt: bool = False
    # A native file needs no interpreting.
    session: Session | None = None
    source: str = ""

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(u.speaker for u in self.utterances if u.speaker))


@dataclass(frozen=True)
class Problem:
    source: str
    error: InputError

    def __str__(self) -> str:
        return f"{self.source}: {self.error}"


# One bad session or row is reported, and the rest of its file is still read.
Found = Draft | InputError


class AmbiguousDate(InputError):
    """`Options.date_order` would settle it."""


class UnknownColumns(InputError):
    """`Options.columns` would settle it."""

    headings: tuple[str, ...] = ()
