"""JSON responses, the conversion of errors to them, and batches whose items fail one by one."""

from collections.abc import Mapping
from typing import Annotated, Any

import orjson
from fastapi import Body, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from starlette.exceptions import HTTPException

from hanvec.core.errors import StoreError, UnknownWordError
from hanvec.service.schemas import ErrorResponse
from hanvec.synonyms.review.records import InvalidVerdictError
from hanvec.synonyms.review.store import ReviewFileError

MAX_BATCH_SIZE = 1000
_STATUS_AND_CODE_BY_ERROR_TYPE: dict[type, tuple[int, str]] = {
    UnknownWordError: (404, "unknown_word"),
    StoreError: (409, "unwritable"),
    ReviewFileError: (400, "review_file"),
    InvalidVerdictError: (400, "invalid_verdict"),
}
_DEFAULT_STATUS_AND_CODE = 400, "bad_request"


def make_json_response(content: object, status_code: int = 200) -> Response:
    """Return `content`, which may contain dataclasses, as JSON."""
    return Response(orjson.dumps(content), status_code, media_type="application/json")


def _make_error(message: str, code: str) -> ErrorResponse:
    # The message may quote a lone surrogate from the request, which orjson cannot encode.
    return ErrorResponse(message.encode(errors="replace").decode(), code)


def _describe_invalid_field(details: Mapping[str, Any]) -> ErrorResponse:
    field_path = ".".join(map(str, details["loc"])) or "request"
    return _make_error(f"{field_path:.80}: {details['msg']}", "invalid_field")


def describe_error(error: Exception) -> tuple[ErrorResponse, int]:
    """Return the body and the status code for `error`. Of several invalid fields, report one."""
    if isinstance(error, HTTPException):
        return _make_error(error.detail, _DEFAULT_STATUS_AND_CODE[1]), error.status_code
    if isinstance(error, RequestValidationError):
        return _describe_invalid_field(error.errors()[0]), 422
    status_code, code = _STATUS_AND_CODE_BY_ERROR_TYPE.get(type(error), _DEFAULT_STATUS_AND_CODE)
    return _make_error(str(error), code), status_code


async def handle_error(_: Request, error: Exception) -> Response:
    """The application's exception handler."""
    return make_json_response(*describe_error(error))


def _validate_batch_item(value: object, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        return _describe_invalid_field(error.errors()[0])


def make_batch_type(request_type: Any) -> Any:
    """Return the type of a body that lists requests. An invalid item becomes an ErrorResponse."""
    item_type = Annotated[request_type, WrapValidator(_validate_batch_item)]
    return Annotated[list[item_type], Body(max_length=MAX_BATCH_SIZE)]
