"""Native memories, as `memory export` writes them."""

from typing import Any

from pydantic import ValidationError

from memtend.errors import explain
from memtend.schemas.memory import MemoryRecord
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, clean
from memtend.sources.formats.messages import read_time
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, one_by_one


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return "text" in fields and not fields.keys() & {"role", "sender", "messages"}


def parse(record: Fields, source: InputFile) -> MemoryRecord:
    known = {
        field: _cleaned(record[field])
        for field in MemoryRecord.model_fields
        if record.get(field) not in (None, "")
    }
    for field, value in known.items():
        if field in ("created_at", "expires_at", "valid_from", "valid_to"):
            known[field] = read_time(value, source)
        elif field in ("subject", "project") and not isinstance(value, dict | list):
            known[field] = as_label(value)
        elif field == "tech" and isinstance(value, str):
            known[field] = list(filter(None, map(str.strip, value.split(","))))
        elif isinstance(value, str):
            known[field] = value.strip() if field == "text" else value.strip().lower()
    try:
        return MemoryRecord.model_validate(known)
    except ValidationError as error:
        raise BrokenRecordError(explain(error)) from None


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    if isinstance(value, dict):
        return {clean(key): _cleaned(item) for key, item in value.items()}
    return clean(value) if isinstance(value, str) else value


FORMAT: Format[MemoryRecord] = Format("native", recognises, one_by_one(parse))
