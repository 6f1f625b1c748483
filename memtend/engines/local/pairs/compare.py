"""The `local` engine's verdict on two near memories: the same, in conflict, or distinct."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from memtend.engines.local.pairs.contradiction import contradiction, could_conflict
from memtend.engines.local.pairs.paraphrase import could_restate, restates
from memtend.models.inference import Inference, infer
from memtend.text.terms import ParsedStatement, read, same_speaker
from memtend.text.vetoes import clash
from memtend.text.who_does_what import roles_differ

# To merge, the inference model must find entailment in both directions. It must be sure where it
# is most often wrong: in chat, and on one word swapped for a related one.
_ENTAILS = 0.5
_SURELY_ENTAILS = 0.95
# On average it must be this sure to raise a conflict, or to uphold one that the rules see.
_CONTRADICTS = 0.85
# One intent needs this cosine, or the lower one and half of the words in common.
_SAME_INTENT = 0.85
_SAME_INTENT_IN_LIKE_WORDS = 0.65
_REASON = re.compile(r"(?<!not)(?<!just)(?<!only),? because |, (?:since|so that) ")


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
    """One comparison for each pair. The model is loaded only if some pair needs it."""
    found = [_by_rules(pair) for pair in pairs]
    if not local_models:
        return found
    unsettled = [at for at, pair in enumerate(pairs) if _is_open(pair, found[at])]
    replies = infer([(pairs[at].a, pairs[at].b) for at in unsettled])
    forward = {
        at: reply
        for at, reply in zip(unsettled, replies, strict=True)
        if _could_change(found[at], reply)
    }
    backward = infer([(pairs[at].b, pairs[at].a) for at in forward])
    for (at, first), second in zip(forward.items(), backward, strict=True):
        found[at] = _by_inference(pairs[at], found[at], first, second)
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
    return _by_claims(pair)


def _by_claims(pair: Pair) -> Comparison:
    """Rules often come with a reason, and two reasons can hide that the rules are alike."""
    a, b = (_REASON.split(text, maxsplit=1)[0] for text in (pair.a, pair.b))
    if not (a and b) or (a, b) == (pair.a, pair.b):
        return _DISTINCT
    claims = _by_rules(Pair(a, b, pair.similarity))
    if claims.relation is not Relation.SAME:
        return claims
    # Two reasons for one rule are both worth keeping.
    if (a != pair.a and b != pair.b) or clash(pair.a, pair.b):
        return _DISTINCT
    return Comparison(Relation.SAME, "One adds a reason to the other.", keep_b=b != pair.b)


def _is_open(pair: Pair, ruled: Comparison) -> bool:
    a, b = read(pair.a), read(pair.b)
    if ruled is not _DISTINCT:
        return ruled.relation is Relation.CONFLICT and _is_english(a, b)
    if (a.speaker or not _is_english(a, b)) and not _is_mostly_shared(a, b):
        return False
    return _may_merge(pair) or could_conflict(a, b, pair.similarity)


def _could_change(ruled: Comparison, forward: Inference) -> bool:
    """Whether the first direction leaves any reason to ask about the second."""
    could_contradict = forward.contradicts >= 2 * _CONTRADICTS - 1
    return ruled is not _DISTINCT or could_contradict or forward.entails >= _ENTAILS


def _is_mostly_shared(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Two texts can be near each other for a speaker's name, or for their language, alone."""
    ours, theirs = a.content.keys(), b.content.keys()
    return len(ours ^ theirs) < 2 * len(ours & theirs)


def _may_merge(pair: Pair) -> bool:
    a, b = read(pair.a), read(pair.b)
    kept, lost = (b, a) if _is_more_specific(b, a) else (a, b)
    return _is_mergeable(a, b) and could_restate(kept, lost) and not clash(pair.a, pair.b)


def _by_inference(
    pair: Pair, ruled: Comparison, forward: Inference, backward: Inference
) -> Comparison:
    a, b = read(pair.a), read(pair.b)
    if min(forward.entails, backward.entails) >= _entailment_needed(a, b) and _may_merge(pair):
        reason = "The inference model finds that each follows from the other."
        return Comparison(Relation.SAME, reason, _is_more_specific(b, a))
    contradicts = (forward.contradicts + backward.contradicts) / 2
    if ruled.relation is Relation.CONFLICT:
        # The model often misses that two people have changed places.
        return ruled if contradicts >= _CONTRADICTS or roles_differ(a, b) else _DISTINCT
    if contradicts >= _CONTRADICTS and could_conflict(a, b, pair.similarity):
        return Comparison(Relation.CONFLICT, "The inference model finds a contradiction.")
    return _DISTINCT


def _entailment_needed(a: ParsedStatement, b: ParsedStatement) -> float:
    is_swap = len(a.content.keys() - b.keys) == len(b.content.keys() - a.keys) == 1
    return _SURELY_ENTAILS if is_swap or a.speaker else _ENTAILS


def _is_english(a: ParsedStatement, b: ParsedStatement) -> bool:
    return (a.english or b.english) and not (a.foreign or b.foreign)


def _is_mergeable(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Only English is read well enough to merge, and a placeholder may stand for anyone."""
    return _is_english(a, b) and same_speaker(a, b) and not (a.redacted or b.redacted)


def _is_more_specific(b: ParsedStatement, a: ParsedStatement) -> bool:
    def detail(statement: ParsedStatement) -> tuple[int, int, bool, int]:
        is_rule = "must" in statement.keys
        return len(statement.numbers), len(statement.content), is_rule, len(statement.terms)

    return detail(b) > detail(a)


def _overlap(a: ParsedStatement, b: ParsedStatement) -> float:
    return len(a.content.keys() & b.content.keys()) / max(len(a.content), len(b.content), 1)
