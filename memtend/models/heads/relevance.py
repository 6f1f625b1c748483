"""Whether a memory answers a question."""

import re

from memtend.models.files import ENCODER
from memtend.models.heads.weights import Weights, weights_of
from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors

# The log odds that a memory fits rise by this much from a cosine of 0 to one of 1.
SCALE = 12.0
# They are even at this cosine.
EVEN_AT = 0.35
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\W")


def as_answers(questions: Vectors, model: str, weights: Weights | None = None) -> Vectors:
    """Each question's embedding, moved towards what would answer it.

    The encoder was taught that two texts say the same, which a question and its answer do not.
    """
    if model != ENCODER:
        return questions
    head = weights or weights_of("relevance")
    moved: Vectors = questions + questions @ head["narrow"] @ head["widen"]
    return moved


def without_the_asking(request: str) -> str:
    """What a request to forget names: "where I work" of "Please forget where I work"."""
    asking = set(weights_of("relevance")["request_tokens"].astype(int).tolist())
    tokens = transformer(ENCODER).tokenize(request)
    spans = (
        span for token, span in zip(tokens.ids, tokens.offsets, strict=True) if token in asking
    )
    cut = {place for start, end in spans for place in range(start, end)}
    # Where words are spaced, one goes whole, and only if most of it is asking.
    kept = (
        word[0]
        for word in _WORD.finditer(request)
        if 2 * len(cut.intersection(range(*word.span()))) <= len(word[0])
    )
    return " ".join("".join(kept).split())


def odds_of_fitting(cosines: Vectors) -> Vectors:
    odds: Vectors = SCALE * (cosines - EVEN_AT)
    return odds
