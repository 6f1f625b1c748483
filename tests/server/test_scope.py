"""Every route, with a token of the wrong corpus, subject and role."""

import pytest

from memtend.server import api
from memtend.server.pages import corpora, memories, queue, runs, timeline
from memtend.store.database import Store

TOOL_CALL = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "suggest", "arguments": {"text": "Ada owns a canoe."}},
}
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}
CHAT = {"subject": "ada", "messages": [{"role": "user", "content": "I own a canoe."}]}
# A route that is added without a body here fails the walk.
BODIES = {
    "recall": {"query": "tea", "subject": "ada"},
    "prefix": {"chat_id": "c1", "subject": "ada"},
    "compaction": {"chat_id": "c1", "subject": "ada"},
    "conversations": {"conversations": [CHAT]},
    "suggestions": {"text": "Ada owns a canoe.", "subject": "ada"},
    "mcp?subject=ada": TOOL_CALL,
}
API_ROUTES = [route.path.rpartition("/")[2] for route in api.router.routes] + ["mcp?subject=ada"]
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


def test_the_api_answers_another_corpus_or_subject_like_a_corpus_that_does_not_exist(
    visit, stocked
):
    before = revision(stocked)
    for route in API_ROUTES:
        asked = {"path": route, "body": BODIES[route], "headers": MCP_HEADERS}
        missing = visit("operator").call(**asked, corpus="nowhere")
        assert missing.status_code == 404
        for name in ("elsewhere", "for-bob"):
            answer = visit(name).call(**asked)
            assert (answer.status_code, answer.text) == (404, missing.text), (route, name)
        assert visit("unknown").call(**asked).status_code == 401
    assert revision(stocked) == before
    for route in API_ROUTES:
        assert visit("for-ada").call(route, BODIES[route], headers=MCP_HEADERS).is_success, route


def test_a_read_token_reads_and_stores_nothing(visit, stocked):
    before = revision(stocked)
    answers = {r: visit("reader").call(r, BODIES[r], headers=MCP_HEADERS) for r in API_ROUTES}
    assert answers.pop("mcp?subject=ada").json()["result"]["isError"]
    refused = {route for route, answer in answers.items() if answer.status_code == 403}
    assert refused == {"conversations", "suggestions"}
    assert revision(stocked) == before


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
