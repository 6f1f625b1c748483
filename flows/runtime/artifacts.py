"""What an operator reads in the Prefect UI: counts, and never users' text or paths."""

import re
from collections.abc import Iterable, Mapping, Sequence

from prefect import get_run_logger
from prefect.artifacts import (
    create_markdown_artifact,
)

from memtend.schemas.erasure import Receipt
from memtend.schemas.run import CheckResult, RunSummary, Spent, Verification


def show_run(summary: RunSummary) -> None:
    reading = summary.reading
    read = {
        "read": reading.read,
        "already known": reading.unchanged,
        "too old": reading.too_old,
        "kept out": reading.kept_out,
        "unreadable": len(reading.unreadable),
    }
    rows = {
        "Input": _tally(read),
        "Conversations": _tally(summary.conversations | {"at the provider": summary.at_provider}),
        "Memory changes": _tally(summary.operations),
        "Refused verdicts": _tally(summary.refusals),
        "For review": _tally(summary.reviews),
        "Data checks": _checks(summary.checks),
        "Model": _cost(summary.spent),
    }
    title = f"Run {summary.run_id} on {summary.corpus}: {summary.status}"
    show(f"summary-{summary.corpus}", title, ("", "Result"), rows.items(), summary.findings)


def show_verification(result: Verification) -> None:
    rows = {
        "Audit chain": result.broken or f"{result.entries:,} entries, intact",
        "Newest link": result.head,
        "Data checks": _checks(result.checks),
    }
    title = f"Verification {'passed' if result.passed else 'failed'}"
    show("verification", title, ("", "Result"), rows.items())


def show_erasures(receipts: Sequence[Receipt]) -> None:
    rows = [(each.request_id, each.target, _tally(each.removed)) for each in receipts]
    show("erasures", f"Erasures carried out: {len(rows)}", ("Request", "Of a", "Removed"), rows)


def show(
    key: str,
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[str]],
    findings: Sequence[str] = (),
) -> None:
    """A table as an artifact, and in the log, which is what a run's page opens with."""
    rows, log = list(rows), get_run_logger()
    lines = [f"{first}: {' | '.join(filter(None, rest))}" for first, *rest in rows]
    log.info("\n".join([title, *lines]))
    for finding in findings:
        log.warning(finding)

    table = [f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows)]
    create_markdown_artifact(
        "\n".join([f"### {title}", "", *table, "", *(f"- {each}" for each in findings)]),
        key=re.sub(r"[^a-z0-9]", "-", f"memtend-{key}".lower()),
        description=title,
    )


def _tally(counts: Mapping[str, int]) -> str:
    told = (f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items() if count)
    return ", ".join(told) or "none"


def _checks(results: Sequence[CheckResult]) -> str:
    failed = [f"**{r.name}** fails on {r.failing_rows:,} rows" for r in results if not r.passed]
    passed = f"{len(results) - len(failed)} of {len(results)} passed"
    return "; ".join([passed, *failed]) if results else "nothing to check"


def _cost(spent: Spent) -> str:
    dollars = "unknown cost" if spent.usd is None else f"${spent.usd:,.4f}"
    return f"{spent.calls:,} calls, {spent.tokens:,} tokens, {dollars}"
