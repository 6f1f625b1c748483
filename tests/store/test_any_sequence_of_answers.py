"""Reviews and memories stay in step through any sequence of answers, edits and undos."""

import tempfile
from contextlib import ExitStack, suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from memtend.actions import edit, manage_corpus, review, undo
from memtend.actions.manual_run import ManualRun
from memtend.data_checks.review_rows import of_questions
from memtend.errors import InputError
from memtend.home import Home
from memtend.schemas.memory import Status
from memtend.schemas.plan import Change, Step
from memtend.store.database import Store
from memtend.store.tables import memories, reviews, runs
from tests.support.memories import memory
from tests.support.queues import question

PICK = st.integers(0, 11)
TEXTS = st.sampled_from([f"The kiln cools in {hours} hours." for hours in range(20, 24)])
ANSWERS = {
    "approve": review.approve,
    "reject": review.reject,
    "newer": lambda tx, i, session: review.keep(tx, i, "newer", session),
    "older": lambda tx, i, session: review.keep(tx, i, "older", session),
    "changed": lambda tx, i, session: review.changed(
        tx, i, session, reviews.get(tx, i).memory_ids[0]
    ),
}


def pick(number, among):
    return list(among)[number % len(among)]


def created(new, *question_of_kind):
    asked = question(*question_of_kind, new) if question_of_kind else Step()
    return asked.but(changes=(Change(operation="create", after=new, reason="New."),))


class AnyAnswers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.home = Home(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.store = Store.create(self.home)
        manage_corpus.ensure(self.store, "team", None)
        # Kept apart from the store: the pairs found at odds, and those that a person let stand.
        self.at_odds, self.excused = set(), set()

    def teardown(self):
        self.stack.close()

    def reread(self):
        with self.store.read() as tx:
            self.stored = {m.id: m for m in memories.of_corpus(tx, "team")}
            self.reviews = reviews.every(tx)
            self.runs = tx.column("SELECT id FROM store.runs ORDER BY started_at")
        # In an order that does not depend on their random ids.
        waiting = (each for each in self.reviews if each.status == "open")
        self.open = sorted(waiting, key=lambda each: (each.kind, sorted(each.memory_ids)))

    def run(self, steps):
        with self.store.write() as tx:
            ManualRun("team", "consolidate", "pipeline").apply(tx, steps)
        self.reread()

    def by_hand(self, action, *arguments):
        with suppress(InputError):
            action(self.home, *arguments)
        self.reread()

    def view(self):
        state = {i: m.but(renewed_at=None) for i, m in self.stored.items()}
        return state, [(each.kind, set(each.memory_ids)) for each in self.open]

    @initialize()
    def fill(self):
        a, b, c, d = self.first = [memory(i, f"The kiln cools in {i} hours.") for i in "1234"]
        waiting = {"status": Status.PROPOSED, "source": "agent"}
        update = memory("5", "The kiln cools overnight.", derived_from=(a.id,), **waiting)
        self.run(created(each) for each in self.first)
        self.run([created(update, "suggestion"), created(memory("6", "Glaze.", **waiting), "risk")])
        self.run(
            [
                *(question("conflict", *pair) for pair in ((a, b), (a, c), (c, d))),
                question("core", d),
                question("rewording", b, proposal="The kiln needs 2 hours."),
            ]
        )
        self.at_odds = {frozenset(pair) for pair in ("12", "13", "34")}

    @precondition(lambda self: self.open)
    @rule(which=st.lists(PICK, min_size=1, max_size=3), answer=st.sampled_from(list(ANSWERS)))
    def answer(self, which, answer):
        fitting = [r for r in self.open if (r.kind == "conflict") != (answer == "approve")]
        if among := self.open if answer == "reject" else fitting:
            chosen = {(each := pick(n, among)).id: frozenset(each.memory_ids) for n in which}
            self.excused.update(chosen.values() if answer == "reject" else ())
            session = review.ReviewSession("user:test", confirmed=True)
            self.undoably(review.settle_each, list(chosen), ANSWERS[answer], session)

    @precondition(lambda self: self.open)
    @rule(which=PICK, text=TEXTS)
    def reword(self, which, text):
        session = review.ReviewSession("user:test")
        self.undoably(review.reword, pick(which, self.open).id, text, session)

    @rule(which=st.sampled_from("123456"), text=TEXTS)
    def edit(self, which, text):
        self.by_hand(edit.edit, which, edit.Edit(text=text), "user:test")

    @rule(which=st.sampled_from("123456"))
    def delete_or_restore(self, which):
        self.by_hand(edit.delete if which in self.stored else edit.restore, which, "user:test")

    @rule(which=PICK)
    def undo_any_run(self, which):
        with suppress(InputError):
            self.undo(pick(which, self.runs[::-1]))

    def undo(self, run_id):
        with self.store.write() as tx:
            summary = undo.undo(tx, run_id, "user:test")
            status = runs.get(tx, run_id).status
        self.reread()
        assert (status == "undone") == (not summary.findings)
        return summary.run_id

    def undoably(self, action, *arguments):
        """An undo brings back the memories and the queue, and undoing that the answer."""
        before, known = self.view(), len(self.runs)
        self.by_hand(action, *arguments)
        if len(self.runs) > known:
            after, answered = self.view(), self.runs[-1]
            taken_back = self.undo(answered)
            assert self.view() == before
            self.undo(taken_back)
            assert self.view() == after
            with self.store.read() as tx:
                assert runs.get(tx, answered).status == "completed"

    @invariant()
    def both_sides_are_marked_until_a_person_lets_them_stand(self):
        marked = {frozenset(each.memory_ids) for each in self.open if each.kind == "conflict"}
        standing = {i for i, m in self.stored.items() if m.is_standing}
        assert {pair for pair in self.at_odds - self.excused if pair <= standing} <= marked

    @invariant()
    def verify_would_pass(self):
        for row in of_questions(self.reviews, self.stored, held_runs=()):
            assert row["open_reviews"] <= 1
            assert not row["is_open_in_vain"]
            assert not row["is_dropped"]


TestAnyAnswers = AnyAnswers.TestCase
TestAnyAnswers.settings = settings(max_examples=6, stateful_step_count=12)
