"""A language model behind an OpenAI-compatible server, such as Ollama, llama.cpp or vLLM."""

import logging
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from data.addresses import is_loopback, origin_of
from data.errors import ChatError
from data.native import clean_text
from models.chat.prompt import Prompt, answer

KEY_VARIABLE = "COUNSELSCOPE_LLM_KEY"
SECONDS_TO_ANSWER = 60.0
_LONGEST_ANSWER = 4000
_THINKING = re.compile(r"<think>.*?(</think>|$)", re.S)


class Server:
    def __init__(self, url: str, name: str | None) -> None:
        import openai

        # With OPENAI_LOG set, it would log every request's words.
        for logger in ("openai", "openai._base_client", "openai._response"):
            logging.getLogger(logger).disabled = True
        self._origin, self._named = origin_of(url), name
        # A proxy or a redirect would take the words to a machine that nobody allowed.
        is_local = is_loopback(urlsplit(url).hostname)
        self._client = openai.OpenAI(
            base_url=url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1",
            api_key=os.environ.get(KEY_VARIABLE) or "none",
            timeout=openai.Timeout(SECONDS_TO_ANSWER, connect=5),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    @cached_property
    def name(self) -> str:
        """Unless one was named, the first that the server lists."""
        with self._explained():
            return self._named or str(self._client.models.list().data[0].id)

    def stream(self, prompt: Prompt, seed: int) -> Iterator[str]:
        messages: Any = prompt.messages(prompt.turns)
        if prompt.start:
            messages[0]["content"] += f' Begin with "{prompt.start}".'
        name, received, text = self.name, "", ""
        deadline = time.monotonic() + SECONDS_TO_ANSWER
        with (
            self._explained(),
            self._client.chat.completions.create(
                model=name,
                messages=messages,
                max_tokens=3 * prompt.most_tokens,
                temperature=0,
                seed=seed,
                stream=True,
            ) as chunks,
        ):
            for chunk in chunks:
                if time.monotonic() > deadline:
                    raise self._slow()
                received += "".join(choice.delta.content or "" for choice in chunk.choices[:1])
                text = clean_text(_THINKING.sub("", received[:_LONGEST_ANSWER])).lstrip()
                if prompt.is_complete(text) or len(received) > _LONGEST_ANSWER:
                    break
                yield text
        yield prompt.trimmed(text)

    def candidates(self, prompt: Prompt, starts: Sequence[str], seed: int) -> Iterator[str]:
        """Each is asked for only when the one before it has been turned down."""
        return (answer(self, replace(prompt, start=start), seed) for start in starts)

    def _slow(self) -> ChatError:
        return ChatError(
            "The language model at {address} took over {seconds:g} s. Try again, or use a smaller model.",
            address=self._origin,
            seconds=SECONDS_TO_ANSWER,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A server's own message can quote the request, so it goes no further."""
        import openai

        try:
            yield
        except ChatError:
            raise
        except openai.APIStatusError as error:
            raise self._refused(error.status_code) from None
        except Exception as error:  # A stream raises its HTTP library's errors as well.
            if "Timeout" in type(error).__name__:
                raise self._slow() from None
            if isinstance(error, openai.APIConnectionError):
                raise ChatError(
                    "The language model's server at {address} cannot be reached. Start it or check the address, then try again.",
                    address=self._origin,
                ) from None
            raise ChatError(
                "The server at {address} broke off, or did not answer as an OpenAI-compatible one does. Check the address, then try again.",
                address=self._origin,
            ) from None

    def _refused(self, status: int) -> ChatError:
        if status == 429:
            return ChatError(
                "The server at {address} is limiting requests. Wait a moment, then try again.",
                address=self._origin,
            )
        if status in (401, 403):
            return ChatError(
                "The server at {address} refused access. Put its key in {variable}.",
                address=self._origin,
                variable=KEY_VARIABLE,
            )
        return ChatError(
            "The server at {address} answered with HTTP {status}. Check the model's name and the address, which often ends in /v1.",
            address=self._origin,
            status=status,
        )
