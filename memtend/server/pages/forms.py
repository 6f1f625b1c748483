"""A form as it was sent, so that it can be recognised, shown again or sent once more."""

import re
from typing import Annotated

from fastapi import Depends, Request

from memtend.schemas.base import Frozen

_OWN_ADDRESS = re.compile(r"/corpora/[!-~]*")


class SentForm(Frozen):
    address: str
    fields: dict[str, str]


def own_address(address: str | None) -> str | None:
    """The address if it is a page of this site, so that nobody can be led elsewhere."""
    return address if address and _OWN_ADDRESS.fullmatch(address) else None


def address_of(request: Request) -> str:
    path, query = request.url.path, request.url.query
    return f"{path}?{query}" if query else path


def fields_sent(request: Request) -> dict[str, str]:
    """Empty if the request was refused before its body was read."""
    return getattr(request.state, "fields", {})


async def _read_fields(request: Request) -> dict[str, str]:
    form = await request.form()
    request.state.fields = {name: value for name, value in form.items() if isinstance(value, str)}
    return fields_sent(request)


Fields = Annotated[dict[str, str], Depends(_read_fields)]
