"""The rules of time, on plans that go through the real apply. The verdicts are given."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memtend.actions import edit, erase, review
from memtend.actions.manage_corpus import ensure
from memtend.actions.manual_run import ManualRun
from memtend.actions.undo import undo
from memtend.home import Home
from memtend.rules.guards import GuardContext
from memtend.rules.planning import Planner
from memtend.schemas.erasure import Target
from memtend.schemas.memory import Citation, Memory, RequestToForget, Source, new_id
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.verdict import Action, Ruling, Verdict
from memtend.store.database import Store
from memtend.store.tables import memories, reviews

START = datetime(2025, 1, 1, tzinfo=UTC)


def said(text, day, *, subject="ann", chat=None, kind=Memory, **fields):
    at = START + timedelta(day)
    citation = Citation(conversation_key=chat or new_id(), subject_hash=subject, said_at=at)
    given = {"citations": (citation,), **fields}
    return kind(corpus="c", subject=subject, text=text, created_at=at, renewed_at=at, **given)


def ruling(memory, action, other=None, **fields):
    other_id = other and other.id
    return Ruling(
        verdict=Verdict(memory_id=memory.id, action=action, other_id=other_id, reason="", **fields)
    )


class Life:
    def __init__(self, folder):
        self.home = Home(folder)
        self.store = Store.create(self.home)
        ensure(self.store, "c", Privacy.PERSONAL)

    def stored(self):
        with self.store.read() as tx:
            return memories.of_corpus(tx, "c")

    def learn(self, *newcomers, rulings=None, follows=True, approved=True):
        """By default, equal texts are repeats, and any other two are rivals."""
        stored = self.stored()
        if rulings is None:
            rulings, known = [], list(stored)
            for memory in newcomers:
                if twin := next((each for each in known if each.text == memory.text), None):
                    rulings.append(ruling(memory, Action.MERGE, twin))
                else:
                    rulings += [ruling(memory, Action.CHANGE, each) for each in known]
                    known.append(memory)
        with self.store.write() as tx:
            context = GuardContext(
                Policy(),
                tx.now,
                is_private=lambda _: False,
                follows_changes=follows,
                dismissed=reviews.Dismissed(tx, "c"),
            )
            steps, _ = Planner({m.id: m for m in stored}, newcomers, context).decide(rulings)
            return ManualRun("c", "curate", "pipeline").apply(tx, steps, approved=approved)

    def intervals(self):
        stored = {memory.id: memory for memory in self.stored()}
        assert all(m.superseded_by in (None, *stored) for m in stored.values())
        return [
            ((m.valid_from - START).days, m.valid_to and (m.valid_to - START).days, m.text)
            for m in sorted(stored.values(), key=lambda m: m.valid_from)
        ]

    def conflicts(self):
        with self.store.read() as tx:
            return len(reviews.queue(tx))


@pytest.fixture
def life(tmp_path):
    return Life(tmp_path)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.data(), st.lists(st.sampled_from(["Oslo", "Riga", "Bern"]), min_size=2, max_size=6))
def test_logs_give_the_same_intervals_in_whatever_order_they_arrive(tmp_path_factory, data, homes):
    life = Life(tmp_path_factory.mktemp("life"))
    waiting = data.draw(st.permutations([said(home, day) for day, home in enumerate(homes)]))
    while waiting:
        size = data.draw(st.integers(1, len(waiting)))
        life.learn(*waiting[:size])
        waiting = waiting[size:]

    moves = [day for day, home in enumerate(homes) if day == 0 or home != homes[day - 1]]
    assert life.intervals() == [
        (day, until, homes[day]) for day, until in zip(moves, [*moves[1:], None], strict=True)
    ]
    assert life.conflicts() == 0


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ({"pinned": True}, {}),
        ({}, {"day": 0}),
        ({}, {"source": Source.AGENT}),
        ({}, {"source": Source.IMPORT, "citations": (Citation(subject_hash="ann"),)}),
    ],
)
def test_what_may_not_end_a_memory_conflicts_with_it(life, earlier, later):
    life.learn(said("Oslo", 0, **earlier))
    life.learn(said("Riga", **{"day": 5, **later}))
    assert [until for _, until, _ in life.intervals()] == [None, None]
    assert life.conflicts() == 1


def test_a_corpus_that_asks_ends_nothing(life):
    life.learn(said("Oslo", 0), said("Riga", 5), follows=False)
    assert life.intervals() == [(0, None, "Oslo"), (5, None, "Riga")]
    assert life.conflicts() == 1


def test_in_a_shared_corpus_only_its_own_speaker_ends_a_memory(life):
    def by(speaker, text, day):
        return said(text, day, subject=speaker).but(subject=None)

    life.learn(by("ann", "Port 80", 0), by("ann", "Port 81", 1))
    life.learn(by("bo", "Port 82", 2))
    assert life.intervals() == [(0, 1, "Port 80"), (1, None, "Port 81"), (2, None, "Port 82")]
    assert life.conflicts() == 1


def test_the_final_word_of_a_conversation_wins(life):
    life.learn(*(said(home, 0, chat="one") for home in ("Oslo", "Riga", "Bern")), follows=False)
    assert life.intervals() == [(0, None, "Bern")]


def test_the_fact_that_did_not_change_stays(life):
    both, fish = said("I am vegan and I am allergic to soy.", 0), said("I eat fish now.", 5)
    life.learn(both)
    life.learn(fish, rulings=[ruling(fish, Action.CHANGE, both, text="I am allergic to soy.")])
    assert {(until, text) for _, until, text in life.intervals()} == {
        (5, both.text),
        (None, "I am allergic to soy."),
        (None, fish.text),
    }


def test_removing_a_successor_leaves_no_broken_chain(life):
    oslo, riga, bern = said("Oslo", 0), said("Riga", 3), said("Bern", 6)
    life.learn(oslo, riga, bern)
    edit.delete(life.home, riga.id, "user")
    assert life.intervals() == [(0, 6, "Oslo"), (6, None, "Bern")]
    edit.delete(life.home, bern.id, "user")
    assert life.intervals() == [(0, None, "Oslo")]
    edit.restore(life.home, riga.id, "user")
    assert life.intervals() == [(0, None, "Oslo"), (3, 6, "Riga")]


def test_a_successor_that_expires_brings_nothing_back(life):
    life.learn(said("Oslo", 0), said("Riga", 3))
    expiry = Change(operation=Operation.EXPIRE, before=life.stored()[1], reason="")
    with life.store.write() as tx:
        ManualRun("c", "forget", "pipeline").apply(tx, [Step(changes=(expiry,))])
    assert life.intervals() == [(0, 3, "Oslo")]
    life.learn(said("Oslo", 9))
    assert life.intervals() == [(0, 3, "Oslo"), (9, None, "Oslo")]


def test_an_ending_is_undone_like_any_change(life):
    life.learn(said("Oslo", 0), said("Oslo", 8))
    before = life.stored()
    moved = life.learn(said("Riga", 3))
    assert len(life.intervals()) == 3
    with life.store.write() as tx:
        assert undo(tx, moved.plan.run_id, "user").findings == ()
    assert life.stored() == before


def test_what_a_person_reopens_is_not_ended_again(life):
    oslo, riga = said("Oslo", 0), said("Riga", 3)
    life.learn(oslo, riga)
    edit.reopen(life.home, oslo.id, "user")
    life.learn(rulings=[ruling(riga, Action.CHANGE, oslo)])
    assert life.intervals() == [(0, None, "Oslo"), (3, None, "Riga")]
    assert life.conflicts() == 0


def test_many_endings_at_once_are_held(life):
    old = [said(f"Old fact {n}", 0) for n in range(4)]
    life.learn(*old, rulings=[])
    new = said("All is different", 5)
    held = life.learn(new, rulings=[ruling(new, Action.CHANGE, m) for m in old], approved=False)
    assert "4 memories" in held.held_because
    assert life.stored() == old


@pytest.mark.parametrize(
    ("fields", "is_forgotten"),
    [({}, True), ({"subject": "bo"}, False), ({"pinned": True}, False), ({"day": 9}, False)],
)
def test_a_request_forgets_only_its_speakers_earlier_words(life, fields, is_forgotten):
    fact = said("I earn 40k.", **{"day": 0, **fields})
    life.learn(fact)
    request = said("Forget my pay.", 5, kind=RequestToForget)
    life.learn(request, rulings=[ruling(request, Action.FORGET, fact)])
    assert life.stored() == ([] if is_forgotten else [fact])


def test_what_is_said_again_after_a_request_is_learnt_anew(life):
    fact, again = said("I earn 40k.", 0), said("I earn 40k.", 9)
    life.learn(fact)
    request = said("Forget my pay.", 5, kind=RequestToForget)
    verdicts = [ruling(request, Action.FORGET, fact), ruling(again, Action.MERGE, fact)]
    life.learn(request, again, rulings=verdicts)
    assert life.stored() == [again]


def test_only_a_request_makes_a_run_forget(life):
    fact, other = said("I earn 40k.", 0), said("I keep bees.", 5)
    life.learn(fact)
    life.learn(other, rulings=[ruling(other, Action.FORGET, fact)])
    assert life.stored() == [fact, other]


def test_a_value_comes_back_within_one_long_conversation(life):
    for day, home in enumerate(["Oslo", "Riga", "Oslo"]):
        life.learn(said(home, 10 * day, chat="long"))
    assert life.intervals() == [(0, 10, "Oslo"), (10, 20, "Riga"), (20, None, "Oslo")]


def test_the_rest_of_a_memory_is_kept_once_however_many_changes_name_it(life):
    both, rest = said("I am vegan and allergic to soy.", 0), "I am allergic to soy."
    life.learn(both)
    later = [said("I eat eggs.", 5), said("I eat fish.", 6)]
    life.learn(*later, rulings=[ruling(each, Action.CHANGE, both, text=rest) for each in later])
    for each in later:
        edit.delete(life.home, each.id, "user")
    again = said("I eat meat.", 9)
    life.learn(again, rulings=[ruling(again, Action.CHANGE, both, text=rest)])
    assert [memory.text for memory in life.stored() if memory.is_standing] == [rest, again.text]


def settle_as_changed(life, to="newer"):
    with life.store.write() as tx:
        review.changed(tx, reviews.queue(tx)[0].id, review.ReviewSession("user"), to)


def test_a_conflict_that_is_settled_as_a_change_keeps_the_rest_too(life):
    both, fish = said("I am vegan and allergic to soy.", 0), said("I eat fish.", 5)
    verdict = ruling(fish, Action.CHANGE, both, text="I am allergic to soy.")
    life.learn(both, fish, rulings=[verdict], follows=False)
    settle_as_changed(life)
    assert {m.text for m in life.stored() if m.is_standing} == {fish.text, verdict.verdict.text}


def test_the_older_side_stays_when_a_person_chooses_it(life):
    oslo = said("Oslo", 0)
    life.learn(oslo, said("Riga", 5), follows=False)
    settle_as_changed(life, to=oslo.id)
    life.learn(said("Oslo", 2))
    assert [memory.text for memory in life.stored() if memory.is_standing] == ["Oslo"]


def test_a_protected_memory_that_a_person_ended_can_come_back(life):
    riga = said("Riga", 5)
    life.learn(said("Oslo", 0, pinned=True), riga)
    settle_as_changed(life, to=riga.id)
    life.learn(said("Oslo", 9))
    assert life.intervals() == [(0, 5, "Oslo"), (5, 9, "Riga"), (9, None, "Oslo")]


def test_undoing_a_middle_run_brings_no_old_value_back(life):
    runs = [life.learn(said(home, day)) for day, home in enumerate(["Oslo", "Riga", "Bern"])]
    with life.store.write() as tx:
        assert undo(tx, runs[1].plan.run_id, "user").findings
    assert life.intervals() == [(0, 1, "Oslo"), (1, 2, "Riga"), (2, None, "Bern")]


def test_both_are_true_holds_against_the_whole_chain(life):
    oslo, bern = said("Oslo", 0), said("Bern", 6)
    life.learn(oslo, said("Riga", 3), bern)
    edit.reopen(life.home, oslo.id, "user")
    life.learn(rulings=[ruling(bern, Action.CHANGE, oslo)])
    assert (0, None, "Oslo") in life.intervals()


def test_erasure_never_gives_a_memory_its_deleted_successors_text(life):
    riga = said("Riga", 5, pinned=True)
    life.learn(said("Oslo", 0, chat=f"{life.home.conversation_hash('first')}-0"), riga)
    edit.delete(life.home, riga.id, "user")
    erase.carry_out(life.home, erase.request(life.home, Target.CONVERSATION, "first", None, "user"))
    assert life.stored() == []
