"""The layout of the one row of logits that the network gives for each sentence."""

import numpy as np
from numpy.typing import NDArray

from data.taxonomy import LABEL_IDS, LABELS, NO_RISK, RISKS, ROLES, STAGES, TOPICS

Floats = NDArray[np.float32]

RISK_CLASSES = [NO_RISK, *RISKS]
OUTPUT_NAMES = [*LABEL_IDS, *STAGES, *TOPICS, *RISK_CLASSES, "denied"]

LABEL = slice(0, len(LABEL_IDS))
STAGE = slice(LABEL.stop, LABEL.stop + len(STAGES))
TOPIC = slice(STAGE.stop, STAGE.stop + len(TOPICS))
RISK = slice(TOPIC.stop, TOPIC.stop + len(RISK_CLASSES))
DENIED = RISK.stop

# [role, label]: which labels a speaker can have.
ALLOWED = np.array([[label.role == role for label in LABELS.values()] for role in ROLES])
# [label, label]: whether two labels share an intention or a reaction.
SAME_GROUP = np.array(
    [[(a.role, a.group) == (b.role, b.group) for b in LABELS.values()] for a in LABELS.values()]
)
