"""Finding the "it" that leans on an earlier sentence, and what it is likely to mean."""

import re
from itertools import groupby

from memtend.engines.local.lexicon import WORD_CLASSES, tokenize
from memtend.engines.local.selection.grammar import is_verb
from memtend.engines.local.selection.salience import CuedSentence

_PRONOUNS = frozenset(("it", "its", "they", "them", "their", "he", "she", "his", "her", "ones"))
_POINTERS = frozenset(("this", "that", "these", "those"))
_OBJECTS = _PRONOUNS | _POINTERS
_SEQUELS = frozenset(("otherwise", "because", "which", "then", "instead", "or", "same"))
_SETTINGS = frozenset(("repo", "project", "codebase", "team", "company", "office", "year"))
_EMPTY_IT = re.compile(
    r"it is (?:\w+ )?(?:important|essential|fine|ok|okay|safe|unsafe|best|better|illegal|policy"
    r"|mandatory|forbidden|possible|impossible|normal) (?:to|that|for) "
    r"|it (?:\w+ )?takes? (?:\w+ ){1,6}(?:to|for) "
)
_ARTICLE = re.compile(r"\b(?:the|our) ", re.IGNORECASE)
_WORD = re.compile(r"[\w`/-]+(?:[.'’]\w+)*|\S")
_POINTED_NOUN = re.compile(r"(?:That|This|Those|These) (\w+)")
_BARE_FRAMES = frozenset(("fix", "cause", "reason", "problem", "issue", "workaround", "solution"))


def dangles(sentence: CuedSentence) -> bool:
    """Whether it leans on something said before: a pronoun comes ahead of any noun."""
    words = sentence.words
    if not words or _EMPTY_IT.match(" ".join(words[:12])):
        return False
    if words[0] in _SEQUELS:
        return True
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        if word in _PRONOUNS:
            return True
        if word in _POINTERS:
            return after not in _SETTINGS
        if after in ("ones", "else"):
            return True
        if word in WORD_CLASSES["function"]:
            continue
        if before in WORD_CLASSES["determiner"]:
            return word in _BARE_FRAMES and after in ("is", "was")
        if not (word in WORD_CLASSES["verb"] or (word.endswith("ed") and after in _OBJECTS)):
            return False
    return False


def refers_back(sentence: CuedSentence) -> bool:
    """Whether it has a pronoun anywhere, which is likely to tie it to the sentence before."""
    return not _PRONOUNS.isdisjoint(sentence.words) or sentence.words[-1] in (*_POINTERS, "instead")


def spelt_out(sentence: str, context: str) -> str | None:
    """The sentence with "that folder" named in full, if the context has such a phrase."""
    if pointer := _POINTED_NOUN.match(sentence):
        for article in _ARTICLE.finditer(context):
            nouns = _nouns(_WORD.findall(context, article.end(), article.end() + 100))
            if nouns[1:] and nouns[-1] == pointer[1]:
                return " ".join(("The", *nouns)) + sentence[pointer.end() :]
    return None


def subject_of(sentence: str) -> str:
    """The first definite noun phrase, which is what a later "it" most often means."""
    article = _ARTICLE.search(sentence)
    words = _WORD.findall(sentence[article.end() :]) if article else []
    nouns = _nouns(words)
    rest = words[len(nouns) :]
    if len(rest) > 2 and rest[0] in ("in", "of", "for", "on") and rest[1] in ("the", "our"):
        nouns += [*rest[:2], *_nouns(rest[2:])]
    return " ".join(("the", *nouns)) if nouns else ""


def compound_in(sentence: str) -> str:
    """The last run of nouns, such as "user tables", for want of a definite phrase."""
    runs = (list(run) for is_noun, run in groupby(_WORD.findall(sentence), _is_noun) if is_noun)
    compounds = [
        run[-2:] for run in runs if len(run) > 1 and run[-2].lower() not in WORD_CLASSES["verb"]
    ]
    return " ".join(compounds[-1]) if compounds else ""


def _is_noun(word: str) -> bool:
    return (
        len(word) > 1 and not word.isdigit() and WORD_CLASSES["function"].isdisjoint(tokenize(word))
    )


def _nouns(words: list[str]) -> list[str]:
    nouns: list[str] = []
    for word, after in zip(words[:4], [*words[1:], ""], strict=False):
        is_finite = word.endswith("s") and is_verb(word) and after.isalnum()
        is_predicate = nouns and (is_finite or word.endswith(("ing", "ed")))
        if is_predicate or not _is_noun(word):
            break
        nouns.append(word)
    return nouns
