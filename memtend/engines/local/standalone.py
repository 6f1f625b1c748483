"""Wording a sentence so that it can be read alone, and is about no one."""

import re
from collections.abc import Iterator
from itertools import islice

from memtend.engines.local.grammar import is_verb
from memtend.engines.local.lexicon import WORD_CLASSES, tokenize
from memtend.engines.local.salience import Reading
from memtend.engines.local.sentences import tidy
from memtend.schemas.conversation import PLACEHOLDER

_BREAK = r"(?:\s*[,:;—–]\s*|\s-\s)"
# Words that introduce a statement and are no part of it.
_FRAME = re.compile(
    rf"""(?:please\ |just\ )?(?:
        (?:remember|note|keep\ in\ mind|bear\ in\ mind|be\ aware|do(?:n['’]?t|\ not)\ forget)
        (?:(?:\ this)?{_BREAK}|\ that\ |\ to\ |\ (?=(?:we|the|our|all)\ ))
      | (?:for\ (?:future\ reference|the\ record|context|your\ information|next\ time)
          |(?:a\ |quick\ )?heads[ -]up|so\ you\ know|going\ forward|from\ now\ on|in\ (?:the\ )?future
          |(?:it\ )?turn(?:s|ed)\ out(?:\ that)?|unfortunately|however|of\ course
          |I\ (?:suggest|recommend)\ that|I['’]m\ (?:afraid|sorry,?\ but)|as\ (?:I|we)\ (?:said|mentioned|discussed))
        (?:{_BREAK}|\ )
      | (?:(?:\w+\ ){{0,2}}(?:thing|things|note|reminder|correction|context|warning)
            (?:\ (?:to|for|you)(?:\ \w+){{1,2}})?
          |that\ explains\ it|(?:forgot\ )?about\ (?:this|that)|important|careful|good|thanks\ for\ \w+(?:\ \w+)?|separately|unrelated|to\ be\ clear|to\ clarify|got\ it|understood|noted|perfect|exactly
          |good\ (?:catch|point|question|to\ know)|(?:that|this)(?:['’]?s|\ is)\ (?:wrong|right|not\ \w+)
          |you(?:['’]re|\ are)\ (?:right|wrong)|not\ quite|wrong|correct|wait|stop|again|ugh|nice
          |(?:scratch|strike|ignore)\ that|my\ mistake|I\ was\ wrong|found\ it|figured\ it\ out
          |that\ (?:worked|fixed\ it|did\ it|was\ it)|while\ you(?:['’]re|\ are)\ (?:at\ it|there))
        {_BREAK}
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_TRAILING_REQUEST = re.compile(
    rf"{_BREAK}(?:so\ |and\ |but\ )?(?:(?:can|could|would|will)\ (?:you|we)\b.*"
    r"|(?:thanks|thank\ you|please|ok(?:ay)?|remember(?:\ that)?)\W*$)",
    re.IGNORECASE | re.VERBOSE,
)
_TRAILING_FILLER = re.compile(r",? (?:btw|by the way|fyi|lol)\W*$", re.IGNORECASE)
_CONSEQUENCE = re.compile(r"\s*(?:[;—–]|\s-\s|,? so\b|, (?=and I\b|I\b|please\b))")
_ASIDE = re.compile(
    r"(?:[,;:—–]|\s-|\b(?:because|since|given that|but|(?:remember|note|keep in mind)(?: that)?))\s+"
)
_CLAUSE = re.compile(r"([,;:]\s+|\s*[—–]\s*|\s-\s|\s(?=(?:and|but|so|because)\s))")
_BRACKETED_VALUE = re.compile(rf"\s?\([^()]{{0,80}}{PLACEHOLDER.pattern}[^()]{{0,80}}\)")
_NAME = r"\[PERSON_\d+\](?: \[PERSON_\d+\])?"
_SOURCE = rf"{_NAME}(?:,? (?:from|in|on|at|our|the)(?: \w+){{1,3}}?,?)?"
_ATTRIBUTION = re.compile(
    rf"(?:(?:according to|per) {_SOURCE},"
    rf"|(?:I )?(?:just )?(?:heard|learn(?:t|ed)|checked|confirmed) (?:from|with) {_SOURCE}(?: that| and|[,:])"
    rf"|(?:(?:our|their|the) (?:\w+ ){{1,2}})?{_SOURCE} (?:just )?"
    r"(?:said|says|confirmed|mentioned|explained|(?:told|reminded) (?:me|us)|pointed out"
    r"|found out|noticed)(?:(?: (?:on|in|at|by)(?: \w+){1,3}?)? that)?[,:]?) ",
    re.IGNORECASE,
)
# "[PERSON_1], our auditor," and "approval from [PERSON_1] in finance" lose nothing with the name.
_NAME_BESIDE_ROLE = re.compile(
    rf"{_NAME}, (?=(?:our|the) )|(?<=\w), {_NAME}(?:,|(?=\.))"
    rf"|(?:(?<=from )|(?<=by )|(?<=to )|(?<=through )){_NAME} (?:in|from) (?=\w)"
)
_ABOUT_SOMEONE = re.compile(
    rf"(?:^(?:(?:and|but|so|only) )?{_NAME}(?! (?:\w+ed|ran|took|broke|sent|had|lost|spent|forgot|insists|requires)\b)"
    rf"|\b(?:is|am|are|was|it['’]s|I['’]?m|ask|contact|ping|email|call|tell|cc|to|thanks) {_NAME}"
    rf"|{_NAME} here\b)",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|unless|except|until|when|without)\b", re.IGNORECASE)

_PRONOUNS = frozenset(("it", "its", "they", "them", "their", "he", "she", "his", "her"))
_POINTERS = frozenset(("this", "that", "these", "those"))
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


def unframed(sentence: str) -> str:
    """Without "for future reference" before it, or "can you fix it?" after."""
    text = tidy(sentence)
    while frame := _FRAME.match(text):
        text = tidy(text[frame.end() :])
    request = _TRAILING_REQUEST.search(text) or _TRAILING_FILLER.search(text)
    return tidy(text[: request.start()]) if request else text


def asides(sentence: str) -> Iterator[str]:
    """What may be said in passing: "can you move it, since the bank closes at four?"."""
    found = _CONSEQUENCE.search(sentence)
    if found and not (_CONDITION.match(sentence) or _CONDITION.search(sentence, found.end())):
        yield tidy(sentence[: found.start()])
    for found in islice(_ASIDE.finditer(sentence), 3):
        if _CONDITION.search(sentence, 0, found.start()):
            return
        yield unframed(sentence[found.end() :].rstrip("?"))


def impersonal(sentence: str) -> str:
    """Without placeholders. It is empty if the sentence was about a removed value."""
    if not PLACEHOLDER.search(sentence):
        return sentence
    text = _ATTRIBUTION.sub("", _BRACKETED_VALUE.sub("", sentence))
    parts = _CLAUSE.split(_NAME_BESIDE_ROLE.sub("", text))
    kept = []
    for joint, clause in zip(["", *parts[1::2]], parts[::2], strict=True):
        neutral = re.sub(_NAME, "someone", clause)
        is_private = PLACEHOLDER.search(neutral) or _ABOUT_SOMEONE.search(clause)
        if not is_private:
            kept += [joint, neutral]
        elif _CONDITION.search(clause):
            # A rule without its condition would be a different rule.
            return ""
    return unframed("".join(kept[1:]))


def dangles(sentence: Reading) -> bool:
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
        if word in WORD_CLASSES["function"]:
            continue
        if before in WORD_CLASSES["determiner"]:
            return word in _BARE_FRAMES and after in ("is", "was")
        if not (word in WORD_CLASSES["verb"] or word.endswith("ed")):
            return False
    return False


def refers_back(sentence: Reading) -> bool:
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


def _nouns(words: list[str]) -> list[str]:
    nouns: list[str] = []
    for word, after in zip(words[:4], [*words[1:], ""], strict=False):
        is_finite = word.endswith("s") and is_verb(word) and after.isalnum()
        is_predicate = nouns and (is_finite or word.endswith(("ing", "ed")))
        is_function = not WORD_CLASSES["function"].isdisjoint(tokenize(word))
        if is_predicate or is_function or len(word) == 1 or word.isdigit():
            break
        nouns.append(word)
    return nouns
