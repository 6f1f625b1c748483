"""The words of a sentence that tell something particular, as small talk does not."""

import re
from functools import lru_cache
from importlib.resources import files

_WORD = re.compile(r"\d{4}-\d\d-\d\d|[^\W_]+(?:'[a-z]+)?")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_ENDINGS = (
    ("s", ""),
    ("ing", ""),
    ("ing", "e"),
    ("ed", ""),
    ("ed", "e"),
    ("ied", "y"),
    ("ies", "y"),
)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")

_COMMON_WEIGHT = 0.35
_NAME_WEIGHT = 2.0


def _word_list(name: str) -> frozenset[str]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


_SMALL_TALK = _word_list("small_talk.txt")
_COMMON = _word_list("common_words.txt")


def particulars(sentence: str, speakers: frozenset[str]) -> dict[str, float]:
    """Each such word in lower case, with its weight. The speakers' own names tell nothing."""
    found: dict[str, float] = {}
    for place, word in enumerate(_WORD.findall(sentence.replace("’", "'"))):
        key, weight = _weighed(word)
        if weight and key not in speakers:
            is_name = key[0].isdigit() or (place > 0 and word[0].isupper())
            found[key] = _NAME_WEIGHT if is_name else weight
    return found


@lru_cache(maxsize=1 << 16)
def _weighed(word: str) -> tuple[str, float]:
    word = _CLITIC.sub("", word.lower())
    if _UNSPACED.match(word):
        return word, len(word) / 2
    forms = [word, *(word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end))]
    if word.endswith("ing") and word[-4:-3] == word[-5:-4]:
        forms.append(word[:-4])
    if not _SMALL_TALK.isdisjoint(forms):
        return word, 0.0
    return word, 1.0 if _COMMON.isdisjoint(forms) else _COMMON_WEIGHT
