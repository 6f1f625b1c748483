from datetime import timedelta

import pytest

from memtend.rules import marks
from memtend.rules.judging.verdict_matching import match_verdicts
from memtend.rules.promotion import promotion_steps
from memtend.schemas.verdict import JudgeBatch, Judgement, Promotion
from tests.support.memories import NOW, facts, left_by, memory, plan_for, questions, refusals, says

A = memory("a", "Invoices are archived to cold storage.")
B = memory("b", "Invoices get archived to cold storage.")
C = memory("c", "The invoices are archived to cold storage.")
OTHER = memory("o", "The canary cluster takes traffic first.")
PROTECTED = [{"source": "user"}, {"priority": "constraint"}, {"pinned": True}]


def test_unknown_null_repeated_and_missing_ids_are_refused_and_recorded():
    batch = JudgeBatch(key="k", memories=(A, B, C), context=(OTHER,))
    given = [
        says("of-another-corpus", "delete"),
        says(None, "delete"),
        says("o", "delete"),
        says("a", "keep"),
        says("a", "delete"),
        says("b", "merge", "nowhere"),
    ]
    rulings = list(match_verdicts(batch, Judgement(key="k", verdicts=given)))
    assert [(r.verdict.memory_id, r.refusal) for r in rulings] == [
        ("of-another-corpus", "unknown_id"),
        (None, "unknown_id"),
        ("o", "unknown_id"),
        ("a", None),
        ("a", "repeated_id"),
        ("b", "unknown_id"),
        ("c", "missing_verdict"),
    ]


@pytest.mark.parametrize("action", ["merge", "conflict"])
def test_a_verdict_cannot_reach_across_subjects(action):
    plan = plan_for([A.but(subject="ann"), B.but(subject="bob")], [says("a", action, "b")])
    assert (plan.steps, refusals(plan)) == ((), ["other_subject"])


def test_mutual_merge_keeps_one_with_both_sources():
    plan = plan_for([A, B], [says("a", "merge", "b"), says("b", "merge", "a")])
    [survivor] = left_by(plan, [A, B]).values()
    assert {c.conversation_key for c in survivor.citations} == {"chat-a", "chat-b"}
    assert refusals(plan) == ["merge_cycle"]


def test_merge_into_a_row_that_is_being_deleted_keeps_that_row():
    plan = plan_for([A, B], [says("b", "delete"), says("a", "merge", "b")])
    assert left_by(plan, [A, B])["b"].evidence == 2
    assert refusals(plan) == ["survivor"]


def test_a_chain_of_merges_ends_in_one_survivor():
    plan = plan_for([A, B, C], [says("a", "merge", "b"), says("b", "merge", "c")])
    assert {i: m.evidence for i, m in left_by(plan, [A, B, C]).items()} == {"c": 3}


def test_a_survivor_takes_the_highest_priority_and_the_earliest_date():
    older = memory("a", A.text, priority="strong", created_at=NOW - timedelta(days=9))
    stored = [older, memory("b", B.text, source="import")]
    survivor = left_by(plan_for(stored, [says("a", "merge", "b")]), stored)["b"]
    assert (survivor.text, survivor.priority) == (B.text, "strong")
    assert survivor.created_at == older.created_at


@pytest.mark.parametrize("protection", PROTECTED)
@pytest.mark.parametrize(
    "attack",
    [says("a", "delete"), says("a", "merge", "b"), says("a", "update", priority="info")],
    ids=["delete", "merge", "demote"],
)
def test_a_protected_row_stays_while_the_other_verdicts_apply(protection, attack):
    stored = [memory("a", A.text, **protection), B, OTHER]
    plan = plan_for(stored, [attack, says("o", "delete")])
    assert left_by(plan, stored) == {"a": stored[0], "b": B}
    assert refusals(plan) == ["protected"]


def test_rewording_a_protected_row_goes_to_review():
    stored = [memory("a", A.text, source="user")]
    plan = plan_for(stored, [says("a", "update", text=B.text)])
    assert (plan.changes, questions(plan)) == ([], [("rewording", {"a"})])
    assert plan.steps[0].question.proposal == B.text


def test_the_scope_and_project_of_a_protected_row_may_be_corrected():
    stored = [memory("a", A.text, source="user")]
    plan = plan_for(stored, [says("a", "update", scope="tech", project="billing")])
    assert left_by(plan, stored)["a"] == stored[0].but(scope="tech", project="billing")


def test_a_model_cannot_make_a_memory_protected():
    plan = plan_for([A], [says("a", "update", priority="constraint")])
    assert (plan.changes, refusals(plan)) == ([], ["makes_protected"])


def test_an_update_that_gives_only_text_leaves_every_other_field():
    stored = memory("a", A.text, priority="info", project="billing", tech=("s3",), kind="rule")
    plan = plan_for([stored], [says("a", "update", text=B.text)])
    assert left_by(plan, [stored])["a"] == stored.but(text=B.text)


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("Invoices are archived to Glacier after 45 days.", "invented_facts"),
        ("x" * 501, "bad_length"),
    ],
)
def test_an_unsound_rewrite_is_refused(text, refusal):
    assert refusals(plan_for([A], [says("a", "update", text=text)])) == [refusal]


