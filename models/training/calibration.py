"""Make a trained encoder's confidence mean what it says."""

from dataclasses import replace

import numpy as np

from data.reference.paper import LABEL_COUNTS
from data.taxonomy import LABEL_IDS, ROLES
from models import outputs
from models.decoding import label_probabilities
from models.manifest import Encoder
from models.outputs import Floats
from models.training import examples
from models.windows import Ints


def natural_bias(
    train_counts: Ints, toward_natural: float, toward_common: float
) -> dict[str, float]:
    """Shift the logits from the corpus's label mix toward that of the paper's real sessions.

    Written dialogues hold far more resistance than real ones. `toward_common` gives back some of
    the advantage that rare labels were given in training.
    """

    def log_shares(counts: Ints) -> Floats:
        totals = (outputs.ALLOWED @ counts) @ outputs.ALLOWED
        return np.asarray(np.log(counts / totals))

    trained, natural = (
        log_shares(train_counts),
        log_shares(np.array([LABEL_COUNTS[x] for x in LABEL_IDS])),
    )
    bias = toward_natural * (natural - trained) + toward_common * trained
    return {label: round(float(value), 3) for label, value in zip(LABEL_IDS, bias, strict=True)}


def with_best_temperature(spec: Encoder, logits: Floats, targets: Ints) -> Encoder:
    """Temperature scaling (Guo et al. 2017) on sentences that were not trained on."""
    known = targets[:, examples.LABEL] != examples.UNKNOWN
    roles = [ROLES[role] for role in targets[known, examples.ROLE]]

    def surprise(candidate: Encoder) -> float:
        chances = label_probabilities(logits[known], roles, candidate)
        return float(
            -np.log(chances[np.arange(len(roles)), targets[known, examples.LABEL]] + 1e-9).sum()
        )

    if len(roles) < 100:
        return spec
    return min((replace(spec, temperature=step / 20) for step in range(12, 51)), key=surprise)
