"""A session, its turns and their sentences."""

import datetime as dt
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from data.taxonomy import NO_RISK, Role

# Below this, a calibrated label is more likely wrong than right.
UNSURE_BELOW = 0.5


@dataclass(frozen=True, slots=True)
class Review:
    """A person's label for a sentence."""

    label: str
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    """Something else that a person did, on the record.

    For the kinds "stage", "topics", "risk" and "speaker", `value` is what stood there before.
    For "flag" it is "acknowledged" or "dismissed".
    """

    kind: str
    value: str | None = None
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """A "note", an "instead" (what I would say) or a "goal". With no `turn`, about the session."""

    kind: str
    text: str
    turn: int | None = None
    start: int | None = None
    by: str | None = None
    at: str | None = None
    done: bool = False


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's label for a sentence."""

    label: str
    confidence: float
    model: str | None = None
    runner_up: str | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    """A span of a turn, in code points. `topics` and `risk` are None where nobody looked."""

    start: int
    end: int
    prediction: Prediction | None = None
    review: Review | None = None
    topics: tuple[str, ...] | None = None
    risk: str | None = None
    # "model", "phrases" or "both". None where a person or the file gave the cue.
    risk_source: str | None = None
    # For a client's sentence with topics: whether it says that the symptom is absent.
    denied: bool | None = None
    earlier_reviews: tuple[Review, ...] = ()
    # Blind second coding, which leaves the label as it is.
    codings: tuple[Review, ...] = ()
    marks: tuple[Mark, ...] = ()

    @property
    def label(self) -> str | None:
        """A person's label always wins over the model's."""
        source = self.review or self.prediction
        return source.label if source else None

    @property
    def is_unsure(self) -> bool:
        guess = self.prediction
        return not self.review and guess is not None and guess.confidence < UNSURE_BELOW

    @property
    def flag(self) -> str | None:
        """For a risk cue: "open", "acknowledged" or "dismissed"."""
        if self.risk in (None, NO_RISK):
            return None
        last = next((m for m in reversed(self.marks) if m.kind in ("flag", "risk")), None)
        return last.value if last and last.kind == "flag" else "open"


@dataclass(frozen=True, slots=True)
class Turn:
    role: Role
    text: str
    speaker: str | None = None
    time: float | None = None
    stage: str | None = None
    sentences: tuple[Sentence, ...] = ()
    marks: tuple[Mark, ...] = ()

    def words_of(self, sentence: Sentence) -> str:
        return self.text[sentence.start : sentence.end]


@dataclass(frozen=True, slots=True)
class Session:
    turns: tuple[Turn, ...]
    id: str | None = None
    title: str | None = None
    language: str | None = None
    counselor: str | None = None
    client: str | None = None
    date: dt.date | None = None
    score: float | None = None
    score_min: float | None = None
    score_max: float | None = None
    lower_is_better: bool = False
    tags: tuple[str, ...] = ()
    group: str | None = None
    invented: bool = False
    notes: tuple[Note, ...] = ()

    def sentences(self) -> Iterator[tuple[Turn, Sentence]]:
        return ((turn, sentence) for turn in self.turns for sentence in turn.sentences)

    def locate(self, place: int) -> tuple[int, int]:
        """From a sentence's number in the session, its turn's index and its own in that turn."""
        for index, turn in enumerate(self.turns):
            if 0 <= place < len(turn.sentences):
                return index, place
            place -= len(turn.sentences)
        raise IndexError("The session has no such sentence.")

    def place_of(self, note: Note) -> int | None:
        """The number of the sentence that a note is on."""
        if note.turn is None:
            return None
        begun = sum(s.start <= (note.start or 0) for s in self.turns[note.turn].sentences)
        return sum(len(turn.sentences) for turn in self.turns[: note.turn]) + max(begun - 1, 0)

    def with_turns(self, turns: Iterable[Turn]) -> "Session":
        return replace(self, turns=tuple(turns))

    def with_turn(self, index: int, turn: Turn) -> "Session":
        return self.with_turns([*self.turns[:index], turn, *self.turns[index + 1 :]])

    def with_authors(self, rename: Callable[[str], str]) -> "Session":
        """Rename everyone who signed a review, a coding, a mark or a note."""

        def signed(entries: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(
                entry and replace(entry, by=entry.by and rename(entry.by)) for entry in entries
            )

        def renamed(s: Sentence) -> Sentence:
            lists: dict[str, Any] = {
                name: signed(getattr(s, name)) for name in ("earlier_reviews", "codings", "marks")
            }
            return replace(s, review=signed([s.review])[0], **lists)

        turns = (
            replace(t, marks=signed(t.marks), sentences=tuple(map(renamed, t.sentences)))
            for t in self.turns
        )
        return replace(self, turns=tuple(turns), notes=signed(self.notes))

    @property
    def models(self) -> list[str]:
        """The versions of the models behind its labels."""
        found = (s.prediction.model for _, s in self.sentences() if s.prediction)
        return sorted({model for model in found if model})

    def fingerprint(self) -> str:
        """The same for one conversation in any layout, whoever is taken for the counselor."""
        floors: list[list[str]] = []
        for index, turn in enumerate(self.turns):
            if index == 0 or turn.role != self.turns[index - 1].role:
                floors.append([])
            floors[-1].extend(turn.text.split())
        return hashlib.sha256(json.dumps(["".join(f) for f in floors]).encode()).hexdigest()
