"""The `local` engine's verdict on two near memories: the same, in conflict, or distinct."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from memtend.engines.local.contradiction import contradiction
from memtend.engines.local.paraphrase import restates
from memtend.rules.terms import read
from memtend.rules.wording import clash


class Relation(StrEnum):
    SAME = "same"
    CONFLICT = "conflict"
    DISTINCT = "distinct"


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    similarity: float


@dataclass(frozen=True)
class Comparison:
    relation: Relation
    reason: str
    keep_b: bool = False


def compare(pairs: Sequence[Pair], *, local_models: bool) -> list[Comparison]:
    return [_by_rules(pair) for pair in pairs]


def same_intent(pair: Pair) -> bool:
    return pair.similarity >= 0.8 and not clash(pair.a, pair.b)


def _by_rules(pair: Pair) -> Comparison:
    a, b = read(pair.a), read(pair.b)
    if pair.a == pair.b or (restates(a, b) and not clash(pair.a, pair.b)):
        return Comparison(Relation.SAME, "They say the same.", len(pair.b) > len(pair.a))
    if cause := contradiction(a, b):
        return Comparison(Relation.CONFLICT, f"They are about the same thing, but {cause}.")
    return Comparison(Relation.DISTINCT, "They say different things.")
