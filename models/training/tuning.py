"""Fit a labeler to a clinic's own labels, and say whether it is better than the one in use."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from data.errors import InputError, ModelError
from data.folding import folded_code
from data.language import language_of
from data.progress import Progress
from data.transcript import Session
from models.bases import WEIGHTS, check_base, fetch_base
from models.checksums import checksum_of
from models.devices import best_device
from models.labeler import Labeler
from models.manifest import ANY_LANGUAGE, MANIFEST, Encoder, Manifest
from models.training.calibration import with_best_temperature
from models.training.examples import lesson_of, targets_of
from models.training.fit import Schedule, fit, step_reporter
from models.training.sealing import sealed

_FAMILY = ("roberta", "xlm-roberta", "camembert", "bert")


@dataclass(frozen=True)
class Split:
    train: list[Session]
    held_out: list[Session]


def split_by_client(sessions: Sequence[Session], held_out_share: float) -> Split:
    """Of those with labels."""
    labelled = [s for s in sessions if any(sentence.label for _, sentence in s.sentences())]
    split = set_clients_aside(labelled, held_out_share)
    if not split.held_out:
        raise InputError(
            "Training needs labelled sessions of at least two clients, so that one can be held out; "
            "these have {count}. Confirm or correct labels in more sessions.",
            count=int(bool(labelled)),
        )
    return split


def set_clients_aside(sessions: Sequence[Session], share: float) -> Split:
    """A client, or else a group of conversations, is never on both sides. A lone one trains."""

    def rank(session: Session) -> str:
        owner = (
            (session.client and folded_code(session.client))
            or session.group
            or session.fingerprint()
        )
        return hashlib.sha256(owner.encode()).hexdigest()

    owners = sorted({rank(session) for session in sessions})
    held = set(owners[: min(len(owners) - 1, max(1, round(share * len(owners))))])
    return Split(
        [s for s in sessions if rank(s) not in held], [s for s in sessions if rank(s) in held]
    )


def fresh_start(base_name: str, progress: Progress) -> dict[str, Encoder]:
    """Every block of a new base is used, and the top two thirds are adapted."""
    config = json.loads((fetch_base(base_name, None, progress) / "config.json").read_bytes())
    if config.get("model_type") not in _FAMILY or config.get("hidden_act") != "gelu":
        raise ModelError(
            "{name} is not a RoBERTa-family encoder. Choose one that is.", name=base_name
        )
    layers = config["num_hidden_layers"]
    name = str(Path(base_name).resolve()) if Path(base_name).is_dir() else base_name
    window = min(256, config["max_position_embeddings"] - 2)
    spec = Encoder(
        name, None, layers, max(1, layers * 2 // 3), window=window, file="any.safetensors"
    )
    return {ANY_LANGUAGE: spec}


def tune(
    split: Split, start: Manifest, out: Path, schedule: Schedule, progress: Progress
) -> Manifest:
    """An encoder of `start` with no checksum is untrained. One with no sessions is copied."""
    if (out / MANIFEST).exists():
        raise InputError(
            "{folder} already holds a model. Choose another folder with --out.", folder=out
        )
    out.mkdir(parents=True, exist_ok=True)
    count = sum(bool(sentence.label) for s in split.train for _, sentence in s.sentences())
    origin = (
        f"{count:,} labelled sentences in {len(split.train)} of the user's own sessions."
        * bool(count)
    )
    manifest = Manifest(
        out,
        out.name,
        dict(start.encoders),
        f"{origin} {start.trained_on}".strip(),
        dict(start.base_checksums),
    )
    for key, reviewing in start.reviewers.items():
        shutil.copyfile(start.folder / reviewing.file, out / reviewing.file)
        manifest.reviewers[key] = reviewing
    trained = []
    for key, spec in start.encoders.items():
        weights = start.folder / spec.file if spec.sha256 else None
        sessions = [s for s in split.train if start.key_for(language_of(s)) == key]
        if not sessions and weights:
            shutil.copyfile(weights, out / spec.file)
            continue
        base = fetch_base(
            spec.base, spec.revision, progress, checksums=start.base_checksums.get(spec.base)
        )
        manifest.base_checksums[spec.base] = {
            file: checksum_of(base / file) for file in (WEIGHTS, "tokenizer.json")
        }
        if weights:
            check_base(base, spec)
        fit(
            base,
            spec,
            [lesson_of(session) for session in sessions],
            schedule,
            start_from=weights,
            out=out / spec.file,
            device=best_device(),
            report=step_reporter(key, progress),
        )
        manifest.encoders[key] = sealed(
            spec, base, out, np.concatenate([targets_of(session) for session in sessions])
        )
        trained.append(key)
    labeler = Labeler(manifest)
    for key in trained:
        if held := [s for s in split.held_out if start.key_for(language_of(s)) == key]:
            logits = np.concatenate([labeler.logits(session, progress)[1] for session in held])
            targets = np.concatenate([targets_of(session) for session in held])
            manifest.encoders[key] = with_best_temperature(manifest.encoders[key], logits, targets)
    manifest.save()
    return manifest
