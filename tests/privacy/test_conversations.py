import json
import pickle
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.privacy.redactor import Redactor
from memtend.schemas.conversation import Conversation, Message
from memtend.schemas.policy import Privacy, Redaction

shared = Redactor(Privacy.SHARED, Redaction(), b"key")
seeded = settings(derandomize=True, deadline=None, max_examples=120)


def chat(*turns, subject=None):
    """Turns alternate between the user and the assistant, unless given as fields."""
    messages = [
        Message(id=f"m{n}", **turn)
        if isinstance(turn, dict)
        else Message(id=f"m{n}", role=("user", "assistant")[n % 2], content=turn)
        for n, turn in enumerate(turns)
    ]
    return Conversation(id="c1", subject=subject, project="shop", messages=messages)


def said(*turns, subject=None):
    redacted = shared.conversation(chat(*turns, subject=subject)).conversation
    return [message.content for message in redacted.messages]


def test_an_introduced_name_goes_everywhere_in_any_case():
    assert said("is VEXLIN on file?", "Who?", "my name is Tavoriel Vexlin", "ok tavoriel") == [
        "is [PERSON_1] on file?",
        "Who?",
        "my name is [PERSON_1]",
        "ok [PERSON_1]",
    ]


@pytest.mark.parametrize(
    ("question", "answer", "redacted"),
    [
        ("What is your name?", "ilvane quorr", "[PERSON_1]"),
        ("May I have your full name?", "Sure, it's River Stone.", "Sure, it's [PERSON_1]."),
        ("What is your name?", "why do you need it", "why do you need it"),
        ("Your username, please.", "quorr9", "[USER_1]"),
        ("And your date of birth?", "4/7/91", "[BIRTH_DATE_1]"),
        ("Which day suits you?", "4/7/91", "4/7/91"),
    ],
)
def test_an_answer_is_read_in_the_light_of_its_question(question, answer, redacted):
    assert said("hi", question, answer)[2] == redacted


def test_a_name_that_is_a_grammar_word_goes_only_as_a_name():
    assert said("My name is Will.", "Will you wait? It will ship, Will.")[1] == (
        "Will you wait? It will ship, [PERSON_1]."
    )


def test_two_people_with_one_given_name_stay_apart():
    assert said("Maria Kowalski or Maria Okafor?", "Okafor.") == [
        "[PERSON_1] or [PERSON_2]?",
        "[PERSON_2].",
    ]


def test_speakers_are_people_and_tools_are_not():
    redacted = shared.conversation(
        chat(
            {"role": "user", "name": "Ilvane", "content": "ilvane here"},
            {"role": "user", "name": "customer", "content": "a customer here"},
            {"role": "assistant", "name": "Claude", "content": "hello"},
            {"role": "tool", "name": "maria", "content": "done"},
        )
    ).conversation
    assert [(message.name, message.content) for message in redacted.messages] == [
        ("[PERSON_1]", "[PERSON_1] here"),
        ("customer", "a customer here"),
        ("Claude", "hello"),
        ("maria", "done"),
    ]


def test_tool_arguments_are_redacted_and_stay_json():
    arguments = {
        "password": 'he"ron\\77',
        "phone": 4155550132,
        "body": json.dumps({"lastName": "Quörr", "note": "line\nzed@example.com"}),
        "user": {"name": "River Stone", "id": 7},
        "item": {"name": "Walnut Desk", "id": 7},
    }
    call = {"function": {"name": "save", "arguments": json.dumps(arguments)}}
    redacted = shared.conversation(chat({"role": "assistant", "tool_calls": [call]})).conversation
    got = json.loads(redacted.messages[0].tool_calls[0].function.arguments)
    assert json.loads(got.pop("body")) == {"lastName": "[PERSON_1]", "note": "line\n[EMAIL_1]"}
    assert got == {
        "password": "[SECRET_1]",
        "phone": "[PHONE_1]",
        "user": {"name": "[PERSON_2]", "id": 7},
        "item": {"name": "Walnut Desk", "id": 7},
    }


def test_json_with_nothing_private_keeps_its_bytes():
    text = '{ "price":1.50, "password": "string",\n "big": 1e400, "é": "\\u00e9" }'
    assert said(text) == [text]


