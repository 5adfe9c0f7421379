"""A session, its turns and their sentences."""

import datetime as dt
import hashlib
import json
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import msgspec

from data.annotations import Annotation, Annotations, prevailing
from data.heard import Timing
from data.i18n import translatable
from data.implied_sources import implied_source, raiser_name
from data.instruments import Range
from data.meeting import Meeting
from data.moments import Suggestion
from data.rubric import Assessment
from data.scheme import CUES, DENIALS, STAGING, SYMPTOMS
from data.taxonomy import NO_RISK, Role

# Below this, a calibrated label is more likely wrong than right.
UNSURE_BELOW = 0.5
NOTE_NAMES = {
    "note": translatable("Note"),
    "instead": translatable("What I would say instead"),
    "goal": translatable("Goal"),
    "comment": translatable("Comment"),
    "reading": translatable("Own reading"),
    "action": translatable("What was done about a risk"),
}

Variable = float | str
Chance = typing.Annotated[float, msgspec.Meta(ge=0, le=1)]

_NOT_GIVEN: Any = object()
_set = object.__setattr__


@dataclass(frozen=True, slots=True)
class Review:
    """A person's label for a sentence. One that came in a file may be unsigned."""

    label: str
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    """Something else that a person did, on the record.

    For the kind "speaker" and for a layer's key, `value` is what stood there before.
    For "flag" it is "acknowledged" or "dismissed".
    """

    kind: str
    value: str | None = None
    by: str | None = None
    at: str | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """Of one of the kinds in `NOTE_NAMES`. With no `turn`, about the session."""

    kind: str
    text: str
    turn: int | None = None
    start: int | None = None
    by: str | None = None
    at: str | None = None
    done: bool = False
    # For a comment its passage, and for an action its danger.
    about: str | None = None
    # For an action: who took it.
    who: str | None = None
    # For a goal: a skill, and "more" or "less".
    measure: str | None = None
    direction: str | None = None
    edited_at: str | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's label for a sentence."""

    label: str
    confidence: float
    model: str | None = None
    runner_up: str | None = None


@dataclass(frozen=True, slots=True)
class OwnCode:
    """In a researcher's own scheme. With a confidence it is a head's, and otherwise a person's."""

    scheme: str
    code: str
    by: str | None = None
    at: str | None = None
    confidence: Chance | None = None


PracticeKind = Literal["own", "demonstration", "shown_interview", "bench"]


@dataclass(frozen=True, slots=True)
class Practice:
    """From `first_turn` on, the client is simulated. Only the kind "own" counts toward a goal."""

    first_turn: int
    kind: PracticeKind = "own"
    scenario: str | None = None
    # The key of the session whose moment is tried again, and with which this one is deleted.
    source: str | None = None


class Annotated:
    """What a sentence and a turn share."""

    __slots__ = ()
    annotations: Annotations
    marks: tuple[Mark, ...]

    def value(self, layer: str) -> Any:
        """None where nobody has looked."""
        found = self.annotations.get(layer)
        return found.value if found else None

    def with_annotation(self, layer: str, annotation: Annotation | None) -> Self:
        """Whatever stood there before. None takes it away."""
        kept = {name: x for name, x in self.annotations.items() if name != layer}
        changed: Any = self
        return replace(changed, annotations=kept | ({layer: annotation} if annotation else {}))

    def offered(self, layer: str, annotation: Annotation) -> Self:
        """With this annotation, if it prevails over the one that stands."""
        standing = self.annotations.get(layer)
        winner = prevailing(layer, standing, annotation)
        return self if winner == standing else self.with_annotation(layer, winner)

    def _take(self, values: dict[str, Any], is_predicted: bool, risk_source: str | None) -> None:
        """Annotations that a constructor was given as bare values."""
        annotations = dict(self.annotations)
        for layer, value in values.items():
            if value is None:
                annotations.pop(layer, None)
            elif value is not _NOT_GIVEN:
                source = implied_source(layer, value, is_predicted, self.marks, risk_source)
                annotations[layer] = Annotation(value, source)
        _set(self, "annotations", annotations)


