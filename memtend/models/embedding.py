"""Sentence embeddings from a mean-pooled transformer on ONNX Runtime."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from memtend.errors import InputError, MemtendError
from memtend.schemas.base import storable
from memtend.schemas.vectors import Vectors

# In order of preference. The quantised weights are over twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 256
# Spares the tokenizer the part of a long text that would be cut off anyway.
_MAX_CHARS = _MAX_TOKENS * 16
# Small batches stay in the processor's cache.
_BATCH_TOKENS = 512
# Tokenized texts are large, so only this many are held at once.
_CHUNK_TEXTS = 4096

_loading = threading.Lock()
_encoders: dict[str, "_Encoder"] = {}


def embed(texts: Sequence[str], model: str) -> Vectors:
    """One row of unit length for each text. `model` is a Hugging Face name or a folder."""
    with _loading:
        if model not in _encoders:
            _encoders[model] = _Encoder(model)
    return _encoders[model].encode(texts)


class _Encoder:
    def __init__(self, model: str) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        tokenizer, weights = _locate(model)
        options = onnxruntime.SessionOptions()
        # The model is too small to split well, so cores share out whole batches instead.
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(
                weights, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = {tensor.name for tensor in self._session.get_inputs()}
            self._width = self._run([self._tokenizer.encode("a").ids]).shape[1]
        except Exception as error:  # Neither library has a narrower base class for its errors.
            raise MemtendError(
                f"The embedding model in {tokenizer.parent} cannot be loaded: {error}\n"
                "Download it again, or set embedding.model to another model."
            ) from error

    def encode(self, texts: Sequence[str]) -> Vectors:
        if len(texts) == 1:
            return self._run([self._tokenizer.encode(_clipped(texts[0])).ids])
        vectors = np.empty((len(texts), self._width), np.float32)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(texts), _CHUNK_TEXTS):
                chunk = [_clipped(text) for text in texts[start : start + _CHUNK_TEXTS]]
                tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(chunk)]
                batches = list(_batches(tokens))
                results = pool.map(self._run, [[tokens[row] for row in rows] for rows in batches])
                for rows, result in zip(batches, results, strict=True):
                    vectors[start:][rows] = result
        return vectors

    def _run(self, tokens: list[list[int]]) -> Vectors:
        ids = np.array(tokens, np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: offered[name] for name in self._inputs})[0]
        pooled: Vectors = states.mean(axis=1) if states.ndim == 3 else states
        pooled /= np.linalg.norm(pooled, axis=1, keepdims=True).clip(1e-12)
        return pooled


def _clipped(text: str) -> str:
    return storable(text[:_MAX_CHARS])


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Rows grouped by their length in tokens, so that no work goes into padding."""
    by_length: dict[int, list[int]] = {}
    for row, ids in enumerate(tokens):
        by_length.setdefault(len(ids), []).append(row)
    for length, rows in by_length.items():
        size = _BATCH_TOKENS // max(length, 1)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]


def _locate(model: str) -> tuple[Path, Path]:
    """The model's tokenizer and weights. The network is asked only if they are not on disk."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _from_hub(model)
    if files := _files_in(folder):
        return files
    raise InputError(
        f"The embedding model {model} needs {_TOKENIZER} and ONNX weights (onnx/model.onnx or "
        "model.onnx). Set embedding.model to a model or a folder that has both."
    )


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    return (folder / _TOKENIZER, weights) if weights and (folder / _TOKENIZER).is_file() else None


def _from_hub(model: str) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError

    try:
        cached = try_to_load_from_cache(model, _TOKENIZER)
        if isinstance(cached, str) and _files_in(Path(cached).parent):
            return Path(cached).parent
        folder = Path(hf_hub_download(model, _TOKENIZER)).parent
        for name in _WEIGHTS:
            try:
                hf_hub_download(model, name)
            except RemoteEntryNotFoundError:
                continue
            break
    except HFValidationError as error:
        raise InputError(
            f"The embedding model {model} is neither a folder nor a Hugging Face name. "
            "Correct embedding.model."
        ) from error
    except (OSError, HTTPError) as error:
        raise MemtendError(
            f"The embedding model {model} could not be downloaded ({type(error).__name__}). "
            "Check its name and the connection to Hugging Face, or set embedding.model to a "
            "folder that holds it."
        ) from error
    return folder
