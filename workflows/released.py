"""Released names that the project no longer uses. Reached only through `data.released`."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from analytics.caseload import Caseload
from data.errors import AccessDenied, InputError, UserError
from data.i18n import t
from data.transcript import Session
from workflows.importing import import_session
from workflows.workspace import Workspace

Waiting = tuple[str, Callable[[], Session]]
caseload_of = Caseload.of


@dataclass
class BulkImport:
    """It takes functions, which no queue can store. `importing.start_import` is the durable way."""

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
            _, is_new = import_session(self.workspace, prepare(), report, in_background=True)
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
