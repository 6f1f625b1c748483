import copy
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from memtend import Client
from memtend.actions import erase
from memtend.errors import MemtendError
from memtend.schemas.erasure import Target
from memtend.store import retention
from memtend.store.database import Store

pytestmark = pytest.mark.usefixtures("filled")

QUESTION = {"role": "user", "content": "When do releases go out?"}


@pytest.fixture(autouse=True)
def persona(memtend):
    path = memtend.home.persona("team")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("You are terse.\n")
    return path


@pytest.fixture
def session(client):
    return client.session("chat-42", corpus="team")


def records(memtend):
    with Store(memtend.home).read() as tx:
        return [row for (row,) in tx.rows("SELECT s FROM store.snapshots s ORDER BY ALL")]


def add_constraint(memtend):
    memtend("memory", "add", "Tabs are banned.", "--corpus", "team", "--priority", "constraint")


def test_a_prefix_is_the_persona_and_the_core_with_no_dates_or_counters(client, session):
    prefix = session.prefix()
    assert prefix.startswith("You are terse.\n\n<memtend-core>")
    assert re.findall("^- (.*)", prefix, re.MULTILINE) == [
        "Never force-push to the main branch.",
        "Migrations need a rollback script.",
    ]
    assert not re.search(r"\d", prefix)
    assert client.session("another", corpus="team").prefix() == prefix


def test_a_prefix_is_frozen_at_first_use_across_processes(memtend, client, session, persona):
    first = session.prefix()
    persona.write_text("You are chatty.")
    add_constraint(memtend)
    script = """import sys, memtend
sys.stdout.write(memtend.Client(sys.argv[1]).session("chat-42", corpus="team").prefix())"""
    restarted = subprocess.check_output([sys.executable, "-c", script, memtend.home.root])
    assert session.prefix() == restarted.decode() == first
    assert re.search("(?s)chatty.*Tabs", client.session("new", corpus="team").prefix())


def test_the_first_write_wins_a_race(memtend, persona):
    def start(number):
        draft = persona.with_name(str(number))
        draft.write_text(f"You are agent {number}.")
        draft.replace(persona)
        with Client(memtend.home.root) as own:
            return own.session("chat-42", corpus="team").prefix()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1
    assert len(records(memtend)) == 1


def test_compaction_picks_up_a_changed_core_for_that_chat_in_every_client(memtend, client, session):
    bystander = client.session("other", corpus="team")
    first = bystander.prefix()
    session.prefix()
    add_constraint(memtend)
    assert Client(memtend.home.root).session("chat-42", corpus="team").compacted()
    assert "Tabs are banned." in session.prefix()
    assert bystander.prefix() == first
    assert sorted(record["version"] for record in records(memtend)) == [1, 2]


def test_a_persona_change_advances_the_record_and_leaves_the_rest_alone(memtend, session, persona):
    rest = session.prefix().removeprefix("You are terse.")
    [before] = records(memtend)
    persona.write_bytes("\ufeffYou are chatty.\r\n".encode())
    assert session.compacted()
    assert session.prefix() == f"You are chatty.{rest}"
    [after] = records(memtend)
    assert after["version"] == 2
    assert after["refreshed_at"] > before["refreshed_at"]


def test_compaction_touches_nothing_if_nothing_changed(memtend, session, persona):
    prefix, before = session.prefix(), records(memtend)
    persona.touch()
    memtend("memory", "add", "Lunch is at noon.", "--corpus", "team")
    assert not session.compacted()
    assert (session.prefix(), records(memtend)) == (prefix, before)


def test_compacting_an_unknown_chat_or_one_of_another_corpus_does_nothing(
    memtend, client, session, persona
):
    session.prefix()
    before = records(memtend)
    persona.write_text("You are chatty.")
    assert not client.session("unknown", corpus="team").compacted()
    assert not client.session("chat-42", corpus="people").compacted()
    assert records(memtend) == before


def test_a_persona_that_has_gone_missing_stays_in_the_prefix(memtend, session, persona):
    prefix, before = session.prefix(), records(memtend)
    persona.unlink()
    assert not session.compacted()
    assert (session.prefix(), records(memtend)) == (prefix, before)
    add_constraint(memtend)
    assert session.compacted()
    assert re.search("(?s)terse.*Tabs", session.prefix())


def test_a_failed_refresh_warns_and_keeps_the_old_prefix(memtend, session, persona, caplog):
    prefix, before = session.prefix(), records(memtend)
    persona.write_bytes("You are chatty.".encode("utf-16"))
    assert not session.compacted()
    assert "PERSONA.md is not UTF-8" in caplog.text
    assert (session.prefix(), records(memtend)) == (prefix, before)


