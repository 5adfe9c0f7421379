"""One colour for each label, everywhere. The hues are Okabe and Ito's, a family for each group."""

from data.taxonomy import GROUP_OF, LABELS, RISKS, labels_of

OWN, REFERENCE, ESTIMATE, ALERT = "#0072b2", "#8c8c8c", "#9467bd", "#d55e00"
GROUPS = (OWN, ALERT, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_FAMILIES = {
    "supporting": ((0, 90, 160), (120, 196, 240)),
    "challenging": ((244, 190, 70), (200, 110, 0)),
    "positive": ((130, 205, 185), (0, 120, 88)),
    "negative": ((226, 140, 185), (150, 30, 95)),
    "other": ((150, 150, 150), (150, 150, 150)),
}
_STAGES = {
    "opening": "#b9b9c6",
    "exploration": "#8fa9d9",
    "insight": "#a483d1",
    "action": "#d9b36c",
    "closing": "#9a9aa8",
}


def colour_of(term: str) -> str:
    """Of a label, a group of labels, a stage or a risk cue."""
    if term in LABELS:
        family = labels_of(LABELS[term].role, GROUP_OF[term])
        return _shade(GROUP_OF[term], family.index(term) / max(len(family) - 1, 1))
    if term in _FAMILIES:
        return _shade(term, 0.5)
    return ALERT if term in RISKS else _STAGES.get(term, REFERENCE)


def _shade(group: str, place: float) -> str:
    return "#" + "".join(
        f"{round(a + (b - a) * place):02x}" for a, b in zip(*_FAMILIES[group], strict=True)
    )
