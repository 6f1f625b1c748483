"""Tells when two statements give the same people or things different parts."""

from itertools import combinations

from memtend.text.terms import ParsedStatement, TermKind, is_participle, is_passive, passive_verb

_DIRECTED = frozenset({"from", "to", "over", "than", "befor", "after", "instead"})


def roles_differ(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Two things have changed places: "Ana reviews Bo" and "Bo reviews Ana"."""
    shared = [key for key in a.content if key in b.content]
    if not shared:
        return False
    owners_a, owners_b = _owners(a, b), _owners(b, a)
    if any(owners_a[thing].isdisjoint(owners_b[thing]) for thing in owners_a.keys() & owners_b):
        return True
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
    same_links = not any(
        term.kind is TermKind.LINK and not (term.key in a.keys and term.key in b.keys)
        for term in a.terms + b.terms
    )
    return same_voice and same_links and _exchanged(row_a, row_b)


def _owners(statement: ParsedStatement, other: ParsedStatement) -> dict[str, set[str]]:
    """Whose each thing is, among the people whom both texts name: "Ana's boss", "boss of Ana"."""
    row = [term for term in statement.terms if term.kind is not TermKind.FILLER]
    owners: dict[str, set[str]] = {}
    for left, link, right in zip(row, row[1:], row[2:], strict=False):
        if link.key in ("'s", "of"):
            owner, thing = (left, right) if link.key == "'s" else (right, left)
            if owner.key in other.keys and (owner.word[0].isupper() or owner.key == "user"):
                owners.setdefault(thing.key, set()).add(owner.key)
    return owners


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
            is_whole = first == 0 and row_a[last : last + 1] != ["'s"]
            is_list = middle in (["and"], ["or"], [","], [";"])
            return not is_list and not (middle == ["is"] and is_whole)
    return False


def _row(statement: ParsedStatement, other: ParsedStatement) -> list[str]:
    """The terms that both have, in this one's order."""
    return [
        term.key
        for term in statement.terms
        if term.key in other.keys and term.kind is not TermKind.FILLER and term.key not in ".!"
    ]


def _places(row: list[str]) -> dict[str, int]:
    return {key: at for at, key in reversed(list(enumerate(row)))}


def _only_voice_differs(a: ParsedStatement, b: ParsedStatement) -> bool:
    verb = passive_verb(a) or passive_verb(b)
    if verb in ("need", "use"):
        return False
    active = b if passive_verb(a) else a
    term = active.content.get(verb)
    return term is not None and (term.past or not is_participle(term))
