"""What a sentence is, in its context: whether it lasts, whose it is, and its kind.

The head reads each token's state in two inner layers of the encoder. The last layer has lost
too much of person and mood, which tell "I moved" from "suppose she moved".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memtend.models.files import ENCODER
from memtend.models.heads.weights import Weights, sigmoid, softmax, weights_of
from memtend.models.transformer import MAX_TOKENS, transformer
from memtend.schemas.vectors import Vectors

LAYERS = ("layer_6", "layer_9")
# The most sentences of one turn that count as context.
_NEAR = 8


class Label(StrEnum):
    """training/LABELS.md defines them."""

    FACT = "fact"
    RELATIVE = "kin"
    PREFERENCE = "pref"
    EVENT = "event"
    KNOWLEDGE = "know"
    RULE = "rule"
    DECISION = "decision"
    LESSON = "lesson"
    OTHER_PERSON = "other"
    HYPOTHETICAL = "hypo"
    SHOWN = "shown"
    TASK = "task"
    PASSING = "now"
    QUESTION = "ask"
    SMALL_TALK = "chat"
    VAGUE = "vague"
    TAKES_BACK = "undo"
    CONFIRMS = "works"
    DENIES = "wrong"


ABOUT_THE_SPEAKER = (Label.FACT, Label.RELATIVE, Label.PREFERENCE, Label.EVENT)
ABOUT_THE_WORK = (Label.KNOWLEDGE, Label.RULE, Label.DECISION, Label.LESSON)
LASTING = ABOUT_THE_SPEAKER + ABOUT_THE_WORK
_LABELS = tuple(Label)


class Marks(NamedTuple):
    """Likelihoods. All but the last are only for a sentence that lasts, or takes back."""

    needs_context: float
    is_reason: float
    is_firm: float
    # It says that it takes the place of something said before.
    replaces: float
    at_work: float


class Sentence(NamedTuple):
    text: str
    # Equal for the sentences of one turn.
    turn: int = 0
    speaker: str = ""
    by_assistant: bool = False


@dataclass(frozen=True, slots=True)
class SentenceScores:
    labels: dict[Label, float]
    marks: Marks
    # For each token, the log odds that it is outside the memory, and that a second fact starts.
    outside: Vectors
    starts_fact: Vectors

    def of(self, *labels: Label) -> float:
        return sum(self.labels[label] for label in labels)

    def likeliest(self, among: Sequence[Label] = _LABELS) -> Label:
        return max(among, key=self.labels.__getitem__)


def score(
    chats: Sequence[Sequence[Sentence]], weights: Weights | None = None
) -> list[list[SentenceScores]]:
    """Scores for each sentence of each chat. All are encoded together, and each text once."""
    head = weights or weights_of("sentences")
    rows = {text: row for row, text in enumerate({s.text: 0 for chat in chats for s in chat})}
    if not rows:
        return [[] for _ in chats]
    encoded = transformer(ENCODER).rows(list(rows), LAYERS, lambda *s: _encode(head, *s))
    width = 2 * len(head["token_bias"])
    return [
        _in_context(head, chat, encoded[[rows[sentence.text] for sentence in chat]], width)
        for chat in chats
    ]


def score_alone(texts: Sequence[str]) -> list[SentenceScores]:
    return [scores for [scores] in score([[Sentence(text)] for text in texts])]


def contexts(chat: Sequence[Sentence]) -> NDArray[np.intp]:
    """For each sentence, the first and the end of each run of sentences that the head averages.

    They are itself, the one before and after, the rest of its turn before and after, what the
    other side said last, and its speaker's turn before.
    """
    runs: list[list[tuple[int, int]]] = []
    last_turn: dict[str, tuple[int, int]] = {}
    for _, sentences in groupby(chat, lambda sentence: sentence.turn):
        first, *rest = sentences
        start, stop = len(runs), len(runs) + 1 + len(rest)
        runs += [
            [
                (at, at + 1),
                (max(start, at - 1), at),
                (at + 1, min(stop, at + 2)),
                (max(start, at - _NEAR), at),
                (at + 1, min(stop, at + _NEAR)),
                (max(0, start - 1), start),
                last_turn.get(first.speaker, (0, 0)),
            ]
            for at in range(start, stop)
        ]
        last_turn[first.speaker] = (start, min(stop, start + _NEAR))
    return np.array(runs, np.intp)


def _encode(head: Weights, *layers: Vectors) -> Vectors:
    """Each text's pooled features, then its tokens' two log odds, padded to one length."""
    hidden = np.maximum(np.concatenate(layers, axis=2) @ head["token"] + head["token_bias"], 0)
    by_token = np.zeros((len(hidden), 2, MAX_TOKENS), np.float32)
    by_token[:, :, : hidden.shape[1]] = (hidden @ head["span"] + head["span_bias"]).swapaxes(1, 2)
    parts = [hidden.mean(axis=1), hidden.max(axis=1), by_token.reshape(len(hidden), -1)]
    return np.concatenate(parts, axis=1)


def _in_context(
    head: Weights, chat: Sequence[Sentence], encoded: Vectors, width: int
) -> list[SentenceScores]:
    if not chat:
        return []
    logits = head["bias"][[int(sentence.by_assistant) for sentence in chat]]
    for (starts, stops), matrix in zip(
        contexts(chat).transpose(1, 2, 0), head["context"], strict=True
    ):
        sums = np.zeros((len(chat) + 1, logits.shape[1]))
        np.cumsum(encoded[:, :width] @ matrix, axis=0, dtype=sums.dtype, out=sums[1:])
        logits += (sums[stops] - sums[starts]) / np.maximum(stops - starts, 1)[:, None]
    labels, marks = softmax(logits[:, : len(Label)]), sigmoid(logits[:, len(Label) :])
    return [
        SentenceScores(dict(zip(_LABELS, shares, strict=True)), Marks(*marked), *by_token)
        for shares, marked, by_token in zip(
            labels.tolist(),
            marks.tolist(),
            encoded[:, width:].reshape(len(chat), 2, -1),
            strict=True,
        )
    ]
