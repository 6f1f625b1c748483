from importlib.util import find_spec

import pytest

from memtend.errors import MemtendError
from memtend.privacy.detectors import recognizer
from memtend.privacy.redactor import Redactor
from memtend.schemas.policy import Privacy, Redaction

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the `models` extra")


def with_model():
    return Redactor(Privacy.SHARED, Redaction(), b"key", local_models=True)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(recognizer, "find_spec", lambda name: None)
    with pytest.raises(MemtendError, match=r"memtend\[models\]"):
        with_model()


@pytest.mark.models
@needs_torch
def test_the_model_finds_a_name_that_the_rules_cannot():
    text = "Last night Okwuosa scored twice."
    assert Redactor(Privacy.SHARED, Redaction(), b"key").text(text) == text
    assert with_model().text(text) == "Last night [PERSON_1] scored twice."


@pytest.mark.models
@needs_torch
def test_the_model_cannot_take_tools_for_people():
    text = "Jenkins told Celery to flush Redis."
    assert with_model().text(text) == text


@pytest.mark.models
@needs_torch
def test_a_model_that_cannot_be_read_is_one_clear_error(tmp_path):
    with pytest.raises(MemtendError, match="could not be downloaded or read"):
        recognizer.load(str(tmp_path))
