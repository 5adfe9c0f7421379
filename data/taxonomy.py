"""The label scheme of Li et al. (ACL 2023), with helping stages, symptom topics and risk cues."""

import re
from dataclasses import dataclass
from typing import Final, Literal

from data.i18n import interface_language, later, t

Role = Literal["counselor", "client"]
COUNSELOR: Final = "counselor"
CLIENT: Final = "client"
ROLES: tuple[Role, Role] = (COUNSELOR, CLIENT)


@dataclass(frozen=True)
class Label:
    id: str
    role: Role
    group: str
    name: str
    name_zh: str
    definition: str


# fmt: off
_SCHEME: dict[tuple[Role, str], list[tuple[str, str, str, str]]] = {
    (COUNSELOR, "supporting"): [
        ("restatement", "Restatement", "重述",
         "Gives back what the client said: repeats, paraphrases, summarises or checks it."),
        ("reflection_of_feelings", "Reflection of feelings", "情感反映",
         "Names the client's emotion, firmly or tentatively."),
        ("self_disclosure", "Self-disclosure", "自我表露",
         "Tells of the counselor's own experience, feelings or habits."),
        ("inquiring_subjective", "Asking about thoughts", "询问主观信息",
         "Asks for thoughts, feelings, wishes or reasons; open invitations."),
        ("inquiring_objective", "Asking for facts", "询问客观信息",
         "Asks about events, people, dates, amounts, symptoms or history."),
        ("affirmation_reassurance", "Affirmation", "肯定与安慰",
         "Praises strength or effort, normalises, comforts or gives hope."),
        ("minimal_encouragement", "Minimal encouragement", "最小鼓励",
         "A short go-on signal and no more."),
        ("answer", "Answer", "回答",
         "Answers a question that the client has just asked."),
    ],
    (COUNSELOR, "challenging"): [
        ("interpretation", "Interpretation", "解释",
         "States a meaning, cause or pattern that goes beyond what the client said."),
        ("confrontation", "Confrontation", "面质",
         "Points at a contradiction, an unhelpful belief or an overlooked harm."),
        ("invite_new_perspectives", "Inviting a new view", "邀请新视角",
         "Asks the client to look from another angle."),
        ("invite_new_actions", "Inviting action", "邀请新行动",
         "Asks what the client could do, or suggests or plans an action."),
    ],
    (COUNSELOR, "other"): [
        ("counselor_other", "Other (counselor)", "其他（咨询师）",
         "Greets, closes, schedules, sets the agenda or gives general information."),
    ],
    (CLIENT, "positive"): [
        ("giving_information", "Giving information", "提供信息",
         "Supplies what was asked for, or carries the story on."),
        ("confirming", "Confirming", "认可",
         "Shows agreement or understanding and adds nothing."),
        ("reasonable_request", "Request", "合理请求",
         "Asks for advice, an opinion, information or a clarification."),
        ("extending", "Extending", "扩展",
         "Takes up the intervention and reflects on own thoughts, motives or behavior."),
        ("reformulating", "Reformulating", "重构",
         "Arrives at a new view, direction or plan of the client's own."),
    ],
    (CLIENT, "negative"): [
        ("expressing_confusion", "Confusion", "表达困惑",
         "Does not follow the counselor, or cannot answer."),
        ("defending", "Defending", "防卫",
         "Holds to the old view: disagrees, justifies, minimises or turns a suggestion down."),
        ("self_criticism_hopelessness", "Self-criticism", "自我批评或无望",
         "Runs the self down, or declares that change is impossible."),
        ("shifting_topics", "Shifting topic", "转移话题",
         "Answers an intervention by opening a different subject."),
        ("focus_disconnection", "Disconnection", "焦点分离",
         "Passes over the intervention and carries on with an earlier thread."),
        ("sarcastic_answer", "Sarcasm", "讽刺性回答",
         "Mocks or complains about the counselor or the counseling."),
    ],
    (CLIENT, "other"): [
        ("client_other", "Other (client)", "其他（来访者）",
         "Greets, thanks, closes or schedules."),
    ],
}
# fmt: on

