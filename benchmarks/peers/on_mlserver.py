"""An MLServer runtime that goes straight to the pipeline, with no codec in between."""

import scoring
from mlserver import MLModel
from mlserver.types import InferenceResponse


class Runtime(MLModel):
    async def predict(self, payload):
        outputs = scoring.outputs(payload.inputs[0].data.root)
        return InferenceResponse(model_name=self.name, outputs=outputs)
