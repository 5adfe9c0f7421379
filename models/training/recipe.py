"""Rebuild the shipped weights from corpus/recipe.toml: large teachers first, then their students."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from data.boundaries import WEIGHTS as BOUNDARIES
from data.errors import InputError
from data.progress import Progress
from data.sentences import with_sentences
from data.transcript import Session
from models.bases import fetch_base
from models.checksums import digest_of
from models.devices import best_device
from models.labeler import engine_for
from models.manifest import Encoder, Manifest
from models.outputs import Floats
from models.torch_engine import TorchEngine
from models.training.boundaries import boundary_weights
from models.training.calibration import natural_bias
from models.training.corpus import load_corpus, names_matching
from models.training.examples import Lesson, digest_of_lessons, lesson_of, targets_of, unlabelled
from models.training.fit import Schedule, fit, step_reporter
from models.training.losses import label_counts
from models.training.refining import refining_lessons
from models.training.remixing import remixed
from models.training.review_recipe import with_reviewers
from models.training.sealing import sealed
from models.windows import Packer

Plan = dict[str, Any]


def build_from_recipe(
    path: Path, public: Path, out: Path, progress: Progress, encoders_from: Manifest | None = None
) -> Manifest:
    """Finished work stays in `out`/work, so running it again goes on where it stopped.

    With `encoders_from`, only the reviewers are trained.
    """
    try:
        recipe = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} is not a readable recipe. Start from corpus/recipe.toml."
        ) from error
    if encoders_from:
        out.mkdir(parents=True, exist_ok=True)
        for spec in encoders_from.encoders.values():
            (out / spec.file).write_bytes((encoders_from.folder / spec.file).read_bytes())
        manifest = replace(encoders_from, folder=out)
    else:
        build = Build(path.parent, public, out, recipe.get("teachers", {}), progress)
        encoders = {key: build.encoder(key, plan) for key, plan in recipe["encoders"].items()}
        manifest = Manifest(out, recipe["name"], encoders, recipe["trained_on"].strip())
    if names := recipe.get("boundaries"):
        sessions = Build(path.parent, public, out, {}, progress).sessions(names)
        (out / BOUNDARIES.name).write_bytes(boundary_weights(sessions))
    manifest = with_reviewers(manifest, recipe.get("reviewers", {}), path.parent, public, progress)
    manifest.save()
    return manifest


def spec_of(name: str, plan: Plan) -> Encoder:
    return Encoder(plan["base"], plan.get("revision"), file=f"{name}.safetensors", **plan["shape"])


@dataclass(frozen=True)
class Build:
    corpus: Path
    public: Path
    out: Path
    teachers: dict[str, Plan]
    progress: Progress

    def encoder(self, key: str, plan: Plan) -> Encoder:
        spec, reading = spec_of(key, plan), dict(plan["reading"])
        weights = self.weights(key, plan)
        targets = np.concatenate([targets_of(s) for s in self.sessions(plan["corpus"])])
        bias = natural_bias(
            label_counts(targets), reading.pop("toward_natural"), reading.pop("toward_common")
        )
        spec = replace(spec, label_bias=bias, **reading)
        if refining := plan.get("refining"):
            spec = replace(spec, context=refining["context"])
            weights = self.refined(spec, weights, refining)
        (self.out / spec.file).write_bytes(weights.read_bytes())
        return sealed(spec, self._base(spec), self.out, targets)

    def refined(self, spec: Encoder, start: Path, plan: Plan) -> Path:
        path, base = self.out / "work" / f"refined-{spec.file}", self._base(spec)
        if not path.exists():
            self.progress(f"Reading with {spec.file} as it is", 0.0)
            engine = engine_for(base, replace(spec, sha256=digest_of(start)), start)
            packer = Packer(base, spec.window, spec.context)
            lessons = refining_lessons(
                plan, lambda x: engine.run(packer.pack(x.lines)), self.corpus, self.public
            )
            self._fit(spec, lessons, plan, start, path)
        return path

    def weights(self, name: str, plan: Plan) -> Path:
        spec = spec_of(name, plan)
        path = self.out / "work" / spec.file
        if not path.exists():
            self._fit(spec, self.lessons(plan), plan, None, path)
        return path

    def _fit(
        self, spec: Encoder, lessons: list[Lesson], plan: Plan, start: Path | None, out: Path
    ) -> None:
        out.parent.mkdir(parents=True, exist_ok=True)
        fit(
            self._base(spec),
            spec,
            lessons,
            Schedule(**plan["schedule"]),
            start_from=start,
            out=out,
            device=best_device(),
            report=step_reporter(out.stem, self.progress),
        )

    def sessions(self, patterns: list[str]) -> list[Session]:
        return [
            with_sentences(session)
            for pattern in patterns
            for name in names_matching(self.corpus, pattern)
            for session in load_corpus(self.corpus, name, self.public)
        ]

    def lessons(self, plan: Plan) -> list[Lesson]:
        originals = [lesson_of(session) for session in self.sessions(plan["corpus"])]
        if not plan.get("teachers"):
            return originals
        conversations = [lesson.lines for lesson in originals]
        remixes = [
            [unlabelled(lines) for lines in remixed(conversations, seed)]
            for seed in range(plan["remixes"])
        ]
        return [
            lesson
            for lessons in (originals, *remixes)
            for lesson in self._taught(lessons, plan["teachers"])
        ]

    def _taught(self, lessons: list[Lesson], teachers: list[str]) -> list[Lesson]:
        logits = np.mean([self._logits(name, lessons) for name in teachers], axis=0)
        parts = np.split(logits, np.cumsum([len(lesson.lines) for lesson in lessons])[:-1])
        return [replace(lesson, taught=part) for lesson, part in zip(lessons, parts, strict=True)]

    def _logits(self, teacher: str, lessons: list[Lesson]) -> Floats:
        plan = self.teachers[teacher]
        spec, weights = spec_of(teacher, plan), self.weights(teacher, plan)
        path = weights.with_suffix(f".{digest_of_lessons(lessons)}.npy")
        if not path.exists():
            self.progress(f"Reading with the teacher {teacher}", 0.0)
            base = self._base(spec)
            packer = Packer(base, spec.window, spec.context)
            windows = [window for lesson in lessons for window in packer.pack(lesson.lines)]
            partial = path.with_suffix(".partial.npy")
            np.save(partial, TorchEngine(base, spec, weights, best_device()).run(windows))
            partial.replace(path)
        return np.asarray(np.load(path))

    def _base(self, spec: Encoder) -> Path:
        return fetch_base(spec.base, spec.revision, self.progress)