LABELS: dict[str, Label] = {
    label_id: Label(label_id, role, group, name, name_zh, definition)
    for (role, group), rows in _SCHEME.items()
    for label_id, name, name_zh, definition in rows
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

STAGES = ["opening", "exploration", "insight", "action", "closing"]
TOPICS = [
    "mood", "interest", "energy", "concentration", "self_worth",
    "sleep", "appetite", "somatic", "functioning", "suicide",
]  # fmt: skip
RISKS = [
    "attempt", "plan", "active_ideation", "passive_ideation",
    "self_harm", "harm_to_others", "harmed_by_others",
]  # fmt: skip
# A sentence that was checked and holds no cue. One that was never checked has risk None.
NO_RISK = "none"
# The behaviors by which a client goes deeper.
DEEPER = ["extending", "reformulating"]
QUESTIONS = ["inquiring_subjective", "inquiring_objective"]
REFLECTIONS = ["restatement", "reflection_of_feelings"]

# The name and meaning of every id that is not a label.
TERMS = {
    COUNSELOR: (later("Counselor"), ""),
    CLIENT: (later("Client"), ""),
    "supporting": (
        later("Supporting"),
        later("Follows, asks about or backs what the client brings."),
    ),
    "challenging": (later("Challenging"), later("Invites the client past their present view.")),
    "positive": (later("Positive"), later("The client goes along with the work.")),
    "negative": (later("Negative"), later("The client reacts against the counselor or the work.")),
    "other": (later("Other"), ""),
    "opening": (
        later("Opening"),
        later("Greeting and setting the frame, before the concern is told."),
    ),
    "exploration": (
        later("Exploration"),
        later("Getting the story, the facts and the feelings out."),
    ),
    "insight": (
        later("Insight"),
        later("Working on meaning: causes, patterns, beliefs, other angles."),
    ),
    "action": (later("Action"), later("Working on what to do: options, advice, plans, obstacles.")),
    "closing": (later("Closing"), later("Wrapping up, thanking, saying goodbye.")),
    "mood": (later("Mood"), later("Feeling low, sad, empty or tearful.")),
    "interest": (later("Interest"), later("Loss of interest, pleasure or motivation.")),
    "energy": (later("Energy"), later("Tiredness, being slowed down or restless.")),
    "concentration": (later("Concentration"), later("Focus, memory, making decisions.")),
    "self_worth": (later("Self-worth"), later("Guilt, self-blame, worthlessness, confidence.")),
    "sleep": (later("Sleep"), later("Falling or staying asleep, sleeping too much.")),
    "appetite": (later("Appetite"), later("Eating and weight.")),
    "somatic": (later("Bodily complaints"), later("Pain, dizziness, palpitations, nausea.")),
    "functioning": (
        later("Functioning"),
        later("Being unable to work, study, keep house or see people."),
    ),
    "suicide": (later("Suicide and self-harm"), later("Thoughts of death or suicide, self-harm.")),
    "attempt": (later("Suicide attempt"), later("A suicide attempt, past or recent.")),
    "plan": (later("Suicide plan"), later("A plan, a time, or preparations for suicide.")),
    "active_ideation": (later("Thoughts of suicide"), later("Thoughts of ending their life.")),
    "passive_ideation": (
        later("Wish to be dead"),
        later("A wish to be dead, to vanish or not to wake."),
    ),
    "self_harm": (later("Self-harm"), later("Hurting themselves on purpose, or the urge to.")),
    "harm_to_others": (
        later("Harm to others"),
        later("A wish or intent to hurt someone, or having done so."),
    ),
    "harmed_by_others": (
        later("Harmed by others"),
        later("Ongoing violence or abuse against them."),
    ),
    NO_RISK: (later("No cue"), ""),
}


def name_of(term: str) -> str:
    """A label, role, group, stage, topic or risk cue, in the interface's language."""
    if label := LABELS.get(term):
        return label.name_zh if interface_language() == "zh" else label.name
    return t(TERMS[term][0])


def meaning_of(term: str) -> str:
    return t(LABELS[term].definition if term in LABELS else TERMS[term][1])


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
