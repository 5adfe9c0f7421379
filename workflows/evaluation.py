"""Everything that the model card reports, measured on the project's own test sets."""

import json
from collections.abc import Sequence
from pathlib import Path

from data import native
from data.errors import InputError
from data.language import MEASURED, language_of
from data.progress import Progress
from data.transcript import Session
from models.evaluation.review_scores import review_scores, skill_scores
from models.evaluation.scores import Pair, Scores, by_language, cue_scores, predict, score
from models.labeler import Labeler
from models.training.corpus import load_corpus, public_file
from models.training.readings import load_readings
from workflows.expert_checks import against_annomi, against_ratings
from workflows.norms import norms_of
from workflows.reviewing import review_record
from workflows.transcribers import figures_by_transcriber


def evaluate_sessions(
    labeler: Labeler, sessions: Sequence[Session], name: str, progress: Progress
) -> Scores:
    if not any(sentence.label for session in sessions for _, sentence in session.sentences()):
        raise InputError("These sessions have no labelled sentences to score against.")
    return _record(labeler, _sets(name, predict(labeler, sessions, progress)))


def evaluate_suite(
    labeler: Labeler, corpus: Path, public: Path, rated: Sequence[Session], progress: Progress
) -> Scores:
    """`rated` sessions carry their client's rating and this model's labels."""

    def predicted(name: str) -> list[Pair]:
        return predict(
            labeler, load_corpus(corpus, name, public), lambda _, share: progress(name, share)
        )

    annomi = predicted("labels/annomi-test")
    tests = {
        "KokoroChat": predicted("labels/kokorochat-test"),
        "AnnoMI": annomi,
        "CPsyCoun": predicted("labels/cpsycoun-test"),
        "Model-written spoken therapy": predicted("sessions/test-spoken-en"),
    }
    sets = [scores for name, pairs in tests.items() for scores in _sets(name, pairs)]
    rated_in = {x: [session for session in rated if session.language == x] for x in MEASURED}
    cues = [("PsySUICIDE", "zh", "psysuicide-test")]
    cues += [("Model-written excerpts", language, f"test/cues-{language}") for language in MEASURED]
    interviews = [pair for x in MEASURED for pair in predicted(f"test/symptoms-{x}")]
    experts = public_file(public, "annomi", "AnnoMI-full.csv")
    return _record(labeler, sets) | {
        **(
            {"review": evaluate_review(labeler, corpus, public, progress)}
            if labeler.manifest.reviewers
            else {}
        ),
        "annomi": against_annomi(annomi, experts),
        "annomi_test_labels": against_annomi([(gold, gold) for gold, _ in annomi], experts),
        "interviews": [
            {key: scores.get(key) for key in ("name", "language", "stage", "topics", "denied")}
            for scores in _sets("Model-written interviews", interviews)
        ],
        "ratings": {language: against_ratings(x) for language, x in rated_in.items()},
        "norms": {language: norms_of(x) for language, x in rated_in.items()},
        "transcribers": [
            {"name": name, "language": language}
            | figures_by_transcriber(labeler, [gold for gold, _ in pairs])
            for name in ("KokoroChat", "AnnoMI")
            for language, pairs in by_language(tests[name]).items()
        ],
        "cues": [
            {"name": name, "language": language} | cue_scores(predicted(file))
            for name, language, file in cues
        ],
    }


def evaluate_review(labeler: Labeler, corpus: Path, public: Path, progress: Progress) -> Scores:
    """What the page shows of whole sessions, beside one reader's agreement with the other."""
    first, second = (load_readings(corpus, f"review/test-{x}", public) for x in "ab")
    other = {reading["id"]: reading for _, reading in second}
    groups: dict[tuple[str, str], list[tuple[Session, list[Scores]]]] = {}
    for done, (session, reading) in enumerate(first):
        progress("review/test", done / len(first))
        name = "AnnoMI" if reading["id"].startswith("annomi") else "KokoroChat"
        case = labeler.label(session), [reading, other[reading["id"]]]
        groups.setdefault((name, language_of(session)), []).append(case)

    def scored(cases: list[tuple[Session, list[Scores]]], *, of_a_reader: bool = False) -> Scores:
        return review_scores(
            [readers[0] if of_a_reader else review_record(x) for x, readers in cases],
            [readers[of_a_reader:] for _, readers in cases],
            [len(x.turns) for x, _ in cases],
        )

    every = [case for cases in groups.values() for case in cases]
    coded, experts = zip(*load_readings(corpus, "labels/annomi-test", public), strict=True)
    return {
        "all": scored(every),
        "reader": scored(every, of_a_reader=True),
        "sets": [{"name": n, "language": x} | scored(groups[n, x]) for n, x in sorted(groups)],
        "skills": skill_scores(list(map(labeler.label, coded)), experts),
    }


def labelled_by(labeler: Labeler, sessions: Sequence[Session], progress: Progress) -> list[Session]:
    """Those that this model has already labelled are taken as they are."""
    version = [labeler.manifest.version]
    fresh = predict(labeler, [s for s in sessions if s.models != version], progress)
    return [s for s in sessions if s.models == version] + [
        s.with_turns(guess.turns) for s, guess in fresh
    ]


def rated_kokorochat(public: Path) -> list[Session]:
    return native.read_files(
        public_file(public, "kokorochat", f"scored-{x}.jsonl") for x in MEASURED
    )


def _sets(name: str, pairs: Sequence[Pair]) -> list[Scores]:
    return [
        {"name": name, "language": language} | score(group)
        for language, group in by_language(pairs).items()
    ]


def _record(labeler: Labeler, sets: list[Scores]) -> Scores:
    manifest = labeler.manifest
    return {
        "model": manifest.version,
        "device": labeler.device,
        "trained_on": manifest.trained_on,
        "encoders": {key: spec.base for key, spec in manifest.encoders.items()},
        "sets": sets,
    }


def to_json(evaluation: Scores) -> str:
    rounded = json.loads(json.dumps(evaluation), parse_float=lambda text: round(float(text), 4))
    return json.dumps(rounded, ensure_ascii=False)
