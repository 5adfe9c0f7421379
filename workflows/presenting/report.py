"""The supervision report: one HTML file with no script, which prints well and asks for nothing."""

import datetime as dt
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from analytics import measures, pacing, safety, trajectories, transitions
from data.i18n import interface_language, plural, t
from data.taxonomy import name_of
from data.transcript import Session
from models.card import saved_evaluation
from models.choice import available_models
from models.manifest import SHIPPED, Manifest
from workflows.excerpts import lines_of
from workflows.meeting import comments_on
from workflows.presenting import risk_wording, timing_wording, wording
from workflows.presenting.document import PAGE_STYLE
from workflows.presenting.goal_wording import outcome_words
from workflows.presenting.palette import colour_of
from workflows.presenting.passages import passage, quote_html
from workflows.presenting.timeline import timeline
from workflows.risk_handling import actions_on
from workflows.supervision import Supervision


def report_html(supervision: Supervision, *, with_transcript: bool = False) -> str:
    session, caseload = supervision.session, supervision.caseload
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    counts = (
        transitions.transitions(caseload)
        .pivot_table("count", "strategy", "behavior", sort=False)
        .astype(int)
    )
    helpers: dict[str, Any] = {
        "t": t,
        "name_of": name_of,
        "colour_of": colour_of,
        "wording": wording,
        "timing": timing_wording,
        "measures": measures,
        "comments_on": comments_on,
        "outcome_words": outcome_words,
        # These escape the user's words themselves.
        "quote": lambda places, **options: Markup(quote_html(session, places, **options)),
        "transcript": lambda: Markup(
            passage(lines_of(session, range(len(caseload.sentences))), whole=True)
        ),
        "item_html": lambda *item: Markup(wording.item_html(session, *item, whole=True)),
        "note_html": lambda note: Markup(wording.note_html(note)),
        "cue_html": lambda cue: Markup(wording.cue_html(session, cue)),
        "handling_html": lambda danger: Markup(_handling_html(session, danger)),
        "timeline": Markup(timeline(session, [item.moment for item in supervision.agenda])),
    }
    return environment.from_string(
        Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    ).render(
        helpers,
        style=Markup(PAGE_STYLE),
        language=interface_language(),
        today=dt.date.today(),
        supervision=supervision,
        session=session,
        notes=supervision.loose_notes,
        goals=supervision.goal_outcomes,
        counts=counts.loc[counts.any(axis=1), counts.any(axis=0)],
        challenging=trajectories.trajectory(caseload, "challenging_share").fillna(0),
        moves=pacing.stage_moves(caseload),
        limits=_limits(supervision),
        with_transcript=with_transcript,
    )


def _handling_html(session: Session, danger: safety.Danger) -> str:
    steps = safety.checklist(session, danger) if danger.standing else []
    return "".join(
        [
            *(wording.step_html(session, danger, step) for step in steps),
            f'<p class="aside">{risk_wording.steps_caution()}</p>' * bool(steps),
            *map(wording.note_html, actions_on(session, danger.name)),
            f"<p><strong>{escape(risk_wording.danger_status(session, danger))}</strong></p>",
        ]
    )


def _limits(supervision: Supervision) -> list[str]:
    sentences, versions = supervision.caseload.sentences, supervision.session.models
    limits = [
        t(
            "This report supports a person's judgement. It does not grade the counselor, diagnose the client or assess risk."
        ),
        t(
            "Of {count:,} sentences, people checked the labels of {checked:,}. The rest are a model's ({model}), which is unsure of {unsure:,}.",
            count=len(sentences),
            checked=sentences["is_reviewed"].sum(),
            unsure=sentences["is_unsure"].sum(),
            model=", ".join(versions) or "–",
        ),
        t("The model reads words only, and misses tone and silence."),
    ]
    return limits + _accuracy(supervision.session)


def _accuracy(session: Session) -> list[str]:
    """Of the model that made these labels, which need not be the shipped one or the one in use."""
    known = {x.version: x for x in available_models().values() if isinstance(x, Manifest)}
    manifest = known.get(session.models[0]) if len(session.models) == 1 else None
    evaluation = saved_evaluation(manifest) if manifest else None
    sets = [
        s
        for s in (evaluation or {}).get("sets", [])
        if s["language"] == session.language and "accuracy" in s
    ]
    if not (manifest and sets):
        return [t("The accuracy of these labels has not been measured here.")] * bool(
            session.models
        )
    worst = min(sets, key=lambda scores: scores["accuracy"])
    if manifest.folder != SHIPPED:
        return [
            plural(
                "This model was trained by its users, and is not the one that CounselScope ships. In this language, {share:.0%} of its labels matched their own test set of {count:,} sentence.",
                "This model was trained by its users, and is not the one that CounselScope ships. In this language, {share:.0%} of its labels matched their own test set of {count:,} sentences.",
                worst["sentences"],
                share=worst["accuracy"],
            )
        ]
    return [
        t("It errs most on rare labels, such as confrontation, reformulating and sarcasm."),
        t(
            "In this language, {share:.0%} of its labels matched a model-labelled test set. No clinician has checked that set, and it holds no real clinical sessions.",
            share=worst["accuracy"],
        ),
    ]
