"""Read mutated samples under caps on time and memory: `python -m tests.support.fuzzing COUNT`."""

import json
import random
import resource
import signal
import sys

from data.errors import InputError
from data.readers.assembly import assemble, notes_on, propose_roles
from data.readers.draft import Draft, Options
from data.readers.files import read_file
from data.readers.rating_sheets import read_sheet
from tests.support.sessions import FORMATS

_CPU_SECONDS_A_FILE, _MEMORY = 10, 2 * 2**30
_PIECES = [
    *'[](){}<>:：\t\n"*#/-|,0 ',
    "T: ",
    "(C: ",
    "00:00:01",
    " --> ",
    "\n> ",
    "「a：",
    "\\v ",
    "<p>",
    "9" * 400,
]
_VALUES = [None, [], {}, "", -1, 1e308, True, [[]], {"text": []}, "\ud800", "1:2", 10**30]


def _changed(value, chance):
    if chance.random() < 0.03:
        return chance.choice(_VALUES)
    if isinstance(value, dict):
        return {key: _changed(x, chance) for key, x in value.items()}
    return [_changed(x, chance) for x in value] if isinstance(value, list) else value


def _mutated(path, chance):
    data = path.read_bytes()
    if path.suffix == ".json" and chance.random() < 0.8:
        return json.dumps(_changed(json.loads(data), chance)).encode()
    for _ in range(chance.randint(1, 6)):
        at, length = chance.randint(0, len(data)), chance.choice([0, 1, 8, 200])
        piece = chance.choice([data[at : at + length], chance.choice(_PIECES).encode()])
        # Long runs of one thing are what makes a pattern backtrack.
        data = (
            data[:at]
            + piece * chance.choice([0, 1, 2, 30_000 // (len(piece) + 1)])
            + data[at + length :]
        )
    return data


def _read(path, data):
    if path.parent.name in ("ratings", "forms"):
        read_sheet(data, Options())
    for draft in (x for x in read_file(path.name, data, Options()) if isinstance(x, Draft)):
        notes_on(draft, roles := propose_roles(draft).roles)
        assemble(draft, roles)


def _too_slow(*_):
    raise TimeoutError


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    signal.signal(signal.SIGPROF, _too_slow)
    samples = sorted(x for x in FORMATS.rglob("*.*") if x.stem not in ("expected", "conversations"))
    for seed in range(count := int(sys.argv[1])):
        chance = random.Random(seed)
        sample = chance.choice(samples)
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS_A_FILE)
        try:
            _read(sample, _mutated(sample, chance))
        except InputError as error:
            if isinstance(error.__cause__, TimeoutError | MemoryError):
                raise
        except BaseException as error:
            error.add_note(f"Seed {seed}, from {sample.name}")
            raise
    print(count, "files")