@pytest.mark.parametrize(
    ("subject", "text", "redacted"),
    [
        ("zq-4471", "orders of ZQ-4471", "orders of [USER_1]"),
        ("1", "step 1 of 2", "step 1 of 2"),
        ("support", "ask support", "ask support"),
        ("---", "a --- b", "a --- b"),
    ],
)
def test_the_subject_id_goes_unless_it_is_an_everyday_word(subject, text, redacted):
    assert said(text, subject=subject) == [redacted]


def test_ids_and_times_are_untouched():
    turn = {"role": "user", "content": "zed@example.com", "timestamp": "2026-03-02T09:14:00Z"}
    original = chat(turn, subject="zq-4471")
    expected = original.but(messages=(original.messages[0].but(content="[EMAIL_1]"),))
    assert shared.conversation(original).conversation == expected


def test_later_messages_do_not_renumber_earlier_ones():
    turns = ["quorr broke it, and Maria Kowalski fixed it", "Noted.", "my name is Quorr"]
    assert said(*turns[:2])[0] == "quorr broke it, and [PERSON_1] fixed it"
    assert said(*turns)[0] == "[PERSON_2] broke it, and [PERSON_1] fixed it"


def test_a_placeholder_in_the_input_is_not_given_to_another_value():
    assert said("[EMAIL_1] or zed@example.com") == ["[EMAIL_1] or [EMAIL_2]"]


def test_the_second_gate_knows_removed_values_by_keyed_hash_alone():
    removed = shared.conversation(chat("my name is Quorr, on (415) 555-0132")).removed
    leak = "Refunds for quorr use 4155550132."
    assert shared.text(leak) == leak
    assert shared.text(leak, removed) == "Refunds for [REMOVED_1] use [REMOVED_2]."
    assert Redactor(Privacy.SHARED, Redaction(), b"other").text(leak, removed) == leak
    assert all(len(bytes.fromhex(item)) == 8 for item in removed)


def test_a_redactor_survives_pickling():
    redactor = Redactor(Privacy.SHARED, Redaction(allow=("Maria",)), b"k" * 100)
    conversation = chat("Maria, mail zed@example.com")
    copy = pickle.loads(pickle.dumps(redactor))
    assert copy.conversation(conversation) == redactor.conversation(conversation)


PIECES = [
    "Maria",
    "quorr",
    "Vexlin",
    "Will",
    "Jenkins",
    "my name is",
    "ask",
    "said",
    "Dr.",
    "the",
    "and",
    "password=",
    "Heron!77",
    "12",
    "Road",
    "Apt. 4",
    "zed@example.com",
    "@",
    "4111 1111 1111 1111",
    "555-0132",
    "call",
    "[PERSON_1]",
    "我",
    "İ",
    "é",
    "�",
    "\x00",
    '"',
    "\\",
    "born",
    "1990-01-02",
    "/home/",
    "user:",
    "rue",
    "box",
    "corner of",
    "name",
]
texts = st.lists(
    st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ", ", ". ", "\n", ""])),
    max_size=14,
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs))


@seeded
@given(texts | st.text())
def test_redacting_twice_changes_nothing_more(text):
    once = shared.text(text)
    assert shared.text(once) == once


@seeded
@given(st.lists(texts.map(lambda text: text.replace("\ud800", "")), min_size=1, max_size=3))
def test_the_second_gate_passes_a_redacted_conversation(turns):
    redacted = shared.conversation(chat(*turns))
    for message in redacted.conversation.messages:
        assert shared.text(message.content, redacted.removed) == message.content


@seeded
@given(st.dictionaries(st.sampled_from(["name", "password", "dob", "x"]), texts | st.integers()))
def test_json_stays_json(record):
    assert len(json.loads(shared.text(json.dumps(record)))) == len(record)


@pytest.mark.parametrize(
    "unit", ["Maria ", "12 Mill Road ", "password=", "4111 ", "a@", "[", "Mr "]
)
def test_calls_grow_in_step_with_the_text(unit):
    def calls(text):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            shared.text(text)
        finally:
            sys.setprofile(None)
        return len(events)

    calls(unit * 10)
    assert calls(unit * 800) < 5 * calls(unit * 200)
