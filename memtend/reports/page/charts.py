"""A corpus's charts, each with the sentence that it shows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from memtend.home import Home
from memtend.reports.figures import dollars
from memtend.reports.page import drawing, growth
from memtend.reports.page.drawing import AMBER, BLUE, GREY, ROSE, TEAL, Series
from memtend.schemas.assessment import DensityAssessment, RecordClass
from memtend.schemas.history import Day, History
from memtend.store.database import Store
from memtend.store.queries.activity import of_corpus
from memtend.store.tables import corpora

_MOST_COLUMNS = 60
_PERIODS = {1: "day", 7: "week", 30: "30 days", 365: "year"}


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    # One <svg> element with no script, style or outside reference. It fills its container's width.
    svg: str


def corpus_charts(home: Home, corpus: str) -> list[Chart]:
    """The charts that have something to show: none at all for a corpus with no history."""
    with Store(home).read() as tx:
        corpora.get(tx, corpus)
        history = of_corpus(tx, corpus)
    return charts_of(history)


def charts_of(history: History) -> list[Chart]:
    makers = (_growth, _turnover, _verdicts, _refusals, _model_use, _recalls)
    return [chart for make in makers if (chart := make(history))]


def classes_chart(density: DensityAssessment) -> Chart | None:
    if not density.records.value:
        return None
    labels = ["facts", "skills", "logs", "prose"]
    counts = [density.classes[each].records for each in RecordClass]
    svg = drawing.bars("Density", labels, [Series("memories", TEAL, counts)])
    return Chart("Density", "Facts and skills earn their tokens; logs and prose seldom do.", svg)


def _growth(history: History) -> Chart | None:
    days = history.days
    if not any(day.learnt for day in days):
        return None
    sizes, trend = growth.sizes(days), growth.trend(days)
    caption = f"Its size is {sizes[-1]:,}; a slope needs a week of history."
    fitted = None
    if trend:
        recent = f"last {len(trend.fitted)} days"
        caption = f"Its size is {sizes[-1]:,}, at {trend.per_day:+z,.1f} a day over the {recent}."
        fitted = Series("trend", AMBER, trend.fitted)
    dates = [days[0].day - timedelta(1), *(day.day for day in days)]
    svg = drawing.line("Growth", dates, Series("memories", TEAL, [0, *sizes]), fitted)
    return Chart("Growth", caption, svg)


def _turnover(history: History) -> Chart | None:
    days = history.days
    counts = {
        "learnt": sum(day.learnt for day in days),
        "restored": sum(day.restored for day in days),
        "forgotten by the policy": sum(day.forgotten for day in days),
        "merged into others": sum(day.merged for day in days),
        "deleted": sum(day.deleted for day in days),
    }
    return _over_time(
        "Learnt against forgotten",
        ", ".join(f"{count:,} {what}" for what, count in counts.items() if count),
        days,
        ("learnt", TEAL, lambda day: day.learnt),
        ("restored", GREY, lambda day: day.restored),
        ("forgotten", AMBER, lambda day: -day.forgotten),
        ("merged", BLUE, lambda day: -day.merged),
        ("deleted", ROSE, lambda day: -day.deleted),
    )


def _verdicts(history: History) -> Chart | None:
    applied, refused = Counter[str](), Counter[str]()
    for verdict in history.verdicts:
        (refused if verdict.refusal else applied)[verdict.action] += verdict.count
    if not (proposed := applied + refused):
        return None
    actions = [action for action, _ in proposed.most_common()]
    stack = [
        Series("applied", TEAL, [applied[action] for action in actions]),
        Series("refused", ROSE, [refused[action] for action in actions]),
    ]
    caption = f"The guards refused {refused.total():,} of the {proposed.total():,} proposed."
    return Chart("Verdicts", caption, drawing.bars("Verdicts", actions, stack))


def _refusals(history: History) -> Chart | None:
    reasons = Counter[str]()
    for verdict in history.verdicts:
        if verdict.refusal:
            reasons[verdict.refusal.replace("_", " ")] += verdict.count
    if not reasons:
        return None
    labels, counts = zip(*reasons.most_common(), strict=True)
    caption = f"The commonest reason is “{labels[0]}”, at {counts[0] / reasons.total():.0%}."
    svg = drawing.bars("Refusals", labels, [Series("refused", ROSE, counts)])
    return Chart("Refusals", caption, svg)


def _model_use(history: History) -> Chart | None:
    days = history.days
    calls, unpriced = sum(d.calls for d in days), sum(d.unpriced_calls for d in days)
    cost = dollars(sum(day.usd for day in days))
    if unpriced:
        cost = "an unknown sum" if unpriced == calls else f"{cost}, plus {unpriced:,} unpriced"
    return _over_time(
        "Model tokens",
        f"Requests to the model, {calls:,} in all, cost {cost}",
        days,
        ("prompt", BLUE, lambda day: day.prompt_tokens),
        ("completion", GREY, lambda day: day.completion_tokens),
    )


def _recalls(history: History) -> Chart | None:
    days = history.days
    if not (queries := sum(day.queries for day in days)):
        return None
    each = sum(day.recalled_tokens for day in days) / queries
    caption = f"{queries:,} in all, of {each:,.0f} tokens on average"
    return _over_time("Recalls", caption, days, ("recalls", TEAL, lambda day: day.queries))


def _over_time(
    title: str, caption: str, days: Sequence[Day], *parts: tuple[str, str, Callable[[Day], int]]
) -> Chart | None:
    span = next((span for span in _PERIODS if len(days) <= span * _MOST_COLUMNS), max(_PERIODS))
    # Counted back from today, so that the last column is a whole period and shows no false drop.
    periods = [days[max(0, end - span) : end] for end in range(len(days), 0, -span)][::-1]
    stack = [
        Series(name, colour, [sum(map(count, period)) for period in periods])
        for name, colour, count in parts
        if any(map(count, days))
    ]
    if not stack:
        return None
    starts = [period[-1].day - timedelta(span - 1) for period in periods]
    svg = drawing.columns(title, starts, span, stack)
    return Chart(title, f"{caption} (shown by {_PERIODS[span]}).", svg)