@dataclass(frozen=True, slots=True, init=False)
class Sentence(Annotated):
    """A span of a turn, in code points."""

    start: int
    end: int
    prediction: Prediction | None
    review: Review | None
    earlier_reviews: tuple[Review, ...]
    # Blind second coding, which leaves the label as it is.
    codings: tuple[Review, ...]
    marks: tuple[Mark, ...]
    annotations: Annotations = field(hash=False)
    own_codes: tuple[OwnCode, ...]

    def __init__(
        self,
        start: int,
        end: int,
        prediction: Prediction | None = None,
        review: Review | None = None,
        topics: tuple[str, ...] | None = _NOT_GIVEN,
        risk: str | None = _NOT_GIVEN,
        risk_source: str | None = _NOT_GIVEN,
        denied: bool | None = _NOT_GIVEN,
        earlier_reviews: tuple[Review, ...] = (),
        codings: tuple[Review, ...] = (),
        marks: tuple[Mark, ...] = (),
        annotations: Annotations | None = None,
        own_codes: tuple[OwnCode, ...] = (),
    ) -> None:
        """`topics` to `denied` are a short way to write the annotations of those layers."""
        _set(self, "start", start)
        _set(self, "end", end)
        _set(self, "prediction", prediction)
        _set(self, "review", review)
        _set(self, "earlier_reviews", earlier_reviews)
        _set(self, "codings", codings)
        _set(self, "own_codes", own_codes)
        _set(self, "marks", marks)
        _set(self, "annotations", annotations or {})
        if (topics, risk, risk_source, denied) != (_NOT_GIVEN,) * 4:
            if risk_source is _NOT_GIVEN:
                risk_source = self.risk_source
            elif risk is _NOT_GIVEN:
                risk = self.risk
            self._take(
                {SYMPTOMS: topics, CUES: risk, DENIALS: denied}, bool(prediction), risk_source
            )

    @property
    def label(self) -> str | None:
        """A person's or a file's wins over the model's, as in every layer."""
        given = self.review or self.prediction
        return given.label if given else None

    @property
    def is_unsure(self) -> bool:
        guess = self.prediction
        return not self.review and guess is not None and guess.confidence < UNSURE_BELOW

    @property
    def topics(self) -> tuple[str, ...] | None:
        return self.value(SYMPTOMS)

    @property
    def denied(self) -> bool | None:
        """For a client's sentence with topics: whether it says that the symptom is absent."""
        return self.value(DENIALS)

    @property
    def risk(self) -> str | None:
        return self.value(CUES)

    @property
    def risk_source(self) -> str | None:
        """ "model", "phrases" or "both". None where a person or the file gave the cue."""
        return raiser_name(self.annotations[CUES].source) if self.flag else None

    @property
    def flag(self) -> str | None:
        """For a risk cue: "open", "acknowledged" or "dismissed"."""
        if self.risk in (None, NO_RISK):
            return None
        last = next((m for m in reversed(self.marks) if m.kind in ("flag", "risk")), None)
        return last.value if last and last.kind == "flag" else "open"


