"""Which language model writes, and whether the words may go to it."""

import json
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from data.addresses import is_loopback, origin_of
from data.errors import AccessDenied
from data.progress import Progress, quietly
from data.store.opening import open_store
from models.chat.embedded import Embedded
from models.chat.prompt import ChatModel
from models.chat.server import Server
from models.converted import find_converted
from workflows.workspace import Workspace

NAME_VARIABLE, URL_VARIABLE = "COUNSELSCOPE_LLM", "COUNSELSCOPE_LLM_URL"
DEFAULTS = {"en": "HuggingFaceTB/SmolLM2-1.7B-Instruct", "zh": "Qwen/Qwen2.5-1.5B-Instruct"}
_ALLOWED = "language_model_servers"


@dataclass(frozen=True)
class Choice:
    name: str | None = None
    url: str | None = None

    @classmethod
    def configured(cls, name: str | None = None, url: str | None = None) -> "Choice":
        if name or url:
            return cls(name, url)
        return cls(os.environ.get(NAME_VARIABLE) or None, os.environ.get(URL_VARIABLE) or None)

    def to_prepare(self, language: str) -> str | None:
        """The name of the embedded model, if that is still to be downloaded."""
        name = self._embedded(language)
        return None if self.url or find_converted(name) else name

    def model(
        self, language: str, progress: Progress = quietly, *, is_all_invented: bool = False
    ) -> ChatModel:
        if not self.url:
            return Embedded(self._embedded(language), progress)
        origin = origin_of(self.url)
        is_here = is_loopback(urlsplit(origin).hostname)
        if not (is_here or is_all_invented or origin in allowed_servers()):
            raise AccessDenied(
                "{address} is not this machine, so no words were sent. An administrator can allow it on the Administration page.",
                address=origin,
            ).with_option(f"counselscope allow-llm {origin}")
        return Server(self.url, self.name)

    def _embedded(self, language: str) -> str:
        return self.name or DEFAULTS.get(language, DEFAULTS["en"])


def allowed_servers() -> list[str]:
    return json.loads(open_store().clinic.setting(_ALLOWED) or "[]")


def allow_server(workspace: Workspace, url: str, *, is_allowed: bool = True) -> None:
    workspace.viewer.require("manage")
    origin = origin_of(url.strip())
    servers = [x for x in allowed_servers() if x != origin] + [origin] * is_allowed
    workspace.store.clinic.set_setting(_ALLOWED, json.dumps(servers), workspace.viewer.name)
    workspace.record("allowed a server" if is_allowed else "disallowed a server", [origin])
