"""Reading time and memory at the usual size, at ten times that, and past the limits."""

import io
import json
import os
import zipfile
from collections.abc import Callable
from functools import partial

from benchmarks.labelling import seconds
from benchmarks.memory import memory_of
from data.readers.assembly import assemble, propose_roles
from data.readers.draft import MAX_FILE_BYTES, Draft, Options
from data.readers.files import read_file
from data.sentences import with_sentences

_SAID = "I keep waking up and going over everything. Then I cannot settle again."
_USUAL_TURNS = 500


def _who(turn: int) -> str:
    return ("Counselor", "Client")[turn % 2]


LAYOUTS: dict[str, Callable[[int], str]] = {
    "speaker.txt": lambda n: "".join(f"{_who(i)}: {_SAID}\n" for i in range(n)),
    "table.csv": lambda n: "speaker,text\n" + "".join(f"{_who(i)},{_SAID}\n" for i in range(n)),
    "captions.vtt": lambda n: (
        "WEBVTT\n\n"
        + "".join(
            f"{i // 60:02}:{i % 60:02}.000 --> {i // 60:02}:{i % 60:02}.900\n<v {_who(i)}>{_SAID}\n\n"
            for i in range(n)
        )
    ),
    "whatsapp.txt": lambda n: "".join(
        f"23/03/2026, 10:00 - {_who(i)}: {_SAID}\n" for i in range(n)
    ),
    "messages.json": lambda n: json.dumps([{"role": _who(i), "content": _SAID} for i in range(n)]),
    "verbatim.txt": lambda n: "".join(
        f"{i + 1}  {_who(i)}: [00:{i % 60:02}:00] {_SAID} ({_who(i + 1)}: mm) Yes.\n"
        for i in range(n)
    ),
    "page.html": lambda n: "".join(f"<p><b>{_who(i)}:</b> {_SAID}</p>" for i in range(n)),
    "one-line.txt": lambda n: f"Counselor: Go on.\nClient: {_SAID.replace('.', '') * n}",
}


def _read(name: str, content: bytes) -> str:
    [found] = read_file(name, content, Options())
    if not isinstance(found, Draft):
        return str(found.error)
    return f"{len(with_sentences(assemble(found, propose_roles(found).roles)).turns)} turns"


def _bomb() -> bytes:
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.txt", "w") as file,
    ):
        for _ in range(600):
            file.write(b"a" * 2**20)
    return buffer.getvalue()


def main() -> None:
    for name, write in LAYOUTS.items():
        usual, long = (
            seconds(partial(_read, name, write(n).encode()))
            for n in (_USUAL_TURNS, 10 * _USUAL_TURNS)
        )
        print(
            f"{name}: {usual:.3f} s for {_USUAL_TURNS} turns' worth, {long:.3f} s for ten times that"
        )
    too_much: dict[str, Callable[[], bytes]] = {
        "large.txt": lambda: b"a" * (MAX_FILE_BYTES + 1),
        "line.txt": lambda: b"Client: " + b"a " * (MAX_FILE_BYTES // 2 - 8),
        "turns.txt": lambda: LAYOUTS["speaker.txt"](550_000).encode(),
        "turns.csv": lambda: LAYOUTS["table.csv"](550_000).encode(),
        "lines.txt": lambda: b"T: a\nC: b\n" * 5_000_000,
        "nested.json": lambda: b'{"a":' + b"[" * 1_000_000,
        "bomb.zip": _bomb,
    }
    for name, make in too_much.items():
        content = make()
        print(f"{name}: {seconds(partial(_read, name, content), 1):.1f} s. {_read(name, content)}")
    print(f"Peak memory: {memory_of(os.getpid()):.2f} GB")


if __name__ == "__main__":
    main()