@dataclass(frozen=True, slots=True, init=False)
class Turn(Annotated):
    role: Role
    text: str
    speaker: str | None
    # When it starts and ends, in seconds from the start of the session.
    time: float | None
    end_time: float | None
    sentences: tuple[Sentence, ...]
    marks: tuple[Mark, ...]
    annotations: Annotations = field(hash=False)
    # Only for words that were heard in a recording.
    timings: tuple[Timing, ...]
    is_speaker_unsure: bool

    def __init__(
        self,
        role: Role,
        text: str,
        speaker: str | None = None,
        time: float | None = None,
        stage: str | None = _NOT_GIVEN,
        sentences: tuple[Sentence, ...] = (),
        marks: tuple[Mark, ...] = (),
        end_time: float | None = None,
        annotations: Annotations | None = None,
        timings: tuple[Timing, ...] = (),
        is_speaker_unsure: bool = False,
    ) -> None:
        """`stage` is a short way to write that layer's annotation."""
        _set(self, "role", role)
        _set(self, "text", text)
        _set(self, "speaker", speaker)
        _set(self, "time", time)
        _set(self, "end_time", end_time)
        _set(self, "timings", timings)
        _set(self, "is_speaker_unsure", is_speaker_unsure)
        _set(self, "sentences", sentences)
        _set(self, "marks", marks)
        _set(self, "annotations", annotations or {})
        if stage is not _NOT_GIVEN:
            self._take({STAGING: stage}, self.is_predicted, None)

    @property
    def stage(self) -> str | None:
        return self.value(STAGING)

    @property
    def is_predicted(self) -> bool:
        return any(sentence.prediction for sentence in self.sentences)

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
    # The id that a table gave it, which tells it only from the same client's other sessions.
    local_id: str | None = None
    # Whether the client's code means one person with every counselor.
    client_is_shared: bool = False
    deidentified: bool = False
    # The best first. None where no model has looked for them.
    moments: tuple[Suggestion, ...] | None = None
    meeting: Meeting = field(default_factory=Meeting)
    # Its length, where someone has typed it in.
    minutes: float | None = None
    # Only in an export. The store keeps a counselor's grades apart from any one client's session.
    assessment: Assessment | None = None
    # The speech model that transcribed it.
    heard_with: str | None = None
    practice: Practice | None = None
    # A study's. A measure needs an entry in `scales` unless it is a known instrument.
    measures: Mapping[str, float] = field(default_factory=dict, hash=False)
    scales: Mapping[str, Range] = field(default_factory=dict, hash=False)
    variables: Mapping[str, Variable] = field(default_factory=dict, hash=False)

    def sentences(self) -> Iterator[tuple[Turn, Sentence]]:
        return ((turn, sentence) for turn in self.turns for sentence in turn.sentences)

    def lines(self) -> list[tuple[Role, str]]:
        """Each sentence's role and words."""
        return [(turn.role, turn.words_of(sentence)) for turn, sentence in self.sentences()]

    def locate(self, place: int) -> tuple[int, int]:
        """From a sentence's number in the session, its turn's index and its own in that turn."""
        for index, turn in enumerate(self.turns):
            if 0 <= place < len(turn.sentences):
                return index, place
            place -= len(turn.sentences)
        raise IndexError("The session has no such sentence.")

    def places_of(self, first_turn: int, last_turn: int) -> range:
        """The numbers of these turns' sentences."""
        sizes = [len(turn.sentences) for turn in self.turns[: last_turn + 1]]
        return range(sum(sizes[:first_turn]), sum(sizes))

    def place_at(self, turn: int, start: int) -> int:
        """The number of the sentence that holds this code point of that turn."""
        begun = sum(s.start <= start for s in self.turns[turn].sentences)
        return self.places_of(turn, turn).start + max(begun - 1, 0)

    def place_of(self, note: Note) -> int | None:
        """The number of the sentence that a note is on."""
        return None if note.turn is None else self.place_at(note.turn, note.start or 0)

    def with_turns(self, turns: Iterable[Turn]) -> "Session":
        return replace(self, turns=tuple(turns))

    def with_turn(self, index: int, turn: Turn) -> "Session":
        return self.with_turns([*self.turns[:index], turn, *self.turns[index + 1 :]])

    def with_authors(self, rename: Callable[[str], str]) -> "Session":
        """Rename everyone who signed a review, a coding, a mark, a note or a decision."""

        def signed(entries: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(
                entry and replace(entry, by=entry.by and rename(entry.by)) for entry in entries
            )

        def renamed(s: Sentence) -> Sentence:
            lists: dict[str, Any] = {
                name: signed(getattr(s, name))
                for name in ("earlier_reviews", "codings", "marks", "own_codes")
            }
            return replace(s, review=signed([s.review])[0], **lists)

        turns = (
            replace(t, marks=signed(t.marks), sentences=tuple(map(renamed, t.sentences)))
            for t in self.turns
        )
        notes = tuple(replace(x, who=x.who and rename(x.who)) for x in signed(self.notes))
        return replace(
            self, turns=tuple(turns), notes=notes, meeting=self.meeting.with_authors(signed)
        )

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
