"""The report: one HTML page that holds numbers and charts, and no memory's text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memtend.home import Home
from memtend.reports import figures
from memtend.reports.assessments import cost, density
from memtend.reports.assessments.records import from_corpus
from memtend.reports.corpus_facts import active_memories, facts_of
from memtend.reports.page import growth
from memtend.reports.page.charts import Chart, charts_of, classes_chart
from memtend.rules.policy_checks import check_policy
from memtend.schemas.assessment import CostAssessment, DensityAssessment, Finding, PolicyCheck
from memtend.schemas.base import count_tokens
from memtend.schemas.corpus import Corpus
from memtend.schemas.history import OpenReviews

# A model reads each one, so of a large corpus only the newest are graded.
_MOST_GRADED = 2000
_RECENT_DAYS = 30


@dataclass(frozen=True)
class Section:
    """One corpus's part of the page."""

    corpus: Corpus
    memories: int
    tokens: int
    growth_per_day: float | None
    density: DensityAssessment
    cost: CostAssessment
    checks: tuple[PolicyCheck, ...]
    open_reviews: tuple[OpenReviews, ...]
    charts: list[Chart]
    classes: Chart | None

    @property
    def findings(self) -> list[Finding]:
        failed = (
            Finding(
                code=c.id,
                message=f"Policy check {c.id} fails.",
                advice=c.detail,
                blocking=c.blocking,
            )
            for c in self.checks
            if not c.passed
        )
        return [*failed, *self.density.findings, *self.cost.findings]


def section(
    home: Home, name: str, *, prompt_price: float | None, accuracy: float | None
) -> Section:
    found = facts_of(home, name)
    history = found.history
    trend = growth.trend(history.days)
    memories = active_memories(home, name)
    dense = density.assess(from_corpus(memories[-_MOST_GRADED:]), name, history.today)
    return Section(
        corpus=found.corpus,
        memories=len(memories),
        tokens=sum(count_tokens(memory.text) for memory in memories),
        growth_per_day=trend.per_day if trend else None,
        density=dense.but(graded=()),
        cost=cost.of_history(
            history, name, days=_RECENT_DAYS, prompt_price=prompt_price, accuracy=accuracy
        ),
        checks=check_policy(home.policy(name)),
        open_reviews=history.open_reviews,
        charts=charts_of(history),
        classes=classes_chart(dense),
    )


def render(sections: Sequence[Section], now: datetime) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "number": figures.number,
        "percent": figures.percent,
        "dollars": figures.dollars,
    }
    empty_ones_last = sorted(sections, key=lambda each: not each.charts)
    return templates.get_template("report.html").render(sections=empty_ones_last, now=now)
