"""Guards on wording. They judge either engine's verdicts, so a true paraphrase passes them."""

from collections.abc import Sequence
from itertools import combinations

from memtend.rules.quantities import UNIT_MARK
from memtend.rules.terms import (
    Kind,
    Statement,
    Term,
    clauses,
    is_participle,
    is_passive,
    passive_verb,
    read,
)
from memtend.rules.vocabulary import CLASSES, ROLES, are_opposites

NUMBER = "they differ in a number"
NEGATION = "they differ in a negation"
ROLE = "they differ in who does what"
NAME = "they differ in a name or a value"
OPPOSITE = "they use words of opposite meaning"

# A rewrite may find new words for this share of what it says.
_MAX_NEW_WORDS = 0.5
_DIRECTED = frozenset({"from", "to", "over", "than", "befor", "after", "instead"})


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
    if not new.english:
        added = [term for term in added if not _is_recombined(term, sources)]
    if any(_is_specific(term, new) for term in added):
        return True
    if len(added) > max(1, _MAX_NEW_WORDS * len(new.content)) or len(added) == len(new.content) > 0:
        return True
    return _reverses(new, olds)


def numbers_differ(a: Statement, b: Statement) -> bool:
    """Each has a number that the other lacks. One text may still be the more precise."""
    return _has_own_number(a, b) and _has_own_number(b, a)


def negation_differs(a: Statement, b: Statement) -> bool:
    """One denies what the other says."""
    if not (a.negated or b.negated):
        return _bare_denial(a, b) or _bare_denial(b, a)
    if a.negated & b.negated:
        return a.content.keys() == b.content.keys() and _negators(a) != _negators(b)
    if _is_plain_denial(a) and _is_plain_denial(b):
        return False
    return _denies(a, b) or _denies(b, a)


def opposites(a: Statement, b: Statement) -> list[tuple[str, str]]:
    only_a, only_b = a.keys - b.keys, b.keys - a.keys
    return sorted(
        (one, other)
        for one in only_a
        for other in only_b
        if are_opposites(one, other) and (one in a.content) == (other in b.content)
    )


def alternatives(a: Statement, b: Statement) -> dict[str, frozenset[str]]:
    """The values, by class, where each text has one that the other lacks."""
    only_a, only_b = a.content.keys() - b.keys, b.content.keys() - a.keys
    return {
        name: values & (only_a | only_b)
        for name, values in CLASSES.items()
        if not values.isdisjoint(only_a) and not values.isdisjoint(only_b)
    }


def roles_differ(a: Statement, b: Statement) -> bool:
    """Two things have changed places: "Ana reviews Bo" and "Bo reviews Ana"."""
    shared = [key for key in a.content if key in b.content]
    if len(shared) < 2:
        return False
    row_a, row_b = _row(a, b), _row(b, a)
    if row_a == row_b:
        return passive_verb(a) != passive_verb(b) and _only_voice_differs(a, b)
    places_a, places_b = _places(row_a), _places(row_b)
    moved = [key for key in shared if places_a[key] != places_b[key]]
    for x, y in combinations(moved, 2):
        links = a.content[x].link, a.content[y].link
        is_directed = links[0] != links[1] and set(links) <= _DIRECTED
        if is_directed and links == (b.content[y].link, b.content[x].link):
            return True
    same_voice = all(is_passive(a, key) == is_passive(b, key) for key in shared)
    return same_voice and _exchanged(row_a, row_b)


def _exchanged(row_a: list[str], row_b: list[str]) -> bool:
    """Whether one row is the other with two runs of terms exchanged around a fixed middle."""
    if sorted(row_a) != sorted(row_b):
        return False
    differing = [at for at, (x, y) in enumerate(zip(row_a, row_b, strict=True)) if x != y]
    first, last = differing[0], differing[-1] + 1
    one, other = row_a[first:last], row_b[first:last]
    for head in range(1, min(len(one) - 1, 6)):
        for tail in range(1, min(len(one) - head, 6)):
            middle = one[head:-tail]
            if other != one[-tail:] + middle + one[:head]:
                continue
            is_whole = first == 0 and last == len(row_a)
            is_list = middle in (["and"], ["or"], [","], [";"])
            return not is_list and not (middle == ["is"] and is_whole)
    return False


