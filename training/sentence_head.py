"""Fitting the sentence head: one hidden layer over tokens, then a linear one over the context."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from memtend.models.files import ENCODER
from memtend.models.heads.sentences import LASTING, LAYERS, Label, Marks, contexts
from memtend.models.heads.weights import sigmoid, softmax
from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors
from training.reading import CLOSE, OPEN, ROUGHLY, Example, ExampleChat, LeadIn, plain
from training.variations import varied, with_a_request, with_lead_ins

_MEMBERS = 2
_HIDDEN = 160
_EPOCHS = 10
_CHATS_A_STEP = 16
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.5
_INPUT_DROPOUT = 0.5
# So that the head can judge a sentence alone, and leans on no one kind of context.
_ALONE, _CONTEXT_DROPOUT = 0.2, 0.25
_SPAN_WEIGHT = 0.6
_LABELS = list(Label)
_FRAMED = [_LABELS.index(label) for label in (Label.SHOWN, Label.HYPOTHETICAL)]
_UNKNOWN = np.nan


@dataclass(frozen=True)
class _Encoded:
    """A chat as arrays. A target that is not known is NaN."""

    states: list[Vectors]
    runs: NDArray[np.intp]
    by_assistant: NDArray[np.intp]
    targets: Vectors
    token_targets: Vectors


def fit(chats: Sequence[ExampleChat], lead_ins: Sequence[LeadIn], seed: int) -> dict[str, Vectors]:
    random, generator = Random(seed), np.random.default_rng(seed)
    chats = [
        *chats,
        *varied(chats, random),
        *with_lead_ins(chats, lead_ins, random),
        *with_a_request(chats, random),
    ]
    texts = list({example.text: 0 for chat in chats for example in chat.examples})
    with ThreadPoolExecutor() as threads:
        states = dict(zip(texts, threads.map(_states, texts), strict=True))
    sample = np.concatenate([states[text] for text in texts[::10]])
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    for each in states.values():
        each -= mean
        each /= spread

    encoded = [_encoded(chat, states) for chat in chats if chat.examples]
    with ThreadPoolExecutor() as threads, threadpool_limits(1):
        head = _averaged(list(threads.map(partial(_descend, encoded), generator.spawn(_MEMBERS))))
    # The head is to read states as the encoder gives them.
    head["token"] /= spread[:, None]
    head["token_bias"] -= mean @ head["token"]
    return head


def _averaged(heads: Sequence[dict[str, Vectors]]) -> dict[str, Vectors]:
    """One wider head that gives their mean. Each alone errs on plain sentences, at random."""

    def joined(name: str, axis: int) -> Vectors:
        return np.concatenate([head[name] for head in heads], axis)

    means, peaks = zip(*(np.split(head["context"], 2, axis=1) for head in heads), strict=True)
    return {
        "token": joined("token", 1),
        "token_bias": joined("token_bias", 0),
        "span": joined("span", 0) / len(heads),
        "context": np.concatenate([*means, *peaks], axis=1) / len(heads),
        **{name: np.mean([head[name] for head in heads], axis=0) for name in ("span_bias", "bias")},
    }


def _states(text: str) -> Vectors:
    encoder = transformer(ENCODER)
    return np.concatenate(encoder.run([encoder.tokenize(text).ids], LAYERS), axis=2)[0]


def _encoded(chat: ExampleChat, states: dict[str, Vectors]) -> _Encoded:
    return _Encoded(
        [states[example.text] for example in chat.examples],
        contexts([example.sentence for example in chat.examples]),
        np.array([example.by_assistant for example in chat.examples], np.intp),
        np.array([_targets(example, chat) for example in chat.examples], np.float32),
        np.concatenate([_token_targets(example) for example in chat.examples]),
    )


def _targets(example: Example, chat: ExampleChat) -> list[float]:
    if ROUGHLY in example.marks:
        return [*(label in LASTING for label in _LABELS), 0, 0, _UNKNOWN, _UNKNOWN, chat.at_work]
    labels = [label is example.label if example.label else _UNKNOWN for label in _LABELS]
    marks = [mark in example.marks if example.label in LASTING else _UNKNOWN for mark in "~^!<"]
    if example.label is Label.TAKES_BACK:
        marks[0] = "~" in example.marks
    return [*labels, *marks, chat.at_work]


def _token_targets(example: Example) -> Vectors:
    """For each token, whether it is outside the memory, and whether a second fact starts at it."""
    ends = np.array([end for _, end in transformer(ENCODER).tokenize(example.text).offsets])
    targets = np.full((len(ends), 2), _UNKNOWN, np.float32)
    if example.label not in LASTING or ROUGHLY in example.marks:
        return targets
    text = example.marked_text
    first = len(plain(text.partition(OPEN)[0])) if OPEN in text else 0
    last = len(plain(text.partition(CLOSE)[0]))
    targets[1:-1] = 0
    targets[1:-1, 0] = ((ends <= first) | (ends > last + 1))[1:-1]
    for cut in re.finditer(r"(?<= )\| ", text):
        targets[np.argmax(ends > len(plain(text[: cut.end()]))), 1] = 1
    return targets


def _descend(chats: Sequence[_Encoded], generator: np.random.Generator) -> dict[str, Vectors]:
    """AdamW, with a rate that falls to nothing."""
    inputs, outputs = chats[0].states[0].shape[1], len(Label) + len(Marks._fields)
    shapes = {
        "token_bias": (_HIDDEN,),
        "span": (_HIDDEN, 2),
        "span_bias": (2,),
        "context": (chats[0].runs.shape[1], 2 * _HIDDEN, outputs),
        "bias": (2, outputs),
    }
    head = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    head["token"] = generator.standard_normal((inputs, _HIDDEN), np.float32) * 0.02
    means, squares = ({name: 0 * each for name, each in head.items()} for _ in range(2))

    order = np.concatenate([generator.permutation(len(chats)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, len(order) // _CHATS_A_STEP)
    for step, batch in enumerate(batches, start=1):
        rate = _LEARNING_RATE * (1 - step / len(batches))
        for name, slope in _slopes(head, [chats[at] for at in batch], generator).items():
            means[name] += 0.1 * (slope - means[name])
            squares[name] += 0.001 * (slope * slope - squares[name])
            size = np.sqrt(squares[name] / (1 - 0.999**step)) + 1e-8
            decay = 0 if name.endswith("bias") else _WEIGHT_DECAY * head[name]
            head[name] -= rate * (means[name] / (1 - 0.9**step) / size + decay)
    return head


def _slopes(
    head: dict[str, Vectors], chats: Sequence[_Encoded], generator: np.random.Generator
) -> dict[str, Vectors]:
    """The gradient of the cross-entropy on these chats."""
    sentences = [states for chat in chats for states in chat.states]
    lengths = np.array([len(states) for states in sentences])
    starts, sizes = lengths.cumsum() - lengths, lengths[:, None].astype(np.float32)
    tokens = np.concatenate(sentences)
    tokens *= (generator.random(tokens.shape, np.float32) > _INPUT_DROPOUT) / np.float32(
        1 - _INPUT_DROPOUT
    )
    roles = np.concatenate([chat.by_assistant for chat in chats])
    averaging = _averaging(chats, generator)

    hidden = np.maximum(tokens @ head["token"] + head["token_bias"], 0)
    peaks = np.maximum.reduceat(hidden, starts)
    pooled = np.hstack([np.add.reduceat(hidden, starts) / sizes, peaks])
    logits = (averaging @ (pooled @ head["context"])).sum(axis=0) + head["bias"][roles]

    found = np.hstack([softmax(logits[:, : len(Label)]), sigmoid(logits[:, len(Label) :])])
    targets = np.concatenate([chat.targets for chat in chats])
    # Where several labels are allowed, the head may share the sentence among them as it likes.
    allowed = targets[:, : len(Label)] * (found[:, : len(Label)] + 1e-9)
    targets[:, : len(Label)] = allowed / allowed.sum(axis=1, keepdims=True)
    error = np.nan_to_num(found - targets) / len(found)
    spans = sigmoid(hidden @ head["span"] + head["span_bias"])
    wanted = np.concatenate([chat.token_targets for chat in chats])
    span_error = np.nan_to_num(spans - wanted) * (_SPAN_WEIGHT / len(found))

    by_context = averaging.swapaxes(1, 2) @ error
    to_pooled = (by_context @ head["context"].swapaxes(1, 2)).sum(axis=0)
    to_hidden = np.repeat(to_pooled[:, :_HIDDEN] / sizes, lengths, axis=0)
    at_peak = hidden == np.repeat(peaks, lengths, axis=0)
    to_hidden += np.repeat(to_pooled[:, _HIDDEN:], lengths, axis=0) * at_peak
    to_hidden = (to_hidden + span_error @ head["span"].T) * (hidden > 0)
    return {
        "token": tokens.T @ to_hidden,
        "token_bias": to_hidden.sum(axis=0),
        "span": hidden.T @ span_error,
        "span_bias": span_error.sum(axis=0),
        "context": pooled.T @ by_context,
        "bias": np.stack([error[roles == role].sum(axis=0) for role in (0, 1)]),
    }


def _averaging(chats: Sequence[_Encoded], generator: np.random.Generator) -> Vectors:
    """For each kind of context, the matrix that averages each sentence's run. Some are dropped."""
    offsets = np.cumsum([0, *(len(chat.runs) for chat in chats)])
    runs = np.concatenate([chat.runs + at for chat, at in zip(chats, offsets, strict=False)])
    starts, stops = runs.transpose(2, 1, 0)[..., None]
    inside = (starts <= np.arange(len(runs))) & (np.arange(len(runs)) < stops)
    kept = generator.random(starts.shape) > _CONTEXT_DROPOUT
    kept &= generator.random((len(runs), 1)) > _ALONE
    # Without its frame, what is shown or acted is a plain statement.
    targets = np.concatenate([chat.targets for chat in chats])
    kept[:, (targets[:, _FRAMED] == 1).any(axis=1)] = True
    kept[0] = True
    return (inside * kept / np.maximum(stops - starts, 1)).astype(np.float32)
