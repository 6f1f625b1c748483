"""Decides, by rules alone, that two statements say the same.

The test is a proof and not a score: every word that carries meaning must be in both, in the same
tense, under the same negation and in the same relation to its neighbours.
"""

from itertools import pairwise, starmap

from memtend.engines.local.pairs.word_order import (
    LOOSE_JOINTS,
    is_shuffled,
    same_structure,
    scaffolding,
)
from memtend.text.terms import CONTENT, ParsedStatement, Term, TermKind, is_participle
from memtend.text.vocabulary import KNOWN, ROLES

# Links that come and go as a sentence is turned around: "billing's database", "a database for it".
_LOOSE_LINKS = frozenset({"in", "on", "at", "for", "of", "with", "by", "as", "to", "'s", "via"})
_ALIKE_LINKS = ({"in", "on", "at"}, {"of", "for"}, {"with", "via"}, {"by", "via"})
_NOT_EXCHANGED = (
    ROLES["person"],
    ROLES["light"] - {"have", "has"},
    ROLES["category"],
    ROLES["dimension"],
)
_MAX_TERMS = 60
# To be bored is not to be boring.
_FEELINGS = ROLES["feeling"]


def restates(a: ParsedStatement, b: ParsedStatement) -> bool:
    return (
        a.content.keys() == b.content.keys()
        and 2 <= len(a.content) <= _MAX_TERMS
        and sorted(a.numbers) == sorted(b.numbers)
        and _binding_words(a) == _binding_words(b)
        and all(_same_word(term, b.content[key]) for key, term in a.content.items())
        and all(_same_link(term, b.content[key]) for key, term in a.content.items())
        and _same_force(a, b)
        and _same_light_words(a, b)
        and _same_negation(a, b)
        and _count(a, "and", ";") == _count(b, "and", ";")
        and same_structure(a, b)
    )


def could_restate(a: ParsedStatement, b: ParsedStatement) -> bool:
    """False where inference models see a paraphrase that is not there. A merge keeps `a`."""
    if max(len(a.content), len(b.content)) > _MAX_TERMS:
        return False
    twins = [(term, b.content[key]) for key, term in a.content.items() if key in b.content]
    if a.content.keys() == b.content.keys() and scaffolding(a) == scaffolding(b):
        same_words = all(_first_word(one) == _first_word(other) for one, other in twins)
        if same_words and (is_shuffled(a, b) or not all(starmap(_same_link, twins))):
            return False
    if not _small_words_agree(a, b) or _is_intended(a) != _is_intended(b):
        return False
    one_denies = bool(a.negated) != bool(b.negated) and ROLES["denying"].isdisjoint(a.keys ^ b.keys)
    if one_denies and (_first_denied(a) in b.content or _first_denied(b) in a.content):
        return False
    # In a free rewording a participle is seldom a change of tense: "in writing" and "written".
    is_free = len(a.content.keys() ^ b.content.keys()) > 2 and not a.speaker
    return (
        set(a.numbers) - {"1"} == set(b.numbers) - {"1"}
        and all(
            _same_word(x, y) or (is_free and x.kind is y.kind is TermKind.WORD) for x, y in twins
        )
        and _names_recur(b, a)
    )


def _is_intended(statement: ParsedStatement) -> bool:
    """ "Plans to learn" is not "learns"."""
    return any(
        term.key in ROLES["intending"] and following.key in ("to", "about", "of")
        for term, following in pairwise(statement.terms)
    )


def _first_denied(statement: ParsedStatement) -> str:
    return next((key for key in statement.content if key in statement.negated), "")


def _first_word(term: Term) -> str:
    return term.word.lower().partition(" ")[0]


def _small_words_agree(a: ParsedStatement, b: ParsedStatement) -> bool:
    """Inference models overlook a pair that differs in small words alone."""
    differing = a.content.keys() ^ b.content.keys()
    if differing & {"option", "repeat"} and len(differing) == 1:
        return False
    return bool(differing) or (
        _same_force(a, b)
        and _same_light_words(a, b)
        and _same_negation(a, b)
        and _count(a, "per") == _count(b, "per")
        and _count(a, "and", ";", ",") >= _count(b, "and")
        and _count(b, "and", ";", ",") >= _count(a, "and")
    )


def _names_recur(a: ParsedStatement, b: ParsedStatement) -> bool:
    spelt = {term.word.lower() for term in b.terms}
    return all(
        term.key in b.keys or term.word.lower() in spelt
        for term in a.terms[1:]
        if term.kind is TermKind.NAME and not (term.word.isupper() and term.word.isalpha())
    )


