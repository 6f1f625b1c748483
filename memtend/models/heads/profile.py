"""Whether a statement bears on most talk with its speaker: their home, work, health or diet."""

from memtend.models.heads.weights import sigmoid, weights_of
from memtend.schemas.vectors import Vectors


def profile_scores(embedded: Vectors) -> Vectors:
    """A likelihood for each of the encoder's embeddings."""
    head = weights_of("profile")
    return sigmoid(embedded @ head["profile"] + head["profile_bias"])
