"""The name model, which MEMTEND_LOCAL_MODELS adds to the rules. It is downloaded on first use."""

import pytest

from memtend.models.names import people_in
from memtend.privacy.redactor import Redactor
from memtend.schemas.policy import Privacy, Redaction

rules_alone = Redactor(Privacy.SHARED, Redaction(), b"key")
with_model = Redactor(Privacy.SHARED, Redaction(), b"key", local_models=True)


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Angela Okwuosa met Tom in Paris.", ["Angela Okwuosa", "Tom"]),
        ("🙂 Zoë Müller-Lindqvist works at Siemens.", ["Zoë Müller-Lindqvist"]),
        ("The train to Lisbon is late.", []),
        ("", []),
    ],
)
def test_the_model_gives_each_person_whole_and_nothing_else(text, people):
    assert [text[start:end] for start, end, _ in people_in(text)] == people


def test_the_model_finds_a_name_that_the_rules_cannot():
    text = "Last night Okwuosa scored twice."
    assert rules_alone.text(text) == text
    assert with_model.text(text) == "Last night [PERSON_1] scored twice."


def test_a_name_is_found_beyond_what_the_model_reads_at_once():
    filler = "The second half was slow. " * 200
    redacted = with_model.text(f"{filler}Last night Okwuosa scored twice.")
    assert redacted == f"{filler}Last night [PERSON_1] scored twice."


@pytest.mark.parametrize(
    "text",
    [
        "Jenkins told Celery to flush Redis.",
        "Moshi parses the payload.",
        "Checkov scans every module.",
        "Drop Moment and use Luxon.",
        "Dienstreisen genehmigt die Abteilung.",
    ],
)
def test_the_model_cannot_take_tools_or_foreign_words_for_people(text):
    assert with_model.text(text) == text


def test_a_personal_corpus_keeps_names_with_the_model_on():
    text = "Last night Okwuosa scored twice."
    assert Redactor(Privacy.PERSONAL, Redaction(), b"key", local_models=True).text(text) == text
