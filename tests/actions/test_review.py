import pytest

from memtend import Client
from tests.support.product import chat
from tests.support.queues import dispute

OLDER, NEWER = "Sessions time out after 15 minutes.", "Sessions time out after 50 minutes."
RETRIES = ["The uploader retries 2 times.", "The uploader retries 9 times."]


@pytest.fixture
def disputed(pipeline):
    texts = [OLDER, NEWER, *RETRIES]
    pipeline.load([{"text": t, "created_at": f"2026-01-0{n}"} for n, t in enumerate(texts, 1)])
    pipeline.consolidate()
    return pipeline


def queue(memtend):
    return memtend("review", "list", "--json").json


def about(memtend, text):
    [review] = [r for r in queue(memtend) if text in (m["text"] for m in r["memories"])]
    return review["id"]


def test_keeping_one_side_can_be_undone_which_reopens_the_question(disputed):
    resolved = disputed("review", "resolve", about(disputed, OLDER), "--keep", "newer", "--json")
    assert disputed.texts() == [NEWER, *RETRIES]
    disputed("undo", resolved.json["runs"][0]["run_id"])
    assert (len(disputed.texts()), len(queue(disputed))) == (4, 2)


def test_a_new_wording_replaces_both(disputed):
    wording = "Sessions time out after 50 minutes, or 15 for admins."
    disputed("review", "resolve", about(disputed, OLDER), "--text", wording)
    assert disputed.texts() == [wording, *RETRIES]


def test_conflicts_are_settled_in_bulk_and_not_asked_again(disputed):
    settlement = disputed("review", "resolve", "--all", "--keep", "both", "--json").json
    assert (settlement["settled"], len(settlement["runs"])) == (2, 1)
    disputed.load(["Sessions time out when they are idle."])
    disputed.consolidate()
    assert (len(disputed.texts()), queue(disputed)) == (5, [])


def test_the_most_used_memories_come_first_and_later_use_moves_nothing(memtend):
    def recall(text, times):
        with Client(memtend.home.root) as client:
            for _ in range(times):
                client.recall(text, corpus="team", limit=1)

    memtend.load([OLDER, NEWER, *RETRIES])
    recall(RETRIES[0], 1)
    dispute(memtend, (OLDER, NEWER), RETRIES)
    order = [about(memtend, RETRIES[0]), about(memtend, OLDER)]
    assert [review["id"] for review in queue(memtend)] == order
    recall(OLDER, 3)
    assert [review["id"] for review in queue(memtend)] == order


def test_a_conflict_lapses_when_a_person_deletes_one_side(disputed):
    review = about(disputed, OLDER)
    disputed("memory", "delete", disputed.id_of(OLDER))
    assert "lapsed" in disputed("review", "resolve", review, "--keep", "both", expect=3).err


def test_keeping_the_newer_in_bulk_spares_a_protected_memory(disputed):
    disputed("memory", "protect", disputed.id_of(OLDER))
    result = disputed("review", "resolve", "--all", "--keep", "newer", expect=2)
    assert "Settled 1 review" in result.out
    assert disputed.texts() == [OLDER, NEWER, RETRIES[1]]


def test_a_plan_saved_before_a_conflict_cannot_settle_it(pipeline):
    pipeline.load([{"text": OLDER, "expires_at": "2026-01-01"}, NEWER])
    saved = pipeline("forget", "--corpus", "team", "--dry-run", "--json").json["run_id"]
    pipeline.consolidate()
    pipeline("apply", saved, expect=2)
    assert (pipeline.texts(), len(queue(pipeline))) == ([OLDER, NEWER], 1)


def test_a_disputed_memory_is_not_admitted_to_the_core(pipeline):
    rules = [f"{how} deploy on Fridays, because of the rota." for how in ("Never", "Always")]
    pipeline.run([chat(f"c{n}", rule) for n, rule in enumerate(rules)])
    result = pipeline("review", "approve", "--all", "--kind", "core", expect=2)
    assert result.err.count("its memory is disputed") == 2
    assert pipeline.column("SELECT priority FROM memories") == ["preference"] * 2
