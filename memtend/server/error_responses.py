"""Errors as responses: JSON for agents, a page for people."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from memtend import errors
from memtend.errors import GateError, InputError, NotFoundError, TransientError
from memtend.schemas.base import storable
from memtend.server.access import NOT_FOUND
from memtend.server.pages.refusals import refusal_page
from memtend.server.state import state_of

_STATUSES = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    InputError: HTTPStatus.BAD_REQUEST,
    GateError: HTTPStatus.CONFLICT,
    errors.RateLimitError: HTTPStatus.TOO_MANY_REQUESTS,
    TransientError: HTTPStatus.SERVICE_UNAVAILABLE,
}
# What a client raises for the refusals that the server makes by itself.
_RAISED_FOR: dict[int, type[Exception]] = {
    HTTPStatus.UNAUTHORIZED: errors.AccessError,
    HTTPStatus.FORBIDDEN: errors.AccessError,
    HTTPStatus.NOT_FOUND: NotFoundError,
    HTTPStatus.TOO_MANY_REQUESTS: errors.RateLimitError,
}


def is_for_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith(("/v1/", "/metrics"))


def refuse(request: Request, error: Exception) -> Response:
    status, detail = _explained(error)
    if status == HTTPStatus.NOT_FOUND:
        # The library's own message may name the home's path and its other corpora.
        detail = NOT_FOUND
    elif status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        detail = (
            f"A request may have {state_of(request).settings.max_body_bytes:,} bytes. Send less "
            "at a time, or raise `server.max_body_bytes`."
        )

    if is_for_api(request):
        response: Response = JSONResponse(
            {"detail": storable(detail)}, status, _headers_for(error, status)
        )
    else:
        response = refusal_page(request, error, status, detail)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _headers_for(error: Exception, status: int) -> dict[str, str]:
    public = (kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    kind = next(public, _RAISED_FOR.get(status, InputError))
    again = {"Retry-After": "1"} if isinstance(error, errors.BusyError) else {}
    return {errors.HEADER: kind.__name__, **again}


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        # FastAPI's own answer would quote the input, which is users' text.
        problems = (
            f"{'.'.join(map(str, problem['loc']))[:200]}: {problem['msg']}"
            for problem in error.errors()[:5]
        )
        return HTTPStatus.UNPROCESSABLE_ENTITY, f"{'; '.join(problems)}."
    statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return next(statuses, HTTPStatus.INTERNAL_SERVER_ERROR), str(error)
