"""What a session's times tell: when each sentence was said, who talked, silences, interruptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from data.floors import backchannels
from data.taxonomy import COUNSELOR, ROLES, Role
from data.transcript import Sentence, Session, Turn

SILENCE_SECONDS = 3.0
# Less than this is the give and take of any talk, or the error of the times.
_OVERLAP_SECONDS, _CUT_IN_WITHIN_SECONDS = 0.3, 0.2
_FINISHED = re.compile(r"[.!?。！？][\"'”’)）」]*$")
# About the slowest that people talk, for a last turn with no end.
_CHARACTERS_A_SECOND = 5

Interval = tuple[float, float]


@dataclass(frozen=True)
class Event:
    # The sentence after the silence, or the one that interrupts, and its speaker.
    place: int
    role: Role
    time: float
    seconds: float = 0.0


@dataclass(frozen=True)
class Pace:
    talk: dict[Role, float]
    silences: list[Event]
    interruptions: list[Event]

    @property
    def counselor_share(self) -> float:
        return self.talk[COUNSELOR] / sum(self.talk.values())


def sentence_times(session: Session) -> list[Interval | None]:
    """Without word times, a turn's time is shared out by characters."""
    times: list[Interval | None] = []
    for turn, latest in zip_longest(session.turns, [x.time for x in session.turns[1:]]):
        times += (_when(turn, sentence, latest) for sentence in turn.sentences)
    return times


def pace_of(session: Session) -> Pace | None:
    """None unless every turn says when it ends: from starts alone, a silence looks like talk."""
    if not session.turns or any(x.time is None or x.end_time is None for x in session.turns):
        return None
    talk, silences, reached = dict.fromkeys(ROLES, 0.0), [], None
    for (start, end), place, role in sorted(_speech(session)):
        if reached is not None and start - reached >= SILENCE_SECONDS:
            silences.append(Event(place, role, reached, start - reached))
        talk[role] += end - start
        reached = max(end, reached or end)
    return Pace(talk, silences, list(_interruptions(session))) if any(talk.values()) else None


def _when(turn: Turn, sentence: Sentence, latest: float | None) -> Interval | None:
    if words := [x for x in turn.timings if x.start < sentence.end and x.end > sentence.start]:
        return words[0].time, words[-1].end_time
    if turn.time is None:
        return None
    longest = turn.time + len(turn.text) / _CHARACTERS_A_SECOND
    end = turn.end_time or (min(latest, longest) if latest and latest > turn.time else longest)
    step = (end - turn.time) / len(turn.text)
    return turn.time + step * sentence.start, turn.time + step * sentence.end


def _speech(session: Session) -> Iterator[tuple[Interval, int, Role]]:
    """A pause within a turn is talk, unless it is long enough to be a silence."""
    for number, turn in enumerate(session.turns):
        runs = [[x.time, x.end_time, x.start] for x in turn.timings[:1]]
        for before, word in pairwise(turn.timings):
            if word.time - before.end_time >= SILENCE_SECONDS:
                runs.append([word.time, word.end_time, word.start])
            runs[-1][1] = word.end_time
        for start, end, at in runs or [[turn.time or 0, turn.end_time or 0, 0]]:
            yield (start, end), session.place_at(number, int(at)), turn.role


def _interruptions(session: Session) -> Iterator[Event]:
    """Taking the floor while the other still speaks, or at once and in the middle of their sentence."""
    listens, place, holder = backchannels(session.lines()), 0, None
    for turn in session.turns:
        first, place = place, place + len(turn.sentences)
        if all(listens[first:place]):
            continue
        if holder and holder.role != turn.role:
            gap = (turn.time or 0) - (holder.end_time or 0)
            is_cut = bool(holder.timings) and not _FINISHED.search(holder.text)
            if gap <= -_OVERLAP_SECONDS or (is_cut and gap < _CUT_IN_WITHIN_SECONDS):
                yield Event(first, turn.role, turn.time or 0)
        holder = turn
