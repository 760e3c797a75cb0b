"""What `import nearbayes` offers in process: a model, or its scikit-learn pipeline."""

from pathlib import Path
from typing import Any, Literal, overload

from nearbayes.core import loading
from nearbayes.core.answers import Flag
from nearbayes.core.cancer.predictor import CancerPredictor
from nearbayes.core.folder import PIPELINE, read_folder
from nearbayes.core.loading import Location
from nearbayes.core.predictor import Predictor
from nearbayes.core.sms.predictor import SmsPredictor


@overload
def load(name: Literal["cancer"], models: Location = None) -> CancerPredictor: ...
@overload
def load(
    name: Literal["sms"],
    models: Location = None,
    *,
    corrections: Location = None,
    flag: Flag | None = None,
) -> SmsPredictor: ...
@overload
def load(
    name: str, models: Location = None, *, corrections: Location = None, flag: Flag | None = None
) -> Predictor[Any]: ...
def load(
    name: str, models: Location = None, *, corrections: Location = None, flag: Flag | None = None
) -> Predictor[Any]:
    """Load "cancer" or "sms" from `models/name`, or else the bundled one.

    `corrections` names a table of texts and contacts whose labels overrule the sms model's.
    With `flag="scam"`, only scams count as spam, and promotions pass.
    """
    model = loading.load(name, models).flagging(flag)
    if corrections is None:
        return model
    from nearbayes.files.corrections import read_corrections  # slow to import

    return model.corrected_by(read_corrections(Path(corrections)))


def load_pipeline(name: str, models: Location = None) -> Any:
    """The model as a scikit-learn estimator. This unpickles, so name only a folder you trust."""
    import joblib  # from the `train` extra

    folder = loading.locate(name, models).resolve()
    read_folder(folder)  # which refuses a damaged one
    return joblib.load(folder / PIPELINE)
