import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from memtend.adapters.mem0 import Memory, UnsupportedError
from memtend.errors import InputError

TODAY = datetime.now(UTC).date()
ANA = {"user_id": "ana"}
# Each store has its own of these, so only their types are compared.
OWN = ("id", "memory_id", "created_at", "updated_at", "score")


@pytest.fixture
def theirs(tmp_path, agent_model):
    import mem0
    from mem0.memory import telemetry

    assert not telemetry.MEM0_TELEMETRY
    qdrant = {"path": str(tmp_path / "qdrant"), "embedding_model_dims": 384}
    store = mem0.Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "history_db_path": str(tmp_path / "history.db"),
        }
    )
    with store:
        yield store


@pytest.fixture
def memory(memtend):
    with Memory(memtend.home.root) as memory:
        yield memory


def keep(memory, text, **given):
    return memory.add(text, infer=False, **given)["results"][0]["id"]


def texts(found):
    return sorted(each["memory"] for each in found["results"])


def comparable(value):
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, dict):
        return {k: type(v) if k in OWN else comparable(v) for k, v in value.items()}
    return value


def program(memory):
    """Everything that it is told, in order."""

    def listed(**filters):
        return sorted(memory.get_all(filters=filters)["results"], key=lambda each: each["memory"])

    said = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "name": "host", "content": "I keep two goats."},
        {"role": "assistant", "content": "Goats need a shelter."},
    ]
    added = memory.add(said, **ANA, agent_id="farm", metadata={"topic": "animals"}, infer=False)
    yield added
    goats = added["results"][0]["id"]
    tea = keep(memory, "I drink green tea.", **ANA, run_id="r1", expiration_date=str(TODAY))
    keep(memory, "I have a cold.", **ANA, expiration_date=TODAY - timedelta(days=1))
    keep(memory, "I drink black coffee.", user_id=7)
    keep(memory, "Greet people by name.", agent_id="desk")
    yield memory.get(goats)
    yield memory.get("no-such-id")
    yield listed(**ANA)
    yield listed(**ANA, run_id="r1")
    yield listed(**ANA, topic="animals")
    yield listed(agent_id="desk")
    yield len(memory.get_all(filters=ANA, top_k=2)["results"])
    yield memory.search("What do I drink?", filters=ANA, top_k=1)
    yield memory.search("What do I drink?", filters={"user_id": 7})
    yield memory.search("my goats", filters={**ANA, "AND": [{"topic": {"eq": "animals"}}]}, top_k=1)
    yield memory.update(tea, "I drink mint tea.")
    yield memory.get(tea)
    yield memory.update(
        tea, metadata={"mood": "calm", "user_id": "ben"}, expiration_date="2099-01-31"
    )
    yield memory.get(tea)
    yield memory.delete(tea)
    yield memory.get(tea)
    yield memory.history(tea)
    yield memory.history("no-such-id")
    for mistake in (
        lambda: memory.delete(tea),
        lambda: memory.update(goats),
        lambda: memory.search("tea", **ANA),
        lambda: memory.search(" ", filters=ANA),
        lambda: memory.search("tea", filters=ANA, threshold=2),
        lambda: memory.get_all(filters={"topic": "animals"}),
        lambda: memory.add("Soon.", **ANA, expiration_date="soon"),
        memory.delete_all,
    ):
        with pytest.raises(ValueError):  # noqa: PT011
            mistake()
    yield memory.delete_all(**ANA, agent_id="farm")
    yield memory.delete_all(agent_id="desk")
    yield [*listed(**ANA), *listed(agent_id="desk"), *listed(user_id=7)]
    [learnt] = memory.add("I am allergic to sesame.", **ANA, run_id="r2")["results"]
    yield {**learnt, "memory": "allergic to sesame" in learnt["memory"]}
    yield [{**each, "memory": "", "hash": ""} for each in listed(**ANA, run_id="r2")]
    yield memory.add("I am allergic to sesame.", **ANA, run_id="r2")


