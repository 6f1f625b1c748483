"""Printing assessments, and the exit code that each one earns."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import typer
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from memtend.cli.output import counted, out, plain, print_json
from memtend.errors import Exit
from memtend.reports.figures import dollars, number, percent

if TYPE_CHECKING:
    from memtend.schemas import assessment

Result = TypeVar("Result", bound="assessment.Assessment")

_MISSES_SHOWN = 10


def finish(result: Result, printer: Callable[[Result], None], as_json: bool) -> None:
    code = Exit.FINDING if result.findings else Exit.DONE
    if any(finding.blocking for finding in result.findings):
        code = Exit.STOPPED
    if as_json:
        print_json({"exit_code": code, **dict(result)})
    else:
        printer(result)
        if result.notes:
            out.print()
        for note in result.notes:
            out.print(plain(note, "dim"))
    raise typer.Exit(code)


def heading(title: str, result: "assessment.Assessment") -> None:
    out.print(plain(f"{title} of {result.of}", "bold"), end="\n\n", soft_wrap=True)


def grid(rows: Iterable[Sequence[str | Text]], *, right: Sequence[int] = ()) -> None:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    for place, column in enumerate(table.columns):
        column.justify, column.overflow = "right" if place in right else "left", "fold"
    indented(table)


def indented(shown: RenderableType, depth: int = 2) -> None:
    out.print(Padding(shown, (0, 0, 0, depth), expand=False))


def figures(*rows: tuple[str, "assessment.Figure", Callable[[float | None], str]]) -> None:
    grid(
        (
            (label, plain(write(figure.value), "bold"), plain(figure.basis, "dim"))
            if figure.value is not None
            else (label, plain(write(None), "dim"), "")
            for label, figure, write in rows
        ),
        right=[1],
    )


def finding(found: "assessment.Finding") -> None:
    mark = plain("STOP ", "bold red") if found.blocking else plain("! ", "bold yellow")
    out.print()
    out.print(mark + plain(found.message, "bold"))
    if found.advice:
        indented(plain(found.advice))


def findings(result: "assessment.Assessment") -> None:
    for each in result.findings:
        finding(each)
    if not result.findings:
        out.print("\nNo findings.", style="green")


def policy(result: "assessment.PolicyAssessment") -> None:
    def outcome(check: "assessment.PolicyCheck") -> Text:
        if check.passed:
            return plain("ok", "green")
        return plain("STOP", "bold red") if check.blocking else plain("warn", "bold yellow")

    heading("Policy checks", result)
    grid((outcome(c), c.id, c.name, plain(c.detail, "dim" * c.passed)) for c in result.checks)
    verdict = f"{len(result.checks) - len(result.findings)} of {len(result.checks)} checks pass."
    if stops := [found.code for found in result.findings if found.blocking]:
        verdict += f" Mend {' and '.join(stops)} before anything writes under this policy."
    out.print(f"\n{verdict}")


def cost(result: "assessment.CostAssessment") -> None:
    heading("Cost", result)
    figures(
        ("Records written a day", result.records_per_day, number),
        ("Queries a day", result.queries_per_day, number),
        ("Queries per record", result.queries_per_record, number),
        ("Construction tokens a day", result.construction_tokens_per_day, number),
        ("Query tokens a day", result.query_tokens_per_day, number),
        ("Construction cost a day", result.construction_usd_per_day, dollars),
        ("Query cost a day", result.query_usd_per_day, dollars),
        ("Total cost a day", result.total_usd_per_day, dollars),
        ("Construction's share", result.construction_share, percent),
        ("Accuracy", result.accuracy, percent),
        ("Cost per correct answer", result.usd_per_correct_answer, dollars),
    )
    findings(result)


def architecture(result: "assessment.ArchitectureAssessment") -> None:
    heading("Architecture", result)
    grid(
        (
            name,
            need.value if isinstance(need.value, str) else number(need.value),
            plain(need.basis, "dim"),
        )
        for name, need in result.needs.items()
    )
    out.print()
    grid(
        (each.family, plain(f"ruled out: {each.ruled_out}", "dim"))
        if each.ruled_out
        else (each.family, plain(f"fit {each.fit.value:.2f}  ") + plain(each.fit.basis, "dim"))
        for each in result.candidates
    )
    if result.leader:
        out.print(f"\nFor these needs, {result.leader} leads.", style="bold")
        indented(plain(f"The cost you pay: {result.candidates[0].cost_you_pay}"))
    for each in result.findings:
        finding(each)
    if result.deciding_question:
        out.print()
        grid((f"With {c.family}:", c.cost_you_pay) for c in result.candidates[:2])


def recall(result: "assessment.RecallAssessment") -> None:
    heading("Recall", result)
    figures(
        ("Questions", result.questions, number),
        ("Budget, in tokens", result.budget, number),
        ("Score: answers recalled", result.score, percent),
        ("Answer words recalled", result.answer_words, percent),
        ("Tokens per question", result.tokens_per_question, number),
        ("Tokens per correct answer", result.tokens_per_correct_answer, number),
        ("Cost per correct answer", result.usd_per_correct_answer, dollars),
        ("Spent on construction so far", result.construction_usd, dollars),
    )
    if missed := [attempt for attempt in result.attempts if not attempt.correct]:
        out.print(f"\n{counted(len(missed), 'miss', 'misses')}", style="bold")
        grid((a.question, plain(" or ".join(a.answers), "dim")) for a in missed[:_MISSES_SHOWN])
        if missed[_MISSES_SHOWN:]:
            indented(plain("--json lists them all.", "dim"))
    findings(result)
