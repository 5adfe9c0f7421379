"""Train the reviewer's two networks on readings of whole sessions, with the encoder frozen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from data.scheme import CHILDREN, CLIENT, CUES, LAYERS, SKILLS, STEPS, TALK
from data.taxonomy import LABEL_IDS, skills_open_to
from data.transcript import Session
from models.outputs import Floats
from models.reviewing import network
from models.reviewing.inputs import Inputs
from models.reviewing.outputs import SENTENCE_OUTPUTS, TURN_OUTPUTS, columns_of
from models.training.readings import Reading, moment_shares

_UNKNOWN = -1.0


@dataclass(frozen=True)
class Example:
    inputs: Inputs
    # [turn, output]: 1, 0 or unknown.
    of_sentences: Tensor
    of_turns: Tensor | None
    # [sentence, output]: how much a sentence says of its turn's skill or talk.
    shares: Tensor
    weight: float
    # The corpus file that it is from.
    source: str = ""


@dataclass(frozen=True)
class Plan:
    epochs: int
    width: int
    dropout: float
    members: int = 3
    learning_rate: float = 2e-3
    decay: float = 0.1
    # Use only this many of the largest components. 0 uses all.
    components: int = 0
    # Learn only from the files whose names begin so.
    only: str = ""


def projection_of(vectors: Floats, size: int) -> tuple[Floats, Floats]:
    """A centre and a matrix: principal components, with their spreads made half as unequal."""
    centre, spread = vectors.mean(0), vectors.std(0) + 1e-3
    variances, axes = np.linalg.eigh(np.cov((vectors - centre) / spread, rowvar=False))
    reach = variances[-size:].clip(1e-3) ** 0.25
    matrix = axes[:, -size:] / reach / np.sqrt((reach**2).mean()) / spread[:, None]
    return centre, matrix.astype(np.float32)


def example_of(
    session: Session, inputs: Inputs, reading: Reading, weight: float, source: str
) -> Example:
    tensors = Inputs(*map(torch.from_numpy, vars(inputs).values()))
    moments = (
        torch.from_numpy(moment_shares(len(session.turns), reading))
        if "moments" in reading
        else None
    )
    shares = torch.zeros(len(inputs.findings), len(SENTENCE_OUTPUTS))
    shares[:, columns_of(TALK)] = 1
    acts = inputs.findings[:, : len(LABEL_IDS)].argmax(axis=1)
    for place, (turn, sentence) in enumerate(session.sentences()):
        possible = skills_open_to(LABEL_IDS[acts[place]], turn.words_of(sentence))
        shares[place, columns_of(SKILLS)] = 0.01 + torch.tensor(
            [x in possible for x in LAYERS[SKILLS].ids]
        )
    return Example(tensors, _sentence_targets(session, reading), moments, shares, weight, source)


def _sentence_targets(session: Session, reading: Reading) -> Tensor:
    targets = torch.full((len(session.turns), len(SENTENCE_OUTPUTS)), _UNKNOWN)
    is_client = torch.tensor([turn.role == CLIENT for turn in session.turns])

    def give(turn: int, layer: str, code: str) -> None:
        targets[turn, SENTENCE_OUTPUTS.index(f"{layer}/{code}")] = 1

    if "cues" in reading:
        for column in (0, *columns_of(CHILDREN)):
            targets[is_client, column] = 0
        for column in columns_of(STEPS):
            targets[~is_client, column] = 0
    for cue in reading.get("cues", ()):
        targets[cue["turn"], 0], targets[cue["turn"], columns_of(CUES)] = 1, 0
        give(cue["turn"], CUES, min(cue["kinds"], key=LAYERS[CUES].ids.index))
        if LAYERS[CHILDREN].key in cue["kinds"]:
            give(cue["turn"], CHILDREN, LAYERS[CHILDREN].key)
    for step in reading.get("steps", ()):
        give(step["turn"], STEPS, step["step"])
    for layer in (SKILLS, TALK):
        for turn, code in reading.get(layer, ()):
            for rival in LAYERS[layer].rivals_of(code):
                targets[turn, SENTENCE_OUTPUTS.index(f"{layer}/{rival}")] = 0
            give(turn, layer, code)
    return targets


def fit_sentences(examples: Sequence[Example], plan: Plan, seed: int) -> dict[str, Floats]:
    width, out = plan.width, len(SENTENCE_OUTPUTS)
    vectors, findings = (
        x.shape[1] for x in (examples[0].inputs.vectors, examples[0].inputs.findings)
    )
    shapes = {
        "own": (width, width),
        "before": (width, width),
        "hidden_bias": (width,),
        "vectors_out": (vectors, out),
        "findings_out": (findings, out),
    }
    return _fit(examples, shapes, out, _sentence_loss, plan, seed)


def fit_turns(examples: Sequence[Example], plan: Plan, seed: int) -> dict[str, Floats]:
    width = plan.width
    shapes: dict[str, Any] = {
        "places": (examples[0].inputs.places.shape[1], width),
        "whole": (width, width),
    }
    for number, distances in enumerate(network.NEIGHBOURS):
        shapes |= {
            f"round_{number}": (len(distances) * width, width),
            f"round_{number}_bias": (width,),
        }
    whole = [example for example in examples if example.of_turns is not None]
    return _fit(whole, shapes, len(TURN_OUTPUTS), _turn_loss, plan, seed)


def _sentence_loss(weights: network.Weights, example: Example, drop: network.Dropout) -> Tensor:
    """Readers say which turn, not which sentence: a finding is the highest score, a choice a mean."""
    scores, (start, end) = (
        network.sentence_scores(weights, example.inputs, drop),
        example.inputs.turns.T,
    )
    turn_of = torch.repeat_interleave(end - start)[:, None].expand_as(scores)
    pooled = torch.zeros_like(example.of_sentences).scatter_reduce(
        0, turn_of, scores, "amax", include_self=False
    )
    totals, shares = (
        torch.zeros_like(pooled).scatter_add(0, turn_of, x)
        for x in (scores * example.shares, example.shares)
    )
    pooled = torch.where(shares > 0, totals / shares.clamp(min=1e-6), pooled)
    known = example.of_sentences != _UNKNOWN
    return functional.binary_cross_entropy_with_logits(
        pooled[known], example.of_sentences[known], reduction="sum"
    )


def _turn_loss(weights: network.Weights, example: Example, drop: network.Dropout) -> Tensor:
    assert example.of_turns is not None
    scores = network.turn_scores(weights, example.inputs, drop)
    return functional.binary_cross_entropy_with_logits(scores, example.of_turns, reduction="sum")


def _fit(
    examples: Sequence[Example],
    shapes: dict[str, Any],
    outputs: int,
    loss_of: Callable[[network.Weights, Example, network.Dropout], Tensor],
    plan: Plan,
    seed: int,
) -> dict[str, Floats]:
    torch.manual_seed(seed)
    examples = [x for x in examples if x.source.startswith(plan.only)]
    first = examples[0].inputs
    shapes = shapes | {
        "vectors": (first.vectors.shape[1], plan.width),
        "findings": (first.findings.shape[1], plan.width),
        "bias": (plan.width,),
        "out": (plan.width, outputs),
    }
    weights = {
        name: torch.randn(x) * (0.4 / x[0] ** 0.5) * (len(x) - 1) for name, x in shapes.items()
    }
    is_used = torch.arange(len(weights["vectors"]), 0, -1)[:, None] <= (plan.components or np.inf)
    weights["vectors"] *= is_used
    weights["out_bias"] = torch.full((outputs,), -3.0)
    optimiser = torch.optim.AdamW(
        [x.requires_grad_() for x in weights.values()], weight_decay=plan.decay, fused=True
    )
    order = torch.cat([torch.randperm(len(examples)) for _ in range(plan.epochs)]).split(4)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, plan.learning_rate, len(order))

    def drop(values: Tensor) -> Tensor:
        return values * (torch.rand_like(values) > plan.dropout) / (1 - plan.dropout)

    for batch in order:
        for example in (examples[n] for n in batch.tolist()):
            (loss_of(weights, example, drop) * example.weight).backward()
        weights["vectors"].grad *= is_used
        torch.nn.utils.clip_grad_norm_(weights.values(), 200)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return {name: x.detach().numpy() for name, x in weights.items()}
