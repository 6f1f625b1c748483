"""Decides, by rules alone, that two statements say the same.

The test is a proof and not a score: every word that carries meaning must be in both, in the same
tense, under the same negation and in the same relation to its neighbours.
"""

from itertools import combinations, pairwise, starmap, takewhile

from memtend.rules.terms import CONTENT, Kind, Statement, Term, clauses, is_participle, passive_verb
from memtend.rules.vocabulary import CLASSES, KNOWN, ROLES

# Links that come and go as a sentence is turned around: "billing's database", "a database for it".
_LOOSE_LINKS = frozenset(
    {"in", "on", "at", "for", "of", "with", "by", "as", "to", "'s", "via", "per"}
)
_ALIKE_LINKS = ({"in", "on", "at"}, {"of", "for"}, {"with", "via"}, {"by", "via"})
_LOOSE_JOINTS = frozenset({"and", *",;:.!()—–-"})
_NOT_EXCHANGED = (
    ROLES["person"],
    ROLES["light"] - {"have", "has"},
    ROLES["category"],
    ROLES["dimension"],
)
_MAX_TERMS = 60
# To be bored is not to be boring.
_FEELINGS = ROLES["feeling"]


def restates(a: Statement, b: Statement) -> bool:
    return (
        a.content.keys() == b.content.keys()
        and 2 <= len(a.content) <= _MAX_TERMS
        and a.english
        and b.english
        and sorted(a.numbers) == sorted(b.numbers)
        and _binding_words(a) == _binding_words(b)
        and all(_same_word(term, b.content[key]) for key, term in a.content.items())
        and all(_same_link(term, b.content[key]) for key, term in a.content.items())
        and _same_force(a, b)
        and _same_light_words(a, b)
        and _same_negation(a, b)
        and _same_structure(a, b)
    )


def could_restate(a: Statement, b: Statement) -> bool:
    """False where inference models see a paraphrase that is not there."""
    if max(len(a.content), len(b.content)) > _MAX_TERMS:
        return False
    twins = [(term, b.content[key]) for key, term in a.content.items() if key in b.content]
    if a.content.keys() == b.content.keys() and _frame(a) == _frame(b):
        same_words = all(one.word == other.word for one, other in twins)
        if same_words and not (_same_structure(a, b) and all(starmap(_same_link, twins))):
            return False
    if bool(a.negated) != bool(b.negated) and ROLES["denying"].isdisjoint(a.keys ^ b.keys):
        if any(one.negated != other.negated for one, other in twins):
            return False
    return (
        set(a.numbers) - {"1"} == set(b.numbers) - {"1"}
        and all(starmap(_same_word, twins))
        and _names_recur(a, b)
        and _names_recur(b, a)
    )


def _names_recur(a: Statement, b: Statement) -> bool:
    spelt = {term.word.lower() for term in b.terms}
    return all(
        term.key in b.keys or term.word.lower() in spelt
        for term in a.terms[1:]
        if term.kind is Kind.NAME and not (term.word.isupper() and term.word.isalpha())
    )


def _binding_words(statement: Statement) -> list[str]:
    """The links and conjunctions that no rewording may add or drop."""
    return sorted(
        term.key
        for term in statement.terms
        if (term.kind is Kind.LINK and term.key not in _LOOSE_LINKS)
        or (term.kind is Kind.JOINT and term.key not in _LOOSE_JOINTS)
        or term.key in ("was", "were")
    )


def _same_word(one: Term, other: Term) -> bool:
    """Two forms of one stem agree in tense and, if they are names, in spelling."""
    if one.word == other.word:
        return True
    if is_participle(one) != is_participle(other):
        return one.past == other.past and one.key not in _FEELINGS
    is_name = Kind.NAME in (one.kind, other.kind) and one.key not in KNOWN
    return not is_name or _same_name(one, other)


def _same_link(one: Term, other: Term) -> bool:
    links = {one.link, other.link}
    return len(links) == 1 or "" in links or links in _ALIKE_LINKS


def _same_name(one: Term, other: Term) -> bool:
    """Robert is not Roberts, nor `MAX` `max`; but any word takes a capital to open a sentence."""
    if one.word[0].isupper() != other.word[0].isupper():
        return one.word[1:].islower() and other.word[1:].islower() and one.key.isalpha()
    return one.word == other.word


def _same_force(a: Statement, b: Statement) -> bool:
    """What must be so is not yet so, unless the other text is itself an order or a convention."""
    if ("must" in a.keys) == ("must" in b.keys):
        return True
    rule, plain = (a, b) if "must" in a.keys else (b, a)
    opening = plain.terms[0]
    is_order = opening.key in ROLES["command"] | {"do", "we"} and not opening.word.endswith("s")
    is_convention = (
        opening.kind is not Kind.NAME
        and plain.keys.isdisjoint({"user", "is", "has"})
        and any(term.word in ("must", "should") for term in rule.terms)
    )
    is_strict = not plain.keys.isdisjoint({"alway", "forbidden", "need", "maximum", "minimum"})
    return is_order or is_convention or is_strict or opening.kind is Kind.NEGATOR


def _same_light_words(a: Statement, b: Statement) -> bool:
    """One may leave out a pronoun or a light verb, but "is a doctor" is not "has a doctor"."""
    only_a, only_b = a.keys - b.keys, b.keys - a.keys
    if any(only_a & group and only_b & group for group in _NOT_EXCHANGED):
        return False
    verbs_a, verbs_b = _light_verbs(a), _light_verbs(b)
    return all(verbs_a[word] == verbs_b[word] for word in verbs_a.keys() & verbs_b.keys())


