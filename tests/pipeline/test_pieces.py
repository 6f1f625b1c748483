"""A conversation's rows and spans are one conversation, across files and runs."""

import itertools
import json

import pytest

from memtend.schemas.intake import Redo

HEADER = "chat_id,role,text,sent_at,user_id\n"
ASKED = "t-9f,user,I keep bees.,2026-05-01T23:59:40Z,u1\n"
ANSWERED = "t-9f,assistant,How many hives?,2026-05-02T00:00:05Z,\n"
TOLD = "t-9f,user,Three.,2026-05-03T08:00:00Z,\n"
ALL = ["I keep bees.", "How many hives?", "Three."]


@pytest.fixture
def export(tmp_path):
    numbers = itertools.count()

    def export(*rows):
        path = tmp_path / "exports" / f"{next(numbers)}.csv"
        path.parent.mkdir(exist_ok=True)
        path.write_text(HEADER + "".join(rows))
        return path

    return export


def test_files_of_one_run_are_joined_in_order_and_an_overlap_counts_once(extraction, export):
    folder = export(TOLD).parent
    export(ANSWERED, TOLD), export(ASKED, ANSWERED)
    assert extraction(folder).read == 1
    assert extraction.hand_on() == [("u1", ALL)]


def test_later_runs_add_to_it_though_the_earlier_files_are_gone(extraction, export):
    extraction(first := export(ASKED))
    first.unlink()
    assert extraction.hand_on() == []
    extraction(export(ANSWERED))
    assert extraction.hand_on() == [("u1", ALL[:2])]
    extraction(export(ANSWERED, TOLD))
    assert extraction.hand_on() == [("u1", ["Three."])]
    assert extraction.last[0].messages[0].id == "m3"

    whole = export(ASKED, ANSWERED, TOLD)
    assert extraction(whole).unchanged == extraction(export(TOLD)).unchanged == 1
    assert extraction.hand_on() == []
    extraction(whole, redo=Redo.ALL)
    assert extraction.hand_on() == [("u1", ALL)]
    assert len(extraction.tracked()) == 1


def test_the_same_words_at_another_time_are_another_message(extraction, export):
    extraction(export(ASKED, ANSWERED, TOLD))
    extraction.hand_on()
    extraction(export(TOLD.replace("05-03", "05-04")))
    assert extraction.hand_on() == [("u1", ["Three."])]


def test_a_reply_by_staff_joins_and_another_customer_does_not(extraction, export):
    extraction(export(ASKED))
    extraction(export(ANSWERED.replace(",\n", ",staff\n")))
    extraction(export(TOLD.replace(",\n", ",u2\n"), ANSWERED.replace("05-02", "05-05")))
    assert extraction.hand_on() == [("u1", ALL[:2]), ("u2", ["Three.", "How many hives?"])]


def test_two_pieces_in_one_run_can_both_add_to_it(extraction, export):
    extraction(export(ASKED.replace("t-9f", "7"), ANSWERED.replace("t-9f", "7")))
    later = ["7,assistant,Still there?,2026-05-02T00:10:00Z,\n", "7,user,Yes.,2026-06-01,u1\n"]
    extraction(*map(export, later))
    assert extraction.hand_on() == [("u1", [*ALL[:2], "Still there?", "Yes."])]


@pytest.mark.parametrize("together", [True, False])
def test_exports_that_each_count_from_one_stay_apart(extraction, export, together):
    files = [
        export(f"1,user,{text},2026-05-0{day} 10:00,\n1,bot,Fine.,2026-05-0{day} 10:01,\n")
        for day, text in ((1, "Tabs."), (2, "Spaces."))
    ]
    for paths in [files] if together else zip(files):
        extraction(*paths)
    assert extraction.hand_on() == [(None, ["Tabs.", "Fine."]), (None, ["Spaces.", "Fine."])]


def test_a_session_with_a_trimmed_history_goes_on_in_the_next_run(extraction, tmp_path):
    def call(day, *texts):
        roles = itertools.cycle(("user", "assistant"))
        *asked, reply = [{"role": r, "content": t} for t, r in zip(texts, roles, strict=False)]
        row = {"id": day, "trace_id": day, "type": "GENERATION", "session_id": "s", "user_id": "u1"}
        path = tmp_path / day
        path.write_text(json.dumps(row | {"start_time": day, "input": asked, "output": reply}))
        return path

    extraction(call("2026-05-01", "One", "1", "Two", "2"))
    extraction.hand_on()
    extraction(call("2026-05-02", "Two", "2", "Three", "3"))
    assert extraction.hand_on() == [("u1", ["Three", "3"])]


def test_erasure_reaches_a_piece_that_waits_for_the_rest(pipeline, extraction, export):
    extraction(first := export(ASKED.replace("u1", "keeper-77")))
    assert pipeline.files_holding("keeper-77")
    extraction(nameless := export(TOLD))
    pipeline("erase", "--subject", "keeper-77", "--yes")
    assert pipeline.files_holding("keeper-77") == pipeline.files_holding("keep bees") == []
    assert extraction(first).kept_out == extraction(nameless).kept_out == 1


def test_an_estimate_covers_the_sources_and_leaves_them_unread(memtend, extraction, export):
    memtend.configure(f"sources = ['{export(ASKED, ANSWERED).parent}']")
    assert memtend("run", "--corpus", "people", "--estimate", "--json").json["conversations"] == 1
    assert extraction().read == 1
