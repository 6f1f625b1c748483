"""Redacting an application's `metadata`."""

import re

from pydantic import JsonValue

from memtend.privacy.redactor import Redactor
from memtend.schemas.base import Metadata

_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def redacted_metadata(metadata: Metadata, redactor: Redactor, subject: str | None) -> Metadata:
    """Each value is read after its key, which may be all that shows it to be a secret."""

    def redacted(key: str, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {text(name): redacted(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [redacted(key, each) for each in value]
        if value is None or isinstance(value, bool):
            return value
        if _is_an_id(key, value) and (redactor.keeps_subjects or value != subject):
            return value
        lead, line = f"{key}: ", text(f"{key}: {value}")
        if line == f"{lead}{value}":
            return value
        return line.removeprefix(lead) if line.startswith(lead) else "[SECRET_1]"

    def text(given: str) -> str:
        [left] = redactor.said_by(subject, given)
        return "[SECRET_1]" if redactor.suspects(left) else left

    return {text(key): redacted(key, value) for key, value in metadata.items()}


def _is_an_id(key: str, value: JsonValue) -> bool:
    """In a log a `session_id` may be a credential. As a label, it is what a filter looks for."""
    return key.lower().endswith("id") and bool(_UUID.fullmatch(str(value)))
