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
from data.scheme import FURTHER_LAYERS
from data.taxonomy import LABEL_IDS, ROLES
from models import outputs
from models.network import Network
from models.training import examples
from models.training.examples import UNKNOWN
from models.windows import Ints, Packer, Window

# Added to the logits in training only, so that rare labels are learned (Menon et al. 2021).
LOGIT_ADJUSTMENT = 0.3
_COARSE_WEIGHT = 0.3
# A rare layer's codes are on a few sentences in a hundred, so each of those counts for more.
_RARE_WEIGHT = 4.0
_MOMENT_ODDS = -3.5
_MASK_RATE = 0.15
_SOFTENING = 2.0


def label_counts(targets: Ints) -> Ints:
    labels = targets[:, examples.LABEL]
    return np.bincount(labels[labels != UNKNOWN], minlength=len(LABEL_IDS)) + 1


class SentenceLoss:
    """Summed over sentences: the label, its intention or reaction, and every further layer."""

    def __init__(self, counts: Ints, label_bias: dict[str, float], device: torch.device) -> None:
        """A calibrated model goes on learning with the bias that its logits will be read with."""
        adjustment = LOGIT_ADJUSTMENT * np.log(counts / counts.sum())
        if label_bias:
            adjustment = np.array([label_bias.get(label, 0) for label in LABEL_IDS])
        shift = np.where(outputs.ALLOWED, adjustment, -1e4)
        self._shift = torch.tensor(shift, dtype=torch.float32, device=device)
        self._same_group = torch.tensor(outputs.SAME_GROUP, device=device)

    def __call__(self, logits: Tensor, targets: Tensor) -> Tensor:
        scores = logits[:, outputs.LABEL] + self._shift[targets[:, examples.ROLE]]
        labels = targets[:, examples.LABEL]
        in_group = scores.log_softmax(1).masked_fill(~self._same_group[labels], -1e4).logsumexp(1)
        total = cross_entropy(scores, labels, ignore_index=UNKNOWN, reduction="sum")
        total = total - _COARSE_WEIGHT * in_group[labels != UNKNOWN].sum()
        for name, layer in FURTHER_LAYERS.items():
            scores, answers = logits[:, outputs.HEADS[name]], targets[:, examples.COLUMNS[name]]
            weights = scores.new_tensor(
                [_RARE_WEIGHT if layer.is_rare and x != layer.empty else 1.0 for x in layer.classes]
            )
            if layer.choice == "one":
                loss = cross_entropy(
                    scores, answers[:, 0], weights, ignore_index=UNKNOWN, reduction="sum"
                )
            else:
                each = binary_cross_entropy_with_logits(
                    scores, answers.clamp(min=0).float(), reduction="none", pos_weight=weights
                )
                loss = each[answers != UNKNOWN].sum()
            total = total + layer.weight * loss
        return total

    def against_teacher(self, logits: Tensor, taught: Tensor, targets: Tensor) -> Tensor:
        """Distillation (Hinton et al. 2015), on every head but those that are NaN in `taught`."""
        roles = targets[:, examples.ROLE]
        ours, theirs = logits / _SOFTENING, taught / _SOFTENING

        def choice(head: slice, added: Tensor | float = 0.0) -> Tensor:
            wanted = (theirs[:, head] + added).softmax(1)
            return cross_entropy(ours[:, head] + added, wanted, reduction="none")

        total = choice(outputs.LABEL, self._shift[roles] / _SOFTENING)
        for name, layer in FURTHER_LAYERS.items():
            head = outputs.HEADS[name]
            if taught[:, head].isnan().any():
                continue
            if layer.choice == "one":
                loss = choice(head) * (_RARE_WEIGHT if layer.is_rare else 1.0)
            else:
                wanted = theirs[:, head].sigmoid()
                loss = binary_cross_entropy_with_logits(
                    ours[:, head], wanted, reduction="none"
                ).sum(1)
            if layer.qualifies:
                loss = loss * taught[:, outputs.HEADS[layer.qualifies]].amax(1).sigmoid()
            applies = roles.new_tensor([role in layer.roles for role in ROLES])[roles]
            total = total + layer.weight * loss * applies
        return _SOFTENING**2 * total.sum()


class MomentLoss(nn.Module):
    """Whether a sentence lies in a moment, so that its vector keeps what the reviewer needs."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(width, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, summaries: Tensor, shares: Tensor) -> Tensor:
        scores = (summaries @ self.weight).float() + self.bias + _MOMENT_ODDS
        known = shares != UNKNOWN
        return binary_cross_entropy_with_logits(scores[known], shares[known], reduction="sum")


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
