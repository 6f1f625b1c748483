import numpy as np

from memtend.rules.judging.judge_batches import pack
from memtend.rules.judging.neighbours import MemoryVectors, links_to_any, links_to_earlier
from memtend.schemas.policy import Consolidation
from tests.support.memories import memory


def twins(pairs, subjects=(None,), projects=(None, None)):
    """Random points, each with a twin half the corpus away."""
    vectors = np.random.default_rng(7).normal(size=(pairs, 256)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = range(2 * pairs)
    return MemoryVectors(
        [f"m{row}" for row in rows],
        [subjects[row * len(subjects) // len(rows)] for row in rows],
        [projects[row // pairs] for row in rows],
        np.concatenate([vectors, vectors]),
    )


def batches_of(points):
    known = {
        i: memory(i, "Text.", subject=s) for i, s in zip(points.ids, points.subjects, strict=True)
    }
    links = links_to_any(points, range(len(known)), Consolidation())
    return pack(list(known.values()), links, known, 60)


def test_500_memories_are_each_judged_once_and_duplicates_meet():
    batches = batches_of(twins(250))
    assert sorted(m.id for d in batches for m in d.memories) == sorted(f"m{n}" for n in range(500))
    assert max(len(batch.shown) for batch in batches) <= 60
    assert all(any({f"m{n}", f"m{n + 250}"} <= d.shown.keys() for d in batches) for n in range(250))


def test_alike_memories_of_two_subjects_never_share_a_batch():
    batches = batches_of(twins(10, subjects=("ann", "bob")))
    assert [{m.subject for m in d.shown.values()} for d in batches] == [{"ann"}, {"bob"}]


def test_a_newcomer_meets_only_earlier_memories_of_its_project():
    links = links_to_earlier(twins(3), range(6), Consolidation())
    assert [(link.memory_id, link.other_id) for link in links] == [
        ("m3", "m0"),
        ("m4", "m1"),
        ("m5", "m2"),
    ]
    assert not links_to_earlier(twins(3, projects=("a", "b")), range(6), Consolidation())
