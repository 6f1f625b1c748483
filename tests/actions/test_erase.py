import io
from datetime import UTC, datetime

import pytest

from memtend import Client
from memtend.actions import erase as erasing
from memtend.store.database import Store
from tests.support.endpoint import verdict, verdicts
from tests.support.product import chat

CANARY = "zeppelin"
THEIRS = f"Pin the Docker image of the {CANARY} hangar by its digest."
OTHERS = "Staging is rebuilt every night from the main branch."


def erase(pipeline, *options, expect=0):
    return pipeline("erase", "--yes", "--json", *options, expect=expect)


def test_no_descendant_holds_the_text_after_a_merge_a_promotion_and_an_erasure_in_mid_run(
    pipeline, model
):
    def merge_and_promote(request):
        entries = request.material["judge"]
        alike = [e for e in entries if CANARY in e["text"]]
        twin, survivor = (e for e in alike if e["project"] == "api")
        quoting = {"reason": f"Unlike the {CANARY} rule."}
        given = [verdict(e, **quoting) for e in entries if e is not twin]
        promotion = {"entries": [e["n"] for e in alike], "text": THEIRS, "tech": [], **quoting}
        return verdicts([*given, verdict(twin, "merge", other=survivor["n"])], [promotion])

    said = {"api": THEIRS, "web": THEIRS, "batch": THEIRS}
    chats = [chat(project, text, subject="ann", project=project) for project, text in said.items()]
    reworded = chat("again", THEIRS.replace("its", "the"), subject="ann", project="api")
    pipeline.run([*chats, reworded, chat("bystander", OTHERS, subject="bob")])
    model.script["judge"] = merge_and_promote
    assert pipeline.consolidate().json["operations"] == {"create": 1, "merge": 1}
    pipeline("review", "approve", "--all", "--kind", "promotion")
    model.script.clear()
    pipeline.run([chat("planned", f"The {CANARY} is blue.", subject="ann")], "--dry-run")
    assert pipeline.rows_holding(CANARY) >= {"audit", "plans", "replies", "summaries", "verdicts"}
    assert {"memtend.duckdb", "warehouse.duckdb"} <= set(pipeline.files_holding(CANARY))

    def erase_meanwhile(request):
        model.script.clear()
        erasing.carry_out(
            pipeline.home, erasing.request(pipeline.home, "subject", "ann", None, "test")
        )

    model.script["curate"] = erase_meanwhile
    pipeline.run(
        [
            chat("in flight", f"The {CANARY} flies at dawn.", subject="ann"),
            chat("also in flight", "Kilns cool slowly.", subject="bob"),
        ]
    )
    assert pipeline.texts() == ["Kilns cool slowly.", OTHERS]
    assert (pipeline.rows_holding(CANARY), pipeline.files_holding(CANARY)) == (set(), [])
    pipeline("verify")


def test_a_memory_that_they_only_confirmed_loses_that_source(pipeline, model):
    pipeline.run([chat("first", OTHERS, subject="bob"), chat("second", OTHERS, subject="ann")])
    receipt = erase(pipeline, "--subject", "ann").json
    assert receipt["removed"]["sources of other memories"] == 1
    assert receipt["checked"]
    assert any("Backups" in line for line in receipt["out_of_reach"])
    assert pipeline.column("SELECT conversation_id FROM memory_sources") == ["first"]
    assert pipeline.column("SELECT id FROM conversations") == ["first"]
    pipeline("verify")


def test_earlier_conversations_stay_out_and_later_ones_are_allowed(pipeline, model):
    pipeline.configure("[intake]\nidle_minutes = 0")
    earlier = chat("c1", THEIRS, subject="ann")
    learnt = pipeline.run([earlier], "--privacy", "personal").json["run_id"]
    erase(pipeline, "--subject", "ann")
    assert "erased" in pipeline("undo", learnt, expect=2).err

    later = chat("c3", OTHERS, subject="ann", at=datetime.now(UTC).isoformat())
    result = pipeline.run([earlier, chat("c2", THEIRS, subject="ann"), later], "--redo", "all")
    assert result.json["reading"]["kept_out"] == 2
    assert pipeline.load([{"text": THEIRS, "subject": "ann"}]).json["reading"]["kept_out"] == 1
    assert pipeline.texts() == [OTHERS]


@pytest.fixture
def two_people(pipeline):
    records = [
        {"text": THEIRS, "subject": "ann-4471", "priority": "constraint"},
        {"text": OTHERS, "subject": "bob"},
    ]
    pipeline.load(records, "--privacy", "personal")
    return pipeline


def test_one_subject_of_two_goes_protected_memories_and_frozen_prompts_included(two_people):
    with Client(two_people.home.root) as client:
        session = client.session("chat", corpus="team", subject="ann-4471")
        assert CANARY in session.prefix()
        erase(two_people, "--subject", "ann-4471")
        assert CANARY not in session.prefix()
    assert two_people.texts() == [OTHERS]
    assert two_people.files_holding(CANARY) == two_people.files_holding("ann-4471") == []


def test_an_empty_subject_is_refused_and_an_unknown_one_is_a_finding(two_people):
    erase(two_people, "--subject", " ", expect=3)
    erase(two_people, "--subject", "nobody", expect=2)
    assert len(two_people.texts()) == 2


def test_it_previews_and_it_asks(two_people, monkeypatch):
    assert "memories (1)" in two_people("erase", "--subject", "bob", "--dry-run").out
    for typed, code in (("n\n", 1), ("", 3)):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        two_people("erase", "--subject", "bob", expect=code)
    assert len(two_people.texts()) == 2


def test_a_crash_half_way_is_finished_by_the_next_command(two_people, monkeypatch):
    request = erasing.request(two_people.home, "subject", "ann-4471", None, "test")
    with monkeypatch.context() as patch:
        patch.setattr(Store, "rewrite", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            erasing.carry_out(two_people.home, request)
    assert two_people.files_holding(CANARY)
    assert "Finished the erasure" in two_people("sql", "SELECT 1").err
    assert two_people.files_holding(CANARY) == []


def test_one_conversation_can_be_erased(pipeline, model):
    chats = [chat("c1", THEIRS, subject="ann"), chat("c2", OTHERS, subject="ann")]
    pipeline.run(chats, "--privacy", "personal")
    erase(pipeline, "--conversation", "c1")
    pipeline.run(chats)
    assert (pipeline.texts(), pipeline.files_holding(CANARY)) == ([OTHERS], [])


def test_deleting_a_corpus_is_as_thorough(two_people):
    two_people.load(["Kilns cool slowly."], corpus="other")
    two_people("corpus", "delete", "team", "--yes")
    assert two_people.texts() == ["Kilns cool slowly."]
    assert two_people.files_holding(CANARY) == two_people.files_holding("ann-4471") == []
    two_people("verify")
