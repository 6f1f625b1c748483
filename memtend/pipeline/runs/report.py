"""What a run has to tell at its end, beyond the rows that it applied."""

from collections.abc import Iterable

from memtend.schemas.rebuild import Coverage, Unread
from memtend.schemas.run import CheckResult, Reading, RunStatus, RunSummary


class RunReport:
    """The one part of a run that changes. Stages add to it through these methods."""

    def __init__(self) -> None:
        self._status = RunStatus.COMPLETED
        self._reading = Reading()
        self._coverage: Coverage | None = None
        self._checks: dict[tuple[str, str], CheckResult] = {}
        self._findings: list[str] = []
        self._summary: RunSummary | None = None

    @property
    def is_closed(self) -> bool:
        return self._summary is not None

    @property
    def summary(self) -> RunSummary:
        assert self._summary, "the run has ended"
        return self._summary

    @property
    def status(self) -> RunStatus:
        return self._status

    @property
    def reading(self) -> Reading:
        return self._reading

    @property
    def coverage(self) -> Coverage | None:
        return self._coverage

    @property
    def findings(self) -> tuple[str, ...]:
        found = list(self._findings)
        if self._coverage and (unread := len(self._coverage.unread)):
            found.append(
                f"{unread:,} of the conversations could not be learnt from again. Their "
                "memories stay."
            )
        return tuple(dict.fromkeys(found))

    def note(self, *findings: str) -> None:
        self._findings += findings

    def note_reading(self, reading: Reading) -> None:
        self._reading = reading

    def note_coverage(self, coverage: Coverage) -> None:
        self._coverage = coverage

    def note_unread(self, more: Iterable[Unread]) -> None:
        so_far = self._coverage or Coverage()
        self._coverage = so_far.but(unread=(*so_far.unread, *more))

    def note_checks(self, results: Iterable[CheckResult]) -> None:
        """A check that failed on one batch stays failed for the run."""
        for result in results:
            earlier = self._checks.get((result.suite, result.name), result.but(failing_rows=0))
            self._checks[result.suite, result.name] = result.but(
                passed=earlier.passed and result.passed,
                failing_rows=earlier.failing_rows + result.failing_rows,
            )

    def end_as(self, status: RunStatus, finding: str) -> None:
        self._status = status
        self.note(finding)

    def close(self, applied: RunSummary) -> None:
        self._summary = applied.but(
            reading=self._reading,
            coverage=self._coverage,
            checks=tuple(self._checks.values()),
            findings=self.findings,
        )
