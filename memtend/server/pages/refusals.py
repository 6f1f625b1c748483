"""The page for a request that could not be served, with the way back."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from fastapi.exceptions import RequestValidationError
from starlette.requests import Request
from starlette.responses import Response

from memtend.server.pages import sign_in
from memtend.server.pages.forms import address_of, fields_sent, own_address
from memtend.server.pages.rendering import render

_SECTION = re.compile(r"(/corpora/[\w.-]+)/(queue|memories|timeline|runs|report|privacy)?", re.A)


def refusal_page(request: Request, error: Exception, status: int, detail: str) -> Response:
    if status == HTTPStatus.UNAUTHORIZED:
        return sign_in.ask_to_sign_in(request)
    if isinstance(error, sign_in.EarlierSignInError) and (unsent := sign_in.unsent_form(request)):
        return sign_in.carry_on(error.operator, unsent, status)
    if isinstance(error, RequestValidationError):
        detail = " ".join(dict.fromkeys(map(_in_plain_words, error.errors())))
    elif status == HTTPStatus.METHOD_NOT_ALLOWED:
        detail = "That address belongs to a button, and has no page of its own."
    missing = status == HTTPStatus.NOT_FOUND
    return render(
        "refusal",
        status,
        detail=detail,
        missing=missing,
        typed=fields_sent(request).get("text"),
        # What is not found is answered alike for every corpus, as it may be out of reach.
        back=_came_from(request) or (None if missing else _section_of(request)) or "/",
    )


def _in_plain_words(problem: Mapping[str, Any]) -> str:
    source, *names = problem["loc"]
    where = "The address" if source == "query" else "The form"
    name = str(names[0] if names else "value").replace("_", " ")
    if problem["type"] == "missing":
        return f"{where} lacks its “{name}”."
    if name.endswith("page"):
        return f"{where} asks for a page that cannot exist: they are numbered from 1."
    return f"{where} has a value for “{name}” that this page does not know."


def _came_from(request: Request) -> str | None:
    if back := own_address(fields_sent(request).get("back")):
        return back
    if request.headers.get("sec-fetch-site") != "same-origin":
        return None
    referrer = urlsplit(request.headers.get("referer", ""))._replace(scheme="", netloc="").geturl()
    return own_address(referrer) if referrer != address_of(request) else None


def _section_of(request: Request) -> str | None:
    found = _SECTION.match(request.url.path)
    return f"{found[1]}/{found[2] or 'queue'}" if found else None