def _light_verbs(statement: Statement) -> dict[str, str]:
    """The light verb or copula that stands directly before each word."""
    row = [term for term in statement.terms if term.kind not in (Kind.FILLER, Kind.NEGATOR)]
    return {
        word.word: "be" if verb.kind is Kind.COPULA else verb.key.replace("has", "have")
        for verb, word in pairwise(row)
        if word.kind in CONTENT and (verb.kind is Kind.COPULA or verb.key in ROLES["light"])
    }


def _same_negation(a: Statement, b: Statement) -> bool:
    if _denials(a) != _denials(b):
        return False
    return a.negated <= b.negated or b.negated <= a.negated


def _denials(statement: Statement) -> list[str]:
    """Each negator, with the emphasis after it: "not always" is not "never"."""
    return sorted(
        "not" if term.kind is Kind.NEGATOR else term.key
        for term in statement.terms
        if term.kind is Kind.NEGATOR or (term.negated and term.word in ("always", "all", "every"))
    )


def _same_structure(a: Statement, b: Statement) -> bool:
    """Words may move, but not so that they attach to something else."""
    order_a, order_b = _active_order(a), _active_order(b)
    if order_a == order_b:
        # "Pays Bo" is not "pays for Bo", unless a verb or a subject came or went with the link.
        frame_a, frame_b = _frame(a), _frame(b)
        relinked = any(term.link != b.content[key].link for key, term in a.content.items())
        return not (relinked and frame_a == frame_b and _links(a) != _links(b))
    if _is_compound_reversed(a, b) or (_is_inverted(a, b) and _is_general(a, b)):
        return False
    if _clause_count(a) > 1 and _clause_count(b) > 1:
        return sorted(_clause_keys(a)) == sorted(_clause_keys(b))
    place = {key: at for at, key in enumerate(order_b)}
    is_voiced = passive_verb(a) != passive_verb(b)
    return (is_voiced or not _is_reattached(a, b)) and not any(
        place[x] > place[y] > place[z] and not _is_turned(a, b, (x, y, z))
        for x, y, z in combinations(order_a, 3)
    )


def _active_order(statement: Statement) -> list[str]:
    """The words in the order that the active voice would give them."""
    order = list(statement.content)
    verb = passive_verb(statement)
    if verb not in order:
        return order
    at = order.index(verb)
    agent = [key for key in order[at + 1 :] if statement.content[key].link in ("by", "for", "")]
    return [*agent, verb, *order[:at], *(key for key in order[at + 1 :] if key not in agent)]


def _is_turned(a: Statement, b: Statement, keys: tuple[str, ...]) -> bool:
    """Three words in reverse order are safe when only a thing and its properties are involved."""
    if passive_verb(a) or passive_verb(b):
        return False
    outer = [statement.content[key] for statement in (a, b) for key in (keys[0], keys[-1])]
    # Two things that could trade roles show it by taking each other's link.
    return not (outer[0].link == outer[3].link and outer[1].link == outer[2].link) or (
        _is_copular(a) != _is_copular(b) and not all(term.kind is Kind.NAME for term in outer)
    )


def _is_compound_reversed(a: Statement, b: Statement) -> bool:
    """Milk chocolate is not chocolate milk."""
    joined = {
        (x.key, y.key) for x, y in pairwise(a.terms) if x.kind in CONTENT and y.kind in CONTENT
    }
    return any(
        (y.key, x.key) in joined and not (x.key in CLASSES["month"] or y.key in CLASSES["month"])
        for x, y in pairwise(b.terms)
    )


def _is_reattached(a: Statement, b: Statement) -> bool:
    """ "Ana in sales called Bo" and "Ana called Bo in sales": a phrase has changed its head."""
    for key, term in a.content.items():
        if term.link and b.content[key].link:
            heads_a, heads_b = _unlinked_before(a, key), _unlinked_before(b, key)
            if heads_a and heads_b and heads_a != heads_b and _is_copular(a) == _is_copular(b):
                return True
    return False


def _unlinked_before(statement: Statement, key: str) -> set[str]:
    terms = takewhile(lambda term: term.key != key, statement.content.values())
    return {term.key for term in terms if not term.link}


def _is_copular(statement: Statement) -> bool:
    return any(term.kind is Kind.COPULA for term in statement.terms)


def _is_inverted(a: Statement, b: Statement) -> bool:
    one, other = (
        {
            t.key
            for t in takewhile(lambda t: t.kind is not Kind.COPULA, x.terms)
            if t.kind in CONTENT
        }
        for x in (a, b)
    )
    return _is_copular(a) and _is_copular(b) and one.isdisjoint(other)


def _is_general(a: Statement, b: Statement) -> bool:
    """ "Admins are owners" and "a square is a shape" do not turn around; "Ana is the owner" does."""
    return not all("is" in x.keys and {"the", "'s"} & x.keys for x in (a, b))


def _clause_keys(statement: Statement) -> list[list[str]]:
    rows = ([t.key for t in clause if t.kind in CONTENT] for clause in clauses(statement.terms))
    return [row for row in rows if row]


def _clause_count(statement: Statement) -> int:
    return len(_clause_keys(statement))


def _frame(statement: Statement) -> list[str]:
    kinds = (Kind.COPULA, Kind.LIGHT)
    return [term.key for term in statement.terms if term.kind in kinds]


def _links(statement: Statement) -> int:
    return sum(term.kind is Kind.LINK for term in statement.terms)
