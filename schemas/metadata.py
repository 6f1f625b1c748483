"""An application's `metadata`: a small JSON object, by which recall can filter."""

import json
from collections.abc import Mapping

from memtend.errors import InputError
from memtend.schemas.base import Metadata, storable

MAX_METADATA_CHARS = 2000
_MOST_LEVELS = 5


def checked_metadata(given: object) -> Metadata:
    try:
        text = json.dumps(given, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        text = ""
    if not text.startswith("{") or len(text) > MAX_METADATA_CHARS or _levels(given) > _MOST_LEVELS:
        raise InputError(
            f"`metadata` must be a JSON object of at most {MAX_METADATA_CHARS:,} characters and "
            f"{_MOST_LEVELS} levels."
        )
    metadata: Metadata = json.loads(storable(text))
    return metadata


def _levels(value: object) -> int:
    if isinstance(value, Mapping):
        value = list(value.values())
    return 1 + max(map(_levels, value), default=0) if isinstance(value, list | tuple) else 0
