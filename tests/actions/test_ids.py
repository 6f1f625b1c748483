import pytest

from memtend.actions.ids import only_match
from memtend.errors import InputError


def test_an_old_id_is_not_taken_for_the_start_of_a_new_one():
    assert (
        only_match("0123456789ab", ["0123456789ab", "0123456789abcdef01234567"]) == "0123456789ab"
    )


def test_a_prefix_of_several_ids_is_refused_with_them():
    with pytest.raises(InputError, match="ab1, ab2"):
        only_match("ab", ["ab1", "ab2", "cd3"])


def test_an_empty_prefix_names_nothing(memtend):
    memtend.load(["Kilns cool slowly."])
    assert "no memory" in memtend("memory", "delete", "", expect=3).err


def test_memories_and_runs_are_named_by_their_first_digits(memtend):
    run_id = memtend.load(["Kilns cool slowly."]).json["run_id"]
    memory_id = memtend.id_of("Kilns")
    assert len(run_id) == len(memory_id) == 24

    for action in ("protect", "unprotect", "delete", "restore"):
        assert memtend("memory", action, memory_id[:3], "--json").json["id"] == memory_id
    memtend("memory", "edit", memory_id[:3], "--text", "Kilns cool overnight.")
    told = memtend("memory", "show", memory_id[:1], "--json").json
    memtend("undo", told["history"][-1]["run_id"][:10])
    assert memtend.texts() == ["Kilns cool slowly."]


def test_a_conflict_and_its_side_are_named_by_their_first_digits(pipeline):
    pipeline.load(["Sessions time out after 15 minutes.", "Sessions time out after 50 minutes."])
    pipeline.consolidate(expect=None)
    [review_id] = pipeline.column("SELECT id FROM reviews")
    pipeline("review", "resolve", review_id[:2], "--keep", pipeline.id_of("50")[:10])
    assert pipeline.texts() == ["Sessions time out after 50 minutes."]
