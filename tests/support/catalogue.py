"""Every English sentence that the interface looks up. Run it to list those with no translation."""

import ast
import json

from data import errors
from data.language import MEASURED
from data.readers.layouts import LAYOUTS
from data.taxonomy import LABELS
from models.manifest import SHIPPED, load_manifest
from tests.support.sessions import ROOT

_LOOKUPS = {
    "t",
    "later",
    "AmbiguousDate",
    "UnknownColumns",
    *(name for name in vars(errors) if name[0].isupper()),
}
# Names that reach `t` through a variable.
_NAMES = [
    "other",
    "Table",
    "No speakers",
    "JSON messages",
    "Model-written excerpts",
    "Model-written interviews",
    "Held-out sessions",
    "Your sessions",
]


def english():
    found = {
        *_NAMES,
        *MEASURED.values(),
        *(x.definition for x in LABELS.values()),
        *(x.name for x in LAYOUTS),
        load_manifest(SHIPPED).trained_on,
    }
    for folder in ("pages", "components", "workflows", "analytics", "models", "data"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if (
                    isinstance(node, ast.Call)
                    and getattr(node.func, "id", "") in _LOOKUPS
                    and node.args
                    and isinstance(node.args[0], ast.Constant)
                ):
                    found.add(node.args[0].value)
    return found | set(_in_report())


def _in_report():
    import jinja2

    template = jinja2.Environment().parse(
        (ROOT / "components/assets/report.html").read_text(encoding="utf-8")
    )
    calls = (
        call
        for call in template.find_all(jinja2.nodes.Call)
        if getattr(call.node, "name", "") == "t"
    )
    return [call.args[0].value for call in calls if isinstance(call.args[0], jinja2.nodes.Const)]


def chinese():
    return json.loads((ROOT / "data" / "zh.json").read_bytes())


if __name__ == "__main__":
    print(
        json.dumps(
            dict.fromkeys(sorted(english() - chinese().keys()), ""), indent=1, ensure_ascii=False
        )
    )