def test_a_rewrite_with_a_private_string_is_refused():
    plan = plan_for([A], [says("a", "update", text=B.text)], is_private=lambda _: True)
    assert refusals(plan) == ["private_text"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Sessions time out after 15 minutes.", "Sessions time out after 50 minutes."),
        ("The exporter is thread-safe.", "The exporter is not thread-safe."),
        ("The scheduler restarts the worker.", "The worker restarts the scheduler."),
    ],
)
def test_a_merge_of_texts_that_clash_becomes_a_conflict(one, other):
    plan = plan_for([memory("a", one), memory("b", other)], [says("a", "merge", "b")])
    assert (plan.changes, questions(plan)) == ([], [("conflict", {"a", "b"})])


@pytest.mark.parametrize(
    "verdict", [says("a", "delete"), says("a", "merge", "b"), says("a", "update", text=C.text)]
)
def test_no_verdict_settles_an_open_conflict(verdict):
    plan = plan_for([A, B], [verdict], disputed={"a"})
    assert (plan.changes, refusals(plan)) == ([], ["open_conflict"])


def test_nor_one_that_the_same_plan_raises():
    plan = plan_for([A, B], [says("b", "delete"), says("a", "conflict", "b")])
    assert (plan.changes, refusals(plan)) == ([], ["open_conflict"])


def test_projects_keep_their_own_copies():
    stored = [A.but(project="billing"), B.but(project="payroll")]
    assert refusals(plan_for(stored, [says("a", "merge", "b")])) == ["other_project"]


def test_a_repeat_only_adds_evidence():
    plan = plan_for([A], [says("b", "merge", "a")], new=[B])
    [change] = plan.changes
    assert (change.operation, change.after.text, change.after.evidence) == ("confirm", A.text, 2)
    assert [citation.worded for citation in change.after.citations] == [True, False]


def test_one_chat_cannot_put_a_memory_in_the_core():
    plan = plan_for([], [says("a", "keep")], new=[memory("a", A.text, priority="strong")])
    assert left_by(plan, [])["a"].priority == "preference"
    assert questions(plan) == [("core", {"a"})]


def test_three_subjects_can():
    stored = [A.but(citations=A.citations + B.citations)]
    plan = plan_for(stored, [says("c", "merge", "a")], new=[C], nominated={"a": "review"})
    assert left_by(plan, stored)["a"].priority == "strong"
    assert plan.steps[0].settles == {"review": "approved"}


def promote(projects, **context):
    shown = {name: memory(name, A.text, project=p) for name, p in zip("abc", projects, strict=True)}
    promotion = Promotion(memory_ids=tuple(shown), reason="Shared.", text=A.text, tech=("s3",))
    [step] = promotion_steps([(promotion, shown)], facts(**context))
    return step


def test_a_promotion_waits_for_approval_and_cites_its_sources():
    [change] = promote(["billing", "payroll", "search"]).changes
    assert (change.after.status, change.after.scope, change.after.tech) == (
        "proposed",
        "tech",
        ("s3",),
    )
    assert (change.after.derived_from, change.after.evidence) == (("a", "b", "c"), 3)


def test_a_promotion_that_cites_two_projects_is_refused():
    step = promote(["billing", "payroll", "payroll"])
    assert (step.changes, step.rulings[0].refusal) == ((), "too_few_projects")


def test_a_promotion_that_was_made_before_is_refused():
    step = promote(["billing", "payroll", "search"], dismissed={marks.promoting("b")})
    assert (step.changes, step.rulings[0].refusal) == ((), "dismissed")


@pytest.mark.parametrize(
    "verdict", [says("a", "merge", "b"), says("b", "merge", "a", text=f"{A.text} Then shred them.")]
)
def test_one_chat_cannot_reword_the_core_through_a_merge(verdict):
    stored = [memory("a", A.text, priority="strong"), memory("b", f"{A.text} Then shred them.")]
    plan = plan_for(stored, [verdict])
    assert (plan.changes, refusals(plan)) == ([], ["core_wording"])


def test_a_rewrite_cannot_swap_who_does_what():
    stored = [memory("a", "The scheduler restarts the worker.")]
    swapped = says("a", "update", text="The worker restarts the scheduler.")
    assert refusals(plan_for(stored, [swapped])) == ["invented_facts"]


def test_a_merge_into_a_protected_row_only_confirms_it():
    kept = memory("a", A.text, source="user", expires_at=NOW)
    plan = plan_for([kept, B], [says("b", "merge", "a", text=C.text)])
    assert left_by(plan, [kept, B]) == {
        "a": kept.but(citations=(*kept.citations, B.citations[0].but(worded=False)))
    }
    narrow = [kept.but(project="billing"), B]
    assert refusals(plan_for(narrow, [says("b", "merge", "a")])) == ["other_project"]


def test_a_repeat_outlasts_a_passing_note_of_the_same():
    note = memory("a", A.text, priority="info", expires_at=NOW - timedelta(days=1))
    plan = plan_for([note], [says("b", "merge", "a", text=B.text)], new=[B])
    [kept] = left_by(plan, [note]).values()
    assert (kept.text, kept.priority, kept.expires_at) == (A.text, "preference", None)
