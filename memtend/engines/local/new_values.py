"""Whether a person's later statement gives another value for something that an earlier one gave."""

import re
from collections.abc import Mapping, Sequence

from memtend.models.heads.pairs import TextPair
from memtend.models.heads.sentences import Label, score_alone
from memtend.models.heads.values import ONE_FOR_EACH_PURPOSE, Attribute, Value, values_in
from memtend.text.terms import without_speaker

# The likelihood that both are values of it.
_SURE = 0.3
_LEAST_SIMILARITY = {
    # Two doses or suppliers must be for the same purpose.
    **dict.fromkeys(ONE_FOR_EACH_PURPOSE, 0.4),
    # These values are ordinary words, which the head sees in other roles too.
    **dict.fromkeys((Attribute.ROLE, Attribute.COURSE, Attribute.HOURS), 0.3),
}
_OF_A_RELATIVE = 0.5
# So much of a word is the same in all of its forms.
_STEM_CHARS = 5
_WORD = re.compile(r"[^\W\d]{3,}|\d+|[\u3040-\u9fff]{2,}")


def replaced_values(pairs: Sequence[TextPair], similarities: Sequence[float]) -> list[str | None]:
    """For each earlier and later text, the words of the earlier value that is replaced."""
    texts = list({text: 0 for pair in pairs for text in pair})
    words = [without_speaker(text) for text in texts]
    values = {
        text: found if scores.of(Label.RELATIVE) < _OF_A_RELATIVE else {}
        for text, found, scores in zip(texts, values_in(words), score_alone(words), strict=True)
    }
    return [
        _replaced(pair[0], values[pair[0]], values[pair[1]], similarity)
        for pair, similarity in zip(pairs, similarities, strict=True)
    ]


def _replaced(
    earlier: str, old: Mapping[Attribute, Value], new: Mapping[Attribute, Value], similarity: float
) -> str | None:
    for attribute in sorted(old.keys() & new.keys()):
        was, now = old[attribute], new[attribute]
        is_one_thing = similarity >= _LEAST_SIMILARITY.get(attribute, -1)
        is_another = not _names(now.words, was.words) and not _names(earlier, now.words)
        if was.likelihood * now.likelihood >= _SURE and is_one_thing and is_another:
            return was.words
    return None


def _names(text: str, value: str) -> bool:
    """Whether the text has the value's figures, or if it has none, any of its words."""
    figures = set(re.findall(r"\d+", value))
    if figures and not value[0].isalpha():
        return figures <= set(re.findall(r"\d+", text))
    stems = [word[:_STEM_CHARS] for word in _WORD.findall(value.casefold())] or [value.casefold()]
    return any(stem in text.casefold() for stem in stems)
