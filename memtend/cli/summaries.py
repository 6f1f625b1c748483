"""Showing what a run did, or what a plan would do."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.text import Text

from memtend.cli.output import counted, out, plain, print_json, warn
from memtend.errors import Exit
from memtend.reports.phrases import DONE, FIELDS

if TYPE_CHECKING:
    from memtend.home import Home
    from memtend.schemas.plan import Change
    from memtend.schemas.run import Estimate, Reading, RunSummary, Spent

_CHANGES_SHOWN = 10
_SKIPS_SHOWN = 20


def conclude(home: "Home", summary: "RunSummary", *, as_json: bool) -> None:
    """Report a run, and exit with 2 if it has a finding."""
    print_skips(summary.reading)
    if as_json:
        print_json(summary)
    else:
        print_summary(home, summary)
    finish(summary.findings, summary.notes)


def finish(findings: Sequence[str], notes: Sequence[str] = ()) -> None:
    for line in (*notes, *findings):
        warn(line)
    if findings:
        raise typer.Exit(Exit.FINDING)


def print_skips(reading: "Reading") -> None:
    for line in (*reading.notes, *reading.unreadable[:_SKIPS_SHOWN]):
        warn(line)
    if len(reading.unreadable) > _SKIPS_SHOWN:
        warn(f"... and {len(reading.unreadable) - _SKIPS_SHOWN:,} more; --json lists them all.")


def print_summary(home: "Home", summary: "RunSummary") -> None:
    from memtend.actions.saved_plans import changes_of
    from memtend.schemas.run import RunStatus

    is_plan = summary.status in (RunStatus.PLANNED, RunStatus.HELD)
    changes = changes_of(home, summary.run_id, None if is_plan else _CHANGES_SHOWN)
    print_changes(changes)
    if not is_plan and len(changes) == _CHANGES_SHOWN < sum(summary.operations.values()):
        out.print("  ... and more, in the `audit_log` view.", style="dim")
    if changes:
        out.print()

    reading = summary.reading
    read = {
        "read": reading.read + reading.too_old,
        "already known": reading.unchanged,
        "older than --since": reading.too_old,
        "kept out by an erasure or deletion": reading.kept_out,
        "unreadable": len(reading.unreadable),
        "unrelated files passed over": reading.passed_over,
    }
    at_provider = counted(summary.at_provider, "conversation")
    advisories = {f"fail '{c.name}'": c.failing_rows for c in summary.checks if not c.passed}
    lines = {
        "Input": tally(read),
        "Conversations": tally(summary.conversations),
        "Memories": tally({DONE[op]: n for op, n in summary.operations.items()}) or "no change",
        "Refused": tally({cause.replace("_", " "): n for cause, n in summary.refusals.items()}),
        "For review": tally({kind.replace("_", " "): n for kind, n in summary.reviews.items()}),
        "Advisory": tally(advisories),
        "Model": spent_in_words(summary.spent) if summary.spent.calls else "",
        "Batch API": f"{at_provider} there, for a later run to collect"
        if summary.at_provider
        else "",
        "Run": f"{summary.run_id} on {summary.corpus}, {summary.status}",
    }
    print_lines(lines, out)
    if summary.status is RunStatus.PLANNED:
        out.print(f"Nothing was changed. `memtend apply {summary.run_id}` does exactly this.")


def print_lines(lines: Mapping[str, str], console: Console) -> None:
    for label, line in lines.items():
        if line:
            console.print(Text.assemble((f"{label:<14}", "bold"), plain(line)), soft_wrap=True)


def spent_in_words(spent: "Spent") -> str:
    cost = "unknown cost" if spent.usd is None else f"${spent.usd:,.4f}"
    return f"{counted(spent.calls, 'call')}, {spent.tokens:,} tokens, {cost}"


def estimate_in_words(figures: "Estimate") -> str:
    due = f"{counted(figures.conversations, 'conversation')} would be curated"
    cost = "an unknown cost" if figures.cost_usd is None else f"${figures.cost_usd:,.4f}"
    tokens = f"{figures.prompt_tokens:,} prompt and {figures.completion_tokens:,} completion tokens"
    about = f"in about {counted(figures.calls, 'call')} of {tokens}, at {cost}"
    return f"{due}, {about if figures.calls else 'with no model call and at no cost'}."


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def print_changes(changes: Sequence["Change"]) -> None:
    """A diff: + added, - removed, ~ changed."""
    for change in changes:
        before, after = change.before, change.after
        sign, style = (
            ("~", "yellow") if before and after else ("+", "green") if after else ("-", "red")
        )
        head = Text.assemble((f"{sign} ", style), (f"{change.memory.id} ", "dim"))
        out.print(head + plain(change.memory.text), soft_wrap=True)
        if before and (detail := _detail(change)):
            out.print(plain(f"  {'':12} {detail}", "dim"), soft_wrap=True)


def _detail(change: "Change") -> str:
    before, after = change.before, change.after
    if not before or not after:
        return f"{DONE[change.operation]}: {change.reason}"
    if after.valid_to and after.valid_to != before.valid_to:
        return f"ended on {after.valid_to:%Y-%m-%d}: {change.reason}"
    parts = [f'was "{before.text}"'] if before.text != after.text else []
    parts += [
        f"{name}: {getattr(before, name)} -> {getattr(after, name)}"
        for name in FIELDS
        if getattr(before, name) != getattr(after, name)
    ]
    if before.evidence != after.evidence:
        parts.append(f"evidence: {before.evidence} -> {after.evidence}")
    return "; ".join(parts) or change.reason
