"""Every route, with a token of the wrong corpus, subject and role."""

import pytest

from memtend.server.pages import corpora, memories, queue, runs, timeline
from memtend.store.database import Store
from tests.support.serving import token_for

TOOL_CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "suggest", "arguments": {"text": "Ada owns a canoe."}},
}
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}
CHAT = {"subject": "ada", "messages": [{"role": "user", "content": "I own a canoe."}]}
CANOE = {"text": "Ada owns a canoe.", "subject": "ada"}
CORPUS = "/v1/corpora/{corpus}"
# Each with the least role that it needs. A route that is added without a line here fails a test.
API_ROUTES = {
    ("POST", f"{CORPUS}/recall"): ("read", {"query": "tea", "subject": "ada"}),
    ("POST", f"{CORPUS}/browse"): ("read", {"subject": "ada"}),
    ("POST", f"{CORPUS}/prefix"): ("read", {"chat_id": "c1", "subject": "ada"}),
    ("POST", f"{CORPUS}/compaction"): ("read", {"chat_id": "c1", "subject": "ada"}),
    ("PUT", CORPUS): ("read", {}),
    ("GET", f"{CORPUS}/memories"): ("read", None),
    ("GET", f"{CORPUS}/memories/{{memory_id}}"): ("read", None),
    ("POST", f"{CORPUS}/mcp"): ("read", TOOL_CALL),
    ("POST", f"{CORPUS}/conversations"): ("suggest", {"conversations": [CHAT]}),
    ("POST", f"{CORPUS}/suggestions"): ("suggest", CANOE),
    ("POST", f"{CORPUS}/memories"): ("write", CANOE),
    ("PATCH", f"{CORPUS}/memories/{{memory_id}}"): ("write", CANOE),
    ("GET", f"{CORPUS}/memories/{{memory_id}}/history"): ("write", None),
    ("DELETE", f"{CORPUS}/memories/{{memory_id}}"): ("write", None),
    ("POST", "/v1/erasures"): ("write", {"subject": "ada", "corpus": "people"}),
}
PAGE_ROUTES = [
    (method, route.path)
    for module in (queue, memories, timeline, runs, corpora)
    for route in module.router.routes
    for method in route.methods
]
FORM = {"text": "X.", "choice": "both", "to": "x", "seen": 1, "kind": "fact", "scope": "user"}
FORM["priority"] = "info"


def revision(product):
    with Store(product.home).read() as tx:
        return tx.revision


def walk(visitor, ids, corpus, routes=PAGE_ROUTES):
    """The answer to each route, for every id that fits it."""
    named = {
        "{review_id}": ["conflict", "suggestion", "held_plan"],
        "{memory_id}": ["tea"],
        "{run_id}": ["import", "held_run"],
    }
    for method, path in routes:
        slot = next((slot for slot in named if slot in path), None)
        for url in [path.replace(slot, ids[name]) for name in named[slot]] if slot else [path]:
            yield url, visitor.request(method, f"/corpora/{corpus}{url}", **FORM)


def ask(visitor, route, ids, corpus="people"):
    (method, path), (_, body) = route, API_ROUTES[route]
    return visitor.http.request(
        method,
        path.format(corpus=corpus, memory_id=ids["tea"]),
        params={"subject": "ada"},
        json=body | {"corpus": corpus} if body and "corpus" in body else body,
        headers=MCP_HEADERS | {"Authorization": f"Bearer {visitor.secret}"},
    )


def test_every_route_is_tried(visit):
    paths = visit("reader").http.get("/v1/openapi.json").json()["paths"]
    listed = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    assert listed - API_ROUTES.keys() == {("GET", "/v1/health"), ("GET", "/metrics")}


def test_the_api_answers_another_corpus_or_subject_like_a_corpus_that_does_not_exist(
    visit, stock, stocked
):
    elsewhere = token_for(stocked.home, "team-app", "write", "team")
    for_bob = token_for(stocked.home, "bobs-app", "write", "people", subject="bob")
    for_ada = token_for(stocked.home, "adas-app", "write", "people", subject="ada")
    before = revision(stocked)
    for route in API_ROUTES:
        missing = ask(visit(for_ada), route, stock.ids, corpus="nowhere")
        assert missing.status_code == 404
        for outsider in (elsewhere, for_bob) if route != ("PUT", CORPUS) else (elsewhere,):
            answer = ask(visit(outsider), route, stock.ids)
            assert (answer.status_code, answer.text) == (404, missing.text), route
        assert ask(visit("unknown"), route, stock.ids).status_code == 401
    assert revision(stocked) == before
    for route in API_ROUTES:
        assert ask(visit(for_ada), route, stock.ids).is_success, route


@pytest.mark.parametrize(
    ("role", "includes"),
    [
        ("read", {"read"}),
        ("suggest", {"read", "suggest"}),
        ("operate", {"read", "suggest"}),
        ("monitor", set()),
    ],
)
def test_a_role_opens_its_own_routes_and_no_others(visit, stock, stocked, role, includes):
    visitor = visit(token_for(stocked.home, "new", role, "people"))
    before = revision(stocked)
    refused = {r for r in API_ROUTES if ask(visitor, r, stock.ids).status_code == 403}
    assert refused == {route for route, (needs, _) in API_ROUTES.items() if needs not in includes}
    at_once = {"conversations": [CHAT], "learn_now": True}
    assert visitor.call("conversations", at_once).status_code == 403
    assert (revision(stocked) > before) == ("suggest" in includes)


@pytest.mark.parametrize("name", ["reader", "service"])
def test_no_page_opens_to_a_lesser_role(visit, stock, name):
    for url, answer in walk(visit(name).sign_in(), stock.ids, "people"):
        assert (answer.status_code, answer.headers["location"]) == (303, "/sign-in"), url


def test_no_page_or_id_of_another_corpus_is_found(visit, stock, stocked):
    before, outsider = revision(stocked), visit("elsewhere").sign_in()
    by_id = [route for route in PAGE_ROUTES if "{" in route[1]]
    unknown = dict.fromkeys(stock.ids, "0" * 12)
    for corpus, routes in (("people", PAGE_ROUTES), ("team", by_id)):
        real = walk(outsider, stock.ids, corpus, routes)
        made_up = walk(outsider, unknown, "team" if corpus == "team" else "nowhere", routes)
        for (url, answer), (_, missing) in zip(real, made_up, strict=True):
            assert (answer.status_code, answer.text) == (404, missing.text), url
    assert revision(stocked) == before


def test_a_bound_operator_sees_and_changes_nothing_of_another_subject(visit, stock, stocked):
    before = revision(stocked)
    answers = dict(walk(visit("for-bob").sign_in(), stock.ids, "people"))
    opened = {url: answer.text for url, answer in answers.items() if answer.status_code != 404}
    assert opened.keys() == {"/queue", "/memories", "/timeline", "/privacy"}
    assert not any("Ada" in text or 'class="count"' in text for text in opened.values())
    assert "Bob keeps bees." in opened["/memories"]
    assert revision(stocked) == before


def test_a_bound_operator_settles_their_own_reviews_but_no_held_plan(visit, stock, stocked):
    ada = visit("for-ada").sign_in()
    queue = ada.get("queue").text
    assert "Porto" in queue
    assert "trail" not in queue
    assert ada.post(f"reviews/{stock.ids['held_plan']}/approve").status_code == 404
    assert ada.post(f"reviews/{stock.ids['suggestion']}/approve").status_code == 303
    assert stocked.column("SELECT status FROM memories WHERE text LIKE '%oboe%'") == ["active"]
