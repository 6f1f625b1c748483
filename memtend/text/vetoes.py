"""Guards on wording. They judge either engine's verdicts, so a true paraphrase passes them."""

from collections.abc import Sequence

from memtend.text.quantities import UNIT_MARK
from memtend.text.terms import (
    CONTENT,
    ParsedStatement,
    Term,
    TermKind,
    clauses,
    is_participle,
    read,
)
from memtend.text.vocabulary import CLASSES, ROLES, are_opposites
from memtend.text.who_does_what import roles_differ

NUMBER = "they differ in a number"
NEGATION = "they differ in a negation"
ROLE = "they differ in who does what"
NAME = "they differ in a name or a value"
OPPOSITE = "they use words of opposite meaning"

# A rewrite may find new words for this share of what it says.
_MAX_NEW_WORDS = 0.5


def clash(a: str, b: str) -> str | None:
    """Why two texts must not be merged, in a fixed phrase that quotes neither."""
    one, other = read(a), read(b)
    if numbers_differ(one, other):
        return NUMBER
    if cause := _disagreement(one, other):
        return cause
    if alternatives(one, other) or (_own_names(one, other) and _own_names(other, one)):
        return NAME
    return None


def invents(text: str, sources: Sequence[str]) -> bool:
    """Whether a rewrite brings in facts that are absent from its sources."""
    new, olds = read(text), [read(source) for source in sources]
    known = {key for old in olds for key in old.keys}
    spelt = {term.word.lower() for old in olds for term in old.terms}
    added = [
        term
        for term in new.content.values()
        if term.key not in known and term.word.lower() not in spelt
    ]
    if any(_is_specific(term, new) or _is_actor(term, new) for term in added):
        return True
    if len(added) > max(1, _MAX_NEW_WORDS * len(new.content)) or len(added) == len(new.content) > 0:
        return True
    return _reverses(new, olds)


