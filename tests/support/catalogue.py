"""Every English sentence that the interface looks up. Run it to bring the catalogue up to date."""

import ast
import io

from babel.messages import Catalog, pofile
from babel.messages.extract import extract

from data import errors
from data.i18n import CATALOGUES
from data.language import MEASURED
from data.readers.layouts import LAYOUTS
from models.manifest import SHIPPED, load_manifest
from tests.support.sessions import ROOT

_ERRORS = (
    "AmbiguousDate",
    "IsRecording",
    "UnknownColumns",
    "UnknownEncoding",
    *(x for x in vars(errors) if x[0].isupper()),
)
_KEYWORDS = dict.fromkeys(("t", "translatable", *_ERRORS)) | {"plural": (1, 2)}
_HEADER = """msgid ""
msgstr ""
"Language: zh_Hans\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=1; plural=0;\\n"

"""
# Names that reach `t` through a variable.
_NAMES = [
    "other",
    "Table",
    "No speakers",
    "JSON messages",
    "Model-written excerpts",
    "Model-written interviews",
    "Model-written spoken therapy",
    "Held-out sessions",
    "Your sessions",
]


def english():
    """A message with a plural is a pair."""
    found = {
        *_NAMES,
        *MEASURED.values(),
        *(x.name for x in LAYOUTS),
        load_manifest(SHIPPED).trained_on,
    }
    for folder in ("pages", "components", "workflows", "analytics", "models", "data"):
        for path in (ROOT / folder).rglob("*.py"):
            found |= _messages_in(path.read_text(encoding="utf-8"))
    report = io.BytesIO((ROOT / "workflows/presenting/report.html").read_bytes())
    return found | {
        message for _, message, *_ in extract("jinja2.ext:babel_extract", report, _KEYWORDS)
    }


def _messages_in(source):
    """Babel's own extractor would take any string inside such a call for its message."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in _KEYWORDS:
            texts = [
                x.value for x in node.args[: 1 + (name == "plural")] if isinstance(x, ast.Constant)
            ]
            found |= {tuple(texts)} if name == "plural" else set(texts)
    return found


def chinese():
    with (CATALOGUES / "zh.po").open("rb") as file:
        return {
            x.id: x.string[0] if x.pluralizable else x.string for x in pofile.read_po(file) if x.id
        }


def write(translations):
    catalogue = Catalog(locale="zh_Hans", project="CounselScope", header_comment="", fuzzy=False)
    for message in sorted(english(), key=str):
        text = translations.get(message, "")
        catalogue.add(message, (text,) if isinstance(message, tuple) else text).flags.clear()
    written = io.BytesIO()
    pofile.write_po(written, catalogue, width=0, omit_header=True)
    (CATALOGUES / "zh.po").write_bytes(_HEADER.encode() + written.getvalue().rstrip() + b"\n")


if __name__ == "__main__":
    write(chinese())
    print(*(message for message, text in chinese().items() if not text), sep="\n")
