"""Reads a statement as a row of terms, in which wordings of one meaning look alike.

Nothing is dropped but punctuation and a heading such as "Note:". An unknown word, script or
symbol is a term of its own.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from memtend.text.quantities import UNIT_MARK
from memtend.text.tokens import PLACEHOLDER, is_foreign, shows_english, split_words
from memtend.text.vocabulary import CLASSES, IRREGULAR, KNOWN, ROLES, SYNONYMS, TRANSLATIONS, stem


class TermKind(Enum):
    WORD = auto()
    NAME = auto()  # also an identifier, a path or a symbol
    NUMBER = auto()
    LIGHT = auto()  # a pronoun, a light verb or emphasis
    COPULA = auto()
    NEGATOR = auto()
    LINK = auto()
    JOINT = auto()  # a conjunction or punctuation between clauses
    FILLER = auto()


@dataclass(slots=True)
class Term:
    key: str
    word: str
    kind: TermKind
    link: str = ""  # the preposition or conjunction that its phrase hangs on
    negated: bool = False
    past: bool = False

    @property
    def unit(self) -> str:
        return self.key.partition(UNIT_MARK)[2]


@dataclass(frozen=True, slots=True)
class ParsedStatement:
    terms: tuple[Term, ...]
    content: dict[str, Term]  # words, names and numbers by key, in order of first use
    keys: frozenset[str]
    numbers: tuple[str, ...]
    negated: frozenset[str]
    speaker: str  # as in "Ana: I moved."
    foreign: bool  # a terse text may be neither foreign nor plainly English
    english: bool
    past: bool
    dated: bool
    redacted: bool


CONTENT = (TermKind.WORD, TermKind.NAME, TermKind.NUMBER)

_HEADING = re.compile(r"^(?:note|reminder|remember|fyi|important|rule|convention|fact): ", re.I)
_SPEAKER = re.compile(r"([^\W\d][\w.-]*(?: [A-Z][\w.-]*)?)(?: \([^)]*\))?: ")
_DATE = re.compile(r"\b\d{4}-\d\d\b")
_PUNCTUATION = frozenset(",;:.!()—–-。，、；！")
_KINDS = {
    key: kind
    for kind, roles in {
        TermKind.FILLER: ["filler"],
        TermKind.COPULA: ["copula"],
        TermKind.NEGATOR: ["negator"],
        TermKind.LINK: ["link"],
        TermKind.JOINT: ["joint"],
        TermKind.LIGHT: ["person", "light", "emphasis"],
    }.items()
    for role in roles
    for key in ROLES[role]
}
_CALENDAR = CLASSES["weekday"] | CLASSES["month"]
_PHRASE_STARTS = frozenset(phrase[0] for phrase in SYNONYMS)
_LONGEST_PHRASE = max(map(len, SYNONYMS))


@lru_cache(maxsize=32_768)
def read(text: str) -> ParsedStatement:
    text = _HEADING.sub("", unicodedata.normalize("NFC", text).replace("’", "'").strip())
    words = split_words(text)
    foreign = is_foreign(words)
    terms = list(_terms(words, TRANSLATIONS if foreign else {}))
    _mark_redundant(terms)
    _mark_links(terms)
    _mark_past(terms)
    for clause in clauses(terms):
        _mark_negation(clause, foreign=foreign)
    content: dict[str, Term] = {}
    for term in terms:
        if term.kind in CONTENT:
            content.setdefault(term.key, term)
    speaker = _SPEAKER.match(text)
    return ParsedStatement(
        terms=tuple(terms),
        content=content,
        keys=frozenset(term.key for term in terms),
        numbers=tuple(term.key for term in terms if term.kind is TermKind.NUMBER),
        negated=frozenset(term.key for term in terms if term.negated and term.kind in CONTENT),
        speaker=speaker[1] if speaker else "",
        foreign=foreign,
        english=any(map(shows_english, words)),
        past=any(term.past for term in terms),
        dated=bool(_DATE.search(text)),
        redacted=bool(PLACEHOLDER.search(text)),
    )


def _terms(words: list[str], translations: dict[str, tuple[str, ...]]) -> Iterator[Term]:
    stems = [stem(word.lower()) for word in words]
    at = 0
    while at < len(words):
        opens = at == 0 or words[at - 1] in ".:!?"
        translated = translations.get(words[at].lower())
        length, keys = (1, translated) if translated else _synonym(stems, at)
        word = " ".join(words[at : at + length])
        # "Plan A", "the US" and "ask Will" are names, however common their letters.
        shouted = word.isupper() and len(word) > 2 and keys[0] in _KINDS
        proper = word[0].isupper() and not opens and word != "I" and not shouted
        if proper and length == 1 and not translated and keys[0] in _KINDS and word != "User":
            yield Term(f"{word.lower()} (name)", word, TermKind.NAME)
        elif proper and keys == (stems[at],) and keys[0] not in _KINDS:
            yield Term(keys[0], word, TermKind.WORD if keys[0] in _CALENDAR else TermKind.NAME)
        else:
            yield from (Term(key, word, _kind(key, word)) for key in keys)
        at += length


def _synonym(stems: list[str], at: int) -> tuple[int, tuple[str, ...]]:
    if stems[at] in _PHRASE_STARTS:
        for length in range(min(_LONGEST_PHRASE, len(stems) - at), 0, -1):
            if canonical := SYNONYMS.get(tuple(stems[at : at + length])):
                return length, canonical
    return 1, (stems[at],)


def _kind(key: str, word: str) -> TermKind:
    if key in _KINDS:
        return _KINDS[key]
    if key in _PUNCTUATION:
        return TermKind.JOINT
    if re.match(r"[-.]?\d", key) and key not in KNOWN:
        return TermKind.NUMBER
    if not key.isalpha():
        return TermKind.NAME
    is_name = word[0].isupper() and key not in KNOWN and not word.endswith(("s", "ing", "ed"))
    return TermKind.NAME if is_name and key not in _CALENDAR else TermKind.WORD


def _mark_redundant(terms: list[Term]) -> None:
    """Nouns that only classify their neighbour: "an S3 bucket", "a size of 5 MB"."""
    is_measured = any(term.unit for term in terms)
    for before, term in pairwise(terms):
        is_named = before.kind is TermKind.NAME and before is not terms[0]
        if (is_named and term.key in ROLES["category"]) or (
            is_measured and term.key in ROLES["dimension"]
        ):
            term.kind = TermKind.LIGHT
        elif term.word in ("user", "users", "team", "teams") and before.kind in CONTENT:
            term.kind = TermKind.WORD  # "the data team" is not "we"


def _mark_links(terms: list[Term]) -> None:
    link = ""
    for term in terms:
        if term.kind is TermKind.LINK:
            link = "" if term.key == "'s" else term.key
        elif term.kind in (TermKind.JOINT, TermKind.COPULA, TermKind.NEGATOR) or term.key in (
            "must",
            "use",
        ):
            link = ""
        else:
            term.link = link


def same_speaker(a: ParsedStatement, b: ParsedStatement) -> bool:
    """A label before a colon, if only one has it, must be a word of the other."""
    if a.speaker and b.speaker:
        return a.speaker == b.speaker
    return all(stem(word) in a.keys & b.keys for word in (a.speaker + b.speaker).lower().split())


def is_participle(term: Term) -> bool:
    word = term.word.lower().partition(" ")[0]
    return word in IRREGULAR or (word.endswith("ed") and not word.endswith("eed"))


def passive_verb(statement: ParsedStatement) -> str:
    """The verb of a passive that names its agent: "is owned by"."""
    for verb, link in zip(statement.terms, statement.terms[1:], strict=False):
        is_agent = link.key == "by" or (link.key == "for" and verb.key in ("need", "use"))
        if is_agent and is_participle(verb):
            return verb.key
    return ""


def is_passive(statement: ParsedStatement, key: str) -> bool:
    term = statement.content.get(key)
    return term is not None and is_participle(term) and not term.past


def _mark_past(terms: list[Term]) -> None:
    """A participle is past tense when it follows its subject, as in "Ana moved"."""
    before: Term | None = None
    for term in terms:
        if term.key in ROLES["past"]:
            term.past = True
        elif before and is_participle(term) and term.word.islower():
            is_possessive = before.word.lower() in ("my", "our", "his", "her", "their")
            is_subject = before.kind in CONTENT or before.key in ROLES["person"]
            term.past = (is_subject and not is_possessive) or before.key in ("have", "has")
        is_adverb = term.word.endswith("ly") or term.key in ("alway", "also", "just", "not", "onli")
        if not is_adverb:
            before = term


def clauses(terms: Sequence[Term]) -> Iterator[list[Term]]:
    clause: list[Term] = []
    for term in terms:
        if term.kind is TermKind.JOINT and term.key != "or":
            yield clause
            clause = []
        else:
            clause.append(term)
    yield clause


def _mark_negation(clause: list[Term], *, foreign: bool) -> None:
    """A negator denies the rest of its clause, and "is forbidden" the whole of it."""
    negators = [term.key for term in clause if term.kind is TermKind.NEGATOR]
    if negators == ["not", "without"]:
        return  # "never merge without a review" denies neither the merge nor the review
    negated = "forbidden" in negators
    if foreign and "not" in negators:  # word order varies, and two negators may make one
        for term in clause:
            term.negated = True
        return
    for term in clause:
        if term.kind is TermKind.NEGATOR and term.key != "forbidden":
            negated = not negated
        term.negated = negated


def without_speaker(text: str) -> str:
    return text.removeprefix(f"{read(text).speaker}: ")
