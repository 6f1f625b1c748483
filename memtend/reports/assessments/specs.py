"""Reading design specs, and the samples that show their shape."""

import json
import sys
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from memtend.errors import InputError, explain

Spec = TypeVar("Spec", bound=BaseModel)

SAMPLES = Path(__file__).with_name("samples")
_SHAPE = "--print-sample-spec shows what is expected."


def read_object(path: Path) -> dict[str, Any]:
    try:
        written = json.loads(sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. {_SHAPE}") from None
    if not isinstance(written, dict):
        raise InputError(f"{path} must hold one JSON object. {_SHAPE}")
    return written


def read_spec(path: Path, shape: type[Spec]) -> Spec:
    try:
        return shape.model_validate(read_object(path))
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}. {_SHAPE}") from None
