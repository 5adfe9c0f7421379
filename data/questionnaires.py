"""The items of the PHQ-9 (Kroenke et al. 2001) and the GAD-7 (Spitzer et al. 2006), for a clinician to rate."""

from dataclasses import dataclass

from data.i18n import translatable

RATINGS = (
    translatable("Not at all"),
    translatable("Several days"),
    translatable("More than half the days"),
    translatable("Nearly every day"),
)
_MINIMAL, _MILD, _MODERATE, _SEVERE = (
    translatable("minimal"),
    translatable("mild"),
    translatable("moderate"),
    translatable("severe"),
)


@dataclass(frozen=True)
class Questionnaire:
    name: str
    # An id that is a symptom topic finds its evidence by that topic.
    items: dict[str, str]
    # By the lowest total of each.
    bands: dict[int, str]

    def band_of(self, total: int) -> str:
        return self.bands[max(lowest for lowest in self.bands if lowest <= total)]


QUESTIONNAIRES = {
    "phq9": Questionnaire(
        "PHQ-9",
        {
            "interest": translatable("Little interest or pleasure"),
            "mood": translatable("Feeling down or hopeless"),
            "sleep": translatable("Sleeping badly, or too much"),
            "energy": translatable("Tiredness"),
            "appetite": translatable("Poor appetite or overeating"),
            "self_worth": translatable("Feeling a failure"),
            "concentration": translatable("Trouble concentrating"),
            "movement": translatable("Being slowed down or fidgety"),
            "suicide": translatable("Thoughts of death or self-harm"),
        },
        {0: _MINIMAL, 5: _MILD, 10: _MODERATE, 15: translatable("moderately severe"), 20: _SEVERE},
    ),
    "gad7": Questionnaire(
        "GAD-7",
        {
            "nervous": translatable("Feeling nervous or on edge"),
            "uncontrolled_worry": translatable("Being unable to stop worrying"),
            "many_worries": translatable("Worrying about many things"),
            "tension": translatable("Trouble relaxing"),
            "restlessness": translatable("Being too restless to sit still"),
            "irritability": translatable("Being easily annoyed"),
            "dread": translatable("Fearing something awful"),
        },
        {0: _MINIMAL, 5: _MILD, 10: _MODERATE, 15: _SEVERE},
    ),
}
# Those for which the labeler has no topic.
FURTHER_ITEMS = ["movement", *QUESTIONNAIRES["gad7"].items]
