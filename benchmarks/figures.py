"""What a benchmark reports, and how it is printed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def verdict(self) -> Literal["met", "MISSED"] | None:
        if self.at_least is not None:
            return "met" if self.value >= self.at_least else "MISSED"
        if self.at_most is not None:
            return "met" if self.value <= self.at_most else "MISSED"
        return None

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if abs(self.value) >= 1000 else f"{self.value:.3g}"
        line = f"  {self.what:<66}{value:>9} {self.unit:<6}"
        if self.verdict:
            bound = f">= {self.at_least:g}" if self.at_least is not None else f"<= {self.at_most:g}"
            line += f" target {bound}: {self.verdict}"
        return line.rstrip()
