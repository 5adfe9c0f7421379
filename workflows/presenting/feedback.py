"""Feedback on one reply in practice: what it did, what it left, and another way."""

from analytics.replies import Reply
from data.i18n import t, translatable
from data.taxonomy import REFLECTIONS, name_of

_PUSHES = {
    "confronts": translatable("It reads as a confrontation, which this client is not ready for."),
    "advises": translatable("It reads as advice that the client had not asked for."),
    "lectures": translatable("It is long, and gives back nothing of what the client said."),
    "interrogates": translatable("It is the third question about facts in a row."),
}
_WAYS = {
    "reflection_of_feelings": translatable("Name the feeling and its cause, and stop there."),
    "restatement": translatable("Give back the main point in your own words."),
    "inquiring_subjective": translatable("Ask one open question about what this is like for them."),
    "invite_new_perspectives": translatable("Ask what they would say to a friend in their place."),
    "invite_new_actions": translatable("Ask what small step they could take."),
}


def what_it_did(reply: Reply) -> str:
    if reply.steps:
        return t(
            "It takes a step for safety: {steps}.", steps=", ".join(name_of(x) for x in reply.steps)
        )
    if reply.push:
        return t(_PUSHES[reply.push])
    if reply.is_repeated:
        return t("It says again what has been said, nearly word for word.")
    if reply.reflects:
        return t("It reads as a reflection. Whether it is an accurate one, the model cannot tell.")
    if reply.questions and reply.topics:
        return t("It asks about: {topics}.", topics=", ".join(map(name_of, reply.topics)))
    if reply.questions:
        return (
            t("It asks an open question.")
            if reply.is_open_question
            else t("It asks a question that a word or a fact can answer.")
        )
    return t("It neither gives back what the client said nor asks for more.")


def what_it_left(reply: Reply) -> str:
    wanted, done = reply.move.strategy, reply.said.labels
    if reply.leaves_risk:
        return t("The client has given a risk cue, and no direct question about it was found.")
    if reply.move.danger:
        return (
            t("The risk still needs a plan for safety.")
            if reply.move.danger[1] < 2 or not reply.steps
            else t("Nothing that the model can see.")
        )
    if wanted == "reflection_of_feelings" and wanted not in done:
        return t("The client's feeling was not named.")
    if wanted == "answer" and not done & {"answer", "invite_new_actions"}:
        return t("The client asked for something, and no answer was found.")
    if (wanted in REFLECTIONS or reply.push) and not reply.reflects:
        return t("It does not show that the client was heard.")
    if wanted == "invite_new_actions" and wanted not in done:
        return t("The client has voiced a wish of their own, which could become a step.")
    if reply.questions > 1:
        return t("It asks several things at once, and the client can answer only one.")
    if not reply.is_sound:
        return t("It does not show that the client was heard.")
    return t("Nothing that the model can see.")


def other_strategy(reply: Reply) -> str:
    """The one that fitted or, if that was used, its usual partner."""
    wanted = reply.move.strategy
    if wanted not in reply.said.labels or wanted not in _WAYS or reply.move.danger:
        return wanted
    return "inquiring_subjective" if wanted in REFLECTIONS else "restatement"


def another_way(reply: Reply) -> str:
    return t(_WAYS[way]) if (way := other_strategy(reply)) in _WAYS else reply.move.why


def feedback_caution() -> str:
    return t(
        "The feedback rests on a model's labels, of which about one in five is wrong. The client is simulated, and says nothing about what any real client would do."
    )
