"""A methods paragraph for a paper: the data, the model and its accuracy, the filters and the seeds."""

from importlib.metadata import PackageNotFoundError, version

from analytics.caseload import Caseload
from analytics.corrected import Checks
from analytics.outcomes import outcome_of
from analytics.resampling import RESAMPLES
from data.i18n import speaking
from data.instruments import SCORE, measure_title
from data.language import MEASURED
from data.reference import paper
from models.card import saved_evaluation
from models.choice import available_models
from models.manifest import SHIPPED, Manifest
from workflows.selection import Selection, model_versions


def methods_paragraph(caseload: Caseload, selection: Selection | None = None) -> str:
    sentences, count, clients = caseload.sentences, len(caseload), caseload.client_count
    kind = "invented " * bool(caseload.sessions.invented.any())
    versions = ", ".join(model_versions(caseload)) or "none: the labels came with the files"
    with speaking("en"):
        outcome = (
            "the client's rating"
            if (name := outcome_of(caseload)) == SCORE
            else measure_title(name)
        )
    parts = [
        f"{count:,} {kind}session{'s' * (count != 1)} ({len(sentences):,} sentences) {'was' if count == 1 else 'were'} labelled in "
        f"CounselScope{_release()} with the scheme of {paper.CITATION}",
        f"Filters: {selection.in_words()}." if selection else "",
        f"The labels come from a fine-tuned RoBERTa encoder (model version: {versions}), and "
        f"{sentences['is_reviewed'].sum():,} of them were given, confirmed or corrected by a reviewer"
        f"{'; only those were counted' * caseload.reviewed_only}.",
        *_accuracy(caseload),
        "The unit is the act, a run of one speaker's sentences with one label. Every distinct strategy of a "
        "counselor's floor was paired with every distinct behavior of the client's next floor or, at lag k, "
        "their k-th; association is given as adjusted residuals and Yule's Q.",
        f"The 95% intervals of shares, means and correlations come from {RESAMPLES} bootstrap resamples of "
        f"clients (n = {clients:,}), and allow for sampling but not for labelling errors.",
        _correction(caseload),
        f"The outcome was {outcome}. The lasso's penalty was chosen by cross-validation grouped by client, and "
        "its R² measured in an outer loop. The next session's outcome was modelled with a random intercept "
        "for each client and a linear trend, with the predictor split into within-client and between-client parts.",
        "Multiple tests were corrected by the method of Benjamini and Hochberg.",
        f"NumPy's default generator was seeded with {clients} for the bootstrap (in any subset, with its number "
        "of clients), and with the seed 0 for folds and permutations.",
        "The associations are not evidence of cause.",
    ]
    return " ".join(filter(None, parts))


def _release() -> str:
    try:
        return f" {version('counselscope')}"
    except PackageNotFoundError:
        return ""


def _accuracy(caseload: Caseload) -> list[str]:
    known = {x.version: x for x in available_models().values() if isinstance(x, Manifest)}
    found = []
    for name in model_versions(caseload):
        evaluation = saved_evaluation(known[name]) if name in known else None
        sets = {
            x["language"]: x
            for x in reversed((evaluation or {}).get("sets", []))
            if "counselor_accuracy" in x
        }
        own = [sets[x] for x in MEASURED if x in sets and x in set(caseload.sessions.language)]
        source = (
            "model-labelled" if name in known and known[name].folder == SHIPPED else "users' own"
        )
        found += [
            f"On a {source} test set ({x['name']}, {MEASURED[x['language']]}, {x['sentences']:,} sentences), the "
            f"accuracy of {name} was {x['counselor_accuracy']:.0%} for strategies and {x['client_accuracy']:.0%} for behaviors."
            for x in own
        ] or [f"The accuracy of {name} has not been measured here."]
    return found


def _correction(caseload: Caseload) -> str:
    if not (checks := Checks(caseload)).is_enough:
        return ""
    return (
        f"A random sample of {checks.size:,} of the {len(checks.rounds):,} rounds (a floor of each speaker) was "
        "checked by a reviewer. The figures named corrected allow for labelling errors by prediction-powered "
        "inference (Angelopoulos et al., 2023), with errors clustered by client."
    )