def test_one_program_gets_the_same_from_both(theirs, memory, agent_model):
    agent_model.replies += [json.dumps({"memory": [{"text": "Is allergic to sesame"}]})] * 2
    for step, (expected, got) in enumerate(zip(program(theirs), program(memory), strict=True)):
        assert comparable(got) == comparable(expected), step


def test_the_manuals_move_keeps_labels_and_the_last_day(theirs, memtend, monkeypatch):
    keep(theirs, "Rows.", **ANA, run_id="r1", metadata={"topic": "sport"}, expiration_date=TODAY)
    keep(theirs, "Greet people by name.", agent_id="desk")
    page = (Path(__file__).parents[2] / "docs/from-mem0.md").read_text()
    export = re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[0]
    monkeypatch.chdir(memtend.folder)
    exec(export, {"memory": theirs, "user_ids": ["ana"]})
    desk = memtend.file(theirs.get_all(filters={"agent_id": "desk"})["results"])
    memtend("import", "mem0.jsonl", desk, "--corpus", "people", "--privacy", "personal")

    with Memory(memtend.home.root) as memory:
        for filters in (ANA, {**ANA, "run_id": "r1", "topic": "sport"}, {"agent_id": "desk"}):
            got, expected = (
                each.search("Rows", filters=filters, threshold=0) for each in (memory, theirs)
            )
            assert len(got["results"]) == 1
            assert comparable(got) == comparable(expected)


def test_what_was_deleted_can_be_said_again_and_expire(memory):
    said = "I live in Tromsø."
    memory.add(said, **ANA)
    memory.delete_all(**ANA)
    [again] = memory.add(said, **ANA, expiration_date="2099-01-31")["results"]
    assert memory.get(again["id"])["expiration_date"] == "2099-01-31"
    memory.update(again["id"], expiration_date=None)
    assert "expiration_date" not in memory.get(again["id"])


def test_what_two_runs_said_is_found_by_either(memory):
    for run in ("r1", "r2"):
        keep(memory, "Likes rain.", **ANA, run_id=run)
    [found] = memory.get_all(filters={**ANA, "run_id": "r1"})["results"]
    assert found["run_id"] == "r1"
    for across_users in (
        lambda: memory.delete_all(run_id="r1"),
        lambda: memory.get_all(filters={"run_id": "r2"}),
    ):
        with pytest.raises(UnsupportedError, match="give a user_id too"):
            across_users()
    assert texts(memory.get_all(filters={"run_id": "r3"})) == []


def test_nothing_is_kept_of_a_call_with_one_message_too_long(memory):
    said = [{"role": "user", "content": text} for text in ("Short.", "long " * 200)]
    with pytest.raises(InputError, match="500 characters"):
        memory.add(said, **ANA, infer=False)
    assert texts(memory.get_all(filters=ANA)) == []


def test_metadata_that_redaction_changes_is_warned_of(memory, caplog):
    keep(memory, "Likes rain.", **ANA, metadata={"contact": "ana@example.org", "topic": "weather"})
    assert "redacted contact, so" in caplog.text


def test_what_is_not_supported_says_so(memory):
    for call in (
        lambda: Memory.from_config({}),
        lambda: Memory({"llm": {}}),
        lambda: memory.add("Hi.", **ANA, prompt="Keep all."),
        lambda: memory.add("Hi.", agent_id="desk", memory_type="procedural_memory"),
        lambda: memory.search("Hi", filters=ANA, rerank=True),
        lambda: memory.search("Hi", filters={**ANA, "age": {"gt": 3}}),
        lambda: memory.get_all(filters={"OR": [ANA]}),
        lambda: memory.get_all(filters={"user_id": "*"}),
        lambda: memory.get_all(filters=ANA, show_expired=True),
        memory.reset,
    ):
        with pytest.raises(UnsupportedError, match="does not support"):
            call()
