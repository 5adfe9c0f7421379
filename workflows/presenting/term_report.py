"""The report on a counselor's term, for a supervisor to complete and sign."""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from analytics import agenda, drift, safety
from analytics.caseload import Caseload
from analytics.resampling import mean_with_interval
from analytics.scales import on_scale, scales_in
from analytics.skills import MEASURED_SKILLS
from data.i18n import plural, t
from data.meeting import Span
from data.moments import CONCERN, STRENGTH
from data.rubric import worded
from data.taxonomy import name_of
from data.transcript import Session
from workflows.excerpts import quotation
from workflows.grading import Row, rubric_in_use, rubric_rows
from workflows.meeting import comments_on
from workflows.presenting import goal_wording, risk_wording
from workflows.presenting.document import Block, Heading, Table, Text, as_html, as_word
from workflows.presenting.passages import signed, speaker_of
from workflows.risk_handling import actions_on
from workflows.selection import cautions
from workflows.term import Term

_LINE = "_" * 22


def term_file(term: Term, *, for_word: bool) -> bytes:
    blocks = term_blocks(term)
    subject = term.workspace.pseudonym("counselor", term.counselor or "")
    term.workspace.record("exported a term report", [subject])
    return (as_word if for_word else as_html)(t("Term report"), blocks)


def term_blocks(term: Term) -> list[Block]:
    term.workspace.viewer.require("read")
    parts = {
        t("Skills over time"): _skills(term),
        t("Goals"): _goals(term),
        t("Pinned strengths"): _pins(term, STRENGTH),
        t("Pinned concerns"): _pins(term, CONCERN),
        t("Risk handling"): _risks(term),
        t("Clients' ratings"): _ratings(term),
        t("Competencies"): _competencies(term),
        t("Signatures"): _signatures(),
    }
    made = t("Confidential. Made by CounselScope on {date}.", date=dt.date.today())
    blocks: list[Block] = [
        Heading(f"{t('Term report')}: {term.counselor or t('No counselor named')}", 1),
        Text(f"{term.since} – {term.until} · {made}", is_aside=True),
        *map(Text, cautions(term.caseload)),
        Text(term_summary(term)),
    ]
    for title, found in parts.items():
        blocks += [Heading(title), *(list(found) or [Text(t("Nothing is recorded here."))])]
    return blocks


def term_summary(term: Term) -> str:
    every, reviewed = term.counts, term.counts[term.counts.is_reviewed]
    unknown, undated = every.hours.isna().sum(), term.sessions.date.isna().sum()
    words = [
        t(
            "Sessions: {count:,}, of which {reviewed:,} marked as reviewed. Clients: {clients:,}.",
            count=len(every),
            reviewed=len(reviewed),
            clients=term.caseload.client_count,
        ),
        t(
            "Hours: {hours:,.1f}, of which {reviewed:,.1f} reviewed.",
            hours=every.hours.sum(),
            reviewed=reviewed.hours.sum(),
        )
        * int(unknown < len(every)),
        t(
            "Sessions of unknown length, for which no hours are counted: {count:,}.",
            count=unknown,
        )
        * bool(unknown),
        t("With no date, and so placed by the day they were added: {count:,}.", count=undated)
        * bool(undated),
    ]
    return " ".join(filter(None, words))


def skills_table(term: Term) -> Table:
    rows = [
        [
            t(skill.name),
            *map(goal_wording.rate_words, term.course(name).values()),
            goal_wording.change_words(term.change(name)),
        ]
        for name, skill in MEASURED_SKILLS.items()
    ]
    stretches = (
        plural(
            "{count:,} session from {day}",
            "{count:,} sessions from {day}",
            len(x),
            day=day.replace("-", "\u2011"),
        )
        for day, x in term.stretches.items()
    )
    return Table([t("Skill"), *stretches, t("Later half against earlier")], rows)


def source_of(session: Session) -> str:
    parts = (session.date and str(session.date), session.client, session.title or session.id)
    return " · ".join(part[:80] for part in parts if part)


def _skills(term: Term) -> Iterator[Block]:
    yield skills_table(term)
    counted = (f"{t(x.name)}: % {t(x.counted)}" for x in MEASURED_SKILLS.values())
    yield Text(
        "; ".join(counted),
        is_aside=True,
    )
    yield Text(goal_wording.skills_caution(), is_aside=True)


def _goals(term: Term) -> Iterator[Block]:
    for goal, outcome in term.goals:
        note = goal.note
        state = t("Marked as reached") if note.done else t("Not marked as reached")
        yield Heading(note.text, 3)
        yield Text(
            " · ".join(
                filter(None, (signed(note.by, note.at), goal_wording.goal_measure(note), state))
            ),
            is_aside=True,
        )
        if outcome:
            yield Text(goal_wording.outcome_words(note, outcome))


def _quoted(session: Session, places: Sequence[int]) -> Iterator[Block]:
    for who, lines in groupby(quotation(session, places), speaker_of):
        yield Text(" ".join(line.words for line in lines), who, is_quoted=True)


