"""The client's own rating of a session, and the scale that it is on."""

from data.errors import InputError
from data.i18n import later

PAPER_SCALE = (4.0, 20.0)
SURVEY_ITEMS = [
    later("I am clearer about how I might change"),
    later("I have new ways of seeing my problem"),
    later("This work will bring the changes that I want"),
    later("The way we are working is right"),
]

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
