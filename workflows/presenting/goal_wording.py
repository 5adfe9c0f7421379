"""What the pages and the reports say of skills and goals."""

from analytics.skills import MEASURED_SKILLS, Change, Rate
from data.i18n import plural, t, translatable
from data.transcript import Note
from workflows.goals import Outcome

DIRECTIONS = {"more": translatable("more"), "less": translatable("less")}


def rate_words(rate: Rate) -> str:
    return f"{rate.share:.0%} ({rate.count:,}/{rate.n:,})" if rate.n else "–"


def change_words(change: Change) -> str:
    if not (change.before.n and change.after.n):
        return "–"
    verdicts = {"more": t("Clearly up"), "less": t("Clearly down"), None: t("No clear change")}
    return t(
        "{verdict}: {difference:+.0f} points (95% interval {low:+.0f} to {high:+.0f})",
        verdict=verdicts[change.direction],
        difference=round(100 * change.difference),
        low=round(100 * change.low),
        high=round(100 * change.high),
    )


def goal_measure(note: Note) -> str:
    skill = MEASURED_SKILLS.get(note.measure or "")
    return f"{t(skill.name)}: {t(DIRECTIONS.get(note.direction or '', '–'))}" if skill else ""


def outcome_words(note: Note, outcome: Outcome, *, is_one_session: bool = False) -> str:
    change, counted = outcome.change, t(MEASURED_SKILLS[note.measure or ""].counted)
    if not change.before.n:
        return t(
            "The sessions before this goal hold nothing to measure it by, so it has no baseline."
        )
    words = [
        t("The goal counts from the session of {day}.", day=outcome.day),
        plural(
            "Baseline, over {count} session: {rate} {counted}.",
            "Baseline, over {count} sessions: {rate} {counted}.",
            change.before.sessions,
            rate=rate_words(change.before),
            counted=counted,
        ),
    ]
    if not change.after.n:
        lack = (
            t("This session gave no occasion for it.")
            if is_one_session
            else t("No later session has given an occasion for it yet.")
        )
        return " ".join([*words, lack])
    after = rate_words(change.after)
    words += [
        t("This session: {rate}.", rate=after)
        if is_one_session
        else plural(
            "Since then, over {count} session: {rate}.",
            "Since then, over {count} sessions: {rate}.",
            change.after.sessions,
            rate=after,
        ),
        t("{sentence}.", sentence=change_words(change)),
    ]
    if change.direction:
        is_wanted = change.direction == note.direction
        words.append(
            t("That is the goal's direction.")
            if is_wanted
            else t("That is against the goal's direction.")
        )
    return " ".join(words)


def skills_caution() -> str:
    return t(
        "These are counted from a model's labels, of which about one in five is wrong, and they depend on the clients too. "
        "The intervals allow for chance between sessions, and not for wrong labels. They are for reflection, and are not a grade."
    )


def practice_words(note: Note, count: int, rate: Rate | None) -> str:
    if not count:
        return ""
    times = plural("Practised {count} time since.", "Practised {count} times since.", count)
    if not (rate and rate.n):
        return times
    counted = t(MEASURED_SKILLS[note.measure or ""].counted)
    return f"{times} {t('In practice: {rate} {counted}.', rate=rate_words(rate), counted=counted)}"
