"""The `local` engine's verdict on two near memories: the same, in conflict, or distinct."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from memtend.engines.local.contradiction import contradiction, could_conflict
from memtend.engines.local.inference import Inference, infer
from memtend.engines.local.paraphrase import could_restate, restates
from memtend.rules.terms import Statement, read, same_speaker
from memtend.rules.wording import clash

# The inference model must be this sure: in both directions to merge, on average for a conflict.
_ENTAILS = 0.7
_CONTRADICTS = 0.8
# One intent needs this cosine, or the lower one and half of the words in common.
_SAME_INTENT = 0.85
_SAME_INTENT_IN_LIKE_WORDS = 0.65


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
    reason: str  # a fixed sentence that quotes neither text
    keep_b: bool = False  # for SAME: b is the more specific text


_DISTINCT = Comparison(Relation.DISTINCT, "They say different things.")


def compare(pairs: Sequence[Pair], *, local_models: bool) -> list[Comparison]:
    """One comparison for each pair. The model is asked only what the rules leave open."""
    found = [_by_rules(pair) for pair in pairs]
    if not local_models:
        return found
    unsettled = [at for at, pair in enumerate(pairs) if _is_open(pair, found[at])]
    forward = dict(
        zip(unsettled, infer([(pairs[at].a, pairs[at].b) for at in unsettled]), strict=True)
    )
    # Where the first direction finds nothing, the second cannot change the verdict.
    promising = [
        at
        for at, first in forward.items()
        if first.entails >= _ENTAILS or first.contradicts >= 2 * _CONTRADICTS - 1
    ]
    backward = infer([(pairs[at].b, pairs[at].a) for at in promising])
    for at, second in zip(promising, backward, strict=True):
        found[at] = _by_inference(pairs[at], forward[at], second) or found[at]
    return found


def same_intent(pair: Pair) -> bool:
    """Whether two memories are alike enough for a person to be asked to make one rule of them."""
    a, b = read(pair.a), read(pair.b)
    is_alike = (
        pair.a == pair.b
        or restates(a, b)
        or pair.similarity >= _SAME_INTENT
        or (pair.similarity >= _SAME_INTENT_IN_LIKE_WORDS and _overlap(a, b) > 0.5)
    )
    return is_alike and not clash(pair.a, pair.b) and not contradiction(a, b, pair.similarity)


def _by_rules(pair: Pair) -> Comparison:
    if pair.a.rstrip(".。 \n").split() == pair.b.rstrip(".。 \n").split():
        return Comparison(Relation.SAME, "They are the same text.")
    a, b = read(pair.a), read(pair.b)
    if _is_mergeable(a, b) and restates(a, b) and not clash(pair.a, pair.b):
        return Comparison(Relation.SAME, "One restates the other.", _is_more_specific(b, a))
    if cause := contradiction(a, b, pair.similarity):
        return Comparison(Relation.CONFLICT, f"They are about the same thing, but {cause}.")
    return _DISTINCT


def _is_open(pair: Pair, ruled: Comparison) -> bool:
    if ruled.relation is Relation.SAME:
        return False
    a, b = read(pair.a), read(pair.b)
    if len(a.content.keys() ^ b.content.keys()) > _unlike_words_allowed(a, b):
        return False
    return _may_merge(pair) or (ruled is _DISTINCT and could_conflict(a, b, pair.similarity))


def _unlike_words_allowed(a: Statement, b: Statement) -> int:
    """Texts that share little are neither, and a speaker's name is not something shared."""
    shared = len(a.content.keys() & b.content.keys())
    return 2 * shared - 1 if a.speaker else 2 * shared + 7


def _may_merge(pair: Pair) -> bool:
    a, b = read(pair.a), read(pair.b)
    return _is_mergeable(a, b) and could_restate(a, b) and not clash(pair.a, pair.b)


def _by_inference(pair: Pair, forward: Inference, backward: Inference) -> Comparison | None:
    a, b = read(pair.a), read(pair.b)
    if min(forward.entails, backward.entails) >= _ENTAILS and _may_merge(pair):
        reason = "The inference model finds that each follows from the other."
        return Comparison(Relation.SAME, reason, _is_more_specific(b, a))
    if (forward.contradicts + backward.contradicts) / 2 >= _CONTRADICTS and could_conflict(
        a, b, pair.similarity
    ):
        return Comparison(Relation.CONFLICT, "The inference model finds a contradiction.")
    return None


def _is_mergeable(a: Statement, b: Statement) -> bool:
    """The rules and the model know English only, and a placeholder may stand for anyone."""
    is_english = (a.english or b.english) and not (a.foreign or b.foreign)
    return is_english and same_speaker(a, b) and not (a.redacted or b.redacted)


def _is_more_specific(b: Statement, a: Statement) -> bool:
    def detail(statement: Statement) -> tuple[int, int, bool, int]:
        is_rule = "must" in statement.keys
        return len(statement.numbers), len(statement.content), is_rule, len(statement.terms)

    return detail(b) > detail(a)


def _overlap(a: Statement, b: Statement) -> float:
    return len(a.content.keys() & b.content.keys()) / max(len(a.content), len(b.content), 1)
