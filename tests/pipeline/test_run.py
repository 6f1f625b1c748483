from datetime import UTC, datetime

import pytest

from memtend.schemas.summary import Candidate
from tests.support.product import chat

RULE = "Never run migrations on the orders database during business hours, because they lock it."
OTHER = "We always pin the base image by digest, because tags have moved under us before."


def test_logs_become_audited_memories_and_a_second_run_changes_nothing(pipeline):
    chats = [chat("c1", RULE, subject="u1"), chat("c2", "thanks, bye", subject="u2")]
    path = pipeline.file(chats)
    original = path.read_bytes()
    first = pipeline("run", path, "--corpus", "team", "--json")

    assert "No text leaves this machine" in first.err
    assert first.json["operations"] == {"create": 1}
    assert pipeline.sql(
        """SELECT text, source, subject, conversation_id, message_id, run_id, operation
           FROM memories m JOIN memory_sources ON memory_id = m.id
           JOIN audit_log USING (memory_id)"""
    ) == [
        {
            "text": RULE,
            "source": "pipeline",
            "subject": None,
            "conversation_id": "c1",
            "message_id": "m1",
            "run_id": first.json["run_id"],
            "operation": "create",
        }
    ]
    assert pipeline.column("SELECT status FROM conversations") == ["curated", "curated"]
    assert RULE in pipeline("recall", "when can I migrate?", "--corpus", "team").out

    assert "2 already known" in pipeline("run", path, "--corpus", "team").out
    assert pipeline.column("SELECT count(*) FROM audit_log") == [1]
    assert path.read_bytes() == original


def test_a_repeat_adds_evidence_and_three_subjects_admit_a_rule_to_the_core(pipeline):
    rule = "Never force-push to the main branch."
    pipeline.run([chat("c1", rule, subject="u1"), chat("c2", rule, subject="u1")])
    assert pipeline.sql("SELECT priority, evidence FROM memories") == [
        {"priority": "preference", "evidence": 2}
    ]
    pipeline.run([chat("c3", rule, subject="u2"), chat("c4", rule.lower(), subject="u3")])
    assert pipeline.sql("SELECT priority, evidence FROM memories") == [
        {"priority": "strong", "evidence": 4}
    ]
    assert pipeline.column("SELECT status FROM reviews") == ["approved"]


def test_a_broken_record_is_reported_with_its_line_and_the_rest_is_learnt(pipeline):
    path = pipeline.file([chat("c1", RULE), chat("c2", OTHER)])
    first, second = path.read_text().splitlines()
    path.write_text(f'{first}\n{{"messages": [{{"role"\n{second}\n')
    result = pipeline("run", path, "--corpus", "team", expect=2)
    assert f"{path.name}, line 2" in result.err
    assert len(pipeline.texts()) == 2


def test_a_missing_file_creates_nothing(memtend):
    assert "nowhere.jsonl" in memtend("run", "nowhere.jsonl", "--corpus", "team", expect=3).err
    assert not memtend.home.exists()


@pytest.mark.parametrize(
    "arguments", [["run"], ["sql"], ["nonsense"], ["run", "x", "--corpus", "a/b"]]
)
def test_bad_usage_exits_3(memtend, arguments):
    assert "Traceback" not in memtend(*arguments, expect=3).err


def test_privacy_is_fixed_when_a_corpus_is_created(memtend):
    memtend.load([RULE])
    assert (
        "is a shared corpus"
        in memtend.run([chat("c", RULE)], "--privacy", "personal", expect=3).err
    )


def test_an_embedding_model_that_cannot_be_had_loses_nothing(pipeline, tmp_path):
    (tmp_path / "empty").mkdir()
    pipeline.configure(f"[embedding]\nmodel = '{tmp_path / 'empty'}'")
    assert "embedding.model" in pipeline.run([chat("c1", RULE)], expect=3).err
    assert pipeline.column("SELECT status FROM conversations") == ["waiting"]
    pipeline.configure("")
    assert pipeline.run([chat("c1", RULE)]).json["operations"] == {"create": 1}


def test_since_and_limit_choose_the_oldest_of_what_is_recent_enough(pipeline):
    chats = [chat(f"c{day}", RULE, at=f"2026-03-0{day}T09:00:00Z") for day in (4, 1, 3, 2)]
    pipeline.run(chats, "--since", "2026-03-02", "--limit", 2)
    assert pipeline.sql("SELECT id, status FROM conversations ORDER BY id") == [
        {"id": "c2", "status": "curated"},
        {"id": "c3", "status": "curated"},
        {"id": "c4", "status": "waiting"},
    ]


