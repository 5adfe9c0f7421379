"""What fits after a client's turn, and why: rules over the labels, after DeepPsy-Agent and Hill."""

from dataclasses import dataclass

from analytics import safety
from analytics.pacing import EXPLORED_AFTER
from data.floors import backchannels
from data.i18n import t
from data.practice.vocabulary import is_plain, names_a_feeling
from data.taxonomy import CHALLENGING, CLIENT, COUNSELOR, DEEPER, QUESTIONS, REFLECTIONS, name_of
from data.transcript import Sentence, Session

_RESISTING = {"defending", "sarcastic_answer", "shifting_topics", "focus_disconnection"}
_TURNS_OF_DOUBT = 8
_BARE = {"confirming", "client_other"}


@dataclass(frozen=True)
class Floor:
    role: str
    sentences: list[Sentence]
    texts: list[str]

    @property
    def words(self) -> str:
        return " ".join(self.texts)

    @property
    def labels(self) -> set[str]:
        return {s.label for s in self.sentences if s.label}


@dataclass(frozen=True)
class Move:
    stage: str
    strategy: str
    why: str
    # A sign that the stage can change.
    signal: str | None = None
    # The danger to ask about, and how many of its fixed questions are behind.
    danger: tuple[str, int] | None = None
    # The words of its cue, if the talk has gone on since.
    earlier_cue: str | None = None


def floors_in(session: Session) -> list[Floor]:
    floors: list[Floor] = []
    for (turn, s), listens in zip(session.sentences(), backchannels(session.lines()), strict=True):
        if listens:
            continue
        last = floors.pop() if floors and floors[-1].role == turn.role else Floor(turn.role, [], [])
        floors.append(Floor(turn.role, [*last.sentences, s], [*last.texts, turn.words_of(s)]))
    return floors


def told_so_far(floors: list[Floor]) -> int:
    return sum(bool(x.labels & {"giving_information", *DEEPER}) for x in floors)


def next_move(session: Session) -> Move:
    """Of a labelled session that ends with the client's words."""
    floors, stage = floors_in(session), session.turns[-1].stage or "exploration"
    said = floors[-1]
    before = next((x.labels for x in reversed(floors) if x.role == COUNSELOR), set())
    is_explored = told_so_far(floors) >= EXPLORED_AFTER
    has_feeling = names_a_feeling(said.words, session.language) or any(
        {"mood", "self_worth"} & set(s.topics or ()) and not s.denied for s in said.sentences
    )
    has_feeling |= "self_criticism_hopelessness" in said.labels
    reflecting = "reflection_of_feelings" if has_feeling else "restatement"

    def move(strategy: str, why: str, signal: str | None = None) -> Move:
        return Move(stage, strategy, why, signal)

    if danger := _danger(session):
        why = t(
            "There is a risk cue, and asking about it in plain words comes before anything else."
        )
        signal, (name, asked, cue) = t("A risk cue: leave the stage's work."), danger
        is_earlier = not asked and not any(x is cue.sentence for x in said.sentences)
        words = next(turn.words_of(s) for turn, s in session.sentences() if s is cue.sentence)
        return Move(
            stage, "inquiring_objective", why, signal, (name, asked), words if is_earlier else None
        )
    if said.labels & _RESISTING:
        why = t("The client is holding back or pushing back. Show that you heard, and add nothing.")
        return move(
            reflecting,
            why,
            t("Resistance: go back a stage.") if before & set(CHALLENGING) else None,
        )
    if "reasonable_request" in said.labels:
        return move(
            "answer",
            t(
                "The client asked for something. Answer briefly and honestly, then ask what they think."
            ),
        )
    if "self_criticism_hopelessness" in said.labels:
        return move(
            "reflection_of_feelings",
            t("The client is hard on themselves or has lost hope. Name that before any comfort."),
        )
    if stage == "closing" and not said.words.endswith(("?", "？")):
        return move(
            "counselor_other",
            t("The talk is ending. Close it, and ask what stays with the client."),
        )
    if not told_so_far(floors) and said.labels <= _BARE:
        return move("inquiring_subjective", t("The concern has not been told yet. Invite it."))
    if "expressing_confusion" in said.labels:
        return move(
            reflecting,
            t("The client cannot answer, or did not follow. Go back to what they did say."),
        )
    if "reformulating" in said.labels:
        why = t("The client has a view or a wish of their own. Let them find the first step.")
        return move("invite_new_actions", why, t("A new view: ready for action."))
    if "extending" in said.labels and is_explored and not before & set(CHALLENGING):
        why = t(
            "The story is out, and the client is looking at their own part. Offer another angle."
        )
        return move("invite_new_perspectives", why, t("Self-reflection: ready for insight."))
    if said.labels <= _BARE:
        return move(
            "inquiring_subjective",
            t("The client agreed and added nothing. An open question hands the lead back."),
        )
    if has_feeling and "reflection_of_feelings" not in before:
        return move(
            reflecting, t("The client put a feeling into words. Naming it shows that it was heard.")
        )
    was_asked = before & set(QUESTIONS) and not before & set(REFLECTIONS)
    if not (was_asked and is_plain(said.words, session.language)):
        return move(
            "inquiring_subjective", t("The facts are coming out. Ask what they mean to the client.")
        )
    return move(
        "restatement", t("The client answered a question. Give it back before asking another.")
    )


def state_in_words(session: Session) -> str:
    floors = floors_in(session)
    own = [s for x in floors if x.role == CLIENT for s in x.sentences]
    topics = dict.fromkeys(x for s in own if not s.denied for x in s.topics or ())
    state = t(
        "Turns in which the client has told something: {count}. Symptoms reported: {topics}. The last turn reads as: {labels}.",
        count=told_so_far(floors),
        topics=", ".join(map(name_of, topics)) or t("none found"),
        labels=", ".join(map(name_of, sorted(floors[-1].labels))),
    )
    if any(x.standing for x in safety.dangers(safety.risk_cues(session))):
        state += " " + t("This session has a risk cue.")
    return state


def _danger(session: Session) -> tuple[str, int, safety.Cue] | None:
    """The gravest that nobody has asked about, or else the gravest."""
    found = []
    recent = session.places_of(max(len(session.turns) - _TURNS_OF_DOUBT, 0), len(session.turns))
    for danger in safety.dangers(safety.risk_cues(session)):
        # A doubtful cue that the talk has long left behind would make every later reply about risk.
        if any(
            x.is_sure or x.sentence.flag != "open" or x.place in recent for x in danger.standing
        ):
            taken = {x.name for x in safety.checklist(session, danger) if x.place is not None}
            is_probed = bool(taken & {"asks_plan", "asks_means"})
            asked, cue = 2 if is_probed else int("asks_directly" in taken), danger.standing[-1]
            # So would one that was asked about long ago. A practice stays with its risk.
            if not asked or session.practice or cue.place in recent:
                found.append((danger.name, asked, cue))
    return min(found, key=lambda x: x[1] > 0, default=None)
