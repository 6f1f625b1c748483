"""Whether a memory answers a question."""

from memtend.models.files import ENCODER
from memtend.models.heads.weights import Weights, weights_of
from memtend.schemas.vectors import Vectors

# The log odds that a memory fits rise by this much from a cosine of 0 to one of 1.
SCALE = 12.0
# They are even at this cosine.
EVEN_AT = 0.35


def as_answers(questions: Vectors, model: str, weights: Weights | None = None) -> Vectors:
    """Each question's embedding, moved towards what would answer it.

    The encoder was taught that two texts say the same, which a question and its answer do not.
    """
    if model != ENCODER:
        return questions
    head = weights or weights_of("relevance")
    moved: Vectors = questions + questions @ head["narrow"] @ head["widen"]
    return moved


def odds_of_fitting(cosines: Vectors) -> Vectors:
    odds: Vectors = SCALE * (cosines - EVEN_AT)
    return odds
