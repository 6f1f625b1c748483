"""Arbitrary verdicts, edits and undos, thrown at a real store."""

import tempfile
from contextlib import ExitStack

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from memtend.actions import edit, manage_corpus, undo
from memtend.actions.manual_run import ManualRun
from memtend.home import Home
from memtend.schemas.memory import Citation, Priority, new_id
from memtend.schemas.plan import Change, Step
from memtend.schemas.policy import Privacy
from memtend.schemas.verdict import Action
from memtend.store.database import Store
from memtend.store.tables import audit, memories, reviews
from tests.support.memories import memory, plan_for, says

TEXTS = st.sampled_from(
    [
        "Prefers aisle seats on long flights.",
        "On long flights prefers aisle seats.",
        "prefers aisle seats on long flights",
        "Prefers aisle seats.",
        "Does not prefer aisle seats on long flights.",
    ]
)
PICK = st.integers(0, 11)
VERDICTS = st.lists(
    st.tuples(
        PICK,
        st.sampled_from([Action.MERGE, *Action]).filter(lambda a: a is not Action.PROMOTE),
        PICK,
        st.none() | TEXTS,
        st.none() | st.sampled_from(Priority),
    ),
    min_size=2,
    max_size=8,
)
NEW = st.tuples(
    TEXTS, st.sampled_from(["ann", "bob"]), st.sampled_from(["user", "import", "pipeline"])
)


def unclocked(state):
    return {memory_id: m.but(renewed_at=None) for memory_id, m in state.items()}


class AnySequence(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        store = Store.create(Home(self.stack.enter_context(tempfile.TemporaryDirectory())))
        manage_corpus.ensure(store, "team", Privacy.PERSONAL)
        self.tx = self.stack.enter_context(store.write())
        self.runs = []
        self.state = {}

    def teardown(self):
        self.stack.close()

    def pick(self, number):
        return list(self.state.values())[number % len(self.state)]

    def apply(self, steps, actor="user:test"):
        run = ManualRun("team", "test", actor)
        run.apply(self.tx, steps)
        self.runs.append((run.run_id, self.state))
        self.reread()

    def reread(self):
        self.state = {m.id: m for m in memories.of_corpus(self.tx, "team")}

    @rule(written=st.lists(NEW, min_size=3, max_size=6))
    def add(self, written):
        new = [
            memory(
                new_id(), text, subject=who, source=source, citations=(Citation(subject_hash=who),)
            )
            for text, who, source in written
        ]
        self.apply(Step(changes=(Change(operation="create", after=m, reason="New."),)) for m in new)

    @precondition(lambda self: self.state)
    @rule(proposed=VERDICTS, is_undone=st.booleans())
    def judge(self, proposed, is_undone):
        before = self.state
        verdicts = [
            says(self.pick(one).id, action, self.pick(other).id, text=text, priority=priority)
            for one, action, other, text, priority in proposed
        ]
        disputed = set(reviews.open_by_memory(self.tx, "team", "conflict"))
        self.apply(plan_for(list(before.values()), verdicts, disputed=disputed).steps, "pipeline")

        for old in before.values():
            new = self.state.get(old.id)
            if old.protected or old.id in disputed:
                assert new.text == old.text
                assert new.priority.rank >= old.priority.rank
            assert not new or new.protected == old.protected
        if is_undone:
            run_id, _ = self.runs.pop()
            assert not undo.undo(self.tx, run_id, "user:test").findings
            self.reread()
            assert unclocked(self.state) == unclocked(before)

    @precondition(lambda self: self.state)
    @rule(which=PICK, text=st.none() | TEXTS)
    def edit_or_delete(self, which, text):
        old = self.pick(which)
        change = Change(operation="update", before=old, after=old.but(text=text), reason="Edited.")
        self.apply([Step(changes=(change,)) if text else edit.deletion(old, "Deleted.")])

    @precondition(lambda self: self.runs)
    @rule(which=PICK)
    def undo_an_earlier_run(self, which):
        run_id, _ = self.runs.pop(which % len(self.runs))
        before = self.state
        touched = {entry.memory_id for entry in audit.of_run(self.tx, run_id)}
        undo.undo(self.tx, run_id, "user:test")
        self.reread()
        assert all(self.state[i] == m for i, m in before.items() if i not in touched)

    @invariant()
    def subjects_never_mix(self):
        for m in self.state.values():
            assert {citation.subject_hash for citation in m.citations} == {m.subject}
        for review in reviews.queue(self.tx):
            assert len({self.state[i].subject for i in review.memory_ids}) == 1

    @invariant()
    def the_audit_log_replays_to_the_current_state(self):
        replayed = {}
        for run_id in self.tx.column("SELECT run_id FROM store.audit GROUP BY 1 ORDER BY min(seq)"):
            for entry in audit.of_run(self.tx, run_id):
                assert entry.before == replayed.get(entry.memory_id)
                replayed[entry.memory_id] = entry.after
        assert {i: m for i, m in replayed.items() if m} == self.state
        assert audit.first_break(self.tx) is None


TestAnySequence = AnySequence.TestCase
TestAnySequence.settings = settings(max_examples=12, stateful_step_count=10)
