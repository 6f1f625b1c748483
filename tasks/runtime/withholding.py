"""Keeping users' text out of the errors that Prefect stores."""

from collections.abc import Iterator
from contextlib import contextmanager

from memtend.errors import without_text


class WithheldError(Exception):
    """What Prefect sees of an error, since it stores messages and their causes."""

    def __init__(self, message: str, original: Exception | None = None) -> None:
        super().__init__(message)
        self.original = original


@contextmanager
def withholding() -> Iterator[None]:
    try:
        yield
    except WithheldError:
        raise
    except Exception as error:  # noqa: BLE001 - any of them may quote a user
        raise WithheldError(without_text(error), error) from None


@contextmanager
def disclosing() -> Iterator[None]:
    """Outside Prefect's sight again, raise the error itself."""
    try:
        yield
    except WithheldError as withheld:
        original = withheld.original or withheld
        raise original from original.__cause__
