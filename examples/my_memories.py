"""A "what do you know about me?" page: a user adds, corrects and deletes their own memories.

    python examples/my_memories.py    # then open http://127.0.0.1:8000

It has one user and no sign-in. In your application, `me` comes from the user's session.
"""

import os
import secrets
from typing import Annotated

import uvicorn
from fastapi import Depends, FastAPI, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from jinja2 import Template

from memtend import AsyncClient
from memtend.errors import MemtendError

PAGE = Template(
    """<!doctype html><meta charset="utf-8"><title>My memories</title>
<meta name="viewport" content="width=device-width">
<h1>What the assistant knows about you</h1>
{% set key %}<input type="hidden" name="key" value="{{ form_key }}">{% endset %}
<form method="post" action="/memories">{{ key }}
  <input name="text" aria-label="Something new" size="50" required> <button>Remember</button>
</form>
{% for memory in page.memories %}
<form method="post" action="/memories/{{ memory.id }}">{{ key }}
  <p><input name="text" aria-label="Memory" size="50" value="{{ memory.text }}" required>
  <button>Correct</button> <button formaction="/memories/{{ memory.id }}/delete">Delete</button>
  <small>since {{ memory.valid_from.date() }}</small>
</form>
{% else %}<p>Nothing yet.{% endfor %}
{% if page.next_cursor %}<p><a href="/?cursor={{ page.next_cursor }}">Older</a>{% endif %}
<form method="post" action="/erase">{{ key }}<p><button>Erase all of it, for good</button></form>
""",
    autoescape=True,
)
FORM_KEY = secrets.token_urlsafe()

memory = AsyncClient(os.environ.get("MEMTEND_HOME", ".memtend"), create=True)
app = FastAPI(openapi_url=None)
Field = Annotated[str, Form()]


async def me() -> dict[str, str]:
    await memory.create_corpus("people", privacy="personal")
    return {"corpus": "people", "subject": "demo-user"}


async def me_on_my_own_page(key: Field) -> dict[str, str]:
    if key != FORM_KEY:
        raise HTTPException(403, "Load the page again.")
    return await me()


Reader = Annotated[dict[str, str], Depends(me)]
Writer = Annotated[dict[str, str], Depends(me_on_my_own_page)]
BACK = {"url": "/", "status_code": 303}


@app.get("/")
async def show(scope: Reader, cursor: str | None = None) -> HTMLResponse:
    page = await memory.memories(**scope, limit=20, cursor=cursor)
    return HTMLResponse(PAGE.render(page=page, form_key=FORM_KEY))


@app.post("/memories")
async def remember(scope: Writer, text: Field) -> RedirectResponse:
    await memory.remember(text, **scope)
    return RedirectResponse(**BACK)


@app.post("/memories/{memory_id}")
async def correct(scope: Writer, memory_id: str, text: Field) -> RedirectResponse:
    await memory.update(memory_id, text, **scope)
    return RedirectResponse(**BACK)


@app.post("/memories/{memory_id}/delete")
async def delete(scope: Writer, memory_id: str) -> RedirectResponse:
    await memory.delete(memory_id, **scope)
    return RedirectResponse(**BACK)


@app.post("/erase")
async def erase(scope: Writer) -> RedirectResponse:
    await memory.erase(**scope)
    return RedirectResponse(**BACK)


@app.exception_handler(MemtendError)
async def explain(_: Request, error: MemtendError) -> PlainTextResponse:
    return PlainTextResponse(str(error), 400)


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=8000)
