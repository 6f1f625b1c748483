"""Trimming a sentence down to its statement, and wording it so that it is about no one."""

import re
from collections.abc import Iterator
from itertools import islice

from memtend.engines.local.lexicon import WORD_CLASSES
from memtend.engines.local.selection.sentences import tidy
from memtend.schemas.conversation import PLACEHOLDER


def _any_of(word_class: str) -> str:
    longest_first = sorted(WORD_CLASSES[word_class], key=len, reverse=True)
    return "(?:" + "|".join(map(re.escape, longest_first)).replace("'", "['’]?") + ")"


_BREAK = r"(?:\s*[,:;—–]\s*|\s-\s)"
_FRAME = re.compile(
    rf"(?:please |just )?(?:{_any_of('lead_in')}(?:{_BREAK}| )|{_any_of('opener')}{_BREAK}"
    r"|(?:remember|note) (?=(?:we|the|our|all) ))",
    re.IGNORECASE,
)
_TRAILING_REQUEST = re.compile(
    rf"{_BREAK}(?:so\ |and\ |but\ )?(?:(?:can|could|would|will)\ (?:you|we)\b.*"
    r"|(?:thanks|thank\ you|please|ok(?:ay)?|remember(?:\ that)?)\W*$)",
    re.IGNORECASE | re.VERBOSE,
)
_TRAILING_FILLER = re.compile(r",? (?:btw|by the way|fyi|lol)\W*$", re.IGNORECASE)
_CONSEQUENCE = re.compile(r"\s*(?:[;—–]|\s-\s|,? so\b|, (?=and I\b|I\b|please\b))")
_ASIDE = re.compile(
    r"(?:[,;:—–]|\s-)?\s(?:because|since|but|(?:given|note) that)\s|[,;:—–]\s|\s-\s"
)
_CLAUSE = re.compile(r"([,;:]\s+|\s*[—–]\s*|\s-\s|\s(?=(?:and|but|so|because)\s))")
_BRACKETED_VALUE = re.compile(rf"\s?\([^()]{{0,80}}{PLACEHOLDER.pattern}[^()]{{0,80}}\)")
_NAME = r"\[PERSON_\d+\](?: \[PERSON_\d+\])?"
_SOURCE = rf"{_NAME}(?:,? (?:from|in|on|at|our|the)(?: \w+){{1,3}}?,?)?"
_ATTRIBUTION = re.compile(
    rf"(?:(?:according to|per) {_SOURCE},"
    rf"|(?:I )?(?:just )?(?:heard|learn(?:t|ed)|checked|confirmed) (?:from|with) {_SOURCE}"
    r"(?: that| and|[,:])"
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
    rf"(?:^(?:(?:and|but|so|only) )?{_NAME}"
    r"(?! (?:\w+ed|ran|took|broke|sent|had|lost|spent|forgot|insists|requires)\b)"
    rf"|\b(?:is|am|are|was|be|named|it['’]s|I['’]?m|ask|contact|ping|email|call|tell"
    rf"|cc|to|thanks) {_NAME}"
    rf"|{_NAME} here\b)",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|unless|except|until|when|without)\b", re.IGNORECASE)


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
