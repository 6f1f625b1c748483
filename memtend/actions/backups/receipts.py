"""The code on an erasure's receipt, by which the erasure is made again in a restored home."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from memtend.errors import InputError
from memtend.home import Home
from memtend.schemas.erasure import Erasure, Target

_PREFIX = "memtend-erasure"
# Found in whatever holds it: the printed receipt, its JSON, a ticket or a log.
_CODE = re.compile(rf"{_PREFIX}:[\w.:-]*\w".encode())
_TIME = "%Y%m%dT%H%M%S.%fZ"


def code_of(home: Home, erasure: Erasure) -> str:
    when = erasure.requested_at.strftime(_TIME)
    parts = (_PREFIX, erasure.id, erasure.target, erasure.corpus, erasure.digest, when)
    said = ":".join(part or "" for part in parts)
    return f"{said}:{home.keyed('receipt', said)}"


def codes_in(paths: Sequence[Path]) -> dict[str, Path]:
    """Each code, with its file. A file without one is refused, or its erasure would be missed."""
    found: dict[str, Path] = {}
    for file in _files(paths):
        if not (codes := _CODE.findall(file.read_bytes())):
            raise InputError(
                f"{file} holds no receipt's code, which starts with `{_PREFIX}:`. Save receipts "
                "as UTF-8. If one has no code, leave it out, and erase again after the restore."
            )
        found |= {code.decode(): file for code in codes}
    return found


def erasure_of(home: Home, code: str, file: Path, actor: str) -> Erasure:
    said, _, seal = code.rpartition(":")
    if seal != home.keyed("receipt", said):
        raise InputError(f"{file} holds a receipt that is of another home, cut short or altered.")
    _, erasure_id, target, corpus, digest, when = said.split(":")
    return Erasure(
        id=erasure_id,
        target=Target(target),
        corpus=corpus or None,
        trace=None,
        digest=digest or None,
        actor=actor,
        requested_at=datetime.strptime(when, _TIME).replace(tzinfo=UTC),
    )


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise InputError(
                f"{path} does not exist. Name a file of receipts, or a folder of them."
            )
        inside = (each for each in path.rglob("[!.]*") if each.is_file())
        yield from sorted(inside) if path.is_dir() else [path]
