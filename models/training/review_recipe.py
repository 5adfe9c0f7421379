"""Add reviewers to a model, as the recipe describes them."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file

from data.language import language_of
from data.progress import Progress
from models.checksums import digest_of
from models.devices import limit_threads
from models.labeler import Labeler
from models.manifest import Manifest, Reviewing
from models.reviewing.inputs import inputs_of
from models.reviewing.outputs import SENTENCE_OUTPUTS, TURN_OUTPUTS
from models.training import review_fit
from models.training.corpus import names_matching
from models.training.readings import load_readings


def with_reviewers(
    manifest: Manifest, plans: dict[str, Any], corpus: Path, public: Path, progress: Progress
) -> Manifest:
    """Writes their files into the model's folder."""
    limit_threads()
    labeler, reviewers = Labeler(replace(manifest, reviewers={})), {}
    for key, plan in plans.items():
        path = manifest.folder / f"{key}-reviewer.safetensors"
        tensors = _trained(labeler, key, plan, corpus, public, progress)
        names = {"sentences": json.dumps(SENTENCE_OUTPUTS), "turns": json.dumps(TURN_OUTPUTS)}
        save_file({name: np.ascontiguousarray(x) for name, x in tensors.items()}, path, names)
        reviewers[key] = Reviewing(path.name, digest_of(path), **plan["reading"])
    return replace(manifest, reviewers=reviewers)


def _trained(
    labeler: Labeler, key: str, plan: dict[str, Any], corpus: Path, public: Path, progress: Progress
) -> dict[str, Any]:
    lessons = [
        (session, reading, weight, name)
        for pattern, weight in plan["corpus"].items()
        for name in names_matching(corpus, pattern)
        for session, reading in load_readings(corpus, name, public)
        if labeler.manifest.key_for(language_of(session)) == key
    ]
    encoded = []
    for done, (session, *_) in enumerate(lessons):
        progress(f"Encoding for the {key} reviewer", done / len(lessons))
        encoded.append(labeler.encoded(session)[1:])
    sample = np.concatenate([vectors[::3] for _, vectors in encoded])
    centre, projection = review_fit.projection_of(sample, plan["components"])
    spec = labeler.manifest.encoders[key]
    examples = [
        review_fit.example_of(
            lesson[0],
            inputs_of(lesson[0], logits, (vectors - centre) @ projection, spec),
            *lesson[1:],
        )
        for lesson, (logits, vectors) in zip(lessons, encoded, strict=True)
    ]
    tensors = {"centre": centre, "projection": projection.astype(np.float16)}
    for part, fit in (("sentences", review_fit.fit_sentences), ("turns", review_fit.fit_turns)):
        schedules = [review_fit.Plan(**x) for x in plan[part] for _ in range(x["members"])]
        for member, schedule in enumerate(schedules):
            progress(f"Training the {key} reviewer on {part}", member / len(schedules))
            for name, weights in fit(examples, schedule, member).items():
                tensors[f"{part}/{member}/{name}"] = weights.astype(np.float16)
    return tensors
