"""Answers that do more than they seem to, from the command line."""

import pytest

from memtend import Client
from tests.support.queues import dispute, open_reviews

FAST, SLOW = "The kiln cools in 2 hours.", "The kiln cools in 9 hours."


@pytest.fixture
def suggest(memtend):
    memtend.load([FAST, SLOW])

    def update(text):
        with Client(memtend.home.root) as client:
            client.suggest(text, corpus="team", replaces=memtend.id_of(FAST))
        return open_reviews(memtend, "suggestion")[frozenset([text])]

    return update


def test_an_update_cannot_bring_back_a_claim_that_lost_a_conflict(memtend, suggest):
    update = suggest("The kiln cools in two hours.")
    dispute(memtend, (FAST, SLOW))
    memtend("review", "resolve", *open_reviews(memtend).values(), "--keep", memtend.id_of(SLOW))
    assert "has been removed" in memtend("review", "approve", update, "--yes", expect=3).err
    assert memtend.column("SELECT text FROM memories WHERE status = 'active'") == [SLOW]


def test_a_second_update_does_not_overwrite_the_first_unasked(memtend, suggest):
    first, second = suggest("It cools in 3 hours."), suggest("It cools in 4 hours.")
    dispute(memtend, (FAST, SLOW))
    memtend("review", "approve", first)
    assert "reworded since" in memtend("review", "approve", second, expect=3).err
    memtend("review", "approve", second, "--yes")
    assert list(open_reviews(memtend)) == [{"It cools in 4 hours.", SLOW}]


def test_an_update_to_a_protected_memory_comes_with_a_warning(memtend, suggest):
    suggest("It cools in 3 hours.")
    memtend("memory", "protect", memtend.id_of(FAST))
    assert "in place of a protected memory" in memtend("review", "list").out
    assert (
        "in place of a protected memory"
        in memtend("review", "approve", "--all", "--kind", "suggestion").err
    )


def test_an_update_that_a_person_reworded_is_theirs_once_approved(memtend, suggest):
    update = suggest("It cools in 3 hours.")
    [suggested] = memtend("review", "list", "--json").json[0]["memory_ids"]
    memtend("memory", "edit", suggested, "--text", "It cools at noon.")
    memtend("review", "approve", update)
    assert memtend.column("SELECT text FROM memories WHERE protected") == ["It cools at noon."]
    assert len(memtend.texts()) == 2


def test_an_expired_side_is_kept_with_a_warning_and_its_date_does_not_pass_to_a_new_wording(
    memtend,
):
    memtend.load([{"text": FAST, "created_at": "2025-01-01"}])
    memtend.load([{"text": SLOW, "expires_at": "2026-01-01", "pinned": True}])
    dispute(memtend, (FAST, SLOW))
    [review] = open_reviews(memtend).values()
    kept = memtend("review", "resolve", review, "--keep", "newer")
    assert "agents get neither" in kept.err
    memtend("undo", *memtend.column("SELECT id FROM runs WHERE flow = 'review'"))
    reworded = memtend("review", "resolve", review, "--text", "Ask kiln@example.com.")
    assert "redacted" in reworded.err
    assert memtend.sql("SELECT source, expires_at FROM memories") == [
        {"source": "user", "expires_at": None}
    ]
