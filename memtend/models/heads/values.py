"""The values that a statement gives away, of things that have one value at a time.

"The lifts at Orbis are out again" and "my Delmar badge has stopped working" share no topic. They
are a change of employer, which only shows once each is tagged.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from memtend.models.embedding import embed
from memtend.models.files import ENCODER, INFERENCE
from memtend.models.heads.weights import Weights, softmax, weights_of
from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors

# The inference model tells whose a value is far better than the encoder does.
LAYER = "layer_8"
# A token is part of a value if it is at least this share as likely as the value's likeliest.
_PART_FROM = 0.4
_WORTH_TELLING = 0.1


class Attribute(StrEnum):
    """training/LABELS.md defines them."""

    HOME = auto()
    EMPLOYER = auto()
    ROLE = auto()
    TEAM = auto()
    HOURS = auto()
    SCHOOL = auto()
    COURSE = auto()
    PARTNER = auto()
    BOSS = auto()
    DOCTOR = auto()
    DENTIST = auto()
    DIET = auto()
    CAR = auto()
    PHONE = auto()
    COMPUTER = auto()
    CARRIER = auto()
    INTERNET = auto()
    ENERGY = auto()
    BANK = auto()
    GYM = auto()
    RENT = auto()
    PAY = auto()
    COMMUTE = auto()
    HEATING = auto()
    DOSE = auto()
    BUDGET = auto()
    SUPPLIER = auto()
    TOOL = auto()
    HELPER = auto()


# A person has one of these for each medicine or purpose.
ONE_FOR_EACH_PURPOSE = frozenset(
    (Attribute.DOSE, Attribute.BUDGET, Attribute.SUPPLIER, Attribute.TOOL, Attribute.HELPER)
)
# The head's outputs. The first is for a token that is no part of a value.
OUTCOMES = (None, *Attribute)


class Value(NamedTuple):
    words: str
    likelihood: float


def values_in(texts: Sequence[str], weights: Weights | None = None) -> list[dict[Attribute, Value]]:
    if not texts:
        return []
    head = weights or weights_of("values")

    def tagged(text: str, topic: Vectors) -> dict[Attribute, Value]:
        offsets, tokens = features(text, topic)
        hidden = np.maximum(tokens @ head["hidden"] + head["hidden_bias"], 0)
        return _values(text, offsets, softmax(hidden @ head["value"] + head["value_bias"]))

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(tagged, texts, embed(texts, ENCODER)))


def features(text: str, topic: Vectors) -> tuple[list[tuple[int, int]], Vectors]:
    """Each token's place in the text, and its state beside the whole text's embedding."""
    model = transformer(INFERENCE)
    tokens = model.tokenize(text)
    [[states]] = model.run([tokens.ids], [LAYER])
    return tokens.offsets, np.hstack([states, np.broadcast_to(topic, (len(states), len(topic)))])


def _values(
    text: str, offsets: Sequence[tuple[int, int]], shares: Vectors
) -> dict[Attribute, Value]:
    found = {}
    for attribute, column in zip(Attribute, shares[1 : len(offsets) - 1, 1:].T, strict=True):
        if column.size and (likelihood := float(column.max())) >= _WORTH_TELLING:
            first = last = int(column.argmax())
            while first and column[first - 1] >= _PART_FROM * likelihood:
                first -= 1
            while last + 1 < len(column) and column[last + 1] >= _PART_FROM * likelihood:
                last += 1
            words = _whole_words(text, offsets[first + 1][0], offsets[last + 1][1])
            found[attribute] = Value(words, likelihood)
    return found


def _whole_words(text: str, start: int, end: int) -> str:
    def is_spelt(char: str) -> bool:
        return char.isalnum() and char < "\u3000"

    start += text[start : start + 1].isspace()
    while start and is_spelt(text[start - 1]) and is_spelt(text[start : start + 1]):
        start -= 1
    while is_spelt(text[end : end + 1]) and is_spelt(text[end - 1]):
        end += 1
    return text[start:end]
