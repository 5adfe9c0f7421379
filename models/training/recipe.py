"""Rebuild the shipped weights from corpus/recipe.toml."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data.errors import InputError
from data.transcript import Session
from models.bases import Progress, base_digest, fetch_base
from models.devices import best_device
from models.manifest import Encoder, Manifest, digest_of
from models.training import examples
from models.training.calibration import natural_bias
from models.training.corpus import load_corpus
from models.training.fit import Schedule, fit
from models.training.losses import label_counts


def build_from_recipe(path: Path, public: Path, out: Path, progress: Progress) -> Manifest:
    """Finished stages stay in `out`/stages, so running it again goes on where it stopped."""
    try:
        recipe = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} is not a readable recipe. Start from corpus/recipe.toml."
        ) from error
    load = partial(load_corpus, path.parent, public=public)
    encoders = {
        key: build_encoder(key, plan, load, out, progress)
        for key, plan in recipe["encoders"].items()
    }
    manifest = Manifest(out, recipe["name"], encoders, recipe["trained_on"].strip())
    manifest.save()
    return manifest


def build_encoder(
    key: str,
    plan: dict[str, Any],
    load: Callable[[str], list[Session]],
    out: Path,
    progress: Progress,
) -> Encoder:
    spec = Encoder(plan["base"], plan["revision"], file=f"{key}.safetensors")
    base = fetch_base(spec.base, spec.revision, progress)
    (out / "stages").mkdir(parents=True, exist_ok=True)
    previous = None
    sessions: list[Session] = []
    for number, stage in enumerate(plan["stages"], 1):
        sessions = [session for name in stage["corpus"] for session in load(name)]
        weights = out / "stages" / f"{key}-{number}.safetensors"
        if not weights.exists():
            fit(
                base,
                spec,
                sessions,
                Schedule(**{name: value for name, value in stage.items() if name != "corpus"}),
                start_from=previous,
                out=weights,
                device=best_device(),
                report=step_reporter(f"{key}, stage {number}", progress),
            )
        previous = weights
    assert previous is not None
    (out / spec.file).write_bytes(previous.read_bytes())
    reading = dict(plan["reading"])
    counts = label_counts(np.concatenate([examples.targets_of(session) for session in sessions]))
    bias = natural_bias(counts, reading.pop("toward_natural"), reading.pop("toward_common"))
    return sealed(replace(spec, label_bias=bias, **reading), base, out, sessions)


def step_reporter(name: str, progress: Progress) -> Callable[[int, int, float], None]:
    return lambda step, steps, loss: progress(
        f"Training {name}: step {step} of {steps}, loss {loss:.2f}", step / steps
    )


def sealed(spec: Encoder, base: Path, out: Path, sessions: Sequence[Session]) -> Encoder:
    """Record the checksums, and which of the further heads have now been trained."""
    targets = np.concatenate([examples.targets_of(session) for session in sessions])
    taught = {
        "stage": (targets[:, examples.STAGE] >= 0).sum(),
        "topics": (targets[:, examples.FIRST_TOPIC :] > 0).sum(),
        "denied": (targets[:, examples.DENIED] > 0).sum(),
        "risk": (targets[:, examples.RISK] > 0).sum(),
    }
    heads = [head for head, count in taught.items() if count >= 50 or head in spec.heads]
    return replace(
        spec, sha256=digest_of(out / spec.file), base_digest=base_digest(base), heads=heads
    )
