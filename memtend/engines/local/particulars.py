"""How much a sentence tells about the person who said it."""

import re
from functools import lru_cache
from importlib.resources import files

_SMALL_TALK = frozenset(
    word
    for line in files(__package__).joinpath("small_talk.txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
    for word in line.split()
)
_WORD = re.compile(r"\d{4}-\d\d-\d\d|[^\W_]+(?:'[a-z]+)?")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_ENDINGS = (("s", ""), ("ing", ""), ("ing", "e"), ("ed", ""), ("d", ""), ("ied", "y"), ("ies", "y"))
_CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def particulars(sentence: str, names: frozenset[str]) -> dict[str, float]:
    """The words that carry information, each with its weight. `names` are those of the speakers."""
    found: dict[str, float] = {}
    for place, word in enumerate(_WORD.findall(sentence)):
        key = _plain(word)
        if not key or key in names:
            continue
        if _CJK.match(key):
            found[key] = len(key) / 2
        elif key[0].isdigit() or (place and word[0].isupper()):
            found[key] = 2
        else:
            found.setdefault(key, 1)
    return found


@lru_cache(maxsize=1 << 16)
def _plain(word: str) -> str:
    """The word in lower case, or nothing if it is small talk."""
    word = _CLITIC.sub("", word.lower())
    forms = [word, *(word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end))]
    if word.endswith("ing") and word[-4:-3] == word[-5:-4]:
        forms.append(word[:-4])
    return "" if _SMALL_TALK.intersection(forms) else word
