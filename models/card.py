"""The model card: an evaluation as Markdown, for the docs, the Model page and the terminal."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from data.home import home_folder
from data.i18n import t, translatable
from data.language import MEASURED
from data.reference.paper import MACRO_F1
from data.taxonomy import name_of
from models.manifest import SHIPPED, Manifest

EVALUATION = "evaluation.json"
HEADLINES = {
    "intention": translatable("Intention"),
    "strategy": translatable("Strategy"),
    "reaction": translatable("Reaction"),
    "behavior": translatable("Behavior (nine)"),
    "negative": translatable("Negative reaction"),
}

Evaluation = dict[str, Any]


def own_evaluation_path(manifest: Manifest) -> Path:
    """Where figures from the user's own sessions go. They never replace the shipped model's."""
    if manifest.folder.resolve() == SHIPPED.resolve():
        return home_folder("evaluations") / f"{manifest.version}.json"
    return manifest.folder / EVALUATION


def saved_evaluation(manifest: Manifest, path: Path | None = None) -> Evaluation | None:
    """Only one that was measured on exactly these weights."""
    try:
        evaluation: Evaluation = json.loads((path or manifest.folder / EVALUATION).read_bytes())
        return evaluation if evaluation["model"] == manifest.version else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def set_title(scores: Evaluation) -> str:
    return f"{_plain(t(scores['name']))}, {t(MEASURED.get(scores['language'], 'other'))}"


def model_card(evaluation: Evaluation) -> str:
    parts = [f"# Model card: {evaluation['model']}", "Written by `counselscope evaluate`."]
    for title, body in card_sections(evaluation).items():
        parts += [f"## {title}", body]
    parts.append("## Each label")
    for scores in evaluation["sets"]:
        if "labels" in scores:
            parts += [f"### {set_title(scores)}", label_table(scores), _confusion(scores)]
    return "\n\n".join(parts) + "\n"


def card_sections(evaluation: Evaluation) -> dict[str, str]:
    sets = evaluation["sets"]
    sections = {
        **review_sections(evaluation.get("review")),
        t("How often is a label right?"): "\n\n".join(
            [
                t(
                    "Macro-F1 over the labels that occur, from 0 to 1, on conversations that it was not trained "
                    "on. The paper's figures come from its own private test set, so they are a yardstick and "
                    "not a like-for-like comparison."
                ),
                headline_table(evaluation),
            ]
        ),
        t("Can its confidence be trusted?"): _table(
            [
                t("Test set"),
                t("Calibration error"),
                t("Marked unsure"),
                t("Right when unsure"),
                t("Right otherwise"),
                t("Negative share: model"),
                t("Negative share: test labels"),
            ],
            [
                [
                    set_title(s),
                    *(
                        s.get(key)
                        for key in (
                            "calibration_error",
                            "unsure_share",
                            "accuracy_when_unsure",
                            "accuracy_when_sure",
                            "predicted_negative_share",
                            "true_negative_share",
                        )
                    ),
                ]
                for s in sets
            ],
        ),
    }
    if "transcribers" in evaluation:
        sections[t("Do the figures depend on the transcriber?")] = _transcribers(evaluation)
    if "annomi" in evaluation:
        sections[t("Does it agree with people?")] = _people(evaluation)
    sections[t("Stages, symptom topics and risk cues")] = _further_heads(evaluation)
    sections[t("What was it trained and tested on?")] = _provenance(evaluation)
    return sections


def review_sections(review: Evaluation | None) -> dict[str, str]:
    if not review:
        return {}

    def rate(counts: Sequence[int]) -> str:
        return f"{counts[0] / counts[1]:.0%} ({counts[0]}/{counts[1]})" if counts[1] else "–"

    columns = [review["all"], *review["sets"], review["reader"]]
    plain = {
        "moments": t("Shown moments that a reader also raises, on the same side"),
        "concern": t("The same, for concerns"),
        "strength": t("The same, for strengths"),
        "same_kind": t("Shown moments that a reader also gives the same name"),
        "top_moments": t("Each reader's first two moments that are shown"),
    }
    paired = {
        "cues": t("Turns with a risk cue"),
        "sessions_with_cues": t("Sessions with a risk cue"),
        "children": t("Sessions with a child at risk"),
        "steps": t("Steps for safety, by turn and kind"),
    }
    rows = [[title, *(rate(x[key]) for x in columns)] for key, title in plain.items()]
    rows.insert(
        3, [t("The same passages, placed at random"), *(f"{x['chance']:.0%}" for x in columns)]
    )
    rows += [
        [f"{title}: {word}", *(rate(x[key][side]) for x in columns)]
        for key, title in paired.items()
        for side, word in (("right", t("right")), ("found", t("found")))
    ]
    skills = {"question": t("Open or closed"), "reflection": t("Simple or complex"), "talk": t("Change, sustain or neutral")}  # fmt: skip
    parts = [
        t(
            "What the session page shows, on {count} whole sessions. Each has two independent model-labelled readings, and no clinician's. "
            "Right is what either has, and found is of what both have. The last column scores one against the other. "
            "Most of the KokoroChat sessions were chosen for words of danger. Which moments are shown was settled "
            "with this set's results in view, so those figures may flatter.",
            count=review["all"]["sessions"],
        ),
        _table(["", t("All"), *map(set_title, review["sets"]), t("A second reader")], rows),
        _table(
            [t("Kind of moment"), t("Raised by a reader, on the same side")],
            [[f"`{kind}`", rate(counts)] for kind, counts in review["all"]["kinds"].items()],
        ),
        _table(
            [t("Against AnnoMI's experts, in English"), t("Macro-F1 by turn"), t("Turns")],
            [
                [title, *(review["skills"][key][x] for x in ("f1", "turns"))]
                for key, title in skills.items()
            ],
        ),
    ]
    return {t("How far can the review be trusted?"): "\n\n".join(parts)}


def headline_table(evaluation: Evaluation) -> str:
    right = {"counselor_accuracy": t("Right: counselor"), "client_accuracy": t("Right: client")}
    rows = [
        [set_title(s), f"{s['sentences']:,}", *(s.get(key) for key in (*HEADLINES, *right))]
        for s in evaluation["sets"]
    ]
    paper = [t("The paper, on its own data"), "", *(MACRO_F1[key] for key in HEADLINES), "", ""]
    headings = [t("Test set"), t("Sentences"), *map(t, HEADLINES.values()), *right.values()]
    return _table(headings, [*rows, paper])


def label_table(scores: Evaluation) -> str:
    return _table(
        [t("Label"), t("Precision"), t("Recall"), "F1", t("Test sentences")],
        [
            [name_of(label), row.get("precision"), row.get("recall"), row.get("f1"), row["support"]]
            for label, row in scores["labels"].items()
        ],
    )


def comparison(new: Evaluation, current: Evaluation) -> str:
    rows = [
        [
            set_title(scores),
            name,
            scores["sentences"],
            scores.get("accuracy"),
            *(scores.get(key) for key in HEADLINES),
        ]
        for pair in zip(new["sets"], current["sets"], strict=True)
        for name, scores in zip(("new", "current"), pair, strict=True)
    ]
    return _table(["Test set", "Model", "Sentences", "Accuracy", *HEADLINES.values()], rows)


def _transcribers(evaluation: Evaluation) -> str:
    names = {
        "negative_share": t("Negative reactions"),
        "challenging_share": t("Challenging"),
        "reflections_per_question": t("Reflections per question"),
    }
    rows = [
        [
            set_title(scores),
            name,
            scores[key]["as_typed"],
            *(
                f"{scores[key][x] / scores[key]['as_typed'] - 1:+.0%}"
                for x in ("backchannels", "unpunctuated")
            ),
        ]
        for scores in evaluation["transcribers"]
        for key, name in names.items()
    ]
    headings = [t("As typed"), t("With “mm-hm” between the client's sentences"), t("Without punctuation or capitals")]  # fmt: skip
    return _table([t("Test set"), t("Measure"), *headings], rows)


def _people(evaluation: Evaluation) -> str:
    annomi, ceiling = evaluation["annomi"], evaluation.get("annomi_test_labels", {})
    rows = [
        [
            t("Finds the turns that AnnoMI's experts call reflections (F1)"),
            annomi["reflection_f1"],
            ceiling.get("reflection_f1"),
            t("{n:,} turns", n=annomi["counselor_turns"]),
        ],
        [
            t("Tells AnnoMI's low-quality sessions by negative plus confrontation share (AUC)"),
            annomi["quality_auc"],
            ceiling.get("quality_auc"),
            t(
                "{n} sessions, {low} of them low",
                n=annomi["sessions"],
                low=annomi["low_quality_sessions"],
            ),
        ],
    ]
    rows += [
        [
            t(
                "Negative share against KokoroChat clients' own ratings, {language} (r)",
                language=t(MEASURED.get(language, "other")),
            ),
            found["r"],
            None,
            t("{n:,} sessions", n=found["sessions"]),
        ]
        for language, found in evaluation["ratings"].items()
    ]
    return _table([t("Check"), t("Model"), t("The test labels"), t("Measured on")], rows)


def _further_heads(evaluation: Evaluation) -> str:
    rows = [
        [set_title(s), s.get("stage"), s.get("topics"), s.get("denied")]
        for s in evaluation["sets"] + evaluation.get("interviews", [])
    ]
    parts = [
        _table([t("Test set"), t("Stage, macro-F1"), t("Topics, micro-F1"), t("Denials, F1")], rows)
    ]
    if "cues" in evaluation:
        parts += [
            _table(
                [
                    t("Test set"),
                    t("Suicide and self-harm cues found"),
                    t("By the model alone"),
                    t("False alarms"),
                    t("Texts with, without a cue"),
                ],
                [
                    [
                        set_title(c),
                        c["recall"],
                        c["recall_model_alone"],
                        c["false_alarms"],
                        f"{c['with_cue']}, {c['without_cue']}",
                    ]
                    for c in evaluation["cues"]
                ],
            ),
            t(
                "In the held-out AnnoMI sessions it raised {rate:.2f} flags a session. Some cues are missed, "
                "so a session without a flag is not thereby safe.",
                rate=evaluation["annomi"]["risk_flags_per_session"],
            ),
        ]
    return "\n\n".join(parts)


def _provenance(evaluation: Evaluation) -> str:
    bases = ", ".join(_plain(base) for base in evaluation["encoders"].values())
    parts = [
        t("Encoders: {bases}. Measured on: {device}.", bases=bases, device=evaluation["device"]),
        _plain(t(evaluation["trained_on"])),
    ]
    if "annomi" in evaluation:
        parts.append(
            t(
                "The test sentences are model-labelled too; no clinician has checked them. KokoroChat is typed "
                "role-play by trained counselors, machine-translated from Japanese; low-rated sessions are "
                "over-sampled in its test set, and a few calibration settings were chosen on other "
                "conversations of it. CPsyCoun was written by a language model from case reports. "
                "AnnoMI is spoken motivational interviewing, acted for teaching. Its expert codes, "
                "KokoroChat's ratings and PsySUICIDE's risk labels are people's own. Accuracy on real "
                "clinical sessions, on native Chinese conversation and in any other language is not measured."
            )
        )
    return "\n\n".join(parts)


def _confusion(scores: Evaluation) -> str:
    names = [name_of(label) for label in scores["labels"]]
    numbers = range(1, len(names) + 1)
    rows = [
        [f"{n} {name}", *(count or "" for count in row)]
        for n, name, row in zip(numbers, names, scores["confusion"], strict=True)
    ]
    table = _table(["Test label, by the model's", *map(str, numbers)], rows)
    return f"<details><summary>Confusion matrix</summary>\n\n{table}\n\n</details>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return (
            t("not measured")
            if value is None
            else f"{value:.3f}"
            if isinstance(value, float)
            else str(value)
        )

    lines = [headings, ["---"] * len(headings), *([cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plain(text: str) -> str:
    """A model folder can come from anyone, so its words must not become links or pictures."""
    return re.sub(r"[\[\]<>|`]", "", text)
