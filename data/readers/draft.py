"""What a reader gives: the words and their speakers, before anyone is named the counselor."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from data.errors import InputError
from data.heard import Timing
from data.i18n import translatable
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

BEFORE_SPEECH = translatable("heading before the first speaker")
NOT_SPEECH = translatable("a notice or a note, not speech")
AFTER_SPEECH = translatable("a note after the last turn")
NO_WORDS = translatable("no words")
BESIDE_SPEECH = translatable("in a column beside the speech")
QUOTED = translatable("an earlier message, quoted in a reply")
REPEATED = translatable("shown again by rolling captions")
TIME_STAMP = translatable("a time stamp")
HIDDEN = translatable("hidden or deleted text, a comment or a footnote")


@dataclass(frozen=True)
class Options:
    """The user's answers where a file alone leaves doubt."""

    date_order: DateOrder | None = None
    # From "speaker", "text" and the other names in `columns.py` to a heading in the file.
    columns: dict[str, str] = field(default_factory=dict)
    # Python's name for the text's encoding, where it should not be guessed.
    encoding: str | None = None
    # Whether the folder that holds a file is named for its client.
    folder_is_client: bool = False
    # Headings in a sheet of ratings that are to be read as a study's measures, and as its variables.
    measures: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()


@dataclass(slots=True)
class Utterance:
    speaker: str | None
    text: str
    time: float | None = None
    label: str | None = None
    end_time: float | None = None
    # Where it starts: a line, a row, or a record's number.
    line: int | None = None
    timings: tuple[Timing, ...] = ()
    is_speaker_unsure: bool = False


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
    # The folders above its file, within the zip or the folder that was given.
    folders: tuple[str, ...] = ()
    # What its bytes were read as, if it is a text file.
    encoding: str | None = None
    # Taken down from speech, so that names and stamps among the words are the transcriber's.
    is_typed: bool = False
    # What was mended on the way. Unlike a warning, it needs nothing of the user.
    notes: list[str] = field(default_factory=list)

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(u.speaker for u in self.utterances if u.speaker))


@dataclass(frozen=True)
class Problem:
    source: str
    error: InputError
    # Set for a file of sound, which is transcribed and not read.
    recording: Path | None = None

    def __str__(self) -> str:
        return f"{self.source}: {self.error}"


# One bad session or row is reported, and the rest of its file is still read.
Found = Draft | InputError


class AmbiguousDate(InputError):
    """`Options.date_order` would settle it."""


class UnknownEncoding(InputError):
    """`Options.encoding` would settle it."""


class IsRecording(InputError):
    """`workflows.transcribing` takes it."""


class UnknownColumns(InputError):
    """`Options.columns` would settle it."""

    headings: tuple[str, ...] = ()


def speaker_changes(said: list[Utterance]) -> int:
    return sum(a.speaker != b.speaker for a, b in pairwise(said))


def check_turn_count(count: int) -> None:
    if count > MAX_TURNS:
        raise InputError("It has over {limit:,} turns. Split it into sessions.", limit=MAX_TURNS)


def check_length(characters: int) -> None:
    if characters > MAX_SESSION_CHARACTERS:
        raise InputError(
            "A session has over {limit:,} characters. Split it into sessions.",
            limit=MAX_SESSION_CHARACTERS,
        )
