"""Where other classifiers beat ours, and where they don't."""

from collections.abc import Iterator

from nearbayes_training.report.page import RATES, measures, paragraph
from nearbayes_training.report.studies import rivals
from nearbayes_training.report.studies.rivals import OURS, SMS_ROWS, Results

_MEASURES = RATES | {"seconds": "CPU seconds a fold"}
_SETTINGS = (
    "The others have fixed, untuned settings and their default cut-off. The time is to fit and "
    "predict in scikit-learn, with our own tuning included; it is not the server's speed."
)


def verdict(found: Results, measure: str) -> str:
    """Names every classifier that beats ours, at the precision that the tables show."""
    scores = {name: round(each[measure], 3) for name, each in found.items()}
    ranked = sorted(scores.items(), key=lambda pair: -pair[1])
    better = ", ".join(f"{name} ({score:.3f})" for name, score in ranked if score > scores[OURS])
    outcome = f"is beaten by {better}" if better else "is beaten by none"
    return f"{RATES[measure]}: ours, at {scores[OURS]:.3f}, {outcome}."


def cancer() -> Iterator[str]:
    found = rivals.on_cancer()
    yield paragraph(f"All get the same folds, grouped by patient. {_SETTINGS}")
    yield measures("Wisconsin samples, held out", found, _MEASURES)
    yield from (paragraph(verdict(found, each)) for each in ("mcc", "recall", "specificity"))
    (_, _), (missed, caught) = found[OURS]["confusion"]
    yield paragraph(
        f"One cancer moves recall by {1 / (missed + caught):.3f}, so small gaps are noise. Ours "
        "sets its threshold to trade specificity for recall, as the others could. What neighbours "
        "add is an answer that points to similar cases, and a warning when there are none."
    )


def sms() -> Iterator[str]:
    found = rivals.on_sms()
    yield paragraph(
        "All get the same features and the same folds, with near-copies in one fold. So that the "
        f"RBF SVM finishes, the rows are a seeded {SMS_ROWS:,} of the training corpus, "
        f"model-written texts among them. {_SETTINGS}"
    )
    yield measures("Texts like the training texts, held out", found, _MEASURES)
    yield from (paragraph(verdict(found, each)) for each in ("mcc", "specificity"))
    transfer = {name: each["transfer"] for name, each in found.items()}
    yield measures("Texts from elsewhere: SmishX, after training without it", transfer)
    yield from (paragraph(verdict(transfer, each)) for each in ("mcc", "specificity"))
    yield paragraph(
        "The second table is nearer to what a service meets, since its callers' texts come from "
        "none of the corpora. It favours ours, whose settings were chosen on that check."
    )
