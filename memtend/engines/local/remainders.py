"""What still holds of a memory that has two facts in it, when one of them changes."""

import re
from collections.abc import Sequence

from memtend.engines.local.compare import compare
from memtend.models.heads.pairs import TextPair
from memtend.models.heads.sentences import LASTING, score_alone
from memtend.text.sentences import split_sentences, tidy
from memtend.text.terms import without_speaker

_JOINT = re.compile(r",? (?:and|y|e|et|und|и) |; |[，、](?:而且|并且|还|也|そして)?", re.IGNORECASE)
_LASTS_FROM = 0.6
_UNTOUCHED_BELOW, _CHANGED_FROM = 0.3, 0.5


def remainders(changes: Sequence[TextPair], old_values: Sequence[str | None]) -> list[str | None]:
    """For each earlier and later text: what is left of the earlier, which may be nothing.

    None if it has several facts, and neither the old value nor the texts show which one changed.
    """
    parts = [_parts(earlier) for earlier, _ in changes]
    distinct = list({part: 0 for each in parts if len(each) > 1 for part in each})
    facts = {
        part
        for part, scores in zip(distinct, score_alone(distinct), strict=True)
        if scores.of(*LASTING) >= _LASTS_FROM and scores.marks.needs_context < _LASTS_FROM
    }
    pairs = [
        (_lead_in(earlier) + part, later)
        for (earlier, later), each in zip(changes, parts, strict=True)
        if len(each) > 1 and facts.intersection(each)
        for part in each
    ]
    at_odds = {pair: each.at_odds for pair, each in zip(pairs, compare(pairs), strict=True)}

    def remainder(pair: TextPair, value: str | None, own: Sequence[str]) -> str | None:
        lead_in, later = _lead_in(pair[0]), pair[1]
        odds = {
            part: 1
            if value and value.lower() in part.lower()
            else at_odds.get((lead_in + part, later), 1)
            for part in own
        }
        left = [part for part in own if part in facts and odds[part] < _UNTOUCHED_BELOW]
        if not left:
            return ""
        return lead_in + " ".join(left) if max(odds.values()) >= _CHANGED_FROM else None

    return [remainder(*each) for each in zip(changes, old_values, parts, strict=True)]


def _lead_in(text: str) -> str:
    return text.removesuffix(without_speaker(text))


def _parts(text: str) -> list[str]:
    # What quotes the sentence before it cannot be cut and still be read.
    if '": ' in text:
        return [text]
    sentences = split_sentences(without_speaker(text))
    return [part for each in sentences for piece in _JOINT.split(each) if (part := tidy(piece))]
