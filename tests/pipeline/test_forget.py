from datetime import UTC, datetime, timedelta

from memtend.store.database import Store
from memtend.store.tables import audit

EXPIRED = {
    "text": "The zeppelin hangar is shut for painting.",
    "expires_at": "2026-01-01T00:00:00Z",
}


def age(memtend, days):
    """Move the memories' clocks back, as if that much time had passed."""
    with Store(memtend.home).write() as tx:
        tx.execute(f"UPDATE store.memories SET renewed_at = renewed_at - INTERVAL {days} DAY")


def forget(pipeline, *options, expect=0):
    return pipeline("forget", "--corpus", "team", "--json", *options, expect=expect)


def test_what_expires_can_be_undone_and_starts_a_new_time_to_live(pipeline):
    journal = {"text": "The lift is being serviced.", "priority": "info"}
    pipeline.load([EXPIRED, journal, journal | {"text": "Kept by hand.", "source": "user"}])
    age(pipeline, 8)
    run_id = forget(pipeline).json["run_id"]
    assert pipeline.texts() == ["Kept by hand."]
    rules = pipeline.column("SELECT split_part(reason, ':', 1) FROM audit_log WHERE after IS NULL")
    assert rules == ["expires_at", "ttl_days.info"]

    pipeline("undo", run_id)
    assert forget(pipeline).json["operations"] == {}
    assert len(pipeline.texts()) == 3


def test_as_of_shows_what_would_be_gone_and_changes_nothing(memtend):
    memtend.load(
        [{"text": "The lift is being serviced.", "priority": "info"}, "Kilns cool slowly."]
    )

    def gone_in(days):
        date = (datetime.now(UTC) + timedelta(days=days)).date()
        return forget(memtend, "--dry-run", "--as-of", date).json

    assert [len(gone_in(days)["changes"]) for days in (1, 30, 400)] == [0, 1, 2]
    assert gone_in(400)["past_retention"] == {"audit payloads": 2}
    assert len(memtend.column("SELECT after FROM audit_log WHERE after NOTNULL")) == 2


def test_forgotten_text_leaves_the_disk_once_retention_has_passed(pipeline, monkeypatch):
    pipeline.load([EXPIRED])
    forget(pipeline)
    assert pipeline.files_holding("zeppelin")

    later = datetime.now(UTC) + timedelta(days=92)
    monkeypatch.setattr("memtend.store.retention._midnight", lambda _: later - timedelta(days=90))
    forget(pipeline)
    assert pipeline.files_holding("zeppelin") == []
    with Store(pipeline.home).read() as tx:
        assert (audit.head(tx)[0], audit.first_break(tx)) == (2, None)


def test_an_overfull_core_is_consolidated_first_and_then_demoted(pipeline):
    pipeline.configure("[forgetting]\ncore_tokens = 20")
    texts = [
        "Kilns are left to cool for two whole days.",
        "Ferry tickets are refundable until noon.",
    ]
    pipeline.load([{"text": text, "priority": "strong"} for text in texts])
    assert "memtend consolidate" in forget(pipeline, expect=2).err
    pipeline.consolidate()
    assert forget(pipeline).json["operations"] == {"demote": 1}
    assert sorted(pipeline.column("SELECT priority FROM memories")) == ["preference", "strong"]

    pipeline.load([{"text": text + " " + text, "priority": "constraint"} for text in texts])
    assert "Protected and disputed memories alone" in forget(pipeline, expect=2).err


def test_evictions_that_are_held_do_not_hold_up_expiry(pipeline):
    pipeline.configure("[forgetting]\ncapacity = 1")
    pipeline.load([EXPIRED, *(f"Shelf {n} holds the spare parts." for n in range(6))])
    assert forget(pipeline, expect=2).json["operations"] == {"expire": 1}
    evicted = forget(pipeline, "--yes").json
    assert evicted["operations"] == {"evict": 5}
    assert pipeline.column("SELECT status FROM reviews") == ["lapsed"]
    pipeline("undo", evicted["run_id"])
    assert forget(pipeline).json["operations"] == {}


def test_no_flow_writes_without_a_forgetting_rule(pipeline):
    pipeline.load([EXPIRED])
    off = "half_life_days = false\ncapacity = false\nttl_days = {info = false, preference = false}"
    pipeline.configure(f"[forgetting]\n{off}")
    assert "F1" in forget(pipeline, expect=4).err
    assert len(pipeline.texts()) == 1
