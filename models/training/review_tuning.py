"""Teach a model's reviewers which passages its users pin, and which suggestions they dismiss."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from data.meeting import PINNED
from data.moments import LEARNED_KINDS
from data.progress import Progress
from data.transcript import Session
from models.checksums import digest_of
from models.labeler import Labeler
from models.manifest import Manifest
from models.reviewing.inputs import Inputs
from models.reviewing.network import turn_scores
from models.reviewing.outputs import TURN_OUTPUTS
from models.reviewing.reviewer import Reviewer

_PASSES, _LEAST_STEPS, _BATCH, _LEARNING_RATE = 15, 50, 16, 5e-4
# What nobody decided on is held to what the reviewer said before, with this weight.
_HOLD = 0.3


def with_decisions(manifest: Manifest, sessions: Sequence[Session], progress: Progress) -> Manifest:
    """Rewrites the reviewers' files in the model's folder."""
    labeler, encoded = Labeler(manifest), []
    for done, session in enumerate(sessions):
        progress("Reading pins and dismissals", done / len(sessions))
        encoded.append((session, *labeler.encoded(session)))
    reviewers = dict(manifest.reviewers)
    for key, spec in manifest.reviewers.items():
        reviewer, path = Reviewer(manifest.folder, spec), manifest.folder / spec.file
        cases = [
            (reviewer.inputs(session, logits, vectors, manifest.encoders[key]), _targets(session))
            for session, own_key, logits, vectors in encoded
            if own_key == key
        ]
        if cases:
            tensors = load_file(path)
            with safe_open(path, "numpy") as file:
                metadata = file.metadata()
            for member, weights in reviewer.members("turns").items():
                tuned = _tuned({name: torch.tensor(x) for name, x in weights.items()}, cases)
                tensors |= {
                    f"turns/{member}/{k}": x.detach().half().numpy() for k, x in tuned.items()
                }
            save_file(tensors, path, metadata)
            reviewers[key] = replace(spec, sha256=digest_of(path))
    return replace(manifest, reviewers=reviewers)


def _targets(session: Session) -> Tensor:
    """[turn, side or kind]: 1, 0, or NaN where nobody decided."""
    targets = torch.full((len(session.turns), len(TURN_OUTPUTS)), np.nan)
    for x in session.meeting.standing.values():
        if x.kind is None or x.kind in LEARNED_KINDS:
            columns = [TURN_OUTPUTS.index(name) for name in (x.side, x.kind) if name]
            targets[x.first_turn : x.last_turn + 1, columns] = float(x.state == PINNED)
    return targets


def _tuned(weights: dict[str, Tensor], cases: Sequence[tuple[Inputs, Tensor]]) -> dict[str, Tensor]:
    torch.manual_seed(0)
    lessons = []
    for arrays, targets in cases:
        inputs = Inputs(*map(torch.from_numpy, vars(arrays).values()))
        before, is_open = turn_scores(weights, inputs).sigmoid(), targets.isnan()
        lessons.append((inputs, before.where(is_open, targets), torch.where(is_open, _HOLD, 1.0)))
    optimiser = torch.optim.Adam([x.requires_grad_() for x in weights.values()], _LEARNING_RATE)
    for _ in range(max(_PASSES, _LEAST_STEPS // math.ceil(len(lessons) / _BATCH))):
        for batch in torch.randperm(len(lessons)).split(_BATCH):
            for inputs, wanted, weight in (lessons[n] for n in batch.tolist()):
                scores = turn_scores(weights, inputs)
                binary_cross_entropy_with_logits(scores, wanted, weight, reduction="sum").backward()
            optimiser.step()
            optimiser.zero_grad()
    return weights
