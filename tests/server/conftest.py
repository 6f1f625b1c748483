"""A home with something of every kind in it, and the application in this process."""

import re
import shutil
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from starlette.testclient import TestClient

from memtend.actions.manual_run import ManualRun
from memtend.pipeline.publish import publish
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import ReviewKind, ReviewQuestion
from memtend.server.app import build_app
from memtend.store.database import Store
from memtend.store.tables import memories, tokens
from tests.support.product import Product

PEOPLE = [
    {"subject": "ada", "text": "Ada drinks green tea.", "priority": "strong"},
    {"subject": "ada", "text": "Ada lives in Porto.", "created_at": "2025-01-05T09:00:00Z"},
    {"subject": "ada", "text": "Ada lives in Lyon.", "created_at": "2026-02-07T09:00:00Z"},
    {"subject": "ada", "text": "Ada is learning the oboe.", "status": "proposed"},
    {"subject": "bob", "text": "Bob keeps bees.", "priority": "strong"},
    *({"subject": "ada", "text": f"Ada has walked trail number {n}."} for n in range(5)),
]
TOKENS = {
    "operator": ("operate", "people", None),
    "service": ("suggest", "people", None),
    "reader": ("read", "people", None),
    "for-ada": ("operate", "people", "ada"),
    "for-bob": ("operate", "people", "bob"),
    "elsewhere": ("operate", "team", None),
}


@dataclass
class Stock:
    product: Product
    secrets: dict
    ids: dict


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("stock"))
    imported = product.load(PEOPLE, "--privacy", "personal", corpus="people").json["run_id"]
    product.load(["Releases go out on Tuesdays."])
    with Store(product.home).write() as tx:
        stored = memories.of_corpus(tx, "people")
        sides = [memory for memory in stored if "lives in" in memory.text]
        conflict = ReviewQuestion(
            kind=ReviewKind.CONFLICT,
            memory_ids=[side.id for side in sides],
            texts=[side.text for side in sides],
            reason="They name different places.",
        )
        ManualRun("people", "consolidate", "pipeline").apply(tx, [Step(question=conflict)])
        held = ManualRun("people", "consolidate", "pipeline")
        losses = [
            Step(changes=[Change(operation=Operation.DELETE, before=memory, reason="Trivia.")])
            for memory in stored
            if "trail" in memory.text
        ]
        assert held.apply(tx, losses, approved=False).held_because
        secrets = {
            name: tokens.create(tx, name, role, [corpus], subject)
            for name, (role, corpus, subject) in TOKENS.items()
        }
    publish(product.home)
    ids = {review["kind"]: review["id"] for review in product.sql("FROM reviews")}
    ids |= {"import": imported, "held_run": held.run_id}
    ids |= {word: product.id_of(word) for word in ("tea", "Porto", "Lyon", "bees")}
    return Stock(product, secrets, ids)


@pytest.fixture
def stocked(stock, memtend):
    shutil.copytree(stock.product.home.root, memtend.home.root)
    return memtend


class Visitor:
    """One token's requests, to the API or through the page's forms."""

    def __init__(self, http, secret):
        self.http, self.secret, self.form_key, self._cookie = http, secret, "", ""

    def call(self, path, body=None, corpus="people", **options):
        headers = {"Authorization": f"Bearer {self.secret}"} | options.pop("headers", {})
        return self.http.post(f"/v1/corpora/{corpus}/{path}", json=body, headers=headers, **options)

    def sign_in(self):
        answer = self.http.post("/sign-in", data={"token": self.secret})
        self._cookie = answer.headers.get("set-cookie", "").partition(";")[0]
        self.http.cookies.clear()
        if self._cookie:
            page = self.request("GET", self.request("GET", "/").headers["location"])
            self.form_key = re.search(r'name="form_key" value="(.+?)"', page.text)[1]
        return self

    def request(self, method, url, headers=None, **form):
        data = {"form_key": self.form_key} | form if method == "POST" else None
        headers = {"Cookie": self._cookie} | (headers or {})
        return self.http.request(method, url, data=data, headers=headers)

    def get(self, path):
        return self.request("GET", f"/corpora/people/{path}")

    def post(self, path, **form):
        return self.request("POST", f"/corpora/people/{path}", **form)


@pytest.fixture
def visit(stock, stocked):
    """The application starts at the first call, so a test can change the settings before it."""
    with ExitStack() as stack:
        started = []

        def as_token(name):
            if not started:
                http = TestClient(build_app(stocked.home), follow_redirects=False)
                started.append(stack.enter_context(http))
            return Visitor(started[0], stock.secrets.get(name, name))

        yield as_token
