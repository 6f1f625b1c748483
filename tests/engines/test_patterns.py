import json

import pytest

from memtend.engines.patterns import sightings
from memtend.schemas.conversation import Conversation, Function, Message, Role, ToolCall
from memtend.schemas.memory import Kind


def seen(*calls, request="Hello.", ids=True):
    messages = [Message(id="ask", role=Role.USER, content=request)]
    for number, (tool, arguments, result) in enumerate(calls):
        call_id = f"call{number}" if ids else None
        call = ToolCall(id=call_id, function=Function(name=tool, arguments=json.dumps(arguments)))
        messages += [
            Message(id=f"a{number}", role=Role.ASSISTANT, tool_calls=(call,)),
            Message(id=f"t{number}", role=Role.TOOL, content=result, tool_call_id=call_id),
        ]
    messages.append(Message(id="answer", role=Role.ASSISTANT, content="Done."))
    return sightings(Conversation(messages=messages))


def recovery(error, **options):
    first, second = {"crate": 1, "depot": "north"}, {"crate": 1, "depot": "south"}
    return seen(("ship", first, error), ("ship", second, "ok"), **options)


@pytest.mark.parametrize("ids", [True, False])
def test_an_error_is_sighted_with_what_resolved_it(ids):
    (sighting,) = recovery("Error: depot D-17 has 0 vans", ids=ids)
    assert sighting.text == (
        'When `ship` fails with "depot … has … vans", '
        "calling it again with a corrected `depot` has worked."
    )
    assert sighting.message_ids == ("t0", "t1")


@pytest.mark.parametrize(
    "error",
    [
        "Error: no van for [PERSON_2]",
        "ERROR: no van for 2031-01-05",
        '{"error": {"message": "no van for /srv/north"}}',
        "<tool_use_error>no van for 'Old Mill'</tool_use_error>",
    ],
)
def test_errors_that_differ_in_their_values_share_a_signature(error):
    assert recovery(error)[0].signature == recovery("Error: no van for R2D2")[0].signature


def test_different_errors_do_not():
    assert recovery("Error: no van")[0].signature != recovery("Error: no driver")[0].signature


@pytest.mark.parametrize("result", ['{"error": null}', "Error rates are low.", "{", "[]"])
def test_an_ordinary_result_is_no_error(result):
    assert recovery(result) == []


def test_an_error_that_was_never_resolved_is_not_sighted():
    assert seen(("ship", {"a": 1}, "Error: no van"), ("ship", {"a": 2}, "Error: no van")) == []


def test_a_step_in_between_is_the_remedy():
    push = {"branch": "main"}
    (sighting,) = seen(("push", push, "fatal: expired"), ("login", {}, "ok"), ("push", push, "ok"))
    assert "calling `login` and then trying again" in sighting.text


def test_a_command_is_sighted_only_if_the_change_can_be_named():
    failed = ("shell", {"command": "make docs"}, "Error: target is locked")
    (sighting,) = seen(failed, ("shell", {"command": "make docs --force"}, "ok"))
    assert "adding `--force`" in sighting.text
    assert seen(failed, ("shell", {"command": "ls -l build"}, "ok")) == []


LOOKUPS = (("find_member", {}, "{}"), ("think", {}, ""), ("list_loans", {}, "[]"))


def test_a_request_is_sighted_with_the_tools_that_met_it():
    (sighting,) = seen(*LOOKUPS, ("renew_loan", {}, "ok"), request="Please renew my book.")
    assert sighting.text == (
        "To renew a loan, look things up first (for example with `find_member`, `list_loans`) "
        "and then call `renew_loan`."
    )
    assert (sighting.kind, sighting.message_ids) == (Kind.QUERY_PATTERN, ("ask", "t3"))


def test_a_question_is_sighted_with_the_tools_that_answered_it():
    (sighting,) = seen(*LOOKUPS, request="When is my loan due?")
    assert sighting.text.startswith('To answer a question about "loans", look things up first')


@pytest.mark.parametrize(
    ("tool", "need"), [("renewItem", "To renew an item,"), ("renew_loans", "To renew loans,")]
)
def test_a_tools_name_is_worded_as_english(tool, need):
    (sighting,) = seen(*LOOKUPS, (tool, {}, "ok"), request="Please renew my book.")
    assert sighting.text.startswith(need)


def test_one_obvious_call_is_no_pattern():
    assert seen(("renew_loan", {}, "ok"), request="Please renew my book.") == []


def test_files_that_are_filed_by_date_show_a_collection_pattern():
    listing = "minutes/2030/acme_2030-01-04.md minutes/2030/zeta_2030-02-01.md\n"
    listing += "minutes/2031/acme_2031-03-09.md src/a.py src/b.py src/c.py"
    (sighting,) = seen(("list_files", {}, listing))
    assert sighting.kind is Kind.COLLECTION_PATTERN
    assert sighting.text == "Files in `minutes` are filed by date, as `minutes/<year>/*_<day>.md`."
