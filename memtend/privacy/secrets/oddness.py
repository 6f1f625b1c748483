"""How far a plain word stands out from the sentence around it."""

import re
from enum import IntEnum

from memtend.privacy.compounds import is_coined, parts_of
from memtend.privacy.lexicon import Sense, credential_words, cues, english, lexicon
from memtend.privacy.secrets.looks import Look, is_state, look_of


class Oddness(IntEnum):
    FITS = 0  # the password is "wrong", "rotated", "caducada"
    PLAIN = 1  # could be either: "rock"
    MISPLACED = 2  # no sentence would have it there: "pineapple" with no article
    RUN_TOGETHER = 3  # "openthedoor"


# The endings of participles, adjectives and adverbs.
_ENDINGS = {
    "en": r"(?:[^e]ed|ing|[ai]ble|ive|ly|less|ous|ful|ish|ic|al|[ae]nt|ary|ory|wise)$",
    "de": r"(?:iert|lich|ig|bar|los|isch|haft|end)$|^(?:\w{2,6})?ge\w+(?:t|en)$"
    r"|^(?:ver|be|er|ent)\w+t$",
    "es": r"(?:[ai]d[oa]s?|ble|mente|[ae]nte|ndo|iv[oa]|ari[oa]|al)$",
    "pt": r"(?:[ai]d[oa]s?|vel|mente|[ae]nte|ndo|iv[oa]|ári[oa]|al)$",
    "fr": r"(?:ée?s?|[ai]ble|ment|ante?|i[fe]|ive|eux|euse|ique|aire|[dnr]ue?)$",
    "it": r"(?:[aiu]t[oa]|bile|mente|ndo)$",
    "nl": r"(?:lijk|ig|baar)$|^(?:\w{2,5})?ge\w+(?:[dt]|en)$",
    "ru": r"(?:[ыио]й|[оыи]е|ая|[еёа]н[аоы]?|ся|сь|[аяеи]л[аои]?|[еёиую]т|ть|но)$",
}
_DESCRIBES = {language: re.compile(ending) for language, ending in _ENDINGS.items()}
_SHORTEST_RUN = 8
# Without a dictionary, only its length shows that a word is several. German has such words anyway.
_LONGER_THAN_A_WORD = 15


def describes(word: str, language: str) -> bool:
    ending = _DESCRIBES.get(language)
    # The English endings also close nouns (elephant), and a noun has a plural.
    if language == "en" and _has_plural(word) and not word.endswith(("ing", "ble", "al")):
        return False
    return bool(ending and ending.search(word))


def oddness(written: str, language: str) -> Oddness:
    """`language` is that of the sentence, with "zh" for every script without spaces."""
    word = written.lower()
    if len(word) < 3 or not word.isalpha() or is_state(word) or _is_technical(word):
        return Oddness.FITS
    if word.startswith("password") and look_of(written) is Look.TECHNICAL:
        return Oddness.FITS
    if word in credential_words("notorious"):
        return Oddness.RUN_TOGETHER
    is_in_another_script = language in ("ru", "zh") and word.isascii()
    if (language == "en" or is_in_another_script) and _is_run_together(word):
        return Oddness.RUN_TOGETHER
    if is_in_another_script:
        return Oddness.MISPLACED if written.islower() else Oddness.PLAIN
    is_german_noun = language == "de" and written.istitle()
    if language == "zh" or (describes(word, language) and not is_german_noun):
        return Oddness.FITS
    if language == "en":
        is_unknown = word not in english() and written.islower() and len(word) > 4
        return Oddness.MISPLACED if is_unknown or _is_only_a_noun(word) else Oddness.PLAIN
    is_long = len(word) >= _LONGER_THAN_A_WORD and language in ("es", "pt", "fr", "it")
    return (
        Oddness.RUN_TOGETHER if is_long and not word.endswith(("n", "ão", "s")) else Oddness.PLAIN
    )


def _is_technical(word: str) -> bool:
    if word in lexicon().tools or word in cues("time", "not a street", "part of a term"):
        return True
    lists = ("technical", "about a credential", "thing", "other code")
    return word in credential_words(*lists) or is_coined(word)


def _has_plural(word: str) -> bool:
    return not english().isdisjoint((f"{word}s", f"{word}es", f"{word[:-1]}ies"))


def _is_only_a_noun(word: str) -> bool:
    forms = (f"{word.removesuffix('e')}ing", f"{word}{word[-1]}ing", f"{word}ly")
    is_abstract = word.endswith(("ion", "ity", "ment", "nce", "ure", "cy", "er", "or"))
    return _has_plural(word) and english().isdisjoint(forms) and not is_abstract


def _is_run_together(word: str) -> bool:
    if len(word) < _SHORTEST_RUN or lexicon().sense(word) is not Sense.RARE:
        return False
    parts = parts_of(word)
    is_inflected = word.endswith(("ed", "ing", "able", "less", "ness"))
    return len(parts) > 2 or (len(parts) == 2 and not is_inflected)
