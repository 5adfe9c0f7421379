"""The transcript as a conversation, in which a label is corrected with two clicks."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

import streamlit as st

from analytics.moments import Moment
from analytics.timing import sentence_times
from components.messages import explained_next
from components.session.open_session import OpenSession
from components.sign_in import viewer, workspace
from components.text import asset
from data.errors import EditConflict
from data.heard import DOUBTFUL_BELOW
from data.i18n import interface_language, t
from data.own_scheme import OwnScheme
from data.places import clock
from data.scheme import SKILLS, TALK
from data.study import own_code
from data.taxonomy import LABELS, TERMS, meaning_of, name_of, skills_open_to
from data.transcript import NOTE_NAMES, Sentence, Session, Turn
from workflows import correcting, edits, own_codes
from workflows.presenting.palette import GROUPS, colour_of
from workflows.presenting.passages import STYLE, signed
from workflows.presenting.timeline import timeline

_KEY = "transcript"


def show_transcript(
    desk: OpenSession,
    moments: Sequence[Moment] = (),
    *,
    blind_coder: str | None = None,
    scheme: OwnScheme | None = None,
) -> None:
    """For a `blind_coder`, no label but their own is sent to the browser. They may code in a `scheme`."""
    is_blind = blind_coder is not None
    data = {
        "view": f"{desk.key} {interface_language()} {blind_coder} {scheme}",
        # Under this the browser keeps its place and its unsaved labels. It names nobody.
        "memory": f"{desk.key} {is_blind} {workspace().opaque_id(viewer().name + (scheme.name if scheme else ''))}",
        "isBlind": is_blind,
        "turns": _turns(desk.seen, blind_coder, scheme),
        "timeline": "" if is_blind else timeline(desk.seen, moments),
        "labels": _choices(scheme),
        "focus": None if is_blind else desk.focus,
        "sound": desk.sound,
        "times": sentence_times(desk.seen) if desk.sound else [],
        "playsFocus": desk.played == desk.focus,
        "confirmed": desk.handled[-50:],
        "canUndo": bool(desk.changes),
        "say": {
            "search": t("Find words"),
            "all": t("All labels"),
            "onlyUnsure": t("Unsure only"),
            "unsure": t("unsure"),
            "next": t("Next uncoded") if is_blind else t("Next least sure"),
            "coded": t("coded"),
            "undo": t("Undo"),
            "unsaved": t("not saved"),
            "away": t(
                "Not saved yet: the server is not answering. Keep this tab open, and these labels are sent when it is back."
            ),
            "choose": t("Choose a label"),
            "confirm": t("confirm"),
            "runnerUp": t("runner-up"),
            "pin": t("Pin from here"),
            "more": t("More: note, words, speaker, split, topics, link"),
            "doubtful": t("May be misheard"),
            "misheard": t("Doubtful words or speaker"),
            "noSound": t("The sound cannot be played. Reload the page."),
        },
    }
    reader = st.components.v2.component(
        "transcript",
        css=STYLE + asset("transcript.css"),
        js=asset("player.js") + asset("transcript.js"),
    )
    reader(key=_KEY, data=data, on_actions_change=partial(_handle, desk, is_blind, scheme))


def _handle(desk: OpenSession, is_blind: bool, scheme: OwnScheme | None) -> None:
    for action in (st.session_state[_KEY].get("actions") or {}).get("list", []):
        with desk.acting:
            if action["id"] not in desk.handled:
                with explained_next():
                    _perform(desk, action, is_blind, scheme)
                # Not before: a newer click can interrupt this run, and then sends the action again.
                desk.handled.append(action["id"])


def _perform(
    desk: OpenSession, action: dict[str, Any], is_blind: bool, scheme: OwnScheme | None
) -> None:
    if action["kind"] == "undo":
        desk.undo()
        return
    spans = [
        [number, s.start, s.end]
        for number, turn in enumerate(desk.seen.turns)
        for s in turn.sentences
    ]
    if [action["turn"], *action["span"]] not in spans:
        raise EditConflict("Someone has just split or joined this sentence. Label it again.")
    place = spans.index([action["turn"], *action["span"]])
    if action["kind"] == "open":
        desk.opened = place
    elif action["kind"] == "pin":
        desk.pinning = action["turn"]
    elif scheme:
        own_codes.code_sentence(workspace(), desk.key, desk.seen, place, scheme, action["label"])
    elif is_blind:
        correcting.code_blind(workspace(), desk.key, desk.seen, place, action["label"])
    else:
        desk.edit(place, partial(edits.reviewed, label=action["label"]))


def _choices(scheme: OwnScheme | None) -> dict[str, dict[str, str | None]]:
    if scheme is None:
        return {
            x.id: {
                "name": name_of(x.id),
                "meaning": meaning_of(x.id),
                "colour": colour_of(x.id),
                "role": x.role,
            }
            for x in LABELS.values()
        }
    codes = zip(scheme.codes.items(), cycle(GROUPS), strict=False)
    return {
        code: {"name": code, "meaning": x.meaning, "colour": colour, "role": x.role}
        for (code, x), colour in codes
    }


def _turns(
    session: Session, blind_coder: str | None, scheme: OwnScheme | None
) -> list[dict[str, Any]]:
    # Looked up once: each lookup asks Streamlit for this viewer's language.
    names = {term: name_of(term) for term in (*LABELS, *TERMS)} | {
        "model": t("Model"),
        "checked": t("Checked"),
    }
    notes: dict[int | None, list[str]] = {}
    for note in session.notes:
        notes.setdefault(session.place_of(note), []).append(
            f"{t(NOTE_NAMES[note.kind])}: {note.text}"
        )
    turns, place, stage = [], 0, None
    for number, turn in enumerate(session.turns, 1):
        sentences = []
        for s in turn.sentences:
            if blind_coder is None:
                shown = _labels(s, turn.words_of(s), names) | {"notes": notes.get(place)}
            elif scheme:
                own = (
                    x.code for x in s.own_codes if (x.scheme, x.by) == (scheme.name, blind_coder)
                )
                shown = next(
                    ({"label": code, "by": True} for code in own),
                    {"isLeftOut": not scheme.codes_of(turn.role)},
                )
            else:
                shown = next(
                    ({"label": c.label, "by": True} for c in s.codings if c.by == blind_coder), {}
                )
            shown["doubts"] = _doubts(turn, s)
            sentences.append(
                {"words": turn.words_of(s), "span": (s.start, s.end)}
                | {k: v for k, v in shown.items() if v}
            )
            place += 1
        time = None if turn.time is None else clock(turn.time)
        speaker = (
            None if (turn.speaker or "").lower() in (turn.role, names[turn.role]) else turn.speaker
        )
        doubt = t("speaker unsure") if turn.is_speaker_unsure else None
        who = " · ".join(filter(None, (str(number), names[turn.role], speaker, time, doubt)))
        begins = (
            names[turn.stage]
            if turn.stage and turn.stage != stage and blind_coder is None
            else None
        )
        turns.append(
            {
                "role": turn.role,
                "who": who,
                "stage": begins,
                "sentences": sentences,
                "isUnsure": bool(doubt),
            }
        )
        stage = turn.stage
    return turns


def _doubts(turn: Turn, s: Sentence) -> list[tuple[int, int]]:
    """In code points of the sentence."""
    return [
        (max(x.start - s.start, 0), x.end - s.start)
        for x in turn.timings
        if x.confidence < DOUBTFUL_BELOW and x.start < s.end and x.end > s.start
    ]


def _labels(s: Sentence, words: str, names: dict[str, str]) -> dict[str, Any]:
    guess, is_cue = s.prediction, s.flag not in (None, "dismissed")
    history = [f"{names['model']}: {names[guess.label]}, {guess.confidence:.0%}"] if guess else []
    history += [
        f"{names['checked']}: {names[r.label]} {signed(r.by, r.at)}"
        for r in (*s.earlier_reviews[-2:], s.review)
        if r
    ]
    return {
        "label": s.label,
        "unsure": s.is_unsure,
        "confidence": guess and guess.confidence,
        "runnerUp": guess and guess.runner_up,
        "by": s.review is not None,
        "history": " · ".join(history),
        "cue": is_cue,
        "badge": " ".join(
            [f"⚑ {names[s.risk or '']}"]
            if is_cue
            else [
                *(names[x].lower() for x in _skills(s, words)),
                *(f"#{names[x]}" for x in s.topics or ()),
                *_own_codes(s),
            ]
        ),
    }


def _own_codes(s: Sentence) -> list[str]:
    """One that only a head has given has a question mark."""
    found = (own_code(s.own_codes, name) for name in dict.fromkeys(x.scheme for x in s.own_codes))
    return [f"[{x.code}{'?' * (x.confidence is not None)}]" for x in found if x]


def _skills(s: Sentence, words: str) -> list[str]:
    """A skill no longer applies once a person has made the sentence another kind of act."""
    skill, talk = s.value(SKILLS), s.value(TALK)
    if talk in ("change", "sustain"):
        return [talk]
    return [skill] if skill in skills_open_to(s.label, words) else []
