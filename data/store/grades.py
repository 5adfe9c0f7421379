"""The programme's rubric, and every grade that was given by it or by an earlier one."""

from collections.abc import Callable, Iterable

import msgspec
import sqlalchemy as sa

from data.rubric import Assessment, Grade, Rubric
from data.store import schema
from data.store.clinic import read_setting, write_audit, write_setting
from data.store.database import Database
from data.store.documents import next_revision

_RUBRIC = "rubric"
_grades, _sessions = schema.grades, schema.sessions


class Grades:
    def __init__(self, database: Database) -> None:
        self._database = database

    def own_rubric(self) -> Rubric | None:
        with self._database.reading() as connection:
            stored = read_setting(connection, _RUBRIC)
        return msgspec.json.decode(stored, type=Rubric) if stored else None

    def set_rubric(self, rubric: Rubric | None, actor: str) -> None:
        with self._database.writing() as connection:
            write_setting(connection, _RUBRIC, _encoded(rubric) if rubric else None)
            write_audit(connection, actor, "changed a setting", [_RUBRIC])

    def of(self, counselor: str, invented: bool) -> list[Grade]:
        """Oldest first."""
        with self._database.reading() as connection:
            return _read(connection, counselor, invented)

    def add(
        self, counselor: str, invented: bool, give: Callable[[list[Grade]], Grade], subject: str
    ) -> None:
        """`give` sees the grades as they are now, while nobody else can add one."""
        with self._database.writing() as connection:
            next_revision(connection)
            grade = give(_read(connection, counselor, invented))
            _insert(connection, counselor, invented, [grade])
            write_audit(connection, grade.by, "graded a competency", [subject])


def take_in(
    connection: sa.Connection, counselor: str, invented: bool, assessment: Assessment
) -> None:
    """From an export. A rubric that this database already has stays."""
    known = set(_read(connection, counselor, invented))
    _insert(connection, counselor, invented, (x for x in assessment.grades if x not in known))
    if assessment.rubric and not read_setting(connection, _RUBRIC):
        write_setting(connection, _RUBRIC, _encoded(assessment.rubric))


def drop_with_last_session(connection: sa.Connection, counselors: Iterable[str]) -> None:
    remaining = sa.exists().where(
        _sessions.c.counselor == _grades.c.counselor, _sessions.c.invented == _grades.c.invented
    )
    for name in counselors:
        connection.execute(_grades.delete().where(_grades.c.counselor == name, ~remaining))


def _read(connection: sa.Connection, counselor: str, invented: bool) -> list[Grade]:
    query = sa.select(_grades.c.document).filter_by(counselor=counselor, invented=invented)
    found = (msgspec.json.decode(x, type=Grade) for x in connection.scalars(query))
    return sorted(found, key=lambda grade: grade.at)


def _insert(
    connection: sa.Connection, counselor: str, invented: bool, grades: Iterable[Grade]
) -> None:
    for grade in grades:
        row = {"counselor": counselor, "invented": invented, "document": _encoded(grade)}
        connection.execute(_grades.insert(), row)


def _encoded(value: Grade | Rubric) -> str:
    return msgspec.json.encode(value).decode()
