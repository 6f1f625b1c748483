import re
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest

from memtend.actions.manage_corpus import ensure
from memtend.reports.page import growth
from memtend.reports.page.charts import charts_of, corpus_charts
from memtend.schemas.history import Day, History, VerdictCount
from memtend.store.database import Store

TODAY = date(2026, 3, 1)


def history(days, verdicts=(), **daily):
    each = tuple(Day(day=TODAY - timedelta(ago), **daily) for ago in reversed(range(days)))
    return History(today=TODAY, days=each, verdicts=verdicts, open_reviews=())


def report(memtend, *options):
    page = memtend.folder / "out" / "report.html"
    result = memtend("report", "--output", page, "--json", *options)
    return result.json["corpora"], page.read_text("utf-8")


def test_the_slope_follows_recent_days_only():
    grew, level = history(100, learnt=9).days, history(30, learnt=5, forgotten=3, merged=2).days
    assert growth.trend(grew).per_day == pytest.approx(9)
    assert growth.trend(grew + level).per_day == pytest.approx(0)
    assert growth.trend(grew[:6]) is None


def test_charts_are_plain_svg_that_any_page_can_embed():
    verdicts = (
        VerdictCount(action="keep", refusal=None, count=7),
        VerdictCount(action="delete", refusal="protected", count=2),
    )
    busy = history(
        365, verdicts, learnt=3, forgotten=1, calls=1, unpriced_calls=1, prompt_tokens=9, queries=4
    )
    charts = {chart.title: chart for chart in charts_of(busy)}
    assert len(charts) == 6
    assert "730, at +2.0 a day" in charts["Growth"].caption
    assert "2 of the 9" in charts["Verdicts"].caption
    assert "unknown" in charts["Model tokens"].caption
    for chart in charts.values():
        for element in ElementTree.fromstring(chart.svg).iter():
            assert not element.tag.endswith(("script", "style", "image"))
            assert "style" not in element.attrib
            assert element.get("href", "#").startswith("#")


def test_the_page_follows_the_store_and_holds_no_memory_or_outside_reference(memtend):
    memtend.load(["The canary lives in Ghent.", "The canary is currently yellow.", "Use tabs."])
    memtend("memory", "delete", memtend.id_of("tabs"))
    memtend.configure('consolidation.contradictions = "<script>"')
    [corpus], page = report(memtend)
    assert corpus["memories"] == 2
    assert {"F4", "time_bound"} <= {finding["code"] for finding in corpus["findings"]}
    assert "3 learnt, 1 deleted" in page
    assert page.count("<svg") == 3
    assert "canary" not in page
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|<link|src=|@import|href="(?!#)|url\((?!#)', page)


def test_an_empty_corpus_says_how_to_start(memtend):
    ensure(Store.create(memtend.home), "fresh", None)
    assert "memtend run LOGS --corpus fresh" in report(memtend)[1]
    assert corpus_charts(memtend.home, "fresh") == []
    memtend("report", "--corpus", "other", expect=3)


def test_the_report_never_overwrites_another_kind_of_file(memtend):
    memtend.configure("# mine")
    assert ".html" in memtend("report", "--output", memtend.home.settings, expect=3).err
    assert memtend.home.settings.read_text() == "# mine"