def _row(statement: Statement, other: Statement) -> list[str]:
    """The terms that both have, in this one's order."""
    return [
        term.key
        for term in statement.terms
        if term.key in other.keys and term.kind is not Kind.FILLER and term.key not in ".!"
    ]


def _places(row: list[str]) -> dict[str, int]:
    return {key: at for at, key in reversed(list(enumerate(row)))}


def _only_voice_differs(a: Statement, b: Statement) -> bool:
    verb = passive_verb(a) or passive_verb(b)
    active = b if passive_verb(a) else a
    term = active.content.get(verb)
    return term is not None and (term.past or not is_participle(term))


def _reverses(new: Statement, olds: Sequence[Statement]) -> bool:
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


def _is_part_of(old: Statement, new: Statement) -> bool:
    """Whether a clause of the rewrite says what the source says."""
    said = [(term.key, term.negated) for term in old.terms if term.kind in CONTENT]
    return any(
        [(term.key, term.negated) for term in clause if term.kind in CONTENT] == said
        for clause in clauses(new.terms)
    )


def _disagreement(a: Statement, b: Statement) -> str | None:
    flipped, opposed = negation_differs(a, b), bool(opposites(a, b))
    # "Not enabled" and "disabled" agree.
    if flipped != opposed and not (opposed and bool(a.negated) != bool(b.negated)):
        return NEGATION if flipped else OPPOSITE
    return ROLE if roles_differ(a, b) else None


def _has_own_number(a: Statement, b: Statement) -> bool:
    """ "30" may be "30 seconds", but "30 minutes" is not."""
    bare = {number.partition(UNIT_MARK)[0] for number in b.numbers}
    return any(
        number not in b.numbers
        and number not in bare
        and number.partition(UNIT_MARK)[0] not in b.numbers
        for number in a.numbers
    )


def _is_plain_denial(statement: Statement) -> bool:
    """One clause with one "not", which denies the whole wherever it stands."""
    negators = [term.key for term in statement.terms if term.kind is Kind.NEGATOR]
    return negators in (["not"], ["forbidden"]) and sum(map(bool, clauses(statement.terms))) == 1


def _denies(a: Statement, b: Statement) -> bool:
    denied = [key for key in a.content if key in a.negated]
    said = [key for key in denied if key in b.content]
    if not said or (said[0] != denied[0] and 2 * len(said) < len(denied)):
        return False
    # "Skip the preamble" denies it as well as "no preamble" does.
    keys = [term.key for term in b.terms if term.kind is not Kind.FILLER]
    at = keys.index(said[0])
    return ROLES["denying"].isdisjoint(set(keys[max(0, at - 2) : at + 3]) - a.keys)


def _bare_denial(a: Statement, b: Statement) -> bool:
    """A negator with nothing after it: "the cache is not"."""
    return _negators(a) == 1 and not _negators(b) and a.content.keys() == b.content.keys()


def _negators(statement: Statement) -> int:
    return sum(term.kind is Kind.NEGATOR for term in statement.terms)


def _own_names(a: Statement, b: Statement) -> bool:
    spelt = {term.word.lower() for term in b.terms}
    initials = "".join(term.word[0].lower() for term in b.terms)
    return any(
        term.kind is Kind.NAME
        and term.key not in b.keys
        and not (term.word.isupper() and len(term.word) > 1 and term.word.lower() in initials)
        and term.word.lower() not in spelt
        and (_is_specific(term, a) or _in_place_of_a_name(term, a, b))
        for term in a.content.values()
    )


def _in_place_of_a_name(opening: Term, a: Statement, b: Statement) -> bool:
    """Any word has a capital at the start; it is a name if the other text varies just there."""
    rest = [key for key in a.content if key != opening.key]
    return len(b.content.keys() - rest) == 1 and all(key in b.content for key in rest)


def _is_specific(term: Term, statement: Statement) -> bool:
    if term.kind is Kind.NAME:
        return term is not statement.terms[0] or not term.word.isalpha() or bool(statement.speaker)
    return term.kind is Kind.NUMBER or term.key in CLASSES["weekday"] | CLASSES["month"]


def _is_recombined(term: Term, sources: Sequence[str]) -> bool:
    """Scripts without spaces make one term of a whole clause, so compare their characters."""
    letters = set(term.word)
    return not term.word.isascii() and len(letters - set("".join(sources))) <= len(letters) / 4
