"""The numbers of Li et al. (ACL 2023): 520 typed Mandarin sessions, coded by trained people."""

from pathlib import Path

CITATION = (
    "Li, Ma, Mei, He, Zhang, Qiu and Lan (2023). Understanding Client Reactions in Online Mental "
    "Health Counseling. ACL 2023."
)
# The first two were read off the paper's vector drawings; the third is as printed.
FIGURE_3 = Path(__file__).with_name("figure3_sessions.csv")
FIGURE_7 = Path(__file__).with_name("figure7_behavior_after_strategy.csv")
TABLE_12 = Path(__file__).with_name("table12_strategy_distance.csv")

SESSIONS, SCORED_SESSIONS, MESSAGES_PER_SESSION = 520, 419, 78
SD_SCORE = 3.95

# Table 2.
LABEL_COUNTS = {
    "restatement": 4553, "reflection_of_feelings": 729, "self_disclosure": 122,
    "inquiring_subjective": 5746, "inquiring_objective": 2424, "affirmation_reassurance": 3279,
    "minimal_encouragement": 3485, "answer": 273, "interpretation": 2209, "confrontation": 141,
    "invite_new_perspectives": 353, "invite_new_actions": 2495, "counselor_other": 3593,
    "giving_information": 15365, "confirming": 3789, "reasonable_request": 908, "extending": 1904,
    "reformulating": 170, "expressing_confusion": 214, "defending": 425,
    "self_criticism_hopelessness": 51, "shifting_topics": 20, "focus_disconnection": 11,
    "sarcastic_answer": 32, "client_other": 3245,
}  # fmt: skip

# Table 5: macro-F1 of the paper's classifiers, on its own private test set.
MACRO_F1 = {"intention": 0.861, "strategy": 0.679, "reaction": 0.721, "behavior": 0.535, "negative": 0.348}  # fmt: skip
BEHAVIORS_LEFT_OUT = ("shifting_topics", "sarcastic_answer", "focus_disconnection")
CODER_KAPPA = {"counselor": 0.67, "client": 0.59}

# Table 10: the edges of the bands of negative share.
BAND_EDGES = (0, 0.012, 0.024, 0.036, 0.048, 0.060, 0.096, 0.240)

# Table 3: mean score and number of sessions where a behavior occurs.
SCORE_WHERE = {
    "expressing_confusion": (16.05, 127), "defending": (15.46, 175),
    "self_criticism_hopelessness": (14.04, 24), "shifting_topics": (14.57, 14),
    "focus_disconnection": (13.25, 4), "sarcastic_answer": (14.40, 10),
    "any_negative": (15.79, 239), "all": (16.14, 419),
}  # fmt: skip

# Table 11: the step at which a behavior enters the lasso. The other two never do.
LASSO_ENTRY = {
    "extending": 1, "giving_information": 2, "confirming": 3, "reformulating": 4, "defending": 4,
    "reasonable_request": 5, "self_criticism_hopelessness": 6, "expressing_confusion": 7,
    "sarcastic_answer": 7,
}  # fmt: skip

# Figure 5, by fifth.
STAGE_CURVES = {
    "challenging_share": (0.056, 0.152, 0.197, 0.255, 0.239),
    "extending_after_challenge": (0.157, 0.220, 0.226, 0.232, 0.172),
    "defending_after_challenge": (0.036, 0.051, 0.054, 0.059, 0.037),
}

# Table 4: extending against defending after a challenge, on the patterns before it.
BEFORE_CHALLENGE = {
    "supporting_positive": 1.3041, "supporting_negative": -9.0643,
    "challenging_positive": 3.7189, "challenging_negative": -7.3665,
}  # fmt: skip
