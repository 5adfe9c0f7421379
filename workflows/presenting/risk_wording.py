"""What the pages and the reports say of a danger's handling. None of it says that anyone is safe."""

from analytics.safety import Danger, Step, dangers, risk_cues
from data.i18n import plural, t
from data.places import clock
from data.standing import Risk
from data.taxonomy import name_of
from data.transcript import Note, Session
from workflows.presenting.passages import signed
from workflows.risk_handling import actions_on, is_open


def risk_name(risk: Risk) -> str:
    return name_of(risk.kind) + f" ({t('unsure')})" * (not risk.is_sure)


def danger_title(danger: Danger) -> str:
    kinds = (x for cue in (danger.lead, *danger.standing) for x in cue.kinds)
    unsure = f" ({t('unsure')})" * (not danger.lead.is_sure)
    return ", ".join(map(name_of, dict.fromkeys(kinds))) + unsure


def danger_summary(session: Session, name: str) -> str:
    """What its cues tell of, and how far anyone has got with it."""
    danger = next((x for x in dangers(risk_cues(session)) if x.name == name), None)
    if danger is None:
        return ""
    unread = sum(cue.sentence.flag == "open" for cue in danger.standing)
    cues = t(
        "Cues: {count}, of which {unread} not yet acknowledged",
        count=len(danger.standing),
        unread=unread,
    )
    last = [
        t("Follow-up recorded by {who}", who=signed(x.by, x.at))
        for x in actions_on(session, name)[-1:]
    ]
    return " · ".join([danger_title(danger), cues, *last])


def danger_status(session: Session, danger: Danger) -> str:
    if not danger.standing:
        return t("Its cues were dismissed.")
    if is_open(session, danger) or not (closing := session.meeting.closing(danger.name)):
        return t("Still open.")
    return t(
        "Closed by {who}. That records a follow-up, and is no assessment of risk.",
        who=signed(closing.by, closing.at),
    )


def step_status(session: Session, danger: Danger, step: Step) -> str:
    if step.place is None:
        finding = t("Not taken") if step.check else t("Not found")
    else:
        finding = t("Taken") if step.check else t("Possibly taken")
        finding += f", {_how_much_later(session, danger.start, step.place)}"
    return f"{finding} ✓ {signed(step.check.by, step.check.at)}" if step.check else finding


def steps_caution() -> str:
    return t(
        "A step that no person has checked (✓) is only the model's word. It misses many, and mistakes others."
    )


def action_lead(note: Note) -> str:
    return t("Done by {who}; recorded by {by}:", who=note.who or "–", by=signed(note.by, note.at))


def _how_much_later(session: Session, cue: int, step: int) -> str:
    first, second = (session.locate(place)[0] for place in (cue, step))
    if second < first:
        return t("just before the cue")
    later = plural("{count} turn later", "{count} turns later", second - first)
    start, end = session.turns[first].time, session.turns[second].time
    return later if start is None or end is None else f"{later} (+{clock(end - start)})"
