"""Signing in to the review page, and knowing the operator on each later request."""

import hmac
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Form, HTTPException, Request
from pydantic import Json
from starlette.responses import RedirectResponse, Response

from memtend.schemas.server import TokenRole
from memtend.server.access import Caller
from memtend.server.pages.forms import Fields, SentForm, address_of, fields_sent, own_address
from memtend.server.pages.rendering import render
from memtend.server.pages.sessions import BrowserSession, Sessions
from memtend.server.state import state_of
from memtend.store.tables import tokens

router = APIRouter()

# How long the address that was asked for waits for a sign-in.
_WANTED_SECONDS = 3600


@dataclass(frozen=True)
class Operator:
    caller: Caller
    session: BrowserSession

    @property
    def form_key(self) -> str:
        return self.session.sign_in.form_key


class EarlierSignInError(HTTPException):
    """The form's page was loaded before the operator signed in again."""

    def __init__(self, operator: Operator) -> None:
        super().__init__(
            HTTPStatus.FORBIDDEN, "That form is not from this sign-in. Load its page again."
        )
        self.operator = operator


def _operator(request: Request, fields: Fields) -> Operator:
    state = state_of(request)
    session = Sessions(state.home).find(request.cookies.get(_cookie_name(request), ""))
    caller = state.tokens.find(session.sign_in.digest) if session else None
    if not session or not caller:
        raise HTTPException(HTTPStatus.UNAUTHORIZED)
    state.rate_limiter.spend(caller.actor)
    operator = Operator(caller, session)
    given, expected = tokens.digest(fields.get("form_key", "")), tokens.digest(operator.form_key)
    if request.method == "POST" and not hmac.compare_digest(given, expected):
        raise EarlierSignInError(operator)
    return operator


SignedIn = Annotated[Operator, Depends(_operator)]


def unsent_form(request: Request) -> SentForm | None:
    """The form that this request carries, if it came from a page of a corpus."""
    fields, address = fields_sent(request), own_address(address_of(request))
    if not address or not own_address(fields.get("back")):
        return None
    return SentForm(address=address, fields={k: v for k, v in fields.items() if k != "form_key"})


def ask_to_sign_in(request: Request) -> Response:
    """Whatever the operator was doing goes on afterwards."""
    if unsent := unsent_form(request):
        return _turned_away("Your sign-in has ended, so that was not done yet.", unsent)
    response = RedirectResponse("/sign-in", HTTPStatus.SEE_OTHER)
    if request.method == "GET" and (wanted := own_address(address_of(request))):
        # A cookie, so that it also reaches the link that `memtend up` prints.
        _set_cookie(request, response, "-wanted", quote(wanted, safe=""), _WANTED_SECONDS)
    return response


def carry_on(operator: Operator, unsent: SentForm, status: int = HTTPStatus.OK) -> Response:
    values = {"caller": operator.caller, "form_key": operator.form_key}
    return render("carry_on", status, unsent=unsent, **values)


@router.get("/sign-in")
def follow_link(request: Request, key: str | None = None) -> Response:
    if key is None:
        return render("sign_in", problem=None, unsent=None)
    # Addresses end up in histories and logs, so only the link that dies with the server works.
    caller = state_of(request).tokens.find(tokens.digest(key))
    if not caller or caller.corpora is not None:
        return _turned_away("That link has ended. `memtend up` prints a new one when it starts.")
    return _admitted(request, caller, key)


@router.post("/sign-in")
def sign_in(
    request: Request,
    token: Annotated[str, Form()] = "",
    unsent: Annotated[Json[SentForm] | None, Form()] = None,
) -> Response:
    if unsent and not (own_address(unsent.address) and own_address(unsent.fields.get("back"))):
        unsent = None
    caller = state_of(request).tokens.find(tokens.digest(token.strip()))
    if not caller:
        return _turned_away("That token is unknown, or has been revoked.", unsent)
    if not caller.role.includes(TokenRole.OPERATE):
        problem = f"That token's role is {caller.role}, and this page needs operate."
        return _turned_away(problem, unsent)
    return _admitted(request, caller, token.strip(), unsent)


@router.post("/sign-out")
def sign_out(request: Request, operator: SignedIn) -> Response:
    operator.session.end()
    response = RedirectResponse("/sign-in", HTTPStatus.SEE_OTHER)
    response.delete_cookie(_cookie_name(request))
    return response


def _admitted(
    request: Request, caller: Caller, secret: str, unsent: SentForm | None = None
) -> Response:
    state, wanted_cookie = state_of(request), f"{_cookie_name(request)}-wanted"
    state.rate_limiter.spend(caller.actor)
    cookie, session = Sessions(state.home).begin(
        tokens.digest(secret), state.settings.sign_in_hours
    )
    wanted = own_address(unquote(request.cookies.get(wanted_cookie, "")))
    if unsent:
        response = carry_on(Operator(caller, session), unsent)
    else:
        is_theirs = wanted and caller.reaches(wanted.split("/")[2])
        response = RedirectResponse(wanted if wanted and is_theirs else "/", HTTPStatus.SEE_OTHER)
    _set_cookie(request, response, "", cookie)
    if wanted:
        response.delete_cookie(wanted_cookie)
    return response


def _turned_away(problem: str, unsent: SentForm | None = None) -> Response:
    return render("sign_in", HTTPStatus.FORBIDDEN, problem=problem, unsent=unsent)


def _set_cookie(
    request: Request, response: Response, suffix: str, value: str, seconds: int | None = None
) -> None:
    # Not every proxy says that it ended TLS, but a browser says where its form came from.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    name = f"{_cookie_name(request)}{suffix}"
    response.set_cookie(name, value, max_age=seconds, httponly=True, secure=secure)


def _cookie_name(request: Request) -> str:
    # Cookies ignore ports, and two homes may be served from one machine.
    return f"memtend-{request.url.port or 0}"
