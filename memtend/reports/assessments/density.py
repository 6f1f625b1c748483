"""How much of a memory store is worth its tokens."""

from collections.abc import Iterator, Sequence
from datetime import date

from memtend.reports.assessments.grading import classes, repeats
from memtend.reports.assessments.records import AssessedRecord, time_bound
from memtend.reports.figures import ratio
from memtend.schemas.assessment import (
    ClassShare,
    DensityAssessment,
    Figure,
    Finding,
    Graded,
    RecordClass,
)
from memtend.schemas.base import count_tokens

OLD_DAYS = 180
_MOST_DUPLICATES = 0.15
_MOST_OF_A_CLASS = {RecordClass.LOG: 0.35, RecordClass.PROSE: 0.40}
# A few pasted transcripts can fill a store while staying a small share of its records.
_MOST_TOKENS_OF_A_CLASS = 0.5
_CLASS_ADVICE = {
    RecordClass.LOG: "Keep what each episode taught, and let the episode go.",
    RecordClass.PROSE: "Cut each to the statement that an agent could act on, or move it to a doc.",
}


def assess(records: Sequence[AssessedRecord], name: str, today: date) -> DensityAssessment:
    originals = repeats([r.body for r in records], [r.owner for r in records])
    found = classes([record.body for record in records])
    graded = tuple(
        Graded(
            origin=record.origin,
            text=record.text,
            tokens=count_tokens(record.text),
            record_class=record_class,
            age_days=max(0, (today - record.written).days) if record.written else None,
            time_bound=time_bound(record.text),
            repeats=original,
        )
        for record, original, record_class in zip(records, originals, found, strict=True)
    )
    tokens = sum(each.tokens for each in graded)
    # A repeat costs tokens and adds no knowledge.
    distinct = [each.record_class for each in graded if each.repeats is None]
    undated = sum(each.age_days is None for each in graded)
    old = None if graded and undated == len(graded) else len(behind("old", graded))
    density = DensityAssessment(
        of=name,
        records=Figure.measured(len(graded)),
        tokens=Figure.measured(tokens),
        facts_per_1000_tokens=Figure.estimated(
            ratio(1000 * distinct.count(RecordClass.FACT), tokens)
        ),
        skills_per_1000_tokens=Figure.estimated(
            ratio(1000 * distinct.count(RecordClass.SKILL), tokens)
        ),
        duplicate_share=Figure.estimated(ratio(len(graded) - len(distinct), len(graded))),
        old_records=Figure.estimated(old),
        time_bound_records=Figure.measured(len(behind("time_bound", graded))),
        classes={each: _share(each, graded, tokens) for each in RecordClass},
        graded=graded,
    )
    notes = (f"Records with no date, whose age is unknown: {undated:,}.",) if undated else ()
    return density.but(findings=tuple(_findings(density)), notes=notes)


def behind(code: str, graded: Sequence[Graded]) -> list[Graded]:
    """The records that the finding with this code is about."""
    match code:
        case "duplicates":
            return [each for each in graded if each.repeats is not None]
        case "old":
            return [each for each in graded if (each.age_days or 0) > OLD_DAYS]
        case "time_bound":
            return [each for each in graded if each.time_bound]
    return [each for each in graded if code == f"{each.record_class.lower()}_heavy"]


def _share(record_class: RecordClass, graded: Sequence[Graded], all_tokens: int) -> ClassShare:
    sizes = [each.tokens for each in graded if each.record_class is record_class]
    return ClassShare(
        records=len(sizes),
        tokens=sum(sizes),
        share_of_records=ratio(len(sizes), len(graded)) or 0,
        share_of_tokens=ratio(sum(sizes), all_tokens) or 0,
    )


def _findings(density: DensityAssessment) -> Iterator[Finding]:
    for record_class, most in _MOST_OF_A_CLASS.items():
        share = density.classes[record_class]
        if share.share_of_records > most or share.share_of_tokens > _MOST_TOKENS_OF_A_CLASS:
            yield Finding(
                code=f"{record_class.lower()}_heavy",
                message=f"{record_class} makes up {share.share_of_records:.0%} of the records "
                f"and {share.share_of_tokens:.0%} of the tokens.",
                advice=_CLASS_ADVICE[record_class],
            )
    if (duplicates := density.duplicate_share.value or 0) > _MOST_DUPLICATES:
        yield Finding(
            code="duplicates",
            message=f"{duplicates:.0%} of the records repeat another.",
            advice="Keep one of each. In a corpus, `memtend consolidate` merges them.",
        )
    if old := density.old_records.value:
        yield Finding(
            code="old",
            message=f"{old:,} {'record is' if old == 1 else 'records are'} older than "
            f"{OLD_DAYS} days.",
            advice="Confirm what is still true, and delete the rest.",
        )
    if bound := density.time_bound_records.value:
        yield Finding(
            code="time_bound",
            message=f"{bound:,} {'record has' if bound == 1 else 'records have'} wording that "
            "goes stale, such as “currently”.",
            advice="An agent will read it as true today. Write the date, or set an expiry.",
        )
