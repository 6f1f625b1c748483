"""Asks a small natural-language inference model whether one text follows from another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from memtend.errors import MemtendError

# Trained on adversarial examples too, so that it is less often fooled by shared words.
MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_BATCH = 32


@dataclass(frozen=True)
class Inference:
    """How likely it is that the first text entails, or contradicts, the second."""

    entails: float
    contradicts: float


def infer(pairs: Sequence[tuple[str, str]]) -> list[Inference]:
    if not pairs:
        return []
    # Texts of like length share a batch, so that little is spent on padding.
    distinct = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    replies = load()(
        [{"text": first, "text_pair": second} for first, second in distinct],
        batch_size=_BATCH,
        top_k=None,
        truncation=True,
    )
    found = {}
    for pair, reply in zip(distinct, replies, strict=True):
        scores = {row["label"]: row["score"] for row in reply}
        found[pair] = Inference(scores["entailment"], scores["contradiction"])
    return [found[pair] for pair in pairs]


@cache
def load() -> Any:
    try:
        import torch  # noqa: F401  (transformers imports without it, and fails later)
        from transformers import pipeline
    except ImportError as error:
        raise MemtendError(
            "local_models is on, but the `models` extra is not installed. "
            "Run `pip install 'memtend[models]'`, or switch local_models off."
        ) from error
    try:
        # The weights are published in half precision, which is very slow on a CPU.
        return pipeline("text-classification", model=MODEL, device="cpu", dtype="float32")
    except (OSError, ValueError) as error:
        raise MemtendError(
            f"The inference model {MODEL} could not be loaded. It is downloaded on first use: "
            "check the connection to the Hugging Face Hub, or switch local_models off."
        ) from error
