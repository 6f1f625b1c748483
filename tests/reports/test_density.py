import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from memtend.reports.assessments.grading import classes, repeats
from memtend.reports.assessments.records import time_bound


def labelled(name):
    _, *parts = re.split(r"\n\[([A-Z]+)\]\n", Path(__file__).with_name(name).read_text("utf-8"))
    sections = zip(parts[::2], parts[1::2], strict=True)
    return [(line.replace("\\n", "\n"), c) for c, lines in sections for line in lines.splitlines()]


def facts(count):
    return [f"Service {n} listens on port {7000 + n}." for n in range(count)]


def density(memtend, records):
    path = memtend.file({"text": each} if isinstance(each, str) else each for each in records)
    return memtend("assess", "density", path, "--json", expect=None).json


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def test_most_records_are_classed_as_labelled():
    texts, labels = zip(*labelled("classed_records.txt"), strict=True)
    right = [found == label for found, label in zip(classes(texts), labels, strict=True)]
    assert sum(right) / len(right) >= 0.75


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Use tabs.", "use  tabs", True),
        ("We never deploy on Fridays.", "On Fridays, we never deploy!", True),
        ("The ledger service needs a restart.", "The ledger service has to be restarted.", True),
        ("Ada is vegetarian.", "Ada is not vegetarian.", False),
        ("The port is 80.", "The port is 443.", False),
        ("Tag before the merge.", "Tag after the merge.", False),
        ("Ada reviews the weekly billing report.", "Bo reviews the weekly billing report.", False),
    ],
)
def test_a_repeat_is_told_from_a_look_alike(first, second, same):
    assert repeats([first, second], [None, None]) == [None, 0 if same else None]


def test_two_subjects_with_one_fact_are_not_duplicates(memtend):
    result = density(memtend, [{"text": "Likes green tea.", "subject": s} for s in "ab"])
    assert result["duplicate_share"]["value"] == 0


@pytest.mark.parametrize(
    ("code", "text", "allowed"),
    [
        ("log_heavy", "Restarted worker {}.", 7),
        ("prose_heavy", "Maybe, perhaps, plan {}?", 8),
        ("duplicates", "Service 0 listens on port 7000", 3),
    ],
)
def test_a_finding_starts_above_its_share_of_twenty(memtend, code, text, allowed):
    def with_so_many(count):
        return density(memtend, facts(20 - count) + [text.format(n) for n in range(count)])

    assert with_so_many(allowed)["exit_code"] == 0
    assert codes(with_so_many(allowed + 1)) == [code]


def test_one_huge_transcript_among_many_facts_is_a_finding(memtend):
    transcript = "User: hello\nAssistant: Hello!\n" * 200
    assert codes(density(memtend, [*facts(20), transcript])) == ["log_heavy"]


def test_repeats_add_tokens_but_no_facts(memtend):
    once, twice = (density(memtend, facts(1) * n)["facts_per_1000_tokens"] for n in (1, 2))
    assert (once["value"], twice["value"]) == (125, 62.5)


def test_age_comes_from_the_record_s_date(memtend):
    def aged(days):
        written = (datetime.now(UTC) - timedelta(days)).isoformat()
        return density(memtend, [{"text": "The office is in Ghent.", "created_at": written}])

    assert (codes(aged(179)), codes(aged(181))) == ([], ["old"])
    assert codes(density(memtend, ["As of 2020-01-05, the office is in Ghent."])) == ["old"]
    assert density(memtend, ["Ada was born on 1990-01-05."])["old_records"]["value"] is None


def test_stale_wording_is_found_outside_code_and_other_words():
    assert time_bound("We are **currently** on version 3.") == "currently"
    assert time_bound("Jobs run concurrently; call `today()` for the date.") is None


def test_a_markdown_folder_needs_no_home_and_findings_name_their_files(memtend, tmp_path):
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "deploys.md").write_text("# Deploys\n- Never deploy on a Friday.\n")
    (notes / "rules.md").write_text("# Rules\n- Never deploy on a Friday.\n")
    (notes / "hosts.md").write_text("- The [red]cache[/red] is currently in Ghent.\n")
    os.utime(notes / "deploys.md", (0, 1e9))
    shown = memtend("assess", "density", notes, expect=2).out
    assert "33% of the records repeat another" in shown
    assert re.search(r"deploys\.md, [\d,]+ days", shown)
    assert "[red]cache[/red] is currently in Ghent" in shown
    assert not memtend.home.root.exists()


def test_a_broken_line_is_a_finding_and_the_rest_is_assessed(memtend, tmp_path):
    path = tmp_path / "memories.jsonl"
    path.write_text('{"text": "Use tabs."}\n{"text": \n{"text": "The port is 80."}\n')
    result = memtend("assess", "density", path, "--json", expect=2).json
    assert (result["records"]["value"], codes(result)) == (2, ["unreadable"])


def test_an_empty_folder_is_bad_input(memtend, tmp_path):
    assert "no memories" in memtend("assess", "density", tmp_path, expect=3).err


def test_the_sample_shows_findings(memtend):
    result = memtend("assess", "density", "--sample", "--json", expect=2).json
    assert codes(result) == ["log_heavy", "duplicates", "old", "time_bound"]


def test_a_corpus_is_assessed_and_must_be_named_among_several(memtend):
    memtend.load([*facts(2), "Never deploy on a Friday."])
    classes = memtend("assess", "density", "--json").json["classes"]
    assert (classes["FACT"]["records"], classes["SKILL"]["records"]) == (2, 1)
    memtend.load(facts(1), corpus="sales")
    assert "sales, team" in memtend("assess", "density", expect=3).err
