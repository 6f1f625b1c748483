"""Printing a density assessment: the verdict first, then the evidence."""

from collections.abc import Sequence

from rich.text import Text

from memtend.cli.assess import results as show
from memtend.cli.output import counted, out, plain
from memtend.reports.assessments.density import OLD_DAYS, behind
from memtend.reports.figures import number, percent
from memtend.schemas.assessment import DensityAssessment, Graded, RecordClass

_LOOKS = {
    RecordClass.FACT: ("green", "what is so"),
    RecordClass.SKILL: ("cyan", "how to act"),
    RecordClass.LOG: ("yellow", "what happened"),
    RecordClass.PROSE: ("magenta", "talk and ideas"),
}
_BAR_CELLS = 20
_EXAMPLES = 3
_CHARS_BEFORE = 24


def print_density(result: DensityAssessment, every: bool) -> None:
    show.heading("Density", result)
    if not result.graded:
        out.print("It holds no memories yet.")
        return
    useful = sum(
        each.tokens
        for each in result.graded
        if each.record_class in (RecordClass.FACT, RecordClass.SKILL) and each.repeats is None
    )
    tokens = int(result.tokens.value or 0)
    out.print(
        f"{counted(len(result.graded), 'record')}, {counted(tokens, 'token')}. "
        f"Distinct facts and skills take about {useful / tokens:.0%} of the tokens.\n"
    )
    _print_classes(result)
    out.print()
    show.figures(
        ("Facts per 1,000 tokens", result.facts_per_1000_tokens, number),
        ("Skills per 1,000 tokens", result.skills_per_1000_tokens, number),
        ("Duplicates", result.duplicate_share, percent),
        (f"Older than {OLD_DAYS} days", result.old_records, number),
        ("Worded to go stale", result.time_bound_records, number),
    )
    for finding in result.findings:
        show.finding(finding)
        _print_examples(finding.code, behind(finding.code, result.graded))
    if not result.findings:
        show.findings(result)
    if every:
        out.print()
    for each in result.graded if every else ():
        colour, _ = _LOOKS[each.record_class]
        _print_line(plain(f"{each.record_class:<6}", colour) + _quoted(each, ""))


def _print_classes(result: DensityAssessment) -> None:
    rows: list[Sequence[str | Text]] = [
        [plain(title, "dim") for title in ("", "", "records", "", "", "tokens")]
    ]
    for name, share in result.classes.items():
        colour, meaning = _LOOKS[name]
        cells = max(round(share.share_of_records * _BAR_CELLS), bool(share.records))
        rows.append(
            [
                plain(name, f"bold {colour}"),
                meaning,
                f"{share.records:,}",
                plain(("#" if out.options.ascii_only else "█") * cells, colour),
                f"{share.share_of_records:.0%}",
                f"{share.share_of_tokens:.0%}",
            ]
        )
    show.grid(rows, right=[2, 4, 5])


def _print_examples(code: str, records: Sequence[Graded]) -> None:
    weightiest = sorted(records, key=lambda r: (r.age_days or 0) if code == "old" else r.tokens)
    for record in weightiest[::-1][:_EXAMPLES]:
        _print_line(plain("    ") + _quoted(record, code))
    if rest := records[_EXAMPLES:]:
        out.print(f"    and {len(rest):,} more", style="dim")


def _quoted(record: Graded, code: str) -> Text:
    text = " ".join(record.text.replace("**", "").split())
    label, colon, rest = text.partition(": ")
    text = f"{label.rpartition(' > ')[2]}{colon}{rest}" if colon else text
    cue = record.time_bound if code == "time_bound" else None
    if cue and (start := text.lower().find(cue) - _CHARS_BEFORE) > 0:
        text = f"...{text[text.find(' ', start, start + _CHARS_BEFORE) + 1 or start :]}"
    quote = plain(text[: out.width])
    quote.highlight_words([cue] if cue else [], "yellow", case_sensitive=False)
    age = f", {record.age_days:,} days" if code == "old" else ""
    return plain(f"{record.origin}{age}: ", "dim") + quote


def _print_line(line: Text) -> None:
    out.print(line, no_wrap=True, overflow="crop" if out.options.ascii_only else "ellipsis")
