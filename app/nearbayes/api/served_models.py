"""The models that the service holds in memory."""

import logging
from typing import Any

from nearbayes.api.settings import Settings
from nearbayes.core.loading import BUNDLED, PREDICTORS, load_folder, locate
from nearbayes.core.predictor import Predictor

logger = logging.getLogger("nearbayes")
ServedModels = dict[str, Predictor[Any]]


def load_models(settings: Settings) -> ServedModels:
    models = {}
    for name in PREDICTORS:
        folder = locate(name, settings.models)
        model = models[name] = load_folder(folder)
        if (threshold := getattr(settings, f"{name}_threshold")) is not None:
            model.threshold = threshold
        origin = "the bundled one" if folder.parent == BUNDLED else f"from {folder}"
        logger.info("The %s model is version %s, %s", name, model.card.version, origin)
    return models
