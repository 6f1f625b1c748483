import pytest

from memtend.rules.loss import Loss, excessive_loss, losses_of, tokens_that_bear
from memtend.schemas.plan import Change, Plan, Step
from memtend.schemas.policy import LossGuard
from tests.support.memories import memory

STORE = [memory(f"m{n}", f"Standing fact number {n:02} of the warehouse team.") for n in range(25)]
TOKENS = sum(m.tokens for m in STORE)


def objection(changes, held=None, recent=()):
    steps = [Step(changes=group if isinstance(group, tuple) else (group,)) for group in changes]
    planned = losses_of(Plan(run_id="r", corpus="team", actor="pipeline", steps=steps), lambda s: s)
    held, guard = held or {None: TOKENS}, LossGuard()
    counted = min(sum(held.values()), tokens_that_bear([*planned, *recent], guard))
    return (planned and excessive_loss(planned, recent, counted, held, guard)) or None


def change(before, after=None, operation="delete"):
    return Change(operation=operation, before=before, after=after, reason="Why.")


def test_deleting_most_is_held():
    assert "23 memories and 92% of the corpus's" in objection(change(m) for m in STORE[:23])


def test_three_memories_are_never_held():
    assert objection((change(m) for m in STORE[:3]), {None: 40}) is None


def test_a_small_share_is_never_held():
    assert objection((change(m) for m in STORE[:9]), {None: 100 * TOKENS}) is None


def test_a_little_every_day_adds_up():
    recent = [Loss(memory_id=m.id, subject_hash=None, tokens=m.tokens) for m in STORE[:3]]
    assert objection([change(STORE[3])]) is None
    assert "last 7 days" in objection([change(STORE[3])], recent=recent)


def test_all_of_one_subject_is_held():
    theirs = [change(m.but(subject="ann")) for m in STORE[:4]]
    assert "one subject's" in objection(theirs, {"ann": 48, "bob": 100_000})


@pytest.mark.parametrize("weaken", [{"text": "A fact."}, {"priority": "info"}])
def test_shortening_or_demoting_them_all_is_held(weaken):
    assert objection(change(m, memory(m.id, **{"text": m.text} | weaken), "update") for m in STORE)


def test_expiry_and_exact_duplicates_do_not_count():
    assert objection(change(m, operation="expire") for m in STORE) is None
    twins = [(change(m, m, "merge"), change(memory(f"t{m.id}", m.text.upper()))) for m in STORE]
    assert objection(twins) is None
