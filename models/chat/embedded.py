"""A language model in this process, in 8 bits. It is loaded when needed and dropped when idle.

Decoding is greedy, so one prompt always gives one answer: CTranslate2 cannot be seeded for each call.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from data.errors import ChatError, ModelError
from data.i18n import t
from data.progress import Progress, quietly
from models.chat.prompt import Prompt
from models.converted import converted, engine_device
from models.devices import usable_cores

IDLE_SECONDS = 300.0
_LONGEST_PROMPT = 2000


@dataclass(frozen=True)
class _Loaded:
    name: str
    generator: Any
    tokenizer: Any


class _Slot:
    """The process holds one model, and it writes for one caller at a time."""

    def __init__(self) -> None:
        self.loaded: _Loaded | None = None
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    @contextmanager
    def using(self, name: str, progress: Progress) -> Iterator[_Loaded]:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            try:
                if not self.loaded or self.loaded.name != name:
                    self.loaded = None
                    self.loaded = _load(name, progress)
                yield self.loaded
            finally:
                self._timer = threading.Timer(IDLE_SECONDS, self.unload)
                self._timer.daemon = True
                self._timer.start()

    def unload(self) -> None:
        with self._lock:
            self.loaded = None


slot = _Slot()


class Embedded:
    def __init__(self, name: str, progress: Progress = quietly) -> None:
        self.name, self._progress = name, progress

    def load(self) -> None:
        with slot.using(self.name, self._progress):
            pass

    def stream(self, prompt: Prompt, seed: int) -> Iterator[str]:
        with slot.using(self.name, self._progress) as model:
            tokens, options = _request(model, prompt)
            written: list[int] = []
            with closing(model.generator.generate_tokens(tokens, **options)) as steps:
                for step in steps:
                    text = _text(model, prompt, written := [*written, step.token_id])
                    if prompt.is_complete(text):
                        break
                    # Half of a character that takes several tokens.
                    if not text.endswith("\ufffd"):
                        yield text
        yield prompt.trimmed(_text(model, prompt, written))

    def candidates(self, prompt: Prompt, starts: Sequence[str], seed: int) -> list[str]:
        """Side by side, three take little longer than one."""
        prompts = [replace(prompt, start=start) for start in starts]
        with slot.using(self.name, self._progress) as model:
            requests = [_request(model, x) for x in prompts]
            options = requests[0][1]
            options["end_token"] += model.tokenizer.convert_tokens_to_ids([".", "?"])
            results = model.generator.generate_batch(
                [tokens for tokens, _ in requests],
                include_prompt_in_result=False,
                return_end_token=True,
                **options,
            )
            written = (result.sequences_ids[0] for result in results)
            return [
                x.trimmed(_text(model, x, ids)) for x, ids in zip(prompts, written, strict=True)
            ]


def _load(name: str, progress: Progress) -> _Loaded:
    import ctranslate2

    folder = converted(name, progress)
    progress(t("Loading the language model"), 0.0)
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
        tokenizer.get_chat_template()
        generator = ctranslate2.Generator(
            str(folder), engine_device(), compute_type="int8", intra_threads=usable_cores()
        )
    except (RuntimeError, ValueError, OSError) as error:
        raise ModelError(
            "{name} cannot be loaded as a chat model. Name an instruction-tuned one, or delete {folder} to have it prepared again.",
            name=name,
            folder=folder,
        ) from error
    return _Loaded(name, generator, tokenizer)


def _request(model: _Loaded, prompt: Prompt) -> tuple[list[str], dict[str, Any]]:
    def tokens(turns: tuple[str, ...]) -> list[str]:
        text = model.tokenizer.apply_chat_template(
            prompt.messages(turns),
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        return model.tokenizer.tokenize(text + prompt.start)

    whole, fixed = tokens(prompt.turns), 0
    if len(whole) > _LONGEST_PROMPT:
        raise ChatError("This is too long for the language model. Use a shorter passage.")
    if prompt.examples:
        trio = zip(tokens(("a",)), tokens(("b",)), whole, strict=False)
        fixed = next(n for n, found in enumerate(trio) if len(set(found)) > 1) - 1
    options = {
        "static_prompt": whole[:fixed] or None,
        "max_length": prompt.most_tokens,
        "end_token": [model.tokenizer.eos_token_id],
    }
    return whole[fixed:], options


def _text(model: _Loaded, prompt: Prompt, written: list[int]) -> str:
    return prompt.start + model.tokenizer.decode(written, skip_special_tokens=True)
