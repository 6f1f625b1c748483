"""Showing what a rebuild could read, and what its plan would do."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from rich.console import Console

from memtend.cli.output import counted, out, plain, print_json
from memtend.cli.summaries import (
    finish,
    print_changes,
    print_lines,
    print_skips,
    spent_in_words,
    tally,
)

if TYPE_CHECKING:
    from memtend.home import Home
    from memtend.schemas.assessment import RecallAssessment, RecallQuestion
    from memtend.schemas.plan import Change
    from memtend.schemas.rebuild import Coverage
    from memtend.schemas.run import RunSummary

_SHOWN = 20
_STAYS = {
    "not_learnt": "written, imported or promoted",
    "decided": "bound up with a person's decision",
    "disputed": "in an open conflict",
    "unread": "with a source that was not read again",
    "history": "in a history that stays",
}


def conclude(
    home: "Home",
    summary: "RunSummary",
    questions: "Sequence[RecallQuestion] | None",
    budget: int,
    *,
    as_json: bool,
) -> None:
    from memtend.actions.saved_plans import changes_of
    from memtend.schemas.run import RunStatus

    print_skips(summary.reading)
    is_whole = summary.status is RunStatus.PLANNED
    changes = _by_effect(changes_of(home, summary.run_id))
    recall = _recall(home, summary, questions, budget) if questions and is_whole else None
    if as_json:
        print_json({**dict(summary), **changes, "recall": recall})
    elif is_whole:
        _print_plan(summary, changes, recall)
    finish(summary.findings)


def print_coverage(coverage: "Coverage | None", console: Console) -> None:
    assert coverage, "a rebuild has read its conversations"
    if coverage.unread:
        console.print("Not learnt from again", style="bold")
        for each in coverage.unread[:_SHOWN]:
            console.print(plain(f"  {each.id}: {each.reason}"), soft_wrap=True)
        _print_rest(len(coverage.unread), console)
    read = {
        "read from the sources": coverage.from_sources,
        "from kept transcripts": coverage.from_transcripts,
        "not learnt from again": len(coverage.unread),
        "new, for the next run": coverage.new,
    }
    stays = {_STAYS[why]: count for why, count in coverage.staying.items()}
    print_lines({"Conversations": tally(read), "Left alone": tally(stays)}, console)


def _by_effect(changes: Sequence["Change"]) -> dict[str, list["Change"]]:
    found: dict[str, list[Change]] = {"gained": [], "lost": [], "reworded": [], "changed": []}
    for change in changes:
        if change.before and change.after:
            effect = "changed" if change.before.text == change.after.text else "reworded"
        else:
            effect = "gained" if change.after else "lost"
        found[effect].append(change)
    return found


def _recall(
    home: "Home", summary: "RunSummary", questions: Sequence["RecallQuestion"], budget: int
) -> dict[str, "RecallAssessment"]:
    from memtend.actions.rebuild import indexes_before_and_after
    from memtend.reports.assessments.recall import assess

    indexes, now = indexes_before_and_after(home, summary.corpus, summary.run_id), datetime.now(UTC)
    return {
        when: assess(
            index,
            questions,
            summary.corpus,
            now=now,
            budget=budget,
            min_score=0,
            prompt_price=None,
            construction_usd=None,
        )
        for when, index in zip(("before", "after"), indexes, strict=True)
    }


def _print_plan(
    summary: "RunSummary",
    changes: Mapping[str, Sequence["Change"]],
    recall: Mapping[str, "RecallAssessment"] | None,
) -> None:
    for effect, found in changes.items():
        if found:
            out.print(effect.capitalize(), style="bold")
            print_changes(found[:_SHOWN])
            _print_rest(len(found), out)
    moved = _print_answers(recall["before"], recall["after"]) if recall else None
    print_coverage(summary.coverage, out)
    lines = {
        "Memories": tally({effect: len(found) for effect, found in changes.items()}) or "no change",
        "For review": tally(summary.reviews),
        "Recall": moved or "not measured: give --questions FILE",
        "Model": spent_in_words(summary.spent) if summary.spent.calls else "",
        "Run": f"{summary.run_id} on {summary.corpus}, {summary.status}",
    }
    print_lines(lines, out)
    if any(changes.values()) or summary.reviews:
        out.print(
            f"Nothing was changed. `memtend apply {summary.run_id}` does exactly this, and "
            f"`memtend rebuild --corpus {summary.corpus} --drop` drops it.",
            soft_wrap=True,
        )


def _print_answers(before: "RecallAssessment", after: "RecallAssessment") -> str:
    """List the questions whose outcome would change, and return the scores in words."""
    both = zip(before.attempts, after.attempts, strict=True)
    moved = [new for old, new in both if old.correct != new.correct]
    for heading, is_correct in (("Newly answered", True), ("No longer answered", False)):
        if found := [attempt for attempt in moved if attempt.correct == is_correct]:
            out.print(heading, style="bold")
            for attempt in found[:_SHOWN]:
                out.print(plain(f"  {attempt.question}"), soft_wrap=True)
            _print_rest(len(found), out)
    return (
        f"{before.score.value:.0%} -> {after.score.value:.0%} of "
        f"{counted(len(after.attempts), 'question')}, in {before.tokens_per_question.value:,.0f} "
        f"-> {after.tokens_per_question.value:,.0f} tokens each"
    )


def _print_rest(count: int, console: Console) -> None:
    if count > _SHOWN:
        console.print(f"  ... and {count - _SHOWN:,} more; --json lists them all.", style="dim")
    console.print()
