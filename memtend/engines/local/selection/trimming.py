"""Cutting a sentence down to its statement, and in two where it holds two facts."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from memtend.engines.local.selection.choosing import lasts
from memtend.engines.local.selection.scoring import Said
from memtend.models.files import ENCODER
from memtend.models.heads.errands import second_opinions
from memtend.models.heads.sentences import score_alone
from memtend.models.transformer import transformer
from memtend.schemas.policy import Privacy
from memtend.text.sentences import tidy

# In log odds. Words that stay cost a little room, and words that are lost can change the sense.
_TRIM_MARGIN = 0.2
_CUT_FROM = -1.0
_STANDS_ALONE_BELOW = 0.4
_PAUSE = re.compile(r"[,;:—–，、；：]\s*|\s-\s+")
_AND = re.compile(
    r"^(?:(?:and|y|e|et|und|en|i|ve|и|а|그리고)\s+|而且|并且|そして、?)", re.IGNORECASE
)


def facts_in(sentences: Sequence[Said], privacy: Privacy) -> Mapping[Said, list[str]]:
    """Each sentence's facts. It stays whole unless every part still lasts, and is clear, alone."""
    choices = {said: _choices(said) for said in sentences}
    parts = list({part: 0 for each in choices.values() for choice in each for part in choice})
    alone = score_alone(parts)
    if privacy is Privacy.PERSONAL:
        alone = second_opinions(parts, alone)
    sound = {
        part
        for part, scores in zip(parts, alone, strict=True)
        if lasts(part, scores, privacy)
        and scores.marks.needs_context + scores.marks.is_reason < _STANDS_ALONE_BELOW
    }
    return {
        said: next(filter(sound.issuperset, each), [tidy(said.text)])
        for said, each in choices.items()
    }


def _choices(said: Said) -> list[list[str]]:
    """What the head would make of it, boldest first."""
    text, scores = said.text, said.scores
    tokens = transformer(ENCODER).tokenize(text).offsets[1:-1]
    outside = scores.outside[1 : len(tokens) + 1] - _TRIM_MARGIN
    pauses = {pause.end() for pause in _PAUSE.finditer(text)}
    # Where each token that opens a word or a clause starts.
    starts = {
        at: first
        for at, (start, end) in enumerate(tokens)
        for first in [end - len(text[start:end].lstrip())]
        if at and (first in pauses or text[first - 1 : first].isspace())
    }

    # Only whole clauses go. Half of one would leave a fragment, or lose a negation.
    clauses = {at: start for at, start in starts.items() if start in pauses}
    openings = {start: outside[:at].sum() for at, start in clauses.items()}
    endings = {start: outside[at:].sum() for at, start in clauses.items()}
    openings[0] = endings[len(text)] = 0
    first = max(openings, key=openings.__getitem__)
    last = max((end for end in endings if end > first), key=endings.__getitem__)
    cuts = {
        start
        for at, start in starts.items()
        if first < start < last
        and scores.starts_fact[at + 1] > _CUT_FROM
        and (start in pauses or _AND.match(text[start:]))
    }
    split = [
        tidy(_AND.sub("", text[a:b]) if a else text[a:b])
        for a, b in pairwise(sorted({first, *cuts, last}))
    ]
    choices = [split] if cuts else []
    return (
        choices
        if (first, last) == (0, len(text))
        else [*choices, [tidy(_AND.sub("", text[first:last]))]]
    )
