"""The server's routes."""

from typing import Any

from fastapi import Depends, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from emoberta_cnn.inference.caching import CachingScorer, ChunkCache
from emoberta_cnn.inference.prediction import predictions, read_turns
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.output.colours import colours
from emoberta_cnn.server.batching import Batcher
from emoberta_cnn.server.classification import LabelScore, PredictRequest
from emoberta_cnn.server.conversations import ConversationAnswer, ConversationRequest
from emoberta_cnn.server.gate import Gate
from emoberta_cnn.server.metrics import Metrics
from emoberta_cnn.server.options import ServerOptions
from emoberta_cnn.server.responses import REFUSALS, json_response, refuse_http, refuse_invalid
from emoberta_cnn.templates import render, script_hash, template_text
from emoberta_cnn.version import __version__

WARM_UP = ["Here is a turn that is plainly in English.", "Und dieser Satz ist eindeutig auf Deutsch."]


def make_app(scorer: Scorer, options: ServerOptions, key: str | None = None) -> FastAPI:
    """Opens every model that `scorer` may need, so that no client waits for a download."""
    scorer.score(read_turns(WARM_UP), len(WARM_UP))
    cache, metrics = ChunkCache(options.cache_mb), Metrics()
    caching, batcher = CachingScorer(scorer, cache), Batcher(metrics.batches.observe)
    metrics.cache_bytes.set_function(lambda: cache.size)
    page, policy = _page(scorer.labels, bool(key))

    app = FastAPIOffline(
        title="emoberta-cnn",
        version=__version__,
        redoc_url=None,
        exception_handlers={HTTPException: refuse_http, RequestValidationError: refuse_invalid},
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it could record a user's text
    )
    app.add_middleware(Gate, options=options, key=key, metrics=metrics)
    # The gate checks the key. This tells the OpenAPI page to ask for it.
    guarded: dict[str, Any] = {"dependencies": [Depends(HTTPBearer(auto_error=False))] if key else []}

    @app.post("/", include_in_schema=False)  # where InferenceClient posts, given the bare address
    @app.post("/predict", response_model=list[LabelScore] | list[list[LabelScore]], responses=REFUSALS, **guarded)
    async def predict(request: PredictRequest) -> Response:
        """Label texts, as Text Embeddings Inference does."""
        turns = request.turns()
        return json_response(request.answer(turns, await batcher.score(scorer, turns)))

    @app.post("/conversations", response_model=ConversationAnswer, responses=REFUSALS, **guarded)
    async def conversations(request: ConversationRequest) -> Response:
        """Label every turn of one conversation. Send it whole each time: only its new turns are encoded."""
        turns = request.turns()
        scores = await batcher.score(caching, turns)
        return json_response({"turns": [each.to_dict() for each in predictions(turns, scores)]})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is ready, at any load."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response, **guarded)
    async def prometheus_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    return app


def _page(labels: list[str], needs_key: bool) -> tuple[str, str]:
    """The page, and a policy under which only its own script runs."""
    script = template_text("server.js")
    digest = script_hash(script)
    shades = dict(zip(labels, colours(labels), strict=True))
    page = render("server.html", script=script, colours=shades, needs_key=needs_key)
    return page, f"default-src 'none'; connect-src 'self'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
