import pytest

from memtend import Client
from tests.support.queues import consolidated, dispute, merge, open_reviews

FAST, SLOW = "The kiln cools in 2 hours.", "The kiln cools in 9 hours."
TWINS = [(f"Bay {n} is dry.", f"Dry: bay {n}.") for n in "ABCDE"]


def status(memtend, run_id):
    return memtend.column(f"SELECT status FROM runs WHERE id = '{run_id}'")[0]


def undo(memtend, run_id, expect=0):
    return memtend("undo", run_id, "--json", expect=expect).json["run_id"]


def test_each_undo_of_an_undo_turns_the_first_run_on_or_off(memtend):
    memtend.load([FAST])
    memtend("memory", "delete", memtend.id_of(FAST))
    [first] = memtend.column("SELECT id FROM runs WHERE flow = 'delete'")
    second = undo(memtend, first)
    third = undo(memtend, second)
    assert [status(memtend, each) for each in (first, second)] == ["completed", "undone"]
    assert memtend.load([FAST]).json["reading"]["kept_out"] == 1
    undo(memtend, third)
    assert [status(memtend, each) for each in (first, second)] == ["undone", "completed"]
    assert memtend.texts() == [FAST]


def test_an_undo_that_is_partly_undone_leaves_the_first_run_partly_undone(memtend):
    memtend.load([text for pair in TWINS[:2] for text in pair])
    merged = consolidated(memtend, lambda by: [merge(by[a], by[b]) for a, b in TWINS[:2]])
    taken_back = undo(memtend, merged)
    memtend("memory", "protect", memtend.id_of("Bay A"))
    undo(memtend, taken_back, expect=2)
    assert {status(memtend, merged), status(memtend, taken_back)} == {"partly_undone"}
    undo(memtend, merged)
    assert (status(memtend, merged), len(memtend.texts())) == ("undone", 4)


def test_deleting_what_stands_in_the_way_lets_an_undo_finish(memtend):
    imported = memtend.load([FAST, SLOW]).json["run_id"]
    memtend("memory", "protect", memtend.id_of(FAST))
    undo(memtend, imported, expect=2)
    memtend("memory", "delete", memtend.id_of(FAST))
    undo(memtend, imported)
    assert status(memtend, imported) == "undone"


@pytest.mark.parametrize("way", ["undo", "restore"])
def test_bringing_back_what_had_expired_says_that_it_is_served_again(memtend, way):
    memtend.load([{"text": FAST, "expires_at": "2026-01-01"}])
    memory_id = memtend.id_of(FAST)
    memtend("memory", "delete", memory_id)
    [removal] = memtend.column("SELECT id FROM runs WHERE flow = 'delete'")
    result = memtend(*(("undo", removal) if way == "undo" else ("memory", "restore", memory_id)))
    assert "again" in result.err
    assert memtend.column("SELECT expires_at FROM memories") == [None]


def test_the_side_that_lost_comes_back_with_its_conflict_and_its_recalls(memtend):
    memtend.load([FAST, SLOW])
    dispute(memtend, (FAST, SLOW))
    with Client(memtend.home.root) as client:
        client.recall("kiln", corpus="team")
    asked, loser = open_reviews(memtend), memtend.id_of(FAST)
    memtend("review", "resolve", *asked.values(), "--keep", memtend.id_of(SLOW))
    memtend("memory", "restore", loser)
    assert open_reviews(memtend) == asked
    assert memtend.column("SELECT recalls FROM memories") == [1, 1]


def test_an_ending_that_a_person_takes_back_is_no_conflict_again(memtend):
    memtend.load([{"text": FAST, "created_at": "2026-01-01"}, SLOW])
    dispute(memtend, (FAST, SLOW))
    ended = memtend.id_of(FAST)
    memtend("review", "resolve", *open_reviews(memtend).values(), "--changed")
    memtend("memory", "reopen", ended)
    assert (memtend.texts(), open_reviews(memtend)) == ([FAST, SLOW], {})


def test_a_switch_is_on_the_record_and_is_not_undone(memtend):
    memtend.load([FAST])
    for way in ("disable", "enable", "enable"):
        memtend("corpus", way, "team")
    switches = memtend.sql("FROM runs WHERE flow <> 'import' ORDER BY started_at")
    assert [(run["flow"], run["actor"][:4]) for run in switches] == [
        ("disable", "user"),
        ("enable", "user"),
    ]
    assert "Enable or disable it" in memtend("undo", switches[0]["id"], expect=3).err