def numbers_differ(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Each has a number that the other lacks. One text may still be the more precise."""
    return _has_own_number(a, b) and _has_own_number(b, a)


def negation_differs(a: ParsedStatement, b: ParsedStatement) -> bool:
    """One denies what the other says."""
    if not (a.negated or b.negated):
        return _bare_denial(a, b) or _bare_denial(b, a)
    if a.negated & b.negated:
        is_recounted = _negators(a) != _negators(b) and not a.foreign
        return is_recounted and a.content.keys() == b.content.keys()
    if _is_plain_denial(a) and _is_plain_denial(b):
        return False
    return _denies(a, b) or _denies(b, a)


def opposites(a: ParsedStatement, b: ParsedStatement) -> list[tuple[str, str]]:
    only_a, only_b = a.keys - b.keys, b.keys - a.keys
    if _is_converse(a, b) or _is_converse(b, a):
        only_a -= {"befor", "after"}
    return sorted(
        (one, other)
        for one in only_a
        for other in only_b
        if are_opposites(one, other) and (one in a.content) == (other in b.content)
    )


def alternatives(a: ParsedStatement, b: ParsedStatement) -> dict[str, frozenset[str]]:
    """The values, by class, where each text has one that the other lacks."""
    only_a, only_b = a.content.keys() - b.keys, b.content.keys() - a.keys
    return {
        name: values & (only_a | only_b)
        for name, values in CLASSES.items()
        if not values.isdisjoint(only_a) and not values.isdisjoint(only_b)
    }


def _reverses(new: ParsedStatement, olds: Sequence[ParsedStatement]) -> bool:
    """Whether a rewrite turns a source around, and no source supports it in that."""
    closest = max((len(new.content.keys() & old.keys) for old in olds), default=0)
    turned = [
        old
        for old in olds
        if (len(new.content.keys() & old.keys) == closest or old.content.keys() <= new.keys)
        and _disagreement(new, old)
    ]
    agreeing = [old for old in olds if not _disagreement(new, old)]
    return any(
        not any(old.content.keys() & new.keys <= other.keys for other in agreeing)
        and not _is_part_of(old, new)
        for old in turned
    )


def _is_part_of(old: ParsedStatement, new: ParsedStatement) -> bool:
    """Whether a clause of the rewrite says what the source says."""
    said = [(term.key, term.negated) for term in old.terms if term.kind in CONTENT]
    return any(
        [(term.key, term.negated) for term in clause if term.kind in CONTENT] == said
        for clause in clauses(new.terms)
    )


def _disagreement(a: ParsedStatement, b: ParsedStatement) -> str | None:
    flipped, opposed = negation_differs(a, b), bool(opposites(a, b))
    # "Not enabled" and "disabled" agree.
    if flipped != opposed and not (opposed and bool(a.negated) != bool(b.negated)):
        return NEGATION if flipped else OPPOSITE
    return ROLE if roles_differ(a, b) else None


def _is_converse(a: ParsedStatement, b: ParsedStatement) -> bool:
    """ "Test before deploying" and "deploy after testing"."""
    later = {key for key, term in a.content.items() if term.link == "befor"} & b.content.keys()
    earlier = {key for key, term in b.content.items() if term.link == "after"} & a.content.keys()
    return bool(later) and bool(earlier) and later.isdisjoint(earlier)


def _has_own_number(a: ParsedStatement, b: ParsedStatement) -> bool:
    """ "30" may be "30 seconds", but "30 minutes" is not."""
    bare = {number.partition(UNIT_MARK)[0] for number in b.numbers}
    return any(
        number not in b.numbers
        and number not in bare
        and number.partition(UNIT_MARK)[0] not in b.numbers
        for number in a.numbers
    )


def _is_plain_denial(statement: ParsedStatement) -> bool:
    """One clause with one "not", which denies the whole wherever it stands."""
    negators = [term.key for term in statement.terms if term.kind is TermKind.NEGATOR]
    return negators in (["not"], ["forbidden"]) and sum(map(bool, clauses(statement.terms))) == 1


def _denies(a: ParsedStatement, b: ParsedStatement) -> bool:
    denied = [key for key in a.content if key in a.negated]
    said = [key for key in denied if key in b.content]
    if not said or (said[0] != denied[0] and 2 * len(said) < len(denied)):
        return False
    # "Skip the preamble" denies it as well as "no preamble" does.
    keys = [term.key for term in b.terms if term.kind is not TermKind.FILLER]
    at = keys.index(said[0])
    return ROLES["denying"].isdisjoint(set(keys[max(0, at - 2) : at + 3]) - a.keys)


def _bare_denial(a: ParsedStatement, b: ParsedStatement) -> bool:
    """A negator with nothing after it: "the cache is not"."""
    return _negators(a) == 1 and not _negators(b) and a.content.keys() == b.content.keys()


def _negators(statement: ParsedStatement) -> int:
    return sum(term.kind is TermKind.NEGATOR for term in statement.terms)


def _own_names(a: ParsedStatement, b: ParsedStatement) -> bool:
    spelt = {term.word.lower() for term in b.terms}
    initials = "".join(term.word[0].lower() for term in b.terms)
    return any(
        term.kind is TermKind.NAME
        and term.key not in b.keys
        and not (term.word.isupper() and len(term.word) > 1 and term.word.lower() in initials)
        and term.word.lower() not in spelt
        and (_is_specific(term, a) or _in_place_of_a_name(term, a, b))
        for term in a.content.values()
    )


def _in_place_of_a_name(opening: Term, a: ParsedStatement, b: ParsedStatement) -> bool:
    """Any word has a capital at the start; it is a name if the other text varies just there."""
    rest = [key for key in a.content if key != opening.key]
    return len(b.content.keys() - rest) == 1 and all(key in b.content for key in rest)


def _is_actor(term: Term, statement: ParsedStatement) -> bool:
    """An unknown opening word with a verb straight after it, as in "Tariq said"."""
    opening, *rest = statement.terms[:2]
    return (term is opening and term.kind is TermKind.NAME) and any(
        is_participle(verb) or verb.word.endswith("s") for verb in rest
    )


def _is_specific(term: Term, statement: ParsedStatement) -> bool:
    if term.kind is TermKind.NAME:
        return term is not statement.terms[0] or not term.word.isalpha() or bool(statement.speaker)
    return term.kind is TermKind.NUMBER or term.key in CLASSES["weekday"] | CLASSES["month"]