def test_a_chat_id_that_two_subjects_use_shows_each_only_their_own(memtend, client):
    assert "walnuts" in client.session("chat-42", corpus="people", subject="u1").prefix()
    assert "walnuts" not in client.session("chat-42", corpus="people", subject="u2").prefix()
    assert client.session("chat-42", corpus="people").prefix() == ""
    assert not re.search("chat-42|u1", str(records(memtend)))


def test_erasure_alone_overrides_the_freeze(memtend, client, session, erase):
    theirs = client.session("a", corpus="people", subject="u1")
    others = client.session("b", corpus="people", subject="u2")
    assert "rollback" in session.prefix()
    assert "walnuts" in theirs.prefix()
    frozen = others.prefix()
    memtend("memory", "delete", memtend.id_of("ferries"))
    assert others.prefix() == frozen

    erase("u1")

    assert "rollback" not in session.prefix()
    assert "force-push" in session.prefix()
    assert theirs.prefix() == ""
    client.close()
    assert memtend.files_holding("rollback") == memtend.files_holding("walnuts") == []


def test_an_index_from_before_an_erasure_is_not_frozen(memtend, session, monkeypatch):
    assert "rollback" in session.prefix()
    request = erase.request(memtend.home, Target.SUBJECT, "u1", None, "test")
    with monkeypatch.context() as crash:
        crash.setattr(erase, "publish", lambda _: sys.exit())
        with pytest.raises(SystemExit):
            erase.carry_out(memtend.home, request)

    assert "rollback" not in session.prefix()
    assert "force-push" in session.prefix()
    assert "rollback" not in str(records(memtend))


def test_snapshots_expire_unless_they_are_used(memtend, client, session):
    session.prefix()
    client.session("abandoned", corpus="team").prefix()
    store, policy = Store(memtend.home), memtend.home.policy().forgetting
    with store.write() as tx:
        tx.execute("UPDATE store.snapshots SET used_at = used_at - INTERVAL 29 DAYS")
    with Client(memtend.home.root) as later:
        later.session("chat-42", corpus="team").prefix()
    with store.write() as tx:
        removed = retention.enforce(tx, "team", policy, tx.now + timedelta(days=5))
    assert removed == {"prompt snapshots": 1}
    assert [r["chat_hash"] for r in records(memtend)] == [memtend.home.keyed("chat", "chat-42")]


def test_inject_adds_the_prefix_and_a_recall_that_does_not_repeat_it(session):
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    given = [*history, QUESTION]
    untouched = copy.deepcopy(given)
    system, *middle, asked = injected = session.inject(given)
    assert system == {"role": "system", "content": session.prefix()}
    assert middle == history
    assert "Tuesdays" in asked["content"]
    assert "force-push" not in asked["content"]
    assert asked["content"].endswith(QUESTION["content"])
    assert given == untouched
    assert session.inject(injected) == injected


def test_inject_searches_for_the_latest_user_message(session):
    earlier = {"role": "user", "content": "Why is the staging cluster asleep?"}
    assert "Tuesdays" in session.inject([earlier, QUESTION], budget=45)[-1]["content"]
    assert "at night" in session.inject([QUESTION, earlier], budget=45)[-1]["content"]


def test_inject_keeps_the_shape_of_a_chat_with_instructions_pictures_and_tools(session):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    words = {"type": "text", "text": QUESTION["content"]}
    rest = [object(), {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]}]
    given = [
        {"role": "system", "content": "It is 9:14."},
        {"role": "user", "content": [picture, words]},
    ]
    system, asked, *others = session.inject([*given, *rest])
    assert system["content"] == f"{session.prefix()}\n\nIt is 9:14."
    assert asked["content"][::2] == [picture, words]
    assert "Tuesdays" in asked["content"][1]["text"]
    assert others == rest


@pytest.mark.parametrize(
    "damage",
    [
        lambda home: shutil.rmtree(home.root),
        lambda home: home.store.write_text("not a database"),
        lambda home: home.manifest.write_text("{"),
        lambda home: next(home.segments("team").iterdir()).write_text(""),
    ],
    ids=["no home", "store", "manifest", "index"],
)
def test_inject_warns_and_adds_nothing_if_memory_cannot_be_read(memtend, session, damage, caplog):
    damage(memtend.home)
    assert session.inject([QUESTION]) == [QUESTION]
    assert "could not read memory" in caplog.text
    with pytest.raises(MemtendError):
        session.prefix()
