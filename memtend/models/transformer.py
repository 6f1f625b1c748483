"""Running a transformer on ONNX Runtime, over many texts and every core."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from memtend.errors import MemtendError
from memtend.models.files import files_of
from memtend.schemas.base import storable
from memtend.schemas.vectors import Vectors

if TYPE_CHECKING:
    from tokenizers import Encoding

MAX_TOKENS = 256
# Spares the tokenizer the part of a long text that would be cut off anyway.
_MAX_CHARS = MAX_TOKENS * 16
# Small batches stay in the processor's cache.
_BATCH_TOKENS = 512
# Tokenized texts are large, so only this many are held at once.
_CHUNK_TEXTS = 4096

Text = str | tuple[str, str]

_loading = threading.Lock()
_loaded: dict[str, "Transformer"] = {}


def transformer(model: str) -> "Transformer":
    """Loaded once in a process, and shared by its threads."""
    if model not in _loaded:
        with _loading:
            if model not in _loaded:
                _loaded[model] = Transformer(model)
    return _loaded[model]


class Transformer:
    def __init__(self, model: str) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        files = files_of(model)
        options = onnxruntime.SessionOptions()
        # The models are too small to split well, so cores share out whole batches instead.
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(
                files.graph, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has a narrower base class for its errors.
            raise MemtendError(
                f"The model in {files.tokenizer.parent} cannot be loaded: {error}\n"
                "Remove that folder to have it prepared again, or choose another model."
            ) from error
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]
        self.outputs: list[str] = [tensor.name for tensor in self._session.get_outputs()]

    def tokenize(self, text: Text) -> "Encoding":
        first, second = (text, None) if isinstance(text, str) else text
        return self._tokenizer.encode(_clipped(first), second and _clipped(second))

    def run(self, tokens: Sequence[Sequence[int]], outputs: Sequence[str]) -> list[Vectors]:
        """The named outputs, for texts of one length."""
        ids = np.array(tokens, np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        found: list[Vectors] = self._session.run(outputs, {n: offered[n] for n in self._inputs})
        return found

    def rows(
        self, texts: Sequence[Text], outputs: Sequence[str], pool: Callable[..., Vectors]
    ) -> Vectors:
        """One row for each text, which `pool` makes of a batch's outputs."""

        def work(tokens: Sequence[Sequence[int]]) -> Vectors:
            return pool(*self.run(tokens, outputs))

        if len(texts) <= 1:
            return work([self.tokenize(texts[0] if texts else "").ids])[: len(texts)]
        parts: list[Vectors] = []
        order: list[int] = []
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for start in range(0, len(texts), _CHUNK_TEXTS):
                chunk = [_fit(text) for text in texts[start : start + _CHUNK_TEXTS]]
                tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(chunk)]
                batches = list(_batches(tokens))
                parts += threads.map(work, [[tokens[row] for row in rows] for rows in batches])
                order += [start + row for rows in batches for row in rows]
        return np.concatenate(parts)[np.argsort(order)]


def _clipped(text: str) -> str:
    return storable(text[:_MAX_CHARS])


def _fit(text: Text) -> Text:
    return _clipped(text) if isinstance(text, str) else (_clipped(text[0]), _clipped(text[1]))


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Rows grouped by their length in tokens, so that no work goes into padding."""
    by_length: dict[int, list[int]] = {}
    for row, ids in enumerate(tokens):
        by_length.setdefault(len(ids), []).append(row)
    for length, rows in by_length.items():
        size = _BATCH_TOKENS // max(length, 1)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