def test_a_live_conversation_waits_until_it_is_idle(pipeline):
    pipeline.run(
        [chat("live", RULE, at=datetime.now(UTC).isoformat()), chat("no times", OTHER, at=None)]
    )
    assert pipeline.texts() == [OTHER]
    waiting = pipeline.sql("SELECT id, reason FROM conversations WHERE status = 'waiting'")
    assert waiting == [{"id": "live", "reason": "due once idle for 30 minutes"}]


def test_two_files_that_both_number_from_one_do_not_overwrite_each_other(pipeline):
    first, second = pipeline.file([chat("1", RULE)]), pipeline.file([chat("1", OTHER)])
    pipeline("run", first, second, "--corpus", "team")
    assert pipeline.texts() == [RULE, OTHER]


def test_a_dry_run_saves_plans_that_apply_applies_exactly_and_once(pipeline):
    pipeline.configure("[intake]\nbatch_size = 1")
    chats = [chat("c1", RULE), chat("c2", OTHER), chat("c3", RULE)]
    dry = pipeline("run", pipeline.file(chats), "--corpus", "team", "--dry-run")
    assert f" {OTHER}" in dry.out
    assert pipeline.texts() == pipeline.column("SELECT id FROM conversations") == []

    [run_id] = pipeline.column("SELECT id FROM runs")
    for _ in range(2):
        applied = pipeline("apply", run_id, "--json").json
        assert applied["operations"] == {"confirm": 1, "create": 2}
    assert pipeline.texts() == [RULE, OTHER]
    assert pipeline.run(chats).json["reading"]["unchanged"] == 3


def test_a_blocking_check_applies_nothing_and_exits_4(pipeline, monkeypatch):
    monkeypatch.setattr("memtend.rules.judging.candidates.MAX_MEMORY_CHARS", 10_000)
    monkeypatch.setattr("memtend.engines.local.engine.curate", overlong_candidate)
    assert (
        "new texts are one statement (1 rows fail)" in pipeline.run([chat("c", RULE)], expect=4).err
    )
    assert pipeline.texts() == []
    assert pipeline.column("SELECT status FROM conversations") == ["waiting"]


def overlong_candidate(lines, privacy):
    return [Candidate(text=" ".join([RULE] * 9), message_ids=("m1",))]


def test_a_disabled_corpus_is_neither_curated_nor_served(memtend):
    memtend.load([RULE])
    memtend("corpus", "disable", "team")
    assert "is disabled" in memtend.run([chat("c", OTHER)], expect=4).err
    assert RULE not in memtend("recall", "migrations", "--corpus", "team", expect=None).out
    assert "No text leaves this machine" in memtend("corpus", "enable", "team").out
    assert RULE in memtend("recall", "migrations", "--corpus", "team").out


def test_an_error_that_recurs_across_conversations_is_learnt_with_its_fix(pipeline):
    def failing(n):
        def call(name, result):
            function = {"name": name, "arguments": "{}"}
            return [
                {"role": "assistant", "tool_calls": [{"id": name, "function": function}]},
                {"role": "tool", "tool_call_id": name, "name": name, "content": result},
            ]

        turns = [
            {"role": "user", "content": f"Please publish build {n}."},
            *call("publish_build", f"Error: build {n}00 is not signed"),
            *call("sign_build", "signed"),
            *call("publish_build", "published"),
        ]
        return {"id": f"c{n}", "messages": turns}

    learnt = "SELECT evidence FROM memories WHERE text LIKE '%is not signed%sign_build%'"
    pipeline.run([failing(1), failing(2)])
    assert pipeline.column(learnt) == []
    pipeline.run([failing(3)])
    assert pipeline.column(learnt) == [3]
    pipeline.run([failing(4)])
    assert pipeline.column(learnt) == [4]


def test_old_logs_are_dated_by_their_own_clock_and_not_forgotten_at_once(pipeline):
    said = chat("c", "I adopted a greyhound called Biscuit yesterday.", at="2023-05-24T10:00:00Z")
    pipeline.run([said], "--privacy", "personal", "--subject", "ann")
    [memory] = pipeline.sql("SELECT text, subject, created_at FROM memories")
    assert "2023-05-23" in memory["text"]
    assert (memory["subject"], memory["created_at"].year) == ("ann", 2023)
