"""What every assessment is made of: figures that say where they come from, checks and findings."""

from enum import StrEnum
from typing import Self

from memtend.schemas.base import Frozen


class Basis(StrEnum):
    MEASURED = "measured"
    ESTIMATED = "estimated"
    SUPPLIED = "supplied"


class Figure(Frozen):
    # None is unknown, which is never the same as zero.
    value: int | float | None
    basis: Basis

    @classmethod
    def measured(cls, value: float | None) -> Self:
        return cls(value=value, basis=Basis.MEASURED)

    @classmethod
    def estimated(cls, value: float | None) -> Self:
        return cls(value=value, basis=Basis.ESTIMATED)

    @classmethod
    def supplied(cls, value: float | None) -> Self:
        return cls(value=value, basis=Basis.SUPPLIED)


class Finding(Frozen):
    code: str
    message: str
    advice: str


class Check(Frozen):
    id: str
    name: str
    passed: bool
    # A blocking check that fails stops every flow that writes. The others only warn.
    blocking: bool
    detail: str