def _passage(session: Session, span: Span) -> Iterator[Block]:
    yield from _quoted(session, session.places_of(*span))
    for note in comments_on(session, span):
        yield Text(note.text, f"{t('Comment')} ({signed(note.by, note.at)}):")


def _pins(term: Term, side: str) -> Iterator[Block]:
    for session in term.pinned.values():
        for pin in (x for x in session.meeting.pins if x.side == side):
            yield Heading(agenda.decided(session, pin).moment.title, 3)
            who = t("Pinned by {who}", who=signed(pin.by, pin.at))
            yield Text(f"{source_of(session)} · {who}", is_aside=True)
            yield from _passage(session, pin.span)


def _risks(term: Term) -> Iterator[Block]:
    if term.with_risks:
        yield Text(risk_wording.steps_caution())
    for session in term.with_risks.values():
        for danger in (x for x in safety.dangers(safety.risk_cues(session)) if x.standing):
            yield Heading(f"{risk_wording.danger_title(danger)} · {source_of(session)}", 3)
            yield from _quoted(session, danger.lead.places)
            steps = safety.checklist(session, danger)
            for step in (x for x in steps if x.place is not None or x.check):
                yield Text(
                    risk_wording.step_status(session, danger, step), f"{name_of(step.name)}:"
                )
                yield from _quoted(session, [] if step.place is None else [step.place])
            if missing := [name_of(x.name) for x in steps if x.place is None and not x.check]:
                yield Text(
                    "; ".join(missing), t("Not found by the model, and not checked by a person:")
                )
            for note in actions_on(session, danger.name):
                yield Text(note.text, risk_wording.action_lead(note))
            yield Text("", risk_wording.danger_status(session, danger))
    if dismissed := sum(x.has_dismissed_cue for x in term.sessions.standing):
        yield Text(t("Sessions in which someone dismissed a cue: {count:,}.", count=dismissed))
    yield Text(
        t(
            "Only cues that were detected or marked are listed. This is not a risk assessment: cues can be missed."
        ),
        is_aside=True,
    )


def _ratings(term: Term) -> Iterator[Block]:
    listing = term.workspace.listing()
    # The noise of a scale is better known from everyone's clients than from one counselor's.
    everyone = Caseload(listing[listing.invented == term.invented])
    for scale in scales_in(term.caseload):
        rated = on_scale(term.caseload, scale)
        mean = mean_with_interval(rated.sessions.score.to_numpy(), rated.clients)
        interval = (
            "" if math.isnan(mean["low"]) else t(" (95% interval {low:.1f} to {high:.1f})", **mean)
        )
        yield Text(
            plural(
                "{count:,} session was rated on {scale}: {mean:.1f}{interval}.",
                "{count:,} sessions were rated on {scale}. The mean is {mean:.1f}{interval}.",
                len(rated),
                scale=scale,
                mean=mean["mean"],
                interval=interval,
            )
        )
        noise = drift.reliable_change(drift.dated_ratings(on_scale(everyone, scale)), scale)[0]
        rows = []
        for client, scores in drift.dated_ratings(rated).groupby("client").score:
            if len(scores) > 1:
                gain = (scores.iloc[-1] - scores.iloc[0]) * scale.direction
                verdict = (
                    t("Reliably better")
                    if gain > noise
                    else t("Reliably worse")
                    if gain < -noise
                    else t("No reliable change")
                )
                course = " → ".join(f"{x:g}" for x in scores)
                rows.append([str(client), course, "–" if math.isnan(noise) else verdict])
        if rows:
            yield Table([t("Client"), t("Ratings, in order"), t("Latest against first")], rows)


def _competencies(term: Term) -> Iterator[Block]:
    levels = rubric_in_use(term.workspace).levels
    yield Text(t("Only a supervisor fills these in. The machine gives no grade."), is_aside=True)
    for row in rubric_rows(term):
        yield Heading(worded(row.competency.name), 3)
        if row.competency.description:
            yield Text(worded(row.competency.description), is_aside=True)
        yield from _grade(term, row, levels)
        for key, span in row.evidence:
            yield Text(f"{t('Evidence')}: {source_of(term.pinned[key])}", is_aside=True)
            yield from _quoted(term.pinned[key], term.pinned[key].places_of(*span))


def _grade(term: Term, row: Row, levels: Sequence[str]) -> Iterator[Block]:
    grade = row.grade
    chosen = grade.level if grade else None
    boxes = (
        f"{'☒' if x == chosen else '☐'} {worded(x)}" for x in dict.fromkeys([*levels, chosen]) if x
    )
    yield Text("    ".join(boxes))
    if grade:
        if grade.comment:
            yield Text(grade.comment)
        period = f" · {grade.since} – {grade.until}" * (
            (grade.since, grade.until) != (term.since, term.until)
        )
        yield Text(signed(grade.by, grade.at) + period, is_aside=True)


def _signatures() -> Iterator[Block]:
    for who in (t("Supervisor"), t("Counselor")):
        yield Text(f"\n{who}: {_LINE}    {t('Date')}: {_LINE[:12]}")
