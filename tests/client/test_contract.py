"""What every client does, be it local, over HTTP or for asyncio."""

import asyncio
import inspect
import subprocess
import sys
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from memtend import AsyncClient, Client
from memtend.errors import GateError, InputError, NotFoundError
from tests.support.product import chat
from tests.support.serving import served, token_for

pytestmark = pytest.mark.usefixtures("filled")

ANN = {"corpus": "people", "subject": "ann"}
BEN = {"corpus": "people", "subject": "ben"}


class Awaited:
    """Calls an asynchronous object's methods as if they were plain."""

    def __init__(self, target):
        self._target = target

    def __getattr__(self, name):
        def call(*args, **kwargs):
            result = getattr(self._target, name)(*args, **kwargs)
            return asyncio.run(result) if inspect.iscoroutine(result) else Awaited(result)

        return call


@pytest.fixture(params=["local", "remote", "async"])
def memory(request, memtend, filled):
    with ExitStack() as stack:
        if request.param == "remote":
            token = token_for(memtend.home, "app", "write", "people", "team")
            made = Client(url=stack.enter_context(served(memtend.home)), token=token)
        elif request.param == "async":
            made = Awaited(AsyncClient(memtend.home.root))
        else:
            made = Client(memtend.home.root)
        yield made
        made.close()


def recalled(client, whose, **filters):
    found = client.recall("about me", **whose, **filters)
    return sorted(each.text for each in found.memories if each.subject)


def test_a_memory_is_remembered_corrected_and_deleted_for_every_reader(memory, client):
    made = memory.remember("I keep pigeons; write to loft@example.org.", **ANN)
    assert made.text == "I keep pigeons; write to [EMAIL_1]."
    assert (made.status, made.protected, made.priority) == ("active", False, "preference")
    assert recalled(client, ANN) == recalled(memory, ANN) == [made.text]
    assert memory.get(made.id, **ANN) == made

    assert memory.update(made.id, "I keep doves.", **ANN).id == made.id
    assert recalled(client, ANN) == ["I keep doves."]
    assert memory.delete(made.id, **ANN).text == "I keep doves."
    assert recalled(client, ANN) == []
    story = memory.history(made.id, **ANN)
    assert [change.operation for change in story] == ["create", "update", "delete"]
    assert [change.after for change in story] == [made.text, "I keep doves.", None]


def test_a_repeat_adds_evidence_and_a_retry_adds_nothing(memory):
    first = memory.remember("I row on Sundays.", **ANN, idempotency_key="one")
    assert memory.remember("I row on Sundays.", **ANN, idempotency_key="one") == first
    again = memory.remember("i row on sundays", **ANN)
    assert (again.id, again.evidence) == (first.id, 2)
    gone = memory.delete(first.id, **ANN, idempotency_key="two")
    assert memory.delete(first.id, **ANN, idempotency_key="two") == gone
    assert len(memory.history(first.id, **ANN)) == 3


def test_another_subjects_id_is_like_one_that_does_not_exist(memory):
    hers = memory.remember("I row on Sundays.", **ANN).id
    for memory_id in (hers, "0" * 12, "../recall", ""):
        for call in (memory.get, memory.history, memory.delete):
            with pytest.raises(NotFoundError):
                call(memory_id, **BEN)
        with pytest.raises(NotFoundError):
            memory.update(memory_id, "I swim.", **BEN)
    assert recalled(memory, ANN) == ["I row on Sundays."]


def test_what_would_reach_other_people_is_only_suggested(memory):
    for whose in ({"corpus": "team", "subject": "ann"}, {"corpus": "people"}):
        assert memory.remember("Badgers are welcome here.", **whose).status == "proposed"
        assert "Badgers" not in memory.recall("badgers", **whose).text
    [shop] = memory.recall("shop", corpus="people").memories
    with pytest.raises(GateError, match="for everyone"):
        memory.delete(shop.id, corpus="people")


def test_a_subject_is_not_shown_what_another_has_only_suggested(memory):
    ann, ben = ({"corpus": "team", "subject": name} for name in ("ann", "ben"))
    waiting = memory.remember("Badgers are welcome here.", **ben, metadata={"ticket": "mole"})
    assert memory.get(waiting.id, **ben).metadata == {"ticket": "mole"}
    for read in (memory.get, memory.history):
        with pytest.raises(NotFoundError):
            read(waiting.id, **ann)
    assert memory.remember("Badgers are welcome here.", **ann).metadata == {}


def test_one_key_for_two_statements_loses_neither(memory):
    said = ["I keep cats.", "I row on Sundays."]
    assert [memory.remember(text, **ANN, idempotency_key="turn").text for text in said] == said


def test_a_repeat_never_shortens_a_memorys_life(memory):
    soon, never = datetime(2999, 1, 1, tzinfo=UTC), "9999-12-31T23:59:59-05:00"
    assert memory.remember("I keep cats.", **ANN, expires_at=never).expires_at.year == 9999
    assert memory.remember("I keep cats.", **ANN, expires_at=soon).expires_at.year == 9999
    assert memory.remember("I keep cats.", **ANN).expires_at is None
    assert memory.remember("I keep cats.", **ANN, expires_at=soon).expires_at is None
    assert recalled(memory, ANN) == ["I keep cats."]


