"""Everything about one session that a supervision meeting needs, for its page and its report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics import agenda, measures, pacing, review, safety, symptoms, timing
from analytics.caseload import Caseload
from analytics.likeness import similarities
from analytics.moments import Moment
from data.meeting import about
from data.taxonomy import CLIENT, DEEPER, TOPICS
from data.transcript import Note, Session
from workflows.excerpts import Line, lines_of
from workflows.goals import Goal as Goal
from workflows.goals import Outcome, outcome_of
from workflows.goals import goals_in as goals_in
from workflows.norms import norms_for
from workflows.week import in_order, open_risks
from workflows.workspace import Workspace


@dataclass(frozen=True)
class StateSoFar:
    stage: str | None
    # The sentences in which a feeling was named, and those most typical of what the client brought.
    feelings: list[Line]
    concerns: list[Line]
    topics: list[str]
    suited: pd.DataFrame


class Supervision:
    def __init__(self, workspace: Workspace, key: str, purpose: str = "viewed") -> None:
        self.workspace, self.key = workspace, key
        self.session: Session = workspace.session(key, purpose)
        self.caseload = Caseload.of([self.session])

    @cached_property
    def moments(self) -> list[Moment]:
        return review.moments_of(self.session)

    @cached_property
    def agenda(self) -> list[agenda.Item]:
        return agenda.agenda_of(self.session)

    @cached_property
    def cues(self) -> list[safety.Cue]:
        return safety.risk_cues(self.session)

    @cached_property
    def dangers(self) -> list[safety.Danger]:
        return safety.dangers(self.cues)

    @cached_property
    def coverage(self) -> list[symptoms.Coverage]:
        return symptoms.coverage(self.caseload.sentences)

    @cached_property
    def pace(self) -> timing.Pace | None:
        return timing.pace_of(self.session)

    @cached_property
    def peers(self) -> pd.DataFrame:
        """The viewer's sessions that are as real, or as invented, as this one."""
        listing = self.workspace.listing()
        return listing[listing.invented == self.session.invented]

    @cached_property
    def same_counselor(self) -> pd.DataFrame:
        is_theirs = self.peers.counselor.isin([self.session.counselor or ""])
        return self.peers[is_theirs | (self.peers.key == self.key)]

    @cached_property
    def earlier(self) -> Caseload:
        """This counselor's sessions before this one."""
        ordered = in_order(self.same_counselor)
        return Caseload(ordered[~(ordered.key == self.key).cummax()])

    @cached_property
    def carried_risks(self) -> pd.DataFrame:
        """Those still open in this client's earlier sessions."""
        ordered = in_order(self.same_client.sessions)
        return open_risks(ordered[~(ordered.key == self.key).cummax()])

    @cached_property
    def same_client(self) -> Caseload:
        is_this = self.peers.key == self.key
        return Caseload(
            self.peers[is_this | self.peers.person.isin(self.peers.person[is_this].dropna())]
        )

    @cached_property
    def headlines(self) -> pd.DataFrame:
        table = measures.headlines(self.caseload, self.earlier)
        return table.assign(
            usual=table.measure.map((norms_for(self.caseload) or {}).get("usual", {}))
        )

    @cached_property
    def standing_goals(self) -> list[Goal]:
        """Set in this counselor's earlier sessions, and not yet marked as reached."""
        return [
            goal for goal in goals_in(self.workspace, self.earlier.sessions) if not goal.note.done
        ]

    @cached_property
    def goal_outcomes(self) -> list[tuple[Goal, Outcome | None]]:
        """Of the standing goals, in this session."""
        return [(x, outcome_of(x, self.same_counselor, self.key)) for x in self.standing_goals]

    @cached_property
    def loose_notes(self) -> list[Note]:
        """Those that are not shown with a passage of the agenda or with a danger."""
        placed = {about(item.span) for item in self.agenda} | {x.name for x in self.dangers}
        return [note for note in self.session.notes if note.about not in placed]

    @property
    def was_scanned(self) -> bool:
        """Version 1.0 checked a file that came fully labelled by the phrase list alone."""
        return all(
            s.risk is not None for turn, s in self.session.sentences() if turn.role == CLIENT
        )

    def state_at(self, place: int) -> StateSoFar:
        lines = lines_of(self.session, range(place + 1))
        stage = self.session.turns[self.session.locate(place)[0]].stage
        felt = [
            x
            for x in lines
            if x.sentence.label == "reflection_of_feelings"
            or (x.role == CLIENT and "mood" in (x.sentence.topics or ()) and not x.sentence.denied)
        ]
        told = [x for x in lines if x.sentence.label in ("giving_information", *DEEPER)][:400]
        # The shorter half is mostly small talk and one-word answers.
        told = sorted(told, key=lambda line: len(line.words))[len(told) // 2 :]
        typical = np.argsort(-similarities([line.words for line in told]).sum(axis=0))[:3]
        reported = {
            topic
            for x in lines
            if x.role == CLIENT and not x.sentence.denied
            for topic in x.sentence.topics or ()
        }
        suited = pacing.suited_strategies(Caseload(self.peers), stage)
        return StateSoFar(
            stage,
            felt[-3:],
            sorted((told[i] for i in typical), key=lambda line: line.turn),
            [x for x in TOPICS if x in reported],
            suited,
        )
