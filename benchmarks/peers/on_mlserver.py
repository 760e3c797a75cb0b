"""An MLServer runtime that goes straight to the pipeline, with no codec in between."""

import pipeline_scorer as scorer
from mlserver import MLModel
from mlserver.types import InferenceResponse


class Runtime(MLModel):
    async def predict(self, payload):
        chances = scorer.probabilities(payload.inputs[0].data.root)
        labels = [scorer.LABELS[yes] for yes in (chances[:, 1] >= scorer.THRESHOLD).tolist()]
        flat, rows = chances.ravel().tolist(), len(labels)
        outputs = [
            {"name": "label", "datatype": "BYTES", "shape": [rows], "data": labels},
            {"name": "probabilities", "datatype": "FP64", "shape": [rows, 2], "data": flat},
        ]
        return InferenceResponse(model_name=self.name, outputs=outputs)
