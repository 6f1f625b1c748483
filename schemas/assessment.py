"""The results of `memtend assess`. Every figure says where it comes from."""

from enum import StrEnum
from typing import Self

from memtend.schemas.base import Frozen


class Basis(StrEnum):
    MEASURED = "measured"
    ESTIMATED = "estimated"
    SUPPLIED = "supplied"


class Figure(Frozen):
    # None is unknown, which is never the same as zero.
    value: int | float | None
    basis: Basis

    @classmethod
    def measured(cls, value: float | None) -> Self:
        return cls(value=value, basis=Basis.MEASURED)

    @classmethod
    def estimated(cls, value: float | None) -> Self:
        return cls(value=value, basis=Basis.ESTIMATED)

    @classmethod
    def supplied(cls, value: float | None) -> Self:
        return cls(value=value, basis=Basis.SUPPLIED)


class Finding(Frozen):
    code: str
    message: str
    advice: str = ""
    blocking: bool = False


class Assessment(Frozen):
    # What was assessed: a file, a folder or a corpus.
    of: str
    findings: tuple[Finding, ...] = ()
    # Worth knowing, but no reason to act.
    notes: tuple[str, ...] = ()


class PolicyCheck(Frozen):
    id: str
    name: str
    passed: bool
    # A blocking check that fails stops every flow that writes. The others only warn.
    blocking: bool
    detail: str


class PolicyAssessment(Assessment):
    checks: tuple[PolicyCheck, ...]


class RecordClass(StrEnum):
    FACT = "FACT"
    SKILL = "SKILL"
    LOG = "LOG"
    PROSE = "PROSE"


class Graded(Frozen):
    # Its file, or its id in a corpus.
    origin: str
    text: str
    tokens: int
    record_class: RecordClass
    age_days: int | None
    # The words that will stop being true, such as "currently".
    time_bound: str | None
    # The place in the list of the earlier record that it repeats.
    repeats: int | None


class ClassShare(Frozen):
    records: int
    tokens: int
    share_of_records: float
    share_of_tokens: float
    basis: Basis = Basis.ESTIMATED


class DensityAssessment(Assessment):
    records: Figure
    tokens: Figure
    facts_per_1000_tokens: Figure
    skills_per_1000_tokens: Figure
    duplicate_share: Figure
    old_records: Figure
    time_bound_records: Figure
    classes: dict[RecordClass, ClassShare]
    graded: tuple[Graded, ...]


class CostAssessment(Assessment):
    records_per_day: Figure
    queries_per_day: Figure
    queries_per_record: Figure
    construction_tokens_per_day: Figure
    query_tokens_per_day: Figure
    construction_usd_per_day: Figure
    query_usd_per_day: Figure
    total_usd_per_day: Figure
    construction_share: Figure
    accuracy: Figure
    usd_per_correct_answer: Figure


class Need(Frozen):
    value: str | float | None
    basis: Basis


class FamilyFit(Frozen):
    family: str
    # From 0 to 1, by weights that are judgement.
    fit: Figure
    cost_you_pay: str
    ruled_out: str | None


class ArchitectureAssessment(Assessment):
    needs: dict[str, Need]
    # The viable ones first, each group by falling fit.
    candidates: tuple[FamilyFit, ...]
    # None on a near tie, or if none is viable.
    leader: str | None
    deciding_question: str | None


class RecallQuestion(Frozen):
    question: str
    # Any one of them is right.
    answers: tuple[str, ...]
    subject: str | None = None


class Attempt(RecallQuestion):
    correct: bool
    share_of_words: float
    tokens: int


class RecallAssessment(Assessment):
    questions: Figure
    budget: Figure
    score: Figure
    answer_words: Figure
    tokens_per_question: Figure
    tokens_per_correct_answer: Figure
    usd_per_correct_answer: Figure
    construction_usd: Figure
    attempts: tuple[Attempt, ...]
