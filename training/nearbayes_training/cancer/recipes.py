"""The two cytology recipes, from samples to a model with its card."""

from functools import partial

import numpy as np

from nearbayes.core.cancer.inputs import BARE_NUCLEI, SCORE_NAMES
from nearbayes.core.cancer.predictor import FEATURES
from nearbayes.core.errors import NearbayesError
from nearbayes.core.folder import Source
from nearbayes_training.cancer.estimators import CytologyClassifier, NeighbourClassifier
from nearbayes_training.cancer.evaluation import FOLDS, Fit, cross_validate, summarise
from nearbayes_training.cancer.samples import WISCONSIN, Samples, wisconsin
from nearbayes_training.cancer.search import (
    MIN_PATIENTS,
    WITHOUT_BARE_NUCLEI,
    patients_in_rarer_class,
    search,
    sensitive_threshold,
)
from nearbayes_training.export import TrainedModel
from nearbayes_training.fingerprints import fingerprint_of


def fit_tuned(samples: Samples, sensitivity: float | None = None) -> CytologyClassifier:
    samples = samples.canonical()
    settings = search(samples).chosen.settings
    model = CytologyClassifier(
        NeighbourClassifier(**settings),
        NeighbourClassifier(**settings).set_params(columns=WITHOUT_BARE_NUCLEI),
    ).fit(samples.scores, samples.labels, samples.patients)
    model.threshold = sensitive_threshold(model.views_[0], sensitivity)
    return model


def fit_textbook(samples: Samples) -> CytologyClassifier:
    samples = samples.canonical()
    knn = NeighbourClassifier(k=3, p=2, scaling="standard", weighting="vote", textbook=True)
    return CytologyClassifier(knn, knn).fit(samples.scores, samples.labels, samples.patients)


RECIPES: dict[str, Fit] = {"tuned": fit_tuned, "textbook": fit_textbook}


def train_cancer(
    recipe: str, own: Samples | None = None, repeats: int = 1, sensitivity: float | None = None
) -> TrainedModel:
    """Train on the Wisconsin rows, or on a user's `own` in their place."""
    fit = RECIPES[recipe]
    if sensitivity is not None:
        if recipe != "tuned" or not 0 < sensitivity < 1:
            raise NearbayesError("A sensitivity is above 0 and below 1, and needs the tuned recipe")
        fit = partial(fit_tuned, sensitivity=sensitivity)
    samples = (wisconsin() if own is None else own).canonical()
    if (fewest := patients_in_rarer_class(samples)) < MIN_PATIENTS:
        raise NearbayesError(
            f"Training needs at least {MIN_PATIENTS} benign and {MIN_PATIENTS} malignant "
            f"patients, and one class has {fewest}"
        )
    held_out = cross_validate(fit, samples, repeats)
    model = fit(samples)
    settings = model.complete.get_params()
    settings["scores"] = [SCORE_NAMES[column] for column in settings.pop("columns")]
    del settings["textbook"]
    if sensitivity is not None:
        settings["sensitivity"] = sensitivity
    private = Source(name="Your own samples", rows=len(samples), credit="", licence="private")
    source = (WISCONSIN if own is None else private).model_copy()
    scores = (row.tolist() for row in samples.scores.astype(float))
    source.fingerprint = fingerprint_of(scores, map(str, samples.labels))
    method = f"{repeats} x nested {FOLDS}-fold cross-validation, grouped by patient"
    if len(held_out.samples) < repeats * len(samples):
        method += ", stopped once enough rows were tested"
    card = {
        "name": "cancer",
        "recipe": recipe,
        "features": FEATURES,
        "threshold": model.threshold,
        "parameters": settings,
        "data": [source],
        "training_rows_public": own is None,
        "quality": {"held_out": {"method": method, **summarise(held_out)}},
        "intended_use": "Research and teaching. This is not a diagnostic device.",
        "limits": _limits(recipe, samples, own is None),
    }
    probes = np.tile(samples.at_most(1000).scores, (2, 1))
    probes[len(probes) // 2 :, BARE_NUCLEI] = np.nan
    return TrainedModel(model, model.arrays(), card, probes)


def _limits(recipe: str, samples: Samples, is_wisconsin: bool) -> list[str]:
    limits = [
        f"Probabilities assume the training rows' {samples.malignant.mean():.0%} rate of "
        "malignancy. Where cancer is rarer they are too high.",
        "Scores are a person's judgement. Another laboratory's may differ, so evaluate the model "
        "on your own samples first.",
    ]
    if is_wisconsin:
        limits.append("The samples come from one hospital and one physician, in 1989-91.")
    if recipe == "textbook":
        limits.append(
            "A baseline. Its votes are not calibrated, and it fills a missing bare_nuclei with "
            "the commonest score, which leans toward benign."
        )
    return limits
