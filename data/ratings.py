"""The client's own rating of a session, and the scale that it is on."""

from data.errors import InputError
from data.i18n import t, translatable

PAPER_SCALE = (4.0, 20.0)
SURVEY_ITEMS = [
    translatable("I am clearer about how I might change"),
    translatable("I have new ways of seeing my problem"),
    translatable("This work will bring the changes that I want"),
    translatable("The way we are working is right"),
]

# No questionnaire comes near this, and far past it the statistics overflow.
LARGEST_RATING = 1e6
# Most scales end here or below.
_USUAL_TOP = 100

Rating = tuple[float | None, float | None, float | None]


def checked_rating(score: float | None, low: float | None, high: float | None) -> Rating:
    """Refuse a score outside its scale. A scale that was not stated stays unknown."""
    if low is not None and high is not None and low >= high:
        raise InputError("The lowest possible rating must be below the highest.")
    if score is not None and low is not None and score < low:
        raise InputError(
            "The rating {score:g} is below its scale's lowest value, {low:g}.", score=score, low=low
        )
    if score is not None and high is not None and score > high:
        raise InputError(
            "The rating {score:g} is above its scale's highest value, {high:g}.",
            score=score,
            high=high,
        )
    return score, low, high


def require_usable(*rating: float | None) -> None:
    """For a rating on its way in. One that is already stored must still open."""
    if any(number is not None and not abs(number) <= LARGEST_RATING for number in rating):
        raise InputError("A rating, or an end of its scale, is over a million. Check it.")


def doubt_about(score: float | None, low: float | None, high: float | None) -> str | None:
    """Sheets often hold 999 or -99 where there was no answer."""
    if score is None or not ((high is None and score > _USUAL_TOP) or (low is None and score < 0)):
        return None
    return t(
        "The rating {score:g} is unusual, and its scale is not stated. If it stands for a missing answer, leave it empty; if not, state the scale.",
        score=score,
    )
