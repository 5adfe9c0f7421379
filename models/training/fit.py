"""The training loop. It can be stopped at any point and goes on from its last checkpoint."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from data.progress import Progress
from models.manifest import Encoder
from models.network import Network
from models.training.examples import Batch, Lesson, digest_of_lessons, epochs_of
from models.training.losses import MaskedWordLoss, MomentLoss, SentenceLoss, label_counts
from models.windows import Packer

_CHECKPOINT_SECONDS = 60
_WARM_UP_STEPS, _WARM_UP_SHARE = 30, 0.05
_CPU_PADDING = 24


@dataclass(frozen=True)
class Schedule:
    epochs: int = 3
    learning_rate: float = 6e-4
    # Where the linear decay ends, as a share of the learning rate.
    final_rate: float = 0.0
    # The head's learning rate, as a multiple of the adapters'.
    head_rate: float = 1.0
    batch_tokens: int = 900
    # Passes of masked-word training alone, and its weight as an auxiliary loss afterwards.
    mlm_epochs: int = 0
    mlm_weight: float = 0.0
    # What the labels count for, beside a teacher's logits.
    label_weight: float = 1.0
    seed: int = 0
    # Train only this many blocks from the top, which is quicker. 0 trains all that are adapted.
    top_layers: int = 0


def fit(
    base: Path,
    spec: Encoder,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    *,
    start_from: Path | None,
    out: Path,
    device: str,
    report: Callable[[int, int, float], None],
) -> None:
    """Write trained weights to `out`. `report` is given the step, the total and the loss."""
    torch.manual_seed(schedule.seed)
    packer = Packer(base, spec.window, spec.context)
    # On a CPU, padding costs as much as text. On a GPU, a second batch costs more.
    padding = _CPU_PADDING if device == "cpu" else spec.window
    passes = epochs_of(lessons, packer, schedule.batch_tokens, padding, schedule.seed)
    steps = [
        (epoch >= schedule.mlm_epochs, step)
        for epoch in range(schedule.mlm_epochs + schedule.epochs)
        for step in next(passes)
    ]
    network = Network(base, spec).to(device)
    if start_from:
        network.load(start_from)
    else:
        _standardise(network, [batch for _, step in steps[:8] for batch in step])
    mixed_precision = _mixed_precision(network, device)
    if schedule.top_layers:
        network.body.encoder.layer[: -schedule.top_layers].requires_grad_(False)
    adapters = [p for p in network.body.parameters() if p.requires_grad]
    head = list(network.head.parameters())
    if (moments := lessons[0].moments) is not None:
        # On the network, so that checkpoints hold it. It only shapes the vectors, and is not kept.
        network.moment_loss = MomentLoss(network.head.in_features, moments.shape[1]).to(device)
        head += network.get_submodule("moment_loss").parameters()
    optimiser = torch.optim.AdamW(
        [{"params": adapters}, {"params": head}], betas=(0.9, 0.98), weight_decay=0.05, fused=True
    )
    targets = np.concatenate([lesson.targets for lesson in lessons])
    sentence_loss = SentenceLoss(label_counts(targets), spec.label_bias, torch.device(device))
    word_loss = None
    if schedule.mlm_epochs or schedule.mlm_weight:
        word_loss = MaskedWordLoss(base, packer, torch.device(device))
    settings = repr((spec, schedule, padding, digest_of_lessons(lessons)))
    run = hashlib.sha256(settings.encode()).hexdigest()[:12]
    checkpoint = out.with_suffix(f".{run}.checkpoint")
    saved_at = time.monotonic()
    warm_up_steps = max(min(_WARM_UP_STEPS, len(steps) / 10), _WARM_UP_SHARE * len(steps))
    network.train()
    for layer in network.body.encoder.layer[: -schedule.top_layers]:
        layer.eval()
    for number in range(_resume(checkpoint, network, optimiser), len(steps)):
        supervised, batches = steps[number]
        torch.manual_seed(schedule.seed + number)
        decay = 1 - (1 - schedule.final_rate) * number / len(steps)
        warm_up = min(1.0, (number + 1) / warm_up_steps)
        for group, multiple in zip(optimiser.param_groups, (1, schedule.head_rate), strict=True):
            group["lr"] = schedule.learning_rate * decay * warm_up * multiple
        sentences, total = sum(len(batch.targets) for batch in batches), 0.0
        for batch in batches:
            loss = torch.zeros((), device=device)
            with mixed_precision:
                if supervised:
                    summaries = network.summarise(batch.windows)
                    logits = network.head(summaries).float()
                    if batch.moments is not None:
                        shares = torch.from_numpy(batch.moments).to(device)
                        loss += network.get_submodule("moment_loss")(summaries, shares)
                    targets_here = torch.from_numpy(batch.targets).to(device)
                    loss += schedule.label_weight * sentence_loss(logits, targets_here)
                    if batch.taught is not None:
                        taught = torch.from_numpy(batch.taught).to(device)
                        loss += sentence_loss.against_teacher(logits, taught, targets_here)
                if word_loss and (weight := schedule.mlm_weight if supervised else 1.0):
                    masks = np.random.default_rng([schedule.seed, number])
                    loss += weight * len(batch.targets) * word_loss(network, batch.windows, masks)
            (loss / sentences).backward()
            total += loss.item() / sentences
        torch.nn.utils.clip_grad_norm_(adapters + head, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
            _save_checkpoint(checkpoint, network, optimiser, number + 1)
            saved_at = time.monotonic()
        report(number + 1, len(steps), total)
    if moments is not None:
        del network.moment_loss
    with mixed_precision:
        network.save(out, [w for _, step in steps[-6:] for batch in step for w in batch.windows])
    checkpoint.unlink(missing_ok=True)


def step_reporter(name: str, progress: Progress) -> Callable[[int, int, float], None]:
    return lambda step, steps, loss: progress(
        f"Training {name}: step {step} of {steps}, loss {loss:.2f}", step / steps
    )


def _mixed_precision(network: Network, device: str) -> torch.autocast:
    """bf16 only where the hardware has it: emulated, it is slower than fp32."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        able = torch.cpu.get_capabilities()
        native = device == "cpu" and bool(able.get("avx512_bf16") or able.get("amx_bf16"))
    for module in network.body.modules():
        if native and isinstance(module, torch.nn.Linear):
            module.bfloat16()  # Autocast would convert a frozen weight again on every call.
    return torch.autocast("cuda" if device == "cuda" else "cpu", torch.bfloat16, enabled=native)


@torch.no_grad()
def _standardise(network: Network, batches: list[Batch]) -> None:
    network.eval()
    pooled = torch.cat([network.pool(network.encode(b.windows), b.windows) for b in batches])
    network.centre.copy_(pooled.mean(0))
    spread = pooled.std(0, correction=0)
    network.spread.copy_(2 * (spread + spread.median()) + 1e-3)


def _save_checkpoint(
    path: Path, network: Network, optimiser: torch.optim.Optimizer, done: int
) -> None:
    tensors = {f"network/{name}": value for name, value in network.trained_state().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    partial = path.with_suffix(".partial")
    save_file(tensors | {"run/done": torch.tensor(done)}, partial)
    partial.replace(path)


def _resume(path: Path, network: Network, optimiser: torch.optim.Optimizer) -> int:
    """The number of steps already done."""
    if not path.exists():
        return 0
    parts: dict[str, dict[str, torch.Tensor]] = {}
    for key, value in load_file(path).items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = value.clone()
    network.load_state_dict(parts.pop("network"), strict=False)
    done = int(parts.pop("run")["done"])
    moments = {int(index): values for index, values in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return done
