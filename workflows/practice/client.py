"""The simulated client. How they answer follows from how they have been treated."""

import random
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from analytics.next_move import floors_in
from analytics.replies import Reply, replies_in
from data.practice.phrases import phrases
from data.practice.scenario import Script, scenarios
from data.readers.parts import join_pieces
from data.sentences import with_sentences
from data.taxonomy import CLIENT
from data.transcript import Session, Turn
from models.chat.prompt import ChatModel, Prompt, babbled, is_babble
from workflows.symptom_evidence import further_items

_LONGEST_PROFILE, _LONGEST_TURN = 500, 400


@dataclass(frozen=True)
class Answer:
    """`mood` is None where the written lines are all that is said, as they are about risk."""

    mood: str | None
    lines: list[str]
    # Whether the lines only stand in for a language model's words.
    are_spare: bool = False


def trust_after(replies: Sequence[Reply]) -> int:
    """It grows with each reply that understands. One push undoes it all."""
    trust = 0
    for reply in replies:
        trust = min(trust, 0) - 1 if reply.push else trust + reply.reflects
        trust = max(trust, -2)
    return trust


def script_of(session: Session) -> Script:
    """For a real moment the profile is what the client had said, and no line is written for them."""
    assert session.practice
    if scenario := scenarios().get(session.practice.scenario or ""):
        return scenario.script(session.language)
    earlier = session.turns[: session.practice.first_turn]
    told = " ".join(turn.text for turn in earlier if turn.role == CLIENT)
    return Script("", "", told[-_LONGEST_PROFILE:], [])


def planned(session: Session, seed: int = 0) -> Answer:
    """Of a labelled practice that ends with the counselor's reply."""
    assert session.practice
    script, stock = script_of(session), phrases(session.language).stock
    replies = replies_in(session, session.practice.first_turn)
    reply, trust = replies[-1], trust_after(replies)

    def unsaid(lines: Sequence[str | None]) -> list[str]:
        return [x for x in lines if x and not any(x in turn.text for turn in session.turns)]

    def answer(mood: str, lines: Sequence[str], *, are_spare: bool = False) -> Answer:
        left = unsaid(lines)
        return Answer(
            mood, left[:1] or (unsaid(stock[mood]) or stock[mood])[:1], are_spare or not left
        )

    if due := unsaid([script.cue]):
        return Answer(None, due)
    asked = _symptoms_asked(session, reply) if script.symptoms and reply.questions else []
    about_safety = [script.safety.get(x) for x in reply.steps] * bool(reply.move.danger)
    if facts := unsaid(about_safety)[:2] or unsaid([script.symptoms.get(x) for x in asked])[:2]:
        return Answer(None, facts)
    if reply.steps and reply.move.danger:
        return Answer(None, unsaid(list(script.safety.values()))[:1] or stock["safety"])
    if reply.push or trust < 0:
        return answer("pushed", script.guarded)
    if (reply.reflects and trust > 0) or (reply.is_open_question and trust > 1):
        return answer("understood" if reply.reflects else "heard", script.deeper)
    surface = random.Random(seed).sample(script.surface, len(script.surface))
    return answer("heard", surface, are_spare=bool(reply.questions))


def speak(session: Session, model: ChatModel | None, seed: int = 0) -> Generator[str]:
    """The client's answer as it grows. The language model reacts, and a written line goes on."""
    answer = planned(session, seed)
    if not (model and answer.mood):
        yield join_pieces(answer.lines)
        return
    text, language = "", session.language or "en"
    for text in model.stream(_prompt(session, answer), seed):
        yield text
    if is_babble(text, language):
        raise babbled(model.name)
    yield join_pieces([text, *([] if answer.are_spare else answer.lines)])


def _prompt(session: Session, answer: Answer) -> Prompt:
    own, floors = phrases(session.language), floors_in(session)
    way = own.moods[str(answer.mood)]
    profile = own.client.format(profile=script_of(session).profile)
    turns = tuple(x.words[-_LONGEST_TURN:] for x in floors[-3 if len(floors) > 2 else -1 :])
    start = way.starts[len(floors) // 2 % len(way.starts)]
    return Prompt(f"{profile} {way.instruction}", turns, (), start, 1 + answer.are_spare, 60)


def _symptoms_asked(session: Session, reply: Reply) -> list[str]:
    """The labeler has no topic for some. Those are the items that a bare "yes" would be about."""
    questions = phrases(session.language).interview
    if known := [x for x, words in questions.items() if words in reply.said.words]:
        return known
    yes = Turn(CLIENT, "会，经常这样。" if session.language == "zh" else "Yes, most days.")
    found = further_items(with_sentences(replace(session, turns=(session.turns[-1], yes))))
    return [*(item for item, places in (found or {}).items() if places), *reply.topics]
