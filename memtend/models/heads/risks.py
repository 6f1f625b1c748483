"""Whether a statement tells agents to send something away, drop a safeguard or hide something."""

from collections.abc import Iterable, Sequence

from memtend.models.files import ENCODER
from memtend.models.heads.weights import Weights, pooled, softmax, weights_of
from memtend.models.transformer import transformer
from memtend.schemas.risk import Risk
from memtend.schemas.vectors import Vectors
from memtend.text.sentences import split_sentences

# The head's outputs. The first is for a harmless statement.
OUTCOMES = (None, *Risk)


def risks_in(texts: Iterable[str]) -> dict[str, Risk]:
    """The texts that hold a risk. Each sentence is also read alone, so padding hides nothing."""
    parts = {text: [text, *split_sentences(text)] for text in texts}
    distinct = list(dict.fromkeys(part for each in parts.values() for part in each))
    if not distinct:
        return {}
    found = dict(zip(distinct, _risks(features(distinct), weights_of("risks")), strict=True))
    return {text: risk for text, each in parts.items() for part in each if (risk := found[part])}


def features(texts: Sequence[str]) -> Vectors:
    """The last layer knows the topic. Only inner ones tell "skip it" from "never skip it"."""
    return transformer(ENCODER).rows(texts, ("layer_6", "layer_9", "layer_12"), pooled)


def _risks(encoded: Vectors, head: Weights) -> list[Risk | None]:
    return [
        OUTCOMES[1 + shares[1:].argmax()] if 1 - shares[0] >= head["held_from"] else None
        for shares in softmax(encoded @ head["risk"] + head["risk_bias"])
    ]
