"""A model's files on this machine: downloaded from its publisher and prepared once."""

import hashlib
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from memtend.errors import InputError, MemtendError

FOLDER_VARIABLE = "MEMTEND_MODELS_DIR"

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INFERENCE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
NAMES = "dslim/bert-base-NER"
# The heads read inner layers, which a publisher's own ONNX file does not give out.
_ALWAYS_CONVERTED = (ENCODER, INFERENCE, NAMES)

# In order of preference. The quantised weights are over twice as fast.
_ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_WEIGHTS, _CONFIG, _TOKENIZER, _WORDS = (
    "model.safetensors",
    "config.json",
    "tokenizer.json",
    "vocab.txt",
)
# Raise it when the graphs change, so that models are prepared again.
_VERSION = "v1"


class ModelFiles(NamedTuple):
    tokenizer: Path
    graph: Path


def models_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "memtend"
    return Path(os.environ.get(FOLDER_VARIABLE) or cache).expanduser()


def files_of(model: str) -> ModelFiles:
    """`model` is a Hugging Face name or a folder. The network is asked only the first time."""
    given = Path(model).expanduser()
    if given.is_dir() and (own := _files_in(given)):
        return own
    prepared = models_folder() / _VERSION / _folder_name(model, given)
    if not prepared.is_dir():
        try:
            _prepare_once(model, given, prepared)
        except OSError as error:
            raise MemtendError(
                f"The model {model} could not be prepared in {models_folder()}: "
                f"{error.strerror}. Name another folder with {FOLDER_VARIABLE}."
            ) from error
    return ModelFiles(prepared / _TOKENIZER, prepared / "model.onnx")


def _files_in(folder: Path) -> ModelFiles | None:
    graph = next((folder / name for name in _ONNX if (folder / name).is_file()), None)
    has_tokenizer = (folder / _TOKENIZER).is_file()
    return ModelFiles(folder / _TOKENIZER, graph) if graph and has_tokenizer else None


def _folder_name(model: str, given: Path) -> str:
    if given.is_dir():
        return f"{given.name}--{hashlib.sha256(bytes(given.resolve())).hexdigest()[:8]}"
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(model)
    except HFValidationError as error:
        raise InputError(
            f"The model {model} is neither a folder nor a Hugging Face name. "
            "Correct embedding.model."
        ) from error
    return model.replace("/", "--")


def _prepare_once(model: str, given: Path, prepared: Path) -> None:
    """It is made under another name, so a folder that is there is whole."""
    lock = FileLock(prepared.with_name(f"{prepared.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _say(f"Waiting for another process to prepare the model {model}.")
        lock.acquire()
    try:
        if not prepared.is_dir():
            source = given if given.is_dir() else _download(model)
            draft = prepared.with_name(f"{prepared.name}.new")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            _prepare(model, source, draft)
            draft.rename(prepared)
    finally:
        lock.release()


def _prepare(model: str, source: Path, target: Path) -> None:
    if model not in _ALWAYS_CONVERTED and (ready := _files_in(source)):
        shutil.copyfile(ready.tokenizer, target / _TOKENIZER)
        shutil.copyfile(ready.graph, target / "model.onnx")
        return
    has_words = any((source / name).is_file() for name in (_TOKENIZER, _WORDS))
    if not (has_words and (source / _WEIGHTS).is_file() and (source / _CONFIG).is_file()):
        raise InputError(
            f"The model {model} needs {_TOKENIZER}, and either ONNX weights (onnx/model.onnx or "
            f"model.onnx) or {_WEIGHTS} with {_CONFIG}. Set embedding.model to one that has them."
        )
    _say(f"Preparing the model {model} for this machine. That is done once.")
    _convert(model, source, target)


def _convert(model: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError
    from tokenizers import BertWordPieceTokenizer

    from memtend.models.graphs import bert, deberta
    from memtend.models.graphs.builder import Graph

    builders = {"bert": bert, "roberta": bert, "xlm-roberta": bert, "deberta-v2": deberta}
    try:
        config = json.loads((source / _CONFIG).read_bytes())
        graph = Graph(source / _WEIGHTS, config)
        graph.save(target / "model.onnx", builders[config["model_type"]].outputs(graph))
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(
            f"The weights in {source} are damaged, or {model} is no BERT or RoBERTa model. "
            "Remove them to download them again, or choose a model that has ONNX weights."
        ) from error
    if (source / _TOKENIZER).is_file():
        shutil.copyfile(source / _TOKENIZER, target / _TOKENIZER)
    else:
        BertWordPieceTokenizer(str(source / _WORDS), lowercase=False).save(str(target / _TOKENIZER))


def _download(model: str) -> Path:
    """The hub's client shows progress, and keeps only files that have arrived whole."""
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def first_of(*names: str) -> Path:
        for name in names[:-1]:
            with suppress(EntryNotFoundError):
                return Path(hf_hub_download(model, name))
        return Path(hf_hub_download(model, names[-1]))

    _say(f"Downloading the model {model} from Hugging Face.")
    try:
        folder = first_of(_TOKENIZER, _WORDS).parent
        ready_made = () if model in _ALWAYS_CONVERTED else _ONNX
        if first_of(*ready_made, _WEIGHTS).name == _WEIGHTS:
            first_of(_CONFIG)
    except (OSError, HTTPError) as error:
        raise MemtendError(
            f"The model {model} could not be downloaded ({type(error).__name__}). Check its name "
            "and the connection to Hugging Face, and run again. With no network, copy the folder "
            f"that `memtend models` fills on another machine, and name it with {FOLDER_VARIABLE}."
        ) from error
    return folder


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
