"""Take what a reader needs from JSON of any shape."""

import json
import math
from collections.abc import Mapping
from typing import Any

from memtend.schemas.base import storable
from memtend.sources.input_file import Fields


def clean(text: str) -> str:
    """Text that every database can hold."""
    return (text if text.isascii() else storable(text)).replace("\0", "")


def as_object(value: object) -> Fields:
    return value if isinstance(value, dict | Mapping) else {}


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def as_objects(value: object) -> list[Fields]:
    return [item for item in as_list(value) if isinstance(item, dict | Mapping)]


def as_text(value: object) -> str:
    """A string as it is, and anything else as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def as_label(value: object) -> str | None:
    """An id or a name. 7, 7.0 and "7" are the same one."""
    if value is None or isinstance(value, dict | list | tuple):
        return None
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        value = int(value) if value.is_integer() else value
    return clean(value.hex() if isinstance(value, bytes) else str(value)).strip() or None


def as_id(value: object) -> str | None:
    """A label in a table's cell. One empty cell makes pandas write a column of ids as 41.0."""
    label = as_label(value)
    return label[:-2] if label and label.endswith(".0") and label[:-2].isdecimal() else label


def is_set(flag: object) -> bool:
    return str(flag).lower() in ("true", "1", "yes")


def decoded(value: object) -> object:
    """The JSON that a string holds, or else the value itself."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError):
        return value
