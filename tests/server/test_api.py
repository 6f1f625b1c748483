from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.exceptions import HTTPException

from memtend import Client
from memtend.actions import erase
from memtend.schemas.erasure import Target
from memtend.server.rate_limit import RateLimiter
from tests.support.product import chat
from tests.support.serving import token_for

ASKED = {"query": "What do they drink?"}


def test_recall_gives_what_the_python_client_gives(visit, stocked):
    with Client(stocked.home.root) as client:
        found = client.recall(ASKED["query"], corpus="people", subject="ada")
    assert "green tea" in found.text
    expected = found.model_dump(mode="json")
    assert visit("for-ada").call("recall", ASKED).json() == expected
    assert visit("reader").call("recall", ASKED | {"subject": "ada"}).json() == expected


def test_a_prefix_stays_until_its_compaction_and_is_not_shared_between_subjects(visit, stocked):
    ada, same_chat = visit("for-ada"), {"chat_id": "c/1"}
    first = ada.call("prefix", same_chat).json()
    assert "tea" not in visit("for-bob").call("prefix", same_chat).text
    stocked("memory", "edit", stocked.id_of("tea"), "--text", "Ada drinks cocoa.")
    assert ada.call("prefix", same_chat).json() == first
    refreshed = ada.call("compaction", same_chat).json()
    assert refreshed["changed"]
    assert "cocoa" in refreshed["text"]


def test_what_a_bound_token_hands_in_is_its_subjects(visit, stocked):
    bob = visit("for-bob")
    handed = bob.call("conversations", {"conversations": [chat("c1", "I row on Sundays.")]})
    assert (handed.status_code, handed.json()["read"]) == (202, 1)
    made = bob.call("suggestions", {"text": "Bob rows."}).json()
    story = stocked("memory", "show", made["memory_id"], "--json").json
    assert (story["memory"]["subject"], story["history"][0]["actor"]) == ("bob", "token:for-bob")


def test_the_mcp_tools_answer_for_the_tokens_subject(visit):
    call = {"name": "recall", "arguments": {"query": "hobbies"}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    accept = {"Accept": "application/json, text/event-stream"}
    [block] = visit("for-bob").call("mcp", message, headers=accept).json()["result"]["content"]
    assert "bees" in block["text"]
    assert "Ada" not in block["text"]


def test_the_mcp_tools_write_for_a_write_token_and_answer_no_unknown_origin(visit, stocked):
    stocked.configure('server.allowed_origins = ["https://app.example.com"]')
    writer = token_for(stocked.home, "app", "write", "people", subject="bob")

    def listed(name, **headers):
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        accept = {"Accept": "application/json, text/event-stream"}
        return visit(name).call("mcp", message, headers=accept | headers)

    def tools(name):
        return {tool["name"] for tool in listed(name).json()["result"]["tools"]}

    assert tools(writer) - tools("for-bob") == {"remember", "forget"}
    assert listed(writer, Origin="https://app.example.com").status_code == 200
    rebound = {"Origin": "http://other.example", "Host": "other.example"}
    assert listed(writer, **rebound).status_code == 403


def test_only_health_and_the_schema_need_no_token(visit):
    http = visit("reader").http
    assert http.get("/v1/health").json() == {"status": "ok"}
    assert "/v1/corpora/{corpus}/recall" in http.get("/v1/openapi.json").json()["paths"]
    assert http.post("/v1/corpora/people/recall", content="not JSON").status_code == 401


def test_a_revoked_token_fails_at_once_on_the_api_and_on_the_page(visit, stocked):
    operator = visit("operator").sign_in()
    assert operator.call("recall", ASKED).is_success
    stocked("token", "revoke", "operator")
    assert operator.call("recall", ASKED).status_code == 401
    assert operator.get("queue").headers["location"] == "/sign-in"


def test_a_new_token_works_at_once_and_its_secret_is_not_stored(visit, stocked):
    assert visit("reader").call("recall", ASKED).is_success
    secret = stocked(
        "token", "create", "both", "--corpus", "people", "--corpus", "team"
    ).out.strip()
    assert "Tuesdays" in visit(secret).call("recall", ASKED, corpus="team").text
    listed = stocked("token", "list", "--json")
    assert (listed.json[0]["name"], listed.json[0]["corpora"]) == ("both", ["people", "team"])
    assert secret not in listed.out
    assert stocked.files_holding(secret) == []


def test_erasing_a_subject_ends_their_token(visit, stocked):
    assert visit("for-bob").call("recall", ASKED).is_success
    erase.carry_out(stocked.home, erase.request(stocked.home, Target.SUBJECT, "bob", None, "t"))
    assert visit("for-bob").call("recall", ASKED).status_code == 401
    assert visit("for-ada").call("recall", ASKED).is_success


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["create", "reader", "--corpus", "people"], "already a token"),
        (["create", "a b", "--corpus", "people"], "cannot name a token"),
        (["create", "new", "--corpus", "nowhere"], "no corpus"),
        (["create", "new", "--corpus", "people", "--subject", ""], "subject is empty"),
        (["revoke", "nobody"], "no token"),
    ],
)
def test_a_bad_token_command_names_its_cause(stocked, arguments, cause):
    assert cause in stocked("token", *arguments, expect=3).err


def test_serve_does_not_start_without_a_token(memtend):
    memtend.load(["Releases go out on Tuesdays."])
    assert "memtend token create" in memtend("serve", expect=3).err


def test_recall_does_not_wait_for_the_stores_lock(visit, stocked):
    reader = visit("reader")
    reader.call("recall", ASKED)
    with ThreadPoolExecutor(1) as pool, stocked.home.lock("store"):
        assert pool.submit(reader.call, "recall", ASKED).result(timeout=20).is_success


def test_refusals_name_the_limit_and_quote_no_input(visit, stocked):
    stocked.configure("[server]\nmax_body_bytes = 10000\nrequests_per_minute = 3")
    reader, long = visit("reader"), b'{"query": "%s"}' % (b"x" * 10_000)
    for content in (long, iter([long])):
        answer = reader.call("recall", content=content)
        assert answer.status_code == 413
        assert "10,000 bytes" in answer.json()["detail"]
    invalid = reader.call("recall", {"query": "x", "budget": "a private remark"})
    assert invalid.status_code == 422
    assert "budget" in invalid.text
    assert "private" not in invalid.text
    limited = reader.call("recall", ASKED)
    assert limited.status_code == 429
    assert 0 < int(limited.headers["retry-after"]) <= 20
    assert visit("service").call("recall", ASKED).is_success


def test_a_spent_allowance_comes_back_evenly():
    seconds = 0
    allowance = RateLimiter(2, clock=lambda: seconds)
    allowance.spend("a")
    allowance.spend("a")
    seconds = 29
    with pytest.raises(HTTPException, match=r"Try again in [12] s"):
        allowance.spend("a")
    seconds = 31
    allowance.spend("a")
