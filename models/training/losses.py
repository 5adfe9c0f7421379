"""What training minimises."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from data.errors import ModelError
from data.taxonomy import CLIENT, LABEL_IDS, RISKS, ROLES
from models import outputs
from models.network import Network
from models.training import examples
from models.training.examples import UNKNOWN
from models.windows import Ints, Packer, Window

# Added to the logits in training only, so that rare labels are learned (Menon et al. 2021).
LOGIT_ADJUSTMENT = 0.3
_COARSE_WEIGHT, _STAGE_WEIGHT, _TOPIC_WEIGHT, _RISK_WEIGHT = 0.3, 0.3, 0.7, 0.7
# Topics and cues are on a few sentences in a hundred, so each of those counts for more.
_RARE_WEIGHT = 4.0
_MASK_RATE = 0.15
_SOFTENING = 2.0


def label_counts(targets: Ints) -> Ints:
    labels = targets[:, examples.LABEL]
    return np.bincount(labels[labels != UNKNOWN], minlength=len(LABEL_IDS)) + 1


class SentenceLoss:
    """Summed over sentences: the label, its intention or reaction, stage, topics and risk."""

    def __init__(self, counts: Ints, label_bias: dict[str, float], device: torch.device) -> None:
        """A calibrated model goes on learning with the bias that its logits will be read with."""
        adjustment = LOGIT_ADJUSTMENT * np.log(counts / counts.sum())
        if label_bias:
            adjustment = np.array([label_bias.get(label, 0) for label in LABEL_IDS])
        shift = np.where(outputs.ALLOWED, adjustment, -1e4)
        self._shift = torch.tensor(shift, dtype=torch.float32, device=device)
        self._risk_weights = torch.tensor([1.0] + [_RARE_WEIGHT] * len(RISKS), device=device)
        self._same_group = torch.tensor(outputs.SAME_GROUP, device=device)

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        def choice(scores: Tensor, column: int, weights: Tensor | None = None) -> Tensor:
            return cross_entropy(
                scores, targets[:, column], weights, ignore_index=UNKNOWN, reduction="sum"
            )

        def yes_or_no(scores: Tensor, answers: Tensor, rare: Tensor | None = None) -> Tensor:
            known = answers != UNKNOWN
            return binary_cross_entropy_with_logits(
                scores[known], answers[known].float(), reduction="sum", pos_weight=rare
            )

        scores = logits[:, outputs.LABEL] + self._shift[targets[:, examples.ROLE]]
        labels, topics = targets[:, examples.LABEL], targets[:, examples.FIRST_TOPIC :]
        in_group = scores.log_softmax(1).masked_fill(~self._same_group[labels], -1e4).logsumexp(1)
        return (
            choice(scores, examples.LABEL)
            - _COARSE_WEIGHT * in_group[labels != UNKNOWN].sum()
            + _STAGE_WEIGHT * choice(logits[:, outputs.STAGE], examples.STAGE)
            + _TOPIC_WEIGHT * yes_or_no(logits[:, outputs.TOPIC], topics, self._risk_weights[-1])
            + _TOPIC_WEIGHT * yes_or_no(logits[:, outputs.DENIED], targets[:, examples.DENIED])
            + _RISK_WEIGHT * choice(logits[:, outputs.RISK], examples.RISK, self._risk_weights)
        )

    def against_teacher(self, logits: Tensor, taught: Tensor, targets: Tensor) -> Tensor:
        """Distillation (Hinton et al. 2015), on every head."""
        roles = targets[:, examples.ROLE]
        is_client, shift = roles == ROLES.index(CLIENT), self._shift[roles]
        ours, theirs = logits / _SOFTENING, taught / _SOFTENING

        def choice(head: slice, added: Tensor | float = 0.0) -> Tensor:
            wanted = (theirs[:, head] + added).softmax(1)
            return cross_entropy(ours[:, head] + added, wanted, reduction="none")

        def yes_or_no(head: slice | int) -> Tensor:
            wanted = theirs[:, head].sigmoid()
            return binary_cross_entropy_with_logits(ours[:, head], wanted, reduction="none")

        has_topic = taught[:, outputs.TOPIC].amax(1).sigmoid()
        return (
            _SOFTENING**2
            * (
                choice(outputs.LABEL, shift / _SOFTENING)
                + _STAGE_WEIGHT * choice(outputs.STAGE)
                + _TOPIC_WEIGHT * yes_or_no(outputs.TOPIC).sum(1)
                + _TOPIC_WEIGHT * yes_or_no(outputs.DENIED) * has_topic * is_client
                + _RARE_WEIGHT * _RISK_WEIGHT * choice(outputs.RISK) * is_client
            ).sum()
        )


class MaskedWordLoss:
    """The paper's masked-language-model objective, through the base's own frozen word head."""

    def __init__(self, base: Path, packer: Packer, device: torch.device) -> None:
        whole = transformers.AutoModelForMaskedLM.from_pretrained(
            base, dtype=torch.float32, use_safetensors=True, local_files_only=True
        )
        head: nn.Module = whole.lm_head if hasattr(whole, "lm_head") else whole.cls
        self._head = head.requires_grad_(False).to(device)
        masks = (packer.tokenizer.token_to_id(token) for token in ("<mask>", "[MASK]"))
        self._mask: int = next((mask for mask in masks if mask is not None), UNKNOWN)
        if self._mask == UNKNOWN:
            raise ModelError("This base has no mask token. Train without the --mlm options.")

    def __call__(
        self, network: Network, windows: Sequence[Window], chance: np.random.Generator
    ) -> Tensor:
        """The mean over the masked tokens."""
        masked, rows, places, answers = [], [], [], []
        for row, window in enumerate(windows):
            words = np.concatenate([np.arange(*span) for span in window.spans])
            hidden = chance.choice(words, max(1, round(_MASK_RATE * len(words))), replace=False)
            ids = window.ids.copy()
            ids[hidden] = self._mask
            masked.append(replace(window, ids=ids))
            rows += [row] * len(hidden)
            places += hidden.tolist()
            answers += window.ids[hidden].tolist()
        guesses = self._head(network.encode(masked)[rows, places])
        return cross_entropy(guesses.float(), torch.tensor(answers, device=guesses.device))
