"""The scheme's codes as lists, their names in words, and the spellings that files use for them."""

import re
from dataclasses import dataclass

from data.i18n import interface_language, t, translatable
from data.scheme import ACTS, CUES, LAYERS, SKILLS, STAGING, SYMPTOMS, Words
from data.scheme import CLIENT as CLIENT
from data.scheme import COUNSELOR as COUNSELOR
from data.scheme import ROLES as ROLES
from data.scheme import Role as Role


@dataclass(frozen=True)
class Label:
    id: str
    role: Role
    group: str
    name: str
    name_zh: str
    definition: str


LABELS = {
    code: Label(code, x.role, x.group, x.name["en"], x.name["zh"], x.meaning["en"])
    for code, x in LAYERS[ACTS].codes.items()
    if x.role and x.group
}


def labels_of(role: Role, group: str | None = None) -> list[str]:
    return [x.id for x in LABELS.values() if x.role == role and group in (None, x.group)]


LABEL_IDS = list(LABELS)
STRATEGIES = labels_of(COUNSELOR)
BEHAVIORS = labels_of(CLIENT)
SUPPORTING = labels_of(COUNSELOR, "supporting")
CHALLENGING = labels_of(COUNSELOR, "challenging")
POSITIVE = labels_of(CLIENT, "positive")
NEGATIVE = labels_of(CLIENT, "negative")
INTENTIONS = ["supporting", "challenging", "other"]
REACTIONS = ["positive", "negative", "other"]
GROUP_OF = {x.id: x.group for x in LABELS.values()}

STAGES, TOPICS, RISKS = (LAYERS[name].ids for name in (STAGING, SYMPTOMS, CUES))
# A sentence that was checked and holds no cue. One that was never checked has risk None.
NO_RISK = str(LAYERS[CUES].empty)
# The behaviors by which a client goes deeper.
DEEPER = ["extending", "reformulating"]
QUESTIONS = ["inquiring_subjective", "inquiring_objective"]
REFLECTIONS = ["restatement", "reflection_of_feelings"]

_ROLES_AND_GROUPS = {
    COUNSELOR: (translatable("Counselor"), ""),
    CLIENT: (translatable("Client"), ""),
    "supporting": (
        translatable("Supporting"),
        translatable("Follows, asks about or backs what the client brings."),
    ),
    "challenging": (
        translatable("Challenging"),
        translatable("Invites the client past their present view."),
    ),
    "positive": (translatable("Positive"), translatable("The client goes along with the work.")),
    "negative": (
        translatable("Negative"),
        translatable("The client reacts against the counselor or the work."),
    ),
    "other": (translatable("Other"), ""),
}
# Where two layers share an id, it stands here for the earlier one's.
_CODES = {id_: code for layer in reversed(LAYERS.values()) for id_, code in layer.codes.items()}
# The English name and meaning of every id that is not a label.
TERMS = {
    id_: (code.name["en"], code.meaning.get("en", ""))
    for id_, code in _CODES.items()
    if id_ not in LABELS
} | _ROLES_AND_GROUPS


def in_words(words: Words) -> str:
    return words.get(interface_language()) or words.get("en", "")


def name_of(term: str) -> str:
    """A role, a group or a code, in the interface's language. A researcher's own code is its name."""
    if term in _ROLES_AND_GROUPS:
        return t(_ROLES_AND_GROUPS[term][0])
    return in_words(_CODES[term].name) if term in _CODES else term


def meaning_of(term: str) -> str:
    if term in _ROLES_AND_GROUPS:
        return t(_ROLES_AND_GROUPS[term][1])
    return in_words(_CODES[term].meaning)


_PAPER_SPELLINGS = {
    "inquiring_subjective": ["inquiring subjective information"],
    "inquiring_objective": ["inquiring objective information"],
    "affirmation_reassurance": ["affirmation and reassurance"],
    "reflection_of_feelings": ["reflection of feeling"],
    "invite_new_perspectives": ["invite to take new perspectives", "invite new perspective"],
    "invite_new_actions": ["invite to explore new actions", "invite to take new actions"],
    "self_criticism_hopelessness": ["self-criticism or hopelessness"],
    "shifting_topics": ["changing topics"],
    "reasonable_request": ["reasonable requests"],
    "counselor_other": ["other", "others", "其他"],
    "client_other": ["other", "others", "其他"],
}


def _squash(spelling: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"\b(and|or)\b", "", spelling.casefold()))


_BY_SPELLING = {
    (x.role, _squash(spelling)): x.id
    for x in LABELS.values()
    for spelling in (x.id, x.name, x.name_zh, *_PAPER_SPELLINGS.get(x.id, []))
}


def find_label(spelling: str, role: Role) -> str | None:
    """The id of `role`'s label, from its id, its name here or its name in the paper."""
    if spelling in LABELS and LABELS[spelling].role == role:
        return spelling
    return _BY_SPELLING.get((role, _squash(spelling)))


def skills_open_to(label: str | None, words: str) -> list[str]:
    """Any act can be put as a question. In motivational interviewing an interpretation reflects."""
    is_question = label in QUESTIONS or words.rstrip("\"'”’) ").endswith(("?", "？"))
    group = (
        "question" if is_question else "reflection" * (label in (*REFLECTIONS, "interpretation"))
    )
    return [code for code, x in LAYERS[SKILLS].codes.items() if x.group == group]
