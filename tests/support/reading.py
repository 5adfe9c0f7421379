from itertools import groupby

from data.readers.assembly import assemble, propose_roles
from data.readers.draft import Draft, Options
from data.readers.files import read_file


def read(content, name="upload", **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read_file(name, data, Options(**options)))


def session_in(content, name="upload", **options):
    [draft] = read(content, name, **options)
    assert isinstance(draft, Draft), str(draft)
    return assemble(draft, propose_roles(draft).roles)


def floors(turns):
    pairs = [(t["role"], t["text"]) if isinstance(t, dict) else (t.role, t.text) for t in turns]
    return [
        (role, "".join("".join(text for _, text in run).split()))
        for role, run in groupby(pairs, lambda pair: pair[0])
    ]