def test_a_protected_memory_is_an_operators_to_change(memory, memtend):
    whose, walnuts = {"corpus": "people", "subject": "u1"}, memtend.id_of("walnuts")
    with pytest.raises(GateError, match="protected"):
        memory.delete(walnuts, **whose)
    with pytest.raises(GateError, match="protected"):
        memory.update(walnuts, "Loves walnuts.", **whose)


def test_pages_hold_each_memory_once_and_metadata_filters(memory):
    thread = "0b8f6a52-7c1e-4d3a-9f27-5e4c1a90d6b3"
    for n in range(5):
        labels = {"odd": bool(n % 2), "session_id": thread, "password": "Gannet!4471"}
        last = memory.remember(f"I have climbed hill number {n}.", **ANN, metadata=labels)
    assert last.metadata == {"odd": False, "session_id": thread, "password": "[SECRET_1]"}

    seen, cursor = [], None
    for _ in range(3):
        page = memory.memories(**ANN, limit=2, cursor=cursor)
        seen, cursor = [*seen, *(each.text[-2] for each in page.memories)], page.next_cursor
    assert (seen, cursor) == (list("43210"), None)
    odd = {"odd": True, "session_id": thread}
    assert [each.text[-2] for each in memory.memories(**ANN, metadata=odd).memories] == ["3", "1"]
    assert [text[-2] for text in recalled(memory, ANN, metadata=odd)] == ["1", "3"]


def test_learning_at_once_says_what_was_added_and_ended(memory):
    def told(chat_id, text, at):
        said = [{"role": "user", "content": text, "timestamp": at}]
        record = {"id": chat_id, "subject": "ann", "messages": said, "metadata": {"in": chat_id}}
        return memory.submit([record], corpus="people", learn_now=True)

    [home] = told("spring", "I live in Ghent.", "2026-03-01T09:00:00Z").added
    assert (home.text, home.metadata) == ("User: I live in Ghent.", {"in": "spring"})
    moved = told("autumn", "I moved to Turin.", "2026-09-01T09:00:00Z")
    assert [each.id for each in moved.ended] == [home.id]
    assert [each.text for each in memory.memories(**ANN).memories] == [moved.added[0].text]
    assert recalled(memory, ANN, as_of="2026-04-01") == [home.text]
    repeated = told("spring", "I live in Ghent.", "2026-03-01T09:00:00Z")
    assert (repeated.unchanged, repeated.added, repeated.changed) == (1, (), ())


def test_a_session_gives_the_core_once_and_a_recall(memory):
    session = memory.session("chat", corpus="people", subject="u1")
    system, question = session.inject([{"role": "user", "content": "Which instrument?"}])
    assert system["content"] == session.prefix()
    assert "walnuts" in system["content"]
    assert "walnuts" not in question["content"]
    assert "oboe" in system["content"] + question["content"]
    assert session.compacted() is False


def test_erasing_gives_a_receipt_and_leaves_no_bytes(memory, memtend):
    memory.remember("I breed axolotls.", **ANN, metadata={"shop": "Wetpets"})
    memory.submit([chat("c1", "My newts need a tank.", subject="ann")], corpus="people")
    assert memory.erase(subject="ann").removed["memories"] == 1
    assert recalled(memory, ANN) == []
    assert [memtend.files_holding(word) for word in ("axolotls", "Wetpets", "newts")] == [[]] * 3
    assert recalled(memory, {"corpus": "people", "subject": "u1"})


def test_bad_input_raises_the_same_errors(memory, memtend):
    memory.create_corpus("people", privacy="personal")
    with pytest.raises(InputError, match="is a personal corpus"):
        memory.create_corpus("people", privacy="shared")
    with pytest.raises(InputError, match="1 to 500 characters"):
        memory.remember(" ", **ANN)
    with pytest.raises(InputError, match="`metadata` must be"):
        memory.remember("I row.", **ANN, metadata={"long": "x" * 3000})
    with pytest.raises(InputError, match="Record 1"):
        memory.submit([{"messages": 7}], corpus="people")
    with pytest.raises(InputError, match="someday"):
        memory.recall("then", **ANN, as_of="someday")
    with pytest.raises(NotFoundError):
        memory.remember("I row.", corpus="nowhere", subject="ann")
    memtend("corpus", "disable", "people")
    with pytest.raises(GateError, match="disabled"):
        memory.remember("I row.", **ANN)


def test_the_asynchronous_client_has_every_method():
    def methods(kind):
        return {name for name in vars(kind) if not name.startswith("_")}

    assert methods(AsyncClient) == methods(Client)


def test_the_event_loop_goes_on_while_a_write_waits_for_the_store(memtend):
    async def talk():
        async with AsyncClient(memtend.home.root) as client:
            with memtend.home.lock("store"):
                write = asyncio.create_task(client.remember("I row on Sundays.", **ANN))
                assert "shop" in (await client.recall("shop", **ANN)).text
                assert not write.done()
            return await write

    assert asyncio.run(talk()).status == "active"


def test_an_asynchronous_client_works_after_a_fork(memtend):
    program = """
import asyncio, os, sys
from memtend import AsyncClient
client = AsyncClient(sys.argv[1])
asyncio.run(client.browse(corpus="people"))
if os.fork() == 0:
    found = asyncio.run(asyncio.wait_for(client.browse(corpus="people"), 30))
    print(found.text, flush=True)
    os._exit(0)
os.wait()
"""
    assert "shop" in subprocess.check_output(
        [sys.executable, "-c", program, memtend.home.root], text=True
    )
