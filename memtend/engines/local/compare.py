"""The `local` engine's view of two near memories. A head judges, and rules may veto a merge."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from memtend.models.heads.pairs import PairScores, TextPair, score_pairs
from memtend.rules.merging import wording
from memtend.text.languages import language_of
from memtend.text.terms import read, same_speaker
from memtend.text.vetoes import clash

# A wrong merge loses a fact, while a missed one only costs room.
_SURELY_THE_SAME = 0.8
_LIKELY_AT_ODDS = 0.6
# A person decides on a promotion, so one intent is looser than one meaning.
_ALIKE_ENOUGH, _NEAR_ENOUGH = 0.3, 0.8
# The inference model would not see the end of a longer pair.
_MOST_CHARS_TO_MERGE = 600
_STEM_CHARS = 3
_WORD = re.compile(r"\w+")
_CODE = re.compile(r"\w*[/_]\w+")
_REASON = re.compile(r"(?<!not)(?<!just)(?<!only),? because |, (?:since|so that) ")


class Relation(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    CONTRADICTORY = "contradictory"
    COMPATIBLE = "compatible"


@dataclass(frozen=True)
class Comparison:
    relation: Relation
    # For SAME: the later text is the more specific.
    keep_later: bool = False
    # The likelihood that they say the same, vetoes aside.
    alike: float = 0
    # The likelihood that they cannot both hold.
    at_odds: float = 0


def compare(pairs: Sequence[TextPair]) -> list[Comparison]:
    """One comparison for each pair of an earlier and a later text."""
    claims = {pair: _claims(*pair) for pair in pairs if not are_of_two_speakers(*pair)}
    open_claims = list({each: 0 for each in claims.values() if not _are_equal(*each)})
    scores = dict(zip(open_claims, score_pairs(open_claims), strict=True))
    return [
        _comparison(pair, scores.get(claims[pair], PairScores(1, 0, 0, 0)))
        if pair in claims
        else Comparison(Relation.COMPATIBLE)
        for pair in pairs
    ]


def same_intent(pair: TextPair, found: Comparison, similarity: float) -> bool:
    """Whether two memories are alike enough for a person to be asked to make one rule of them."""
    is_alike = found.alike >= _ALIKE_ENOUGH or similarity >= _NEAR_ENOUGH
    return is_alike and found.relation in (Relation.SAME, Relation.COMPATIBLE) and not clash(*pair)


def _comparison(pair: TextPair, scores: PairScores) -> Comparison:
    if _are_equal(*pair) or (scores.same >= _SURELY_THE_SAME and _may_merge(*pair)):
        return Comparison(Relation.SAME, _detail(pair[1]) > _detail(pair[0]), scores.same)
    at_odds = 0 if _have_one_content(*pair) else scores.changed + scores.contradictory
    if at_odds >= _LIKELY_AT_ODDS and not _has_placeholder(*pair):
        is_change = scores.changed > scores.contradictory
        return Comparison(
            Relation.CHANGED if is_change else Relation.CONTRADICTORY, at_odds=at_odds
        )
    return Comparison(Relation.COMPATIBLE, alike=scores.same, at_odds=at_odds)


def _claims(earlier: str, later: str) -> TextPair:
    """What each says, without their one speaker's name, or a reason that only one of them gives."""
    if (speaker := read(earlier).speaker) and speaker == read(later).speaker:
        earlier, later = (text.removeprefix(f"{speaker}: ") for text in (earlier, later))
    (a, *a_reason), (b, *b_reason) = (_REASON.split(text, maxsplit=1) for text in (earlier, later))
    if bool(a_reason) == bool(b_reason) or not (a and b):
        return earlier, later
    return (f"{a}." if a_reason else a), (f"{b}." if b_reason else b)


def are_of_two_speakers(a: str, b: str) -> bool:
    return bool(read(a).speaker and read(b).speaker) and not same_speaker(read(a), read(b))


def _are_equal(a: str, b: str) -> bool:
    """Case counts only in paths and identifiers."""
    return wording(a) == wording(b) and _CODE.findall(a) == _CODE.findall(b)


def _differ_in_a_form(a: str, b: str) -> bool:
    """Such as "lives in" and "lived in". Where all else is equal, that is the point."""
    ours, theirs = (_WORD.findall(text) for text in (a, b))
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    return len({word[:_STEM_CHARS].casefold() for word in differing[0]}) == 1


def _have_one_content(a: str, b: str) -> bool:
    """The head cannot tell that 6pm is 18:00."""
    return (
        bool(read(a).numbers) and set(read(a).content) == set(read(b).content) and not clash(a, b)
    )


def _has_placeholder(a: str, b: str) -> bool:
    """It may stand for anyone."""
    return read(a).redacted or read(b).redacted


def _may_merge(a: str, b: str) -> bool:
    """Across languages the head takes look-alikes for translations, and no veto can read both."""
    if len(a) + len(b) > _MOST_CHARS_TO_MERGE or _has_placeholder(a, b) or clash(a, b):
        return False
    return not _differ_in_a_form(a, b) and language_of(a) == language_of(b)


def _detail(text: str) -> tuple[bool, int, int, bool, int]:
    statement, has_reason = read(text), bool(_REASON.search(text))
    is_rule = "must" in statement.keys
    return has_reason, len(statement.numbers), len(statement.content), is_rule, len(statement.terms)
