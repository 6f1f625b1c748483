"""The `local` engine's candidates: a summary's lines, surest first."""

from collections.abc import Sequence

from memtend.schemas.memory import Kind, Priority, Scope
from memtend.schemas.policy import Privacy
from memtend.schemas.summary import Candidate, SummaryLine
from memtend.text.technologies import technologies_in


def curate(lines: Sequence[SummaryLine], privacy: Privacy) -> list[Candidate]:
    is_shared = privacy is Privacy.SHARED
    return [
        Candidate(
            text=line.text,
            happened_on=line.happened_on,
            forgets=line.forgets,
            place=place,
            message_ids=line.message_ids,
            kind=line.kind,
            # Nothing in one conversation shows that a lesson holds beyond its project.
            scope=Scope.PROJECT if is_shared else Scope.USER,
            tech=technologies_in(line.text),
            priority=Priority.STRONG
            if is_shared and line.is_firm and line.kind is Kind.RULE
            else Priority.PREFERENCE,
        )
        for place, line in sorted(enumerate(lines), key=lambda each: -each[1].weight)
    ]
