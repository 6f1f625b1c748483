"""Redacting an application's `metadata`."""

from pydantic import JsonValue

from memtend.privacy.redactor import Redactor
from memtend.schemas.base import Metadata


def redacted_metadata(metadata: Metadata, redactor: Redactor, subject: str | None) -> Metadata:
    """Each value is read after its key, which may be all that shows it to be a secret."""

    def redacted(key: str, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {text(name): redacted(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [redacted(key, each) for each in value]
        if value is None or isinstance(value, bool):
            return value
        lead, line = f"{key}: ", text(f"{key}: {value}")
        if line == f"{lead}{value}":
            return value
        return line.removeprefix(lead) if line.startswith(lead) else "[SECRET_1]"

    def text(given: str) -> str:
        [left] = redactor.said_by(subject, given)
        return "[SECRET_1]" if redactor.suspects(left) else left

    return {text(key): redacted(key, value) for key, value in metadata.items()}
