"""Tells when two look-alike statements are about different things or circumstances."""

from dataclasses import dataclass

from memtend.text import vetoes
from memtend.text.terms import CONTENT, ParsedStatement, Term, TermKind, is_participle
from memtend.text.vocabulary import CLASSES, ROLES, stem

# From this cosine up, unlike words in one place are more often a rewording than a new subject.
CLOSE = 0.75
_CONDITIONS = frozenset({"in", "on", "at", "for", "dure", "when", "if", "with", "under", "abov"})


@dataclass(frozen=True)
class ComparedStatement:
    """A statement, seen against another."""

    statement: ParsedStatement
    shared: frozenset[str]
    own: tuple[Term, ...]

    def without(self, keys: frozenset[str]) -> "ComparedStatement":
        own = tuple(term for term in self.own if term.key not in keys)
        return ComparedStatement(self.statement, self.shared, own)

    def before(self, term: Term) -> list[Term]:
        """What leads up to a term, nearest first."""
        terms = self.statement.terms
        at = next(at for at, other in enumerate(terms) if other is term)
        return [other for other in reversed(terms[:at]) if other.kind is not TermKind.FILLER]

    def head(self, term: Term) -> str:
        """The shared word that a term directly precedes: "tokens" in "refresh tokens"."""
        terms = self.statement.terms
        at = next(at for at, other in enumerate(terms) if other is term)
        for other in terms[at + 1 :]:
            if other.key in self.shared:
                return other.key
            if other.kind not in CONTENT and other.key != "'s":
                break
        return ""

    def opens_with(self, term: Term) -> bool:
        """Whether a term is part of the subject, as far as word order shows."""
        return all(
            other.key not in self.shared
            and (other.kind in CONTENT or other.key in ROLES["person"] | {"'s", "all"})
            and not is_verb(other)
            for other in self.before(term)
            if other.key not in (":", stem(self.statement.speaker.lower()))
        ) and not is_verb(term)


def sides(a: ParsedStatement, b: ParsedStatement) -> tuple[ComparedStatement, ComparedStatement]:
    shared = frozenset(a.content.keys() & b.content.keys()) - {stem(a.speaker.lower())}
    one, other = (
        ComparedStatement(
            x, shared, tuple(term for key, term in x.content.items() if key not in y.keys)
        )
        for x, y in ((a, b), (b, a))
    )
    if "user" in a.keys & b.keys and not a.speaker:
        return ComparedStatement(a, shared | {"user"}, one.own), ComparedStatement(
            b, shared | {"user"}, other.own
        )
    return one, other


def other_subjects(one: ComparedStatement, other: ComparedStatement, similarity: float) -> bool:
    """Whether the words left beside a contrast name different things or circumstances."""
    if other_openings(one, other) or other_scopes(one, other) or other_conditions(one, other):
        return True
    if not one.own or not other.own:
        return False
    ours, theirs = ({term.key for term in side.own} for side in (one, other))
    a, b = one.statement, other.statement
    return (
        any(x in ours and y in theirs for x, y in vetoes.opposites(a, b))
        or any(values & ours and values & theirs for values in CLASSES.values())
        or all(any(term.kind is TermKind.NAME for term in side.own) for side in (one, other))
        or any(
            similarity < CLOSE or not slot.startswith("after") for slot in slots(one) & slots(other)
        )
    )


def other_openings(one: ComparedStatement, other: ComparedStatement) -> bool:
    opening = [[term for term in side.own if side.opens_with(term)] for side in (one, other)]
    narrowed = any(
        side.head(term) and term.key not in CLASSES["frequency"] | {"onli"}
        for side, terms in zip((one, other), opening, strict=True)
        for term in terms
    )
    return all(opening) or narrowed


def other_scopes(one: ComparedStatement, other: ComparedStatement) -> bool:
    ours, theirs = ({term.key for term in side.own} for side in (one, other))
    for name, values in CLASSES.items():
        if name.startswith("scope-") and values & ours and values & theirs:
            return True
    return any(
        term.key in CLASSES["scope-relative"]
        and side.before(term)[:1]
        and side.before(term)[0].key == "'s"
        for side in (one, other)
        for term in side.own
    )


def other_conditions(one: ComparedStatement, other: ComparedStatement) -> bool:
    """Each has a circumstance of its own, such as "on trains" and "for reviews"."""
    return all(
        any(term.link in _CONDITIONS and term.kind is not TermKind.NUMBER for term in side.own)
        for side in (one, other)
    )


def slots(side: ComparedStatement) -> set[str]:
    """The slots that a side's own nouns fill, each named by its neighbour."""
    nouns = [term for term in side.own if not is_verb(term)]
    slots = {f"before {side.head(term)}" for term in nouns if side.head(term)}
    for term in nouns:
        before = [other for other in side.before(term) if other.kind is not TermKind.NEGATOR]
        if before:
            slots.add("counted" if before[0].kind is TermKind.NUMBER else f"after {before[0].key}")
    return slots


def is_subject(side: ComparedStatement, key: str) -> bool:
    term = side.statement.content.get(key)
    return term is not None and side.opens_with(term) and bool(side.head(term))


def is_verb(term: Term) -> bool:
    is_plural = term.word[0].isupper() and term.word.endswith("s")  # "Logs are kept"
    is_order = term.key in ROLES["command"] and not is_plural
    return term.kind is not TermKind.NAME and (is_order or is_participle(term))