def _binding_words(statement: ParsedStatement) -> list[str]:
    """The links and conjunctions that no rewording may add or drop."""
    return sorted(
        term.key
        for term in statement.terms
        if (term.kind is TermKind.LINK and term.key not in _LOOSE_LINKS)
        or (term.kind is TermKind.JOINT and term.key not in LOOSE_JOINTS)
        or term.key in ("was", "were")
    )


def _same_word(one: Term, other: Term) -> bool:
    """Two forms of one stem agree in tense and, if they are names, in spelling."""
    if one.word == other.word:
        return True
    if is_participle(one) != is_participle(other):
        return one.past == other.past and one.key not in _FEELINGS
    is_name = TermKind.NAME in (one.kind, other.kind) and one.key not in KNOWN
    return not is_name or _same_name(one, other)


def _same_link(one: Term, other: Term) -> bool:
    links = {one.link, other.link}
    return len(links) == 1 or "" in links or links in _ALIKE_LINKS


def _same_name(one: Term, other: Term) -> bool:
    """Robert is not Roberts, nor `MAX` `max`; but any word takes a capital to open a sentence."""
    if one.word[0].isupper() != other.word[0].isupper():
        return one.word[1:].islower() and other.word[1:].islower() and one.key.isalpha()
    return one.word == other.word


def _same_force(a: ParsedStatement, b: ParsedStatement) -> bool:
    """What must be so is not yet so, unless the other text is itself an order or a convention."""
    if ("must" in a.keys) == ("must" in b.keys):
        return True
    rule, plain = (a, b) if "must" in a.keys else (b, a)
    opening = plain.terms[0]
    is_order = opening.key in ROLES["command"] | {"do", "we"} and not opening.word.endswith("s")
    is_convention = (
        opening.kind is not TermKind.NAME
        and plain.keys.isdisjoint({"user", "is", "has"})
        and any(term.word in ("must", "should") for term in rule.terms)
    )
    is_strict = not plain.keys.isdisjoint({"alway", "forbidden", "need", "maximum", "minimum"})
    return is_order or is_convention or is_strict or opening.kind is TermKind.NEGATOR


def _same_light_words(a: ParsedStatement, b: ParsedStatement) -> bool:
    """One may leave out a pronoun or a light verb, but "is a doctor" is not "has a doctor"."""
    only_a, only_b = a.keys - b.keys, b.keys - a.keys
    if any(only_a & group and only_b & group for group in _NOT_EXCHANGED):
        return False
    verbs_a, verbs_b = _light_verbs(a), _light_verbs(b)
    return all(verbs_a[word] == verbs_b[word] for word in verbs_a.keys() & verbs_b.keys())


def _light_verbs(statement: ParsedStatement) -> dict[str, str]:
    """The light verb or copula that stands directly before each word."""
    row = [term for term in statement.terms if term.kind not in (TermKind.FILLER, TermKind.NEGATOR)]
    return {
        word.word: "be" if verb.kind is TermKind.COPULA else verb.key.replace("has", "have")
        for verb, word in pairwise(row)
        if word.kind in CONTENT and (verb.kind is TermKind.COPULA or verb.key in ROLES["light"])
    }


def _same_negation(a: ParsedStatement, b: ParsedStatement) -> bool:
    if _denials(a) != _denials(b):
        return False
    if list(a.content) == list(b.content) and not {"no", "forbidden"} & _negators(a, b):
        return a.negated == b.negated  # "knows that he does not" and "does not know that he does"
    return a.negated <= b.negated or b.negated <= a.negated


def _negators(a: ParsedStatement, b: ParsedStatement) -> set[str]:
    terms = (term for term in a.terms + b.terms if term.kind is TermKind.NEGATOR)
    return {term.word.lower() if term.key == "not" else term.key for term in terms}


def _count(statement: ParsedStatement, *keys: str) -> int:
    return sum(term.key in keys for term in statement.terms)


def _is_sweeping(term: Term) -> bool:
    return term.key in ROLES["emphasis"] and term.key != "must" and term.word != "any"


def _denials(statement: ParsedStatement) -> list[str]:
    """Each negator, with the emphasis after it: "not always" is not "never"."""
    return sorted(
        "not" if term.kind is TermKind.NEGATOR else term.key
        for term in statement.terms
        if term.kind is TermKind.NEGATOR or (term.negated and _is_sweeping(term))
    )
