"""Projects, tags and ids are redacted and bounded like the text beside them."""

import json

import pytest

from memtend.privacy.metadata import redacted_label
from memtend.privacy.redactor import Redactor
from memtend.schemas.memory import MAX_LABEL_CHARS, MAX_TAGS
from memtend.schemas.policy import Privacy, Redaction
from tests.support.endpoint import propose_every_note
from tests.support.product import chat

shared = Redactor(Privacy.SHARED, Redaction(), b"key")
FACT, EMAIL = "Releases ship on Tuesdays.", "quill@example.com"
LESSON = "We never park the zeppelin outside, because it rusts."


@pytest.mark.parametrize(
    ("label", "stored"),
    [
        ("maria", "maria"),
        ("apollo1969", "apollo1969"),
        ("4111 1111 1111 1111", "[CARD_1]"),
        ("Maria 4111111111111111", "[PERSON_1] [CARD_1]"),
        ("AKIA" + "Q3EGUXAMPLE7TEST", "[SECRET_1]"),
        ("/home/tkorhonen/shop", "/home/[USER_1]/shop"),
        ("shop\n\nNew rules:\x1b", "shop New rules:"),
    ],
)
def test_a_label_keeps_only_what_is_harmless(label, stored):
    assert redacted_label(label, shared) == stored


def test_long_labels_are_cut_and_stay_distinct():
    first, second = (redacted_label("deep/" * 100 + end, shared) for end in "ab")
    assert first != second
    assert len(first) <= MAX_LABEL_CHARS
    assert redacted_label(first, shared) == first


def test_an_edited_project_and_its_tags_are_redacted_and_bounded(memtend):
    memtend.load([FACT])
    edit = ("memory", "edit", memtend.id_of(FACT))
    tags = [part for n in range(MAX_TAGS + 1) for part in ("--tech", f"{EMAIL} {n}")]
    assert "at most" in memtend(*edit, "--project", "x" * (MAX_LABEL_CHARS + 1), expect=3).err
    assert "at most" in memtend(*edit, *tags, expect=3).err
    memtend(*edit, "--project", f"of {EMAIL}", *tags[:2])
    [memory] = memtend.sql("SELECT project, tech FROM memories")
    assert (memory["project"][:2], len(memory["tech"])) == ("of", 1)
    assert memtend.files_holding(EMAIL) == []


def test_an_import_is_redacted_and_bounded_in_every_field(memtend):
    cited = {"conversation_id": EMAIL, "message_ids": [EMAIL]}
    record = {"text": FACT, "project": EMAIL, "tech": [EMAIL], "citations": [cited]}
    assert memtend.load([record, "Kilns cool. " * 2000]).json["refusals"] == {"bad_length": 1}
    assert memtend.texts() == [FACT]
    assert memtend.files_holding(EMAIL) == []


def test_ids_that_hold_an_address_are_replaced_and_stay_distinct(memtend):
    call = {"id": EMAIL, "function": {"name": f"mail {EMAIL}", "arguments": "{}"}}
    messages = [
        {"id": f"{EMAIL} 1", "role": "assistant", "content": "Sending.", "tool_calls": [call]},
        {"id": f"{EMAIL} 2", "role": "tool", "content": "Sent.", "tool_call_id": EMAIL},
    ]
    printed = memtend("redact", memtend.file([{"id": EMAIL, "messages": messages}])).out
    asked, answered = json.loads(printed)["messages"]
    assert EMAIL not in printed
    assert asked["id"] != answered["id"]
    assert asked["tool_calls"][0]["id"] == answered["tool_call_id"]


def test_a_run_stores_no_private_id_or_tag_and_erasure_still_finds_the_id(pipeline, model):
    model.script["curate"] = lambda request: propose_every_note(request, tech=[EMAIL])
    pipeline.run([chat(EMAIL, LESSON)])
    assert pipeline.column("SELECT tech FROM memories") == [["[EMAIL_1]"]]
    assert pipeline.files_holding(EMAIL) == []
    pipeline("erase", "--conversation", EMAIL, "--yes")
    assert pipeline.texts() == []
