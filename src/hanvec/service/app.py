"""The FastAPI application. A query route takes one request by GET, or a list of them by POST."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

import anyio
from fastapi import FastAPI, Query, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from hanvec.core.errors import HanvecError
from hanvec.core.validation import resolve_thread_count
from hanvec.service import handlers, review_handlers
from hanvec.service.batching import RequestBatcher
from hanvec.service.expansion import handle_expand
from hanvec.service.middleware import SecurityMiddleware
from hanvec.service.registry import SourceRegistry
from hanvec.service.responses import (
    MAX_BATCH_SIZE,
    describe_error,
    handle_error,
    make_batch_type,
    make_json_response,
)
from hanvec.service.review_routes import register_review_routes
from hanvec.service.schemas import ErrorResponse, SourceSummary

_EXPLORER_DIRECTORY = Path(__file__).with_name("explorer")


class _QueryRoute(NamedTuple):
    """The definition of the route /api/`name`."""

    name: str
    handler: Callable[[SourceRegistry, Any], Any]
    """The annotations of its `request` parameter and its result are the route's schemas."""
    batch_handler: Callable[[SourceRegistry, list[Any]], list[Any]] | None = None
    """A faster handler for several requests. It returns None for those that `handler` must take."""
    accepts_post: bool = True


_QUERY_ROUTES = [
    _QueryRoute("similar", handlers.handle_similar, handlers.handle_similar_batch),
    _QueryRoute("similarity", handlers.handle_similarity),
    _QueryRoute("analogy", handlers.handle_analogy),
    _QueryRoute("vector", handlers.handle_vector),
    _QueryRoute("characters", handlers.handle_characters),
    _QueryRoute("explain", handlers.handle_explain),
    _QueryRoute("synonyms", handlers.handle_synonyms),
    _QueryRoute("expand", handle_expand),
    _QueryRoute("map", handlers.handle_map, accepts_post=False),
    _QueryRoute("queue", review_handlers.handle_queue, accepts_post=False),
    _QueryRoute("pairs", review_handlers.handle_pairs, accepts_post=False),
    _QueryRoute("verdict", review_handlers.handle_verdict, review_handlers.handle_verdict_batch),
]


def _register_query_route(
    app: FastAPI,
    registry: SourceRegistry,
    route: _QueryRoute,
    thread_limiter: anyio.CapacityLimiter,
) -> None:
    """Add the GET and POST operations of `route` to `app`. `thread_limiter` applies to GET."""
    type_hints = get_type_hints(route.handler)
    request_type: Any = type_hints["request"]
    response_type: Any = type_hints["return"]
    batch_type: Any = make_batch_type(request_type)
    batcher = None
    if route.batch_handler:
        batcher = RequestBatcher[Any, Any](partial(route.batch_handler, registry), thread_limiter)

    async def handle_get(request: Annotated[request_type, Query()]) -> Response:
        response = await batcher.submit_request(request) if batcher else None
        if response is None:
            response = await anyio.to_thread.run_sync(
                route.handler, registry, request, limiter=thread_limiter
            )
        return make_json_response(response)

    def handle_post(batch: batch_type) -> Response:
        responses = [item if isinstance(item, ErrorResponse) else None for item in batch]
        indices = [index for index, response in enumerate(responses) if response is None]
        if route.batch_handler:
            results = route.batch_handler(registry, [batch[index] for index in indices])
            for index, result in zip(indices, results, strict=True):
                responses[index] = result
        for index in indices:
            try:
                responses[index] = responses[index] or route.handler(registry, batch[index])
            except HanvecError as error:
                responses[index], _ = describe_error(error)
        return make_json_response(responses)

    path = f"/api/{route.name}"
    description = request_type.__doc__
    app.add_api_route(
        path,
        handle_get,
        methods=["GET"],
        name=route.name,
        description=description,
        response_model=response_type,
    )
    if route.accepts_post:
        app.add_api_route(
            path,
            handle_post,
            methods=["POST"],
            name=f"{route.name}_batch",
            description=f"{description} Returns a result or an error for each of up to "
            f"{MAX_BATCH_SIZE:,} requests.",
            response_model=list[response_type | ErrorResponse],
        )


def create_app(
    registry: SourceRegistry,
    allowed_hosts: Iterable[str],
    render_export: review_handlers.ExportRenderer,
) -> FastAPI:
    """Return the application that serves the sources in `registry` and the explorer.

    `allowed_hosts` are additional names to accept in the Host header; see `SecurityMiddleware`.
    """
    app = FastAPI(
        title="hanvec",
        version=version("hanvec"),
        # Swagger UI and ReDoc are disabled because they load scripts from other origins.
        docs_url=None,
        redoc_url=None,
        responses={422: {"model": ErrorResponse}, "4XX": {"model": ErrorResponse}},
        exception_handlers=dict.fromkeys(
            (HanvecError, HTTPException, RequestValidationError), handle_error
        ),
    )
    app.add_middleware(SecurityMiddleware, allowed_hosts=allowed_hosts)
    # One thread per core: more concurrent searches would only increase each other's latency.
    thread_limiter = anyio.CapacityLimiter(resolve_thread_count(None))
    for route in _QUERY_ROUTES:
        _register_query_route(app, registry, route, thread_limiter)

    # FastAPI derives each OpenAPI operation id from `name`, so the names are part of the API.
    @app.get("/health", name="health")
    async def get_health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/api/sources", name="sources")
    def list_sources() -> list[SourceSummary]:
        return handlers.summarise_sources(registry)

    register_review_routes(app, registry, render_export)
    app.mount("/explorer", StaticFiles(directory=_EXPLORER_DIRECTORY))

    @app.get("/", include_in_schema=False)
    def get_explorer_page() -> Response:
        return Response((_EXPLORER_DIRECTORY / "index.html").read_bytes(), media_type="text/html")

    return app
