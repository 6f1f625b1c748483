"""Guards on wording. They judge either engine's verdicts, so a true paraphrase passes them."""

from collections.abc import Sequence
from itertools import combinations

from memtend.rules.terms import Kind, Statement, Term, is_participle, read
from memtend.rules.vocabulary import CLASSES, are_opposites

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
    flipped, opposed = negation_differs(one, other), bool(opposites(one, other))
    # "Not enabled" and "disabled" agree.
    if flipped != opposed and not (opposed and bool(one.negated) != bool(other.negated)):
        return NEGATION if flipped else OPPOSITE
    if roles_differ(one, other):
        return ROLE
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
    closest = max((len(new.content.keys() & old.keys) for old in olds), default=0)
    related = [old for old in olds if len(new.content.keys() & old.keys) == closest]
    if related and all(
        clash(text, source) for source, old in zip(sources, olds, strict=True) if old in related
    ):
        return True
    affirmed = {key for old in olds for key in old.content.keys() - old.negated}
    denied = {key for old in olds for key in old.negated}
    return len(olds) > 1 and any(
        negation_differs(new, old)
        and not (new.content.keys() & old.content.keys())
        <= (new.negated & denied) | (affirmed - new.negated)
        and len(old.content.keys() - new.keys) <= 1
        for old in olds
    )


def numbers_differ(a: Statement, b: Statement) -> bool:
    """Each has a number that the other lacks. One text may still be the more precise."""
    return bool(set(a.numbers) - set(b.numbers)) and bool(set(b.numbers) - set(a.numbers))


def negation_differs(a: Statement, b: Statement) -> bool:
    """One denies what the other says."""
    if not (a.negated or b.negated):
        return _bare_denial(a, b) or _bare_denial(b, a)
    if a.negated & b.negated:
        return a.content.keys() == b.content.keys() and _negators(a) != _negators(b)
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
        return _agent(a) != _agent(b) and _only_voice_differs(a, b)
    places_a, places_b = _places(row_a), _places(row_b)
    moved = [key for key in shared if places_a[key] != places_b[key]]
    for x, y in combinations(moved, 2):
        links = a.content[x].link, a.content[y].link
        is_directed = links[0] != links[1] and set(links) <= _DIRECTED
        if is_directed and links == (b.content[y].link, b.content[x].link):
            return True
    return _agent(a) == _agent(b) and _exchanged(row_a, row_b, a)


def _exchanged(row_a: list[str], row_b: list[str], a: Statement) -> bool:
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


def _agent(statement: Statement) -> str:
    """The verb of a passive that names its agent: "is owned by"."""
    for verb, link in zip(statement.terms, statement.terms[1:], strict=False):
        if link.key == "by" and is_participle(verb):
            return verb.key
    return ""


def _only_voice_differs(a: Statement, b: Statement) -> bool:
    verb = _agent(a) or _agent(b)
    active = b if _agent(a) else a
    term = active.content.get(verb)
    return term is not None and (term.past or not is_participle(term))


def _denies(a: Statement, b: Statement) -> bool:
    denied = [key for key in a.content if key in a.negated]
    said = [key for key in denied if key in b.content]
    return bool(said) and (said[0] == denied[0] or 2 * len(said) >= len(denied))


def _bare_denial(a: Statement, b: Statement) -> bool:
    """A negator with nothing after it: "the cache is not"."""
    return _negators(a) == 1 and not _negators(b) and a.content.keys() == b.content.keys()


def _negators(statement: Statement) -> int:
    return sum(term.kind is Kind.NEGATOR for term in statement.terms)


def _own_names(a: Statement, b: Statement) -> bool:
    spelt = {term.word.lower() for term in b.terms}
    return any(
        term.kind is Kind.NAME
        and term.key not in b.keys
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
