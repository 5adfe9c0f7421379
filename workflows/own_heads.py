"""Train a head for a researcher's own scheme on the frozen encoder, and code sessions with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from data.errors import InputError, TooLittleData
from data.i18n import t
from data.language import language_of
from data.own_scheme import OwnScheme
from data.progress import Progress, quietly
from data.store.jobs import Claim, Job, Report, Step
from data.study import own_code
from data.transcript import OwnCode, Sentence, Session, Turn
from models.heads import Head, fit_one_of
from models.outputs import Floats
from workflows import jobs
from workflows.labelling import active_labeler
from workflows.own_codes import coded_keys, scheme_named, with_code
from workflows.workspace import Workspace

APPLY = "apply own codes"
FEWEST_CODED = 30
_FOLDS, _TURNS_OF_CONTEXT = 5, 2


class Accuracy(msgspec.Struct):
    """On sentences that the head was not trained on."""

    encoder: str
    sentences: int
    accuracy: float
    kappa: float
    # That of always giving the speaker's commonest code.
    baseline: float
    by_session: bool


class Trained(msgspec.Struct):
    labeler: str
    codes: list[str]
    accuracies: list[Accuracy]
    # In safetensors, by encoder.
    weights: bytes


@dataclass(frozen=True)
class _Example:
    session: str
    vector: Floats
    code: int
    allowed: list[bool]


def trained(workspace: Workspace, scheme: OwnScheme) -> Trained | None:
    stored = workspace.store.clinic.setting(f"head for {scheme.name}")
    return msgspec.json.decode(stored, type=Trained) if stored else None


def train_head(
    workspace: Workspace, sessions: pd.DataFrame, scheme: OwnScheme, progress: Progress = quietly
) -> Trained:
    """One for each encoder that has enough coded sentences."""
    examples: dict[str, list[_Example]] = {}
    keys = coded_keys(sessions, scheme)
    for done, (key, session) in enumerate(workspace.read(keys, "read for training")):
        progress(t("Reading the coded sentences"), done / len(keys))
        encoder = active_labeler().manifest.key_for(language_of(session))
        examples.setdefault(encoder, []).extend(_examples(key, session, scheme))
    enough = {
        name: x
        for name, x in examples.items()
        if len(x) >= FEWEST_CODED and len({y.code for y in x}) > 1
    }
    if not enough:
        raise TooLittleData(
            "Training needs {least} coded sentences in one language, with more than one code. There are {count}.",
            least=FEWEST_CODED,
            count=max(map(len, examples.values()), default=0),
        )
    weights = {name: np.ascontiguousarray(_fitted(x).weights) for name, x in enough.items()}
    accuracies = [_held_out(name, x) for name, x in enough.items()]
    result = Trained(
        active_labeler().manifest.version, list(scheme.codes), accuracies, save(weights)
    )
    workspace.store.clinic.set_setting(
        f"head for {scheme.name}", msgspec.json.encode(result).decode(), workspace.viewer.name
    )
    return result


def apply_head(
    workspace: Workspace, key: str, scheme: OwnScheme, progress: Progress = quietly
) -> None:
    head, labeler = trained(workspace, scheme), active_labeler()
    if head is None or head.labeler != labeler.manifest.version:
        raise InputError("This scheme has no head for the model in use. Train one.")
    before = workspace.session(key, "read for relabelling")
    encoder, _, vectors = labeler.encoded(before, progress, in_background=True)
    if (weights := load(head.weights).get(encoder)) is None:
        raise InputError(
            "Too few sentences in this session's language are coded. Code some, and train again."
        )
    guesses = {}
    for (number, turn, s), chances in zip(
        _placed(before), Head(weights).chances(vectors) if len(vectors) else (), strict=True
    ):
        own = {
            x: p
            for x, p in zip(head.codes, chances.tolist(), strict=True)
            if x in scheme.codes_of(turn.role)
        }
        if total := sum(own.values()):
            best = max(own, key=own.__getitem__)
            guesses[number, turn.role, s.start, s.end] = OwnCode(
                scheme.name, best, confidence=round(own[best] / total, 3)
            )

    def add(current: Session) -> Session:
        return current.with_turns(
            replace(
                turn,
                sentences=tuple(
                    with_code(s, guesses.get((n, turn.role, s.start, s.end)))
                    for s in turn.sentences
                ),
            )
            for n, turn in enumerate(current.turns)
        )

    workspace.change(key, add, "relabelled")


def start_applying(workspace: Workspace, keys: Sequence[str], scheme: OwnScheme) -> Job:
    workspace.viewer.require("read")
    return jobs.submit(workspace, APPLY, [Step(f"{key} {scheme.name}") for key in keys])


def apply_step(workspace: Workspace, claim: Claim, progress: Progress) -> Report:
    key, _, name = claim.payload.partition(" ")
    apply_head(workspace, key, scheme_named(workspace, name), progress)
    return Report("coded")


def _placed(session: Session) -> list[tuple[int, Turn, Sentence]]:
    return [(n, turn, s) for n, turn in enumerate(session.turns) for s in turn.sentences]


def _examples(key: str, session: Session, scheme: OwnScheme) -> list[_Example]:
    """Only the coded turns are encoded, with the turns just before them."""
    names = list(scheme.codes)

    def code_of(sentence: Sentence) -> str | None:
        found = own_code(sentence.own_codes, scheme.name)
        return found.code if found and found.confidence is None else None

    coded = {n for n, _, s in _placed(session) if code_of(s)}
    read = sorted({n - back for n in coded for back in range(_TURNS_OF_CONTEXT + 1) if n >= back})
    part = session.with_turns(session.turns[n] for n in read)
    encoder, _, vectors = active_labeler().encoded(part)
    if encoder != active_labeler().manifest.key_for(language_of(session)):
        vectors = active_labeler().encoded(part := session)[2]
    return [
        _Example(key, vector, names.index(code), [x in allowed for x in names])
        for (turn, s), vector in zip(part.sentences(), vectors, strict=True)
        if (code := code_of(s)) and code in (allowed := scheme.codes_of(turn.role))
    ]


def _fitted(examples: Sequence[_Example]) -> Head:
    vectors, codes = np.stack([x.vector for x in examples]), np.array([x.code for x in examples])
    return fit_one_of(vectors, codes, len(examples[0].allowed))


def _held_out(encoder: str, examples: Sequence[_Example]) -> Accuracy:
    """Whole sessions are held out where there are enough, since one session's sentences are alike."""
    from sklearn.metrics import cohen_kappa_score
    from sklearn.model_selection import GroupKFold

    sessions = [x.session for x in examples]
    by_session = len(set(sessions)) >= _FOLDS
    groups = sessions if by_session else np.arange(len(examples)) * _FOLDS // len(examples)
    true, allowed = np.array([x.code for x in examples]), np.array([x.allowed for x in examples])
    guessed, commonest = np.zeros((2, len(true)), int)
    for train, test in GroupKFold(_FOLDS).split(true, groups=groups):
        chances = _fitted([examples[n] for n in train]).chances(
            np.stack([examples[n].vector for n in test])
        )
        guessed[test] = np.where(allowed[test], chances, -1).argmax(axis=1)
        commonest[test] = np.where(
            allowed[test], np.bincount(true[train], minlength=allowed.shape[1]), -1
        ).argmax(axis=1)
    scores = (
        (guessed == true).mean(),
        cohen_kappa_score(true, guessed),
        (commonest == true).mean(),
    )
    accuracy, kappa, baseline = (float(np.nan_to_num(x)) for x in scores)
    return Accuracy(encoder, len(true), accuracy, kappa, baseline, by_session)
