"""FastAPI with typed bodies, over a scikit-learn pipeline or an ONNX model."""

import orjson
import pipeline_scorer as scorer
from fastapi import FastAPI, Request, Response
from typing_extensions import TypedDict

_kind = int | None if scorer.MODEL == "cancer" else str
Item = TypedDict("Item", dict.fromkeys(scorer.FIELDS, _kind))


class Batch(TypedDict):
    items: list[Item]


async def _read_json(request):
    return orjson.loads(await request.body())


Request.json = _read_json
app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False})


def reply(content):
    return Response(orjson.dumps(content), media_type="application/json")


# The routes are async because a thread gains nothing on one core, and the hop costs.
@app.post(f"/predict/{scorer.MODEL}")
async def single(item: Item):
    return reply(scorer.predictions([item])[0])


@app.post(f"/predict/{scorer.MODEL}/batch")
async def many(batch: Batch):
    return reply({"predictions": scorer.predictions(batch["items"])})
