"""A reply for a counselor to consider. Rules choose the strategy; a language model only finds words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from analytics.next_move import Floor, Move, floors_in, next_move, state_in_words, told_so_far
from data.errors import InputError
from data.i18n import t
from data.language import MEASURED
from data.practice import vocabulary
from data.practice.phrases import phrases
from data.readers.parts import join_pieces
from data.sentences import with_sentences
from data.taxonomy import CLIENT, COUNSELOR, name_of
from data.transcript import Session, Turn
from models.chat.prompt import ChatModel, Prompt, babbled, is_babble, is_finished
from workflows.labelling import label

_LONGEST_QUOTE = {"en": 280, "zh": 100}
_CAUSE = re.compile(
    r",| (?:about|because|by|for|from|in|that|to|when|with|at|over|after|despite|due)\b"
)
_TURNS_OF_CONTEXT = 4
_REPEATS_FROM = 85
_SPEAKS_AS_THE_CLIENT = re.compile(r"\b(?:I|[Mm]y|me|we|our)\b|我")


@dataclass(frozen=True)
class Suggestion:
    move: Move
    state: str
    # None where no candidate passed the checks.
    reply: str | None = None
    is_fixed: bool = False

    @property
    def reasoning(self) -> str:
        parts = [
            t("Stage: {stage}.", stage=name_of(self.move.stage)),
            self.state,
            self.move.signal or t("No signal to move on."),
            t("Strategy: {strategy}.", strategy=name_of(self.move.strategy)),
            self.move.why,
        ]
        return " ".join(parts)


def up_to_the_client(session: Session, turn: int | None = None) -> Session:
    """As it stood after the client's last words in or before that turn."""
    turns = session.turns[: None if turn is None else turn + 1]
    while turns and not (turns[-1].role == CLIENT and turns[-1].text.strip()):
        turns = turns[:-1]
    if not turns:
        raise InputError("The client has said nothing yet, so there is nothing to reply to.")
    return replace(session, turns=turns, meeting=session.meeting.within(len(turns)))


def guidance(session: Session) -> Suggestion:
    """With no language model. Only fixed wording has words."""
    move, own, floors = next_move(session), phrases(session.language), floors_in(session)
    fixed = own.risk[move.danger[0]][move.danger[1]] if move.danger else None
    if fixed and move.earlier_cue:
        fixed = own.going_back.format(words=move.earlier_cue) + fixed.removeprefix(own.thanks)
    elif move.strategy == "counselor_other":
        fixed = own.closing
    elif move.strategy == "inquiring_subjective" and not told_so_far(floors):
        fixed = own.opening
    return Suggestion(move, state_in_words(session), fixed, fixed is not None)


def suggest(session: Session, model: Callable[[], ChatModel]) -> Suggestion:
    """`model` is called only if words have to be written."""
    found = guidance(session)
    if found.reply or not can_be_worded(session, found.move.strategy):
        return found
    return replace(found, reply=words_for(session, found.move.strategy, model()))


def can_be_worded(session: Session, strategy: str) -> bool:
    """A small model is never asked to answer or advise, or to write in a third language."""
    return session.language in MEASURED and strategy in phrases(session.language).ways


def words_for(session: Session, strategy: str, model: ChatModel) -> str | None:
    floors, language = floors_in(session), session.language or "en"
    prompt, starts = prompt_for(floors, strategy, language), phrases(language).ways[strategy].starts
    faults = set()
    if not (
        _says_enough(floors, language) or vocabulary.names_a_feeling(floors[-1].words, language)
    ):
        return None
    written = model.candidates(prompt, starts, len(floors))
    for reply in (x for whole in written for x in _with_shorter(whole, strategy)):
        faults.add(fault := fault_of(reply, prompt, floors, strategy, language))
        if not fault and _label_of(session, reply) == strategy:
            return reply
    if faults == {"babbles"}:
        raise babbled(model.name)
    return None


def prompt_for(floors: Sequence[Floor], strategy: str, language: str) -> Prompt:
    way, tokens = phrases(language).ways[strategy], 36 if language == "zh" else 15
    return Prompt(
        way.instruction,
        (_last_said(floors, language),),
        tuple(way.examples),
        "",
        1,
        tokens,
    )


def fault_of(
    reply: str, prompt: Prompt, floors: Sequence[Floor], strategy: str, language: str
) -> str | None:
    """What the labeler cannot see."""
    starts = filter(reply.startswith, phrases(language).ways[strategy].starts)
    said, own = prompt.turns[-1], reply.removeprefix(next(starts, ""))
    earlier = [x.words for x in floors if x.role == COUNSELOR][-6:]
    is_feeling = strategy == "reflection_of_feelings"
    checks = {
        "babbles": is_babble(reply, language),
        "breaks off": not is_finished(reply),
        "repeats": any(
            fuzz.partial_ratio(reply, x) >= _REPEATS_FROM
            for x in earlier
            if len(x) > len(reply) / 2
        ),
        "invents": vocabulary.invents(own, said, language, may_name_feelings=is_feeling),
        "reverses": vocabulary.reverses(own, said, language),
        "swaps the speakers": bool(_SPEAKS_AS_THE_CLIENT.search(own))
        or (strategy == "invite_new_perspectives" and bool(re.search(r"\byour?\b", own))),
        "stammers": bool(re.search(r"\b([a-z]+) \1\b", own)),
        "is about nothing": not (
            vocabulary.names_a_feeling(own, language)
            if is_feeling
            else vocabulary.taken_up(own, said, language)
        ),
    }
    return next((fault for fault, is_found in checks.items() if is_found), None)


def _last_said(floors: Sequence[Floor], language: str) -> str:
    """The end of the client's floor, in whole sentences. A small model muddles more."""
    longest, texts = _LONGEST_QUOTE.get(language, 280), floors[-1].texts
    while len(texts) > 1 and sum(map(len, texts)) > longest:
        texts = texts[1:]
    return join_pieces(texts)[-2 * longest :]


def _says_enough(floors: Sequence[Floor], language: str | None) -> bool:
    """Given only "Yes, I suppose", a model makes something up."""
    words = floors[-1].words
    return len(vocabulary.taken_up(words, words, language)) >= (6 if language == "zh" else 3)


def _with_shorter(reply: str, strategy: str) -> list[str]:
    """A reflection whose cause is invented may still have the feeling right."""
    cause = _CAUSE.search(reply) if strategy == "reflection_of_feelings" else None
    return [reply, f"{reply[: cause.start()]}."] if cause else [reply]


def _label_of(session: Session, reply: str) -> str | None:
    turns = (*session.turns[-_TURNS_OF_CONTEXT:], Turn(COUNSELOR, reply))
    return label(with_sentences(Session(turns))).turns[-1].sentences[0].label
