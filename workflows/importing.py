"""Label sessions and store them: one at a time, or many in the background."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from data.errors import AccessDenied, InputError, UserError
from data.i18n import t
from data.sentences import with_sentences
from data.transcript import Session
from models.bases import Progress, quietly
from models.risk_phrases import with_phrase_cues
from workflows.labelling import label
from workflows.workspace import Workspace

# The name to report a session under, and what makes it: de-identifying is slow, so it waits too.
Waiting = tuple[str, Callable[[], Session]]


def import_session(
    workspace: Workspace, session: Session, progress: Progress = quietly, *, patient: bool = False
) -> tuple[str, bool]:
    """Its key, and whether it is new. A stored or fully labelled session is not labelled again."""
    if twin := workspace.twin_of(session):
        return twin, False
    session = with_sentences(session)
    is_labelled = all(sentence.label for _, sentence in session.sentences())
    return workspace.add(
        with_phrase_cues(session) if is_labelled else label(session, progress, patient=patient)
    )


@dataclass
class BulkImport:
    """It belongs to the server and not to a browser tab, and yields the model to everyone else."""

    workspace: Workspace
    waiting: deque[Waiting]
    added: int = 0
    already_stored: int = 0
    problems: list[str] = field(default_factory=list)
    # Why it stopped with sessions still waiting. `start` takes it up again.
    stopped_by: str | None = None
    is_running: bool = False
    doing: str = ""

    @property
    def done(self) -> int:
        return self.added + self.already_stored + len(self.problems)

    def start(self) -> None:
        if not self.is_running:
            self.is_running, self.stopped_by = True, None
            threading.Thread(target=self._run, name="bulk import", daemon=True).start()

    def _run(self) -> None:
        try:
            while self.waiting:
                self._import(*self.waiting[0])
                self.waiting.popleft()
        except UserError as error:
            self.stopped_by = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A bulk import failed")
            self.stopped_by = t("Something went wrong. The server's log says where.")
        finally:
            self.is_running = False

    def _import(self, name: str, prepare: Callable[[], Session]) -> None:
        def report(doing: str, _share: float) -> None:
            self.doing = doing

        try:
            _, is_new = import_session(self.workspace, prepare(), report, patient=True)
            self.added, self.already_stored = (
                self.added + is_new,
                self.already_stored + (not is_new),
            )
        except (InputError, AccessDenied) as error:
            self.problems.append(f"{name}: {error}")


_imports: list[BulkImport] = []


def start_bulk_import(workspace: Workspace, sessions: Iterable[Waiting]) -> BulkImport:
    job = BulkImport(workspace, deque(sessions))
    _imports.append(job)
    job.start()
    return job


def bulk_imports_of(workspace: Workspace) -> list[BulkImport]:
    return [job for job in _imports if job.workspace.viewer == workspace.viewer]


def dismiss(job: BulkImport) -> None:
    _imports[:] = [other for other in _imports if other is not job]
