"""A supervisor's grades for a counselor's term, and the passages cited for them."""

from dataclasses import dataclass, replace

from data.errors import EditConflict, InputError
from data.meeting import Evidence, Span
from data.readers.rubric_sheets import read_rubric
from data.rubric import SHIPPED, Competency, Grade, Rubric
from data.transcript import Session
from workflows.meeting import signature
from workflows.term import Term
from workflows.workspace import Workspace

# A session's key, and turns of it.
Cited = tuple[str, Span]


@dataclass(frozen=True)
class Row:
    competency: Competency
    grade: Grade | None
    evidence: list[Cited]


def rubric_in_use(workspace: Workspace) -> Rubric:
    return workspace.store.grades.own_rubric() or SHIPPED


def load_rubric(workspace: Workspace, sheet: bytes | None) -> None:
    """For everyone. With no sheet, the shipped one again. Grades that were given stay."""
    workspace.viewer.require("supervise")
    rubric = None if sheet is None else read_rubric(sheet)
    workspace.store.grades.set_rubric(rubric, workspace.viewer.name)


def rubric_rows(term: Term) -> list[Row]:
    """The rubric's competencies, and then any others that were graded for this term."""
    term.workspace.viewer.require("read")
    given = term.workspace.store.grades.of(term.counselor, term.invented) if term.counselor else []
    grades = _latest(term, given)
    listed = {x.name: x for x in rubric_in_use(term.workspace).competencies}
    others = {name: Competency(name) for name, x in grades.items() if x.level or x.comment}
    return [
        Row(
            competency,
            grades.get(name),
            [
                (key, (x.first_turn, x.last_turn))
                for key, session in term.pinned.items()
                for x in session.meeting.evidence
                if x.competency == name
            ],
        )
        for name, competency in (listed | others | listed).items()
    ]


def grade(term: Term, seen: Row, level: str | None, comment: str, evidence: list[Cited]) -> None:
    """`seen` is the row as this supervisor had it before them."""
    workspace, name = term.workspace, seen.competency.name
    workspace.viewer.require("supervise")
    if not term.counselor:
        raise InputError("These sessions name no counselor. Name one under Details first.")
    new = Grade(term.since, term.until, name, level, comment.strip(), **signature(workspace))

    def give(given: list[Grade]) -> Grade:
        if _latest(term, given).get(name) != seen.grade:
            raise EditConflict(
                "Someone else has just graded this, so yours was not saved. Theirs is shown; save again to replace it."
            )
        return new

    before = (seen.grade.level, seen.grade.comment) if seen.grade else (None, "")
    if before != (new.level, new.comment):
        subject = workspace.pseudonym("counselor", term.counselor)
        workspace.store.grades.add(term.counselor, term.invented, give, subject)
    for cited in set(evidence) ^ set(seen.evidence):
        _cite(workspace, name, cited, is_cited=cited in evidence)


def _latest(term: Term, given: list[Grade]) -> dict[str, Grade]:
    return {x.competency: x for x in given if x.is_for(term.since, term.until)}


def _cite(workspace: Workspace, competency: str, cited: Cited, *, is_cited: bool) -> None:
    key, span = cited

    def change(session: Session) -> Session:
        kept = [
            x
            for x in session.meeting.evidence
            if (x.competency, x.first_turn, x.last_turn) != (competency, *span)
        ]
        kept += [Evidence(competency, *span, **signature(workspace))] * is_cited
        return replace(session, meeting=replace(session.meeting, evidence=tuple(kept)))

    workspace.change(key, change, "cited a passage" if is_cited else "withdrew a citation")
