"""Keep released names working after they have moved. Nothing in the project uses these."""

import functools
import importlib
import importlib.abc
import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# From a module, to where its names went. "old=new" is a name that changed on the way, and
# "*" is all the rest.
MOVED: dict[str, dict[str, str]] = {
    "data.i18n": {"data.i18n": "later=translatable", "data.released": "follow"},
    "data.readers.files": {"data.readers.contents": "read_sheets"},
    "data.readers.documents": {"data.readers.word": "word_blocks"},
    "data.readers.layouts": {"data.readers.asides": "*"},
    "data.store.sessions": {"data.summary": "summary_of"},
    "models.decoding": {"models.released": "Reading read_sentences"},
    "models.labeler": {"models.priority_lock": "_Turns=PriorityLock"},
    "models.outputs": {"models.released": "RISK_CLASSES STAGE TOPIC RISK DENIED"},
    "models.training.examples": {
        "models.released": "STAGE=STAGE_COLUMN RISK=RISK_COLUMN DENIED=DENIED_COLUMN FIRST_TOPIC"
    },
    "models.windows": {"data.folding": "simplified"},
    "models.evaluation.people": {"workflows.expert_checks": "*"},
    "models.evaluation.suite": {"workflows.evaluation": "*"},
    "workflows.browsing": {"workflows.deleting": "keys_of_client"},
    "workflows.edits": {"workflows.merging": "merged_turn"},
    "workflows.excerpts": {"workflows.released": "caseload_of"},
    "workflows.importing": {
        "workflows.released": "Waiting BulkImport start_bulk_import bulk_imports_of dismiss"
    },
    "workflows.labelling": {"workflows.training": "reviewed_sessions"},
    "components.bulk_imports": {"components.jobs": "show_bulk_imports=show_jobs"},
    "components.identifiers": {"components.released": "review_identifiers"},
    "components.palette": {"workflows.presenting.palette": "*"},
    "components.report": {"workflows.presenting.report": "*"},
    "components.session.desk": {"components.session.open_session": "Desk=OpenSession *"},
    "components.session.panels": {
        "components.session.cues": "risk_cues",
        "components.session.agenda": "moments",
    },
    "components.session.wording": {"workflows.presenting.wording": "*"},
    "components.session_list": {"components.rating_sheet": "rating_sheet_panel"},
    "components.sign_in": {"components.browser": "OWN_NAME"},
    "components.text": {"workflows.presenting.passages": "chip passage quoted signed"},
    "components.timeline": {"workflows.presenting.timeline": "*"},
    "cli.clinic": {"cli.jobs": "download"},
    "cli.transcripts": {"cli.ratings": "ratings"},
}


def forward_moved_names(module: str) -> None:
    """Set up at run time, so that type checking refuses the old names in the project's own code."""

    def find(name: str) -> Any:
        for home, names in MOVED[module].items():
            for entry in names.split():
                old, _, new = entry.partition("=")
                if old == name or (old == "*" and not name.startswith("__")):
                    return getattr(importlib.import_module(home), new or name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    vars(sys.modules[module])["__getattr__"] = find


class _MovedModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Asked last, and so only for a module that has no file."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        forward_moved_names(module.__name__)


def forward_moved_modules() -> None:
    if not any(isinstance(finder, _MovedModules) for finder in sys.meta_path):
        sys.meta_path.append(_MovedModules())


def formerly(**old_names: str) -> Callable[[Function], Function]:
    """Go on taking a keyword argument under its released name, given as new="old"."""

    def decorate(function: Function) -> Function:
        renamed = {old: new for new, old in old_names.items()}

        @functools.wraps(function)
        def call(*args: Any, **options: Any) -> Any:
            return function(*args, **{renamed.get(k, k): value for k, value in options.items()})

        signature = inspect.signature(function)
        extra = [signature.parameters[new].replace(name=old) for old, new in renamed.items()]
        vars(call)["__signature__"] = signature.replace(
            parameters=[*signature.parameters.values(), *extra]
        )
        return cast(Function, call)

    return decorate


def follow(current: Callable[[], str]) -> None:
    """Ask `current` for the interface's language, wherever `i18n.speaking` has not set one."""
    vars(sys.modules["data.i18n"])["_language"] = ContextVar("language", default=current)
