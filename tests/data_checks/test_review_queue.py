"""Each check on the review queue fails on the damage that it is for, and on no other."""

import tarfile

import duckdb
import pytest

from memtend.data_checks.verification import verify
from memtend.store.database import Store
from memtend.store.tables import memories
from tests.promises import homes
from tests.support.queues import consolidated, dispute, merge, open_reviews

TWINS = [(f"Bay {n} is dry.", f"Dry: bay {n}.") for n in "ABCDE"]
COPY = "INSERT INTO store.reviews SELECT * REPLACE ({}) FROM store.reviews WHERE kind = 'conflict'"
CLOSE = "UPDATE store.reviews SET status = 'lapsed' WHERE kind = '{}'"
DAMAGE = {
    "a conflict is open while": CLOSE.format("conflict"),
    "every proposed memory": CLOSE.format("suggestion"),
    "every held plan": CLOSE.format("held_plan"),
    "no question is open twice": COPY.format("'copy' AS id"),
    "what an open review asks about": COPY.format("'copy' AS id, ['gone', 'too'] AS memory_ids"),
}


def failures(home):
    return [check.name for check in verify(home).checks if not check.passed]


def test_damage_is_found(memtend):
    memtend.load([*(t for pair in TWINS for t in pair), {"text": "Glaze.", "status": "proposed"}])
    consolidated(memtend, lambda by: [merge(by[a], by[b]) for a, b in TWINS], approved=False)
    dispute(memtend, TWINS[0])
    assert failures(memtend.home) == []
    whole = memtend.home.store.read_bytes()
    for check, statement in DAMAGE.items():
        memtend.home.store.write_bytes(whole)
        with Store(memtend.home).write(published=False) as tx:
            tx.execute(statement)
        # Damage to a conflict also outdates the marks that were published.
        [failed] = set(failures(memtend.home)) - {"what is published is up to date"}
        assert failed.startswith(check)


@pytest.mark.parametrize(
    ("left_behind", "is_open"),
    [
        ("UPDATE store.reviews SET status = 'lapsed' WHERE kind = 'conflict'", False),
        (COPY.format("'copy' AS id"), True),
    ],
)
def test_what_format_1_left_out_of_step_still_passes(memtend, left_behind, is_open):
    with tarfile.open(homes.HERE / "format-1.tar.xz") as archive:
        archive.extractall(memtend.folder, filter="data")
    with duckdb.connect(memtend.home.store) as old:
        old.execute(left_behind)
    assert failures(memtend.home) == []
    assert (frozenset(homes.DISPUTED) in open_reviews(memtend)) == is_open
    with Store(memtend.home).read() as tx:
        to_judge = memories.by_id(tx, memories.next_to_judge(tx, "team", 100)[0]).values()
    assert ({memory.text for memory in to_judge} >= set(homes.DISPUTED)) != is_open
