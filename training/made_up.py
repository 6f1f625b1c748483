"""More examples, put together from the sentences whose values are marked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from memtend.models.heads.values import Attribute
from training.reading import Asked, ExampleValues, Life, Told

_LIVES, _STATEMENTS, _QUESTIONS = 140, 14, 10


def with_another_value(
    examples: Sequence[ExampleValues], random: Random
) -> Iterator[tuple[ExampleValues, Attribute, str]]:
    """Each sentence with another town or car in it, which few think of writing down."""
    spans = [(each, *value) for each in examples for value in each.values]
    known = defaultdict(list)
    for each, attribute, start, end in spans:
        known[each.language, attribute].append(each.text[start:end])
    for each, attribute, start, end in spans:
        other = random.choice(known[each.language, attribute])
        if other != each.text[start:end]:
            yield each, attribute, each.text[:start] + other + each.text[end:]


def lives_of(
    examples: Sequence[ExampleValues], questions: Sequence[tuple[Attribute, str]], random: Random
) -> Iterator[Life]:
    """Each question is answered by the sentences that give a value of its attribute."""
    marked = [each for each in examples if each.values]
    for _ in range(_LIVES):
        told = random.sample(marked, _STATEMENTS)
        given = [{attribute for attribute, _, _ in each.values} for each in told]
        asked = (
            Asked(question, tuple(at for at, each in enumerate(given) if attribute in each))
            for attribute, question in random.sample(questions, _QUESTIONS)
        )
        statements = (Told(each.text, in_profile=True, ends=(), repeats=()) for each in told)
        yield Life("", tuple(statements), tuple(asked), ())
