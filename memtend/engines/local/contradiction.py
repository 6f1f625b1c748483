"""Decides, by rules alone, that two statements cannot both hold."""

from memtend.rules import wording
from memtend.rules.terms import Statement


def contradiction(a: Statement, b: Statement) -> str | None:
    only_a, only_b = a.content.keys() - b.keys, b.content.keys() - a.keys
    if a.speaker != b.speaker or a.dated or b.dated or len(only_a) > 1 or len(only_b) > 1:
        return None
    if wording.negation_differs(a, b) and not (only_a and only_b):
        return wording.NEGATION
    if wording.numbers_differ(a, b):
        return wording.NUMBER
    return wording.OPPOSITE if wording.opposites(a, b) else None
