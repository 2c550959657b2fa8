"""The routes that save verdicts and download the export."""

from typing import Annotated, Any

from fastapi import FastAPI, Query, Response

from hanvec.core.errors import HanvecError
from hanvec.service.registry import SourceRegistry
from hanvec.service.responses import describe_error, make_batch_type, make_json_response
from hanvec.service.review_handlers import ExportRenderer, handle_download, handle_reviews
from hanvec.service.review_schemas import DownloadRequest, ReviewRequest, SaveResponse
from hanvec.service.schemas import ErrorResponse

_FILENAME_BY_FORMAT = {"solr": "synonyms.txt", "tsv": "synonyms.tsv"}


def register_review_routes(
    app: FastAPI, registry: SourceRegistry, render_export: ExportRenderer
) -> None:
    """Add /api/review and /api/export to `app`."""
    batch_type: Any = make_batch_type(ReviewRequest)

    @app.put("/api/review", name="review", response_model=SaveResponse)
    def put_review(request: ReviewRequest) -> Response:
        """Save a verdict. If the pair has changed since `revision`, the status is 409."""
        (response,) = handle_reviews(registry, [request])
        if isinstance(response, HanvecError):
            raise response
        if response.status == "conflict" and (current := response.current):
            message = (
                f"the verdict changed to {current.verdict} after revision {request.revision!r}; "
                f"to replace it, send revision {current.revision!r}"
            )
            return make_json_response(
                {"error": message, "code": "conflict", "current": current}, 409
            )
        return make_json_response(response)

    @app.post("/api/review", name="review_batch", response_model=list[SaveResponse | ErrorResponse])
    def post_reviews(batch: batch_type) -> Response:
        """Save several verdicts in one write, and return a result or an error for each."""
        requests = [item for item in batch if isinstance(item, ReviewRequest)]
        responses = (
            describe_error(response)[0] if isinstance(response, HanvecError) else response
            for response in handle_reviews(registry, requests)
        )
        return make_json_response(
            [next(responses) if isinstance(item, ReviewRequest) else item for item in batch]
        )

    @app.get("/api/export", name="export", response_class=Response)
    def get_export(request: Annotated[DownloadRequest, Query()]) -> Response:
        """Download the file that `hanvec export` writes."""
        disposition = f'attachment; filename="{_FILENAME_BY_FORMAT[request.format]}"'
        return Response(
            handle_download(registry, request, render_export),
            media_type="text/plain",
            headers={"content-disposition": disposition},
        )
