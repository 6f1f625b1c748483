"""Signing in to the review page, and knowing the operator on each later request."""

import hmac
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request
from starlette.responses import RedirectResponse, Response

from memtend.schemas.server import TokenRole
from memtend.server.access import Caller
from memtend.server.pages.rendering import render
from memtend.server.state import BrowserSession, state_of
from memtend.store.tables import tokens

router = APIRouter()


@dataclass(frozen=True)
class Operator:
    caller: Caller
    session: BrowserSession


async def _form_key(request: Request) -> str:
    form = await request.form()
    # Kept for the page that refuses the form, so that nobody has to write it again.
    request.state.typed = form.get("text")
    return str(form.get("form_key", ""))


def _operator(request: Request, form_key: Annotated[str, Depends(_form_key)]) -> Operator:
    state = state_of(request)
    session = state.sessions.find(request.cookies.get(_cookie_name(request), ""))
    caller = state.tokens.find(session.digest) if session else None
    if not session or not caller:
        raise HTTPException(HTTPStatus.UNAUTHORIZED)
    state.rate_limiter.spend(caller.actor)
    is_theirs = hmac.compare_digest(tokens.digest(form_key), tokens.digest(session.form_key))
    if request.method == "POST" and not is_theirs:
        raise HTTPException(
            HTTPStatus.FORBIDDEN, "That form is not from this sign-in. Load its page again."
        )
    return Operator(caller, session)


SignedIn = Annotated[Operator, Depends(_operator)]


@router.get("/sign-in")
def follow_link(request: Request, key: str | None = None) -> Response:
    if key is None:
        return render("sign_in", problem=None)
    # Addresses end up in histories and logs, so only the link that dies with the server works.
    caller = state_of(request).tokens.find(tokens.digest(key))
    if not caller or caller.corpora is not None:
        return _turned_away("That link has ended. `memtend up` prints a new one when it starts.")
    return _admitted(request, caller, key)


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    caller = state_of(request).tokens.find(tokens.digest(token.strip()))
    if not caller:
        return _turned_away("That token is unknown, or has been revoked.")
    if not caller.role.includes(TokenRole.OPERATE):
        return _turned_away(f"That token's role is {caller.role}, and this page needs operate.")
    return _admitted(request, caller, token.strip())


@router.post("/sign-out")
def sign_out(request: Request, operator: SignedIn) -> Response:
    operator.session.ends_at = 0
    response = RedirectResponse("/sign-in", HTTPStatus.SEE_OTHER)
    response.delete_cookie(_cookie_name(request))
    return response


def _admitted(request: Request, caller: Caller, secret: str) -> Response:
    state = state_of(request)
    state.rate_limiter.spend(caller.actor)
    response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    cookie = state.sessions.begin(tokens.digest(secret))
    secure = request.url.scheme == "https"
    response.set_cookie(_cookie_name(request), cookie, httponly=True, secure=secure)
    return response


def _turned_away(problem: str) -> Response:
    return render("sign_in", HTTPStatus.FORBIDDEN, problem=problem)


def _cookie_name(request: Request) -> str:
    # Cookies ignore ports, and two homes may be served from one machine.
    return f"memtend-{request.url.port or 0}"
