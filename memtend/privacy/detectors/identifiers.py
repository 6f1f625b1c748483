"""Numbers that are called a passport, an account or the like, whether or not they add up."""

import re
from collections.abc import Iterator

from memtend.privacy.lexicon import cues
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_NUMBER = re.compile(
    r"(?<![A-Za-z\d_./$€£-])(?:[A-Z]{1,2}[ -]|[A-Z]{1,6}|[a-z](?=\d{6}))?\d[\dA-Z]*+"
    r"(?:[ ./-][A-Z]{0,4}\d[\dA-Z]*+){0,7}+(?:[ -][A-Z]\b)?(?![a-z_]|,\d)"
)
_NO_IDENTIFIER = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d\d?[./-]\d\d?[./-]\d{2,4}|\d+\.\d\d?|.*000|(?:19|20)\d\d[/-]\d+"
    r"|(?:ISO|RFC|CVE|ORA|INV|PO)\b.*|\d{1,3}(?:\.\d{1,3}){3}"
)
_COUNTED = re.compile(r" (?!plus|thanks|always)[a-z]{3,}(?<![siu])s\b(?<!ends)(?<!expires)")
_KINDS = (
    (PrivateKind.GOV_ID, "government number", 6),
    (PrivateKind.ACCOUNT, "bank account", 6),
    (PrivateKind.USER, "member number", 5),
)
_SECTIONS = tuple(section for _, section, _ in _KINDS)
_MONTH = (
    r"(?:jan|ene|feb|fév|fev|m[aä]r|a[pbv]r|ma[iy]|ju[nil]|aug|ago|aoû|se[pt]|o[ckut]t|nov|d[eéi][cz]"
    r"|янв|фев|мар|апр|мая|июн|июл|авг|сен|окт|ноя|дек)[^\W\d_]{0,7}+\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
DATE = re.compile(
    rf"(?<!\d)(?:(?:\d{{4}}|(?:昭和|平成|令和)\d\d?)[./年년-] ?\d\d?[./月월-] ?\d\d?[日일]?"
    rf"|\d\d?[./-]\d\d?[./-]\d\d(?:\d\d)?|\b{_MONTH} {_DAY}(?:,? \d{{4}})?(?<!\.)"
    rf"|{_DAY} (?:of |de )?{_MONTH}(?:(?:,| de)? \d{{4}})?(?<!\.))(?!\d)",
    re.IGNORECASE,
)


def identifiers(passage: Passage) -> Iterator[PrivateSpan]:
    text = passage.text
    for number in _NUMBER.finditer(text) if passage.has(cues(*_SECTIONS)) else ():
        digits = sum(map(str.isdigit, number[0]))
        size = digits + min(len(number[0]) - digits, digits) // 2
        if size < 5 or _NO_IDENTIFIER.fullmatch(number[0]):
            continue
        if passage.near(*number.span(), cues("public number"), 2, 0) or _COUNTED.match(
            text, number.end()
        ):
            continue
        for kind, section, shortest in _KINDS:
            if size >= shortest and passage.near(*number.span(), cues(section), 7, 2):
                yield PrivateSpan(*number.span(), kind)
                break
    if passage.has(cues("birth")):
        for date in DATE.finditer(text):
            if passage.near(*date.span(), cues("birth"), 5, 2):
                yield PrivateSpan(*date.span(), PrivateKind.BIRTH_DATE)
