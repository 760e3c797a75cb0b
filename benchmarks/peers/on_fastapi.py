"""FastAPI with typed bodies, over a scikit-learn pipeline or an ONNX model."""

import orjson
import scoring
from fastapi import FastAPI, Request, Response
from typing_extensions import TypedDict

_kind = int | None if scoring.MODEL == "cancer" else str
Item = TypedDict("Item", dict.fromkeys(scoring.FIELDS, _kind))


class Batch(TypedDict):
    items: list[Item]


async def _read_json(request):
    return orjson.loads(await request.body())


Request.json = _read_json
app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False})


def reply(content):
    return Response(orjson.dumps(content), media_type="application/json")


# The routes are async because a thread gains nothing on one core, and the hop costs.
@app.post(f"/predict/{scoring.MODEL}")
async def single(item: Item):
    return reply(scoring.predictions([item])[0])


@app.post(f"/predict/{scoring.MODEL}/batch")
async def objects(batch: Batch):
    return reply({"predictions": scoring.predictions(batch["items"])})


@app.post(f"/v2/models/{scoring.MODEL}/infer")
async def tensors(request: Request):
    return reply({"outputs": scoring.outputs((await request.json())["inputs"][0]["data"])})
