"""Tells when two statements with the same words also relate them in the same way."""

from itertools import combinations, pairwise, takewhile

from memtend.text.terms import (
    CONTENT,
    ParsedStatement,
    TermKind,
    clauses,
    is_participle,
    passive_verb,
)
from memtend.text.vocabulary import CLASSES

LOOSE_JOINTS = frozenset({"and", *",;:.!()—–-"})


def same_structure(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Words may move, but not so that they attach to something else."""
    order_a, order_b = _active_order(a), _active_order(b)
    if order_a == order_b:
        # "Pays Bo" is not "pays for Bo", unless a verb or a subject came or went with the link.
        frame_a, frame_b = scaffolding(a), scaffolding(b)
        relinked = any(term.link != b.content[key].link for key, term in a.content.items())
        return not (relinked and frame_a == frame_b and _links(a) != _links(b))
    if (
        _is_compound_reversed(a, b)
        or _is_modifier_moved(a, b)
        or (_is_inverted(a, b) and _is_general(a, b))
    ):
        return False
    clauses_a, clauses_b = _clause_orders(a), _clause_orders(b)
    if len(clauses_a) > 1 and len(clauses_b) > 1:
        return clauses_a.keys() == clauses_b.keys() and all(
            _is_safe_order(a, b, order, clauses_b[clause]) for clause, order in clauses_a.items()
        )
    is_voiced = passive_verb(a) != passive_verb(b)
    return (is_voiced or not _is_reattached(a, b)) and _is_safe_order(a, b, order_a, order_b)


def is_shuffled(a: ParsedStatement, b: ParsedStatement) -> bool:
    if _clause_orders(a).keys() == _clause_orders(b).keys():
        return not same_structure(a, b)
    order_a, order_b = _active_order(a), _active_order(b)
    is_rejoined = _is_compound_reversed(a, b) or _is_modifier_moved(a, b)
    return is_rejoined or not _is_safe_order(a, b, order_a, order_b)


def _is_safe_order(
    a: ParsedStatement, b: ParsedStatement, order_a: list[str], order_b: list[str]
) -> bool:
    """Two words that change places around a third leave three in reverse order."""
    place = {key: at for at, key in enumerate(order_b)}
    return not any(
        place[x] > place[y] > place[z] and not _is_turned(a, b, (x, y, z))
        for x, y, z in combinations(order_a, 3)
    )


def _active_order(statement: ParsedStatement) -> list[str]:
    """The words in the order that the active voice would give them."""
    order = list(statement.content)
    verb = passive_verb(statement)
    if verb not in order:
        return order
    at = order.index(verb)
    agent = [key for key in order[at + 1 :] if statement.content[key].link in ("by", "for", "")]
    return [*agent, verb, *order[:at], *(key for key in order[at + 1 :] if key not in agent)]


def _is_turned(a: ParsedStatement, b: ParsedStatement, keys: tuple[str, ...]) -> bool:
    """Three words in reverse order are safe when only a thing and its properties are involved."""
    if passive_verb(a) or passive_verb(b):
        return False
    outer = [statement.content[key] for statement in (a, b) for key in (keys[0], keys[-1])]
    # Two things that could trade roles show it by taking each other's link.
    return not (outer[0].link == outer[3].link and outer[1].link == outer[2].link) or (
        _is_copular(a) != _is_copular(b) and not all(term.kind is TermKind.NAME for term in outer)
    )


def _is_compound_reversed(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Milk chocolate is not chocolate milk."""
    joined = {
        (x.key, y.key) for x, y in pairwise(a.terms) if x.kind in CONTENT and y.kind in CONTENT
    }
    return any(
        (y.key, x.key) in joined and not (x.key in CLASSES["month"] or y.key in CLASSES["month"])
        for x, y in pairwise(b.terms)
    )


def _is_modifier_moved(a: ParsedStatement, b: ParsedStatement) -> bool:
    """ "A big dog bit a cat" and "a dog bit a big cat"; "only Ana can" and "Ana can only"."""
    next_a, next_b = _next_words(a), _next_words(b)
    order_a, order_b = list(a.content), list(b.content)
    return any(
        is_participle(a.content[key]) == is_participle(b.content[key])
        and (
            order_b.index(next_a[key]) < order_b.index(key)
            or order_a.index(next_b[key]) < order_a.index(key)
        )
        for key in next_a.keys() & next_b
        if next_a[key] != next_b[key] and key not in ("maximum", "minimum")
    )


def _next_words(statement: ParsedStatement) -> dict[str, str]:
    return {
        x.key: y.key
        for x, y in pairwise(statement.terms)
        if x.kind in CONTENT and y.kind in CONTENT and x.key != y.key
    } | {x: y for x, y in pairwise(statement.content) if x == "onli"}


def _is_reattached(a: ParsedStatement, b: ParsedStatement) -> bool:
    """ "Ana in sales called Bo" and "Ana called Bo in sales": a phrase has changed its head."""
    for key, term in a.content.items():
        if term.link and b.content[key].link:
            heads_a, heads_b = _unlinked_before(a, key), _unlinked_before(b, key)
            if heads_a and heads_b and heads_a != heads_b and _is_copular(a) == _is_copular(b):
                return True
    return False


def _unlinked_before(statement: ParsedStatement, key: str) -> set[str]:
    terms = takewhile(lambda term: term.key != key, statement.content.values())
    return {term.key for term in terms if not term.link}


def _is_copular(statement: ParsedStatement) -> bool:
    return any(term.kind is TermKind.COPULA for term in statement.terms)


def _is_inverted(a: ParsedStatement, b: ParsedStatement) -> bool:
    one, other = (
        {
            t.key
            for t in takewhile(lambda t: t.kind is not TermKind.COPULA, x.terms)
            if t.kind in CONTENT
        }
        for x in (a, b)
    )
    return _is_copular(a) and _is_copular(b) and one.isdisjoint(other)


def _is_general(a: ParsedStatement, b: ParsedStatement) -> bool:
    """ "Admins are owners" does not turn around, as "Ana is the owner" does."""
    return not all("is" in x.keys and {"the", "'s"} & x.keys for x in (a, b))


def _clause_orders(statement: ParsedStatement) -> dict[tuple[str, frozenset[str]], list[str]]:
    """Each clause's words in order, by the conjunction that it hangs on and what it holds."""
    joints = ["", *(t.key for t in statement.terms if t.kind is TermKind.JOINT and t.key != "or")]
    orders = {}
    for joint, clause in zip(joints, clauses(statement.terms), strict=True):
        if order := list(dict.fromkeys(t.key for t in clause if t.kind in CONTENT)):
            orders["" if joint in LOOSE_JOINTS else joint, frozenset(order)] = order
    return orders


def scaffolding(statement: ParsedStatement) -> list[str]:
    kinds = (TermKind.COPULA, TermKind.LIGHT)
    return [term.key for term in statement.terms if term.kind in kinds]


def _links(statement: ParsedStatement) -> int:
    return sum(term.kind is TermKind.LINK for term in statement.terms)
