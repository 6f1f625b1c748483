"""Decides, by rules alone, that two statements say the same.

The test is a proof and not a score: every word that carries meaning must be in both, in the same
tense, under the same negation and in the same relation to its neighbours.
"""

from itertools import pairwise

from memtend.rules.terms import CONTENT, Kind, Statement, Term, is_participle
from memtend.rules.vocabulary import KNOWN, ROLES

# Links that come and go as a sentence is turned around: "billing's database", "a database for it".
_LOOSE_LINKS = frozenset(
    {"in", "on", "at", "for", "of", "with", "by", "as", "to", "'s", "via", "per"}
)
_ALIKE_LINKS = ({"in", "on", "at"}, {"of", "for"}, {"with", "via"}, {"by", "via"})
_LOOSE_JOINTS = frozenset({"and", *",;:.!()—–-"})
_MAX_TERMS = 60


def restates(a: Statement, b: Statement) -> bool:
    return (
        a.content.keys() == b.content.keys()
        and 2 <= len(a.content) <= _MAX_TERMS
        and a.english
        and b.english
        and sorted(a.numbers) == sorted(b.numbers)
        and _binding_words(a) == _binding_words(b)
        and all(_same_use(term, b.content[key]) for key, term in a.content.items())
        and _same_force(a, b)
        and _same_light_words(a, b)
        and _same_negation(a, b)
        and _same_structure(a, b)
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


def _same_use(one: Term, other: Term) -> bool:
    if one.word != other.word:
        if one.past != other.past and is_participle(one) != is_participle(other):
            return False
        is_name = Kind.NAME in (one.kind, other.kind) and one.key not in KNOWN
        if is_name and one.word[1:] != other.word[1:]:
            return False
    links = {one.link, other.link}
    return len(links) == 1 or "" in links or links in _ALIKE_LINKS


def _same_force(a: Statement, b: Statement) -> bool:
    """What must be so is not yet so, unless the other text is itself an order."""
    if ("must" in a.keys) == ("must" in b.keys):
        return True
    plain = b if "must" in a.keys else a
    opening = plain.terms[0]
    return opening.key in ROLES["command"] | {"do", "we"} or bool(
        {"alway", "not", "forbidden", "need", "maximum", "minimum"} & plain.keys
    )


def _same_light_words(a: Statement, b: Statement) -> bool:
    """One may leave out a pronoun or a light verb, but "is a doctor" is not "has a doctor"."""
    people = ROLES["person"]
    if (a.keys - b.keys) & people and (b.keys - a.keys) & people:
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
    return list(a.content) == list(b.content)
