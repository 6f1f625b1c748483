"""memtend's side of the speed benchmarks. Each job is called `apart`, and imports what it needs."""

import io
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.stopwatch import Stopwatch, Timing, peak_mib, timed

if TYPE_CHECKING:
    from memtend.privacy.redactor import Redactor

CORPUS = "load"
MEMORY_LIMIT_MIB = 1907  # 2 GB
_BUDGET_TOKENS = 500
_TOP = 20
_QUERIES_A_TURN = 50
_A_BIT_OF_EVERYTHING = "I am Ada Byron, ada@example.com, (212) 555-0142, at 12 Elm Street."


def load(home: Path, file: Path) -> Timing:
    """`memtend import`, up to the published index."""
    from memtend.cli.app import invoke

    _warm_up("actions.import_", "pipeline.publish", "sources.reader", "recall.index")
    with timed() as watch, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        code = invoke(["import", str(file), "--corpus", CORPUS, "--home", str(home)])
    if code:
        raise RuntimeError(f"The import failed: {said.getvalue()}")
    return watch.timing


def curate(home: Path, file: Path) -> Timing:
    """The flow of `memtend run`."""
    from memtend.actions.manage_corpus import ensure
    from memtend.flows.curate import curate_corpus
    from memtend.home import Home
    from memtend.store.database import Store

    ensure(Store.create(Home(home)), CORPUS, None)
    with in_a_flow_session(home) as watch:
        summary = curate_corpus(home, CORPUS, sources=(str(file),), approve=True)
    if summary.conversations.get("curated") != summary.reading.read:
        raise RuntimeError(f"Not every conversation was curated: {summary}")
    return watch.timing


def curate_and_run_models(home: Path, file: Path) -> tuple[Timing, int, Timing]:
    """The flow, how many texts its models read, and reading each once again with nothing else."""
    from unittest.mock import patch

    from memtend.models.transformer import Text, Transformer

    read: dict[tuple[Transformer, tuple[str, ...]], dict[Text, None]] = defaultdict(dict)
    rows = Transformer.rows

    def noted(model: Transformer, texts: Sequence[Text], outputs: Sequence[str], pool: Any) -> Any:
        read[model, tuple(outputs)].update(dict.fromkeys(texts))
        return rows(model, texts, outputs, pool)

    with patch.object(Transformer, "rows", noted):
        whole = curate(home, file)
    with timed() as alone:
        for (model, outputs), texts in read.items():
            model.rows(
                list(texts), outputs, lambda states, *_: states.reshape(len(states), -1)[:, :1]
            )
    return whole, sum(map(len, read.values())), alone.timing


def learn_now(home: Path, chats: Sequence[Any]) -> list[float]:
    from memtend import Client

    # The load text keeps changing its mind, and a held plan would stop the learning.
    (home / "memtend.toml").write_text("loss_guard.share = 1\n", encoding="utf-8")
    seconds = []
    with Client(home, create=True) as client:
        client.create_corpus(CORPUS, privacy="personal")
        for chat in chats:
            started = time.perf_counter()
            if findings := client.submit([chat], corpus=CORPUS, learn_now=True).findings:
                raise RuntimeError(f"Not everything was learnt: {findings}")
            seconds.append(time.perf_counter() - started)
    return seconds


def consolidate(home: Path) -> Timing:
    """The flow of `memtend consolidate`."""
    from memtend.flows.consolidate import consolidate_corpus

    with in_a_flow_session(home) as watch:
        consolidate_corpus(home, CORPUS, approve=True)
    return watch.timing


def mark_as_consolidated(home: Path) -> None:
    from memtend.home import Home
    from memtend.store.database import Store
    from memtend.store.tables import memories

    with Store(Home(home)).write(published=False) as tx:
        memories.mark_judged(tx, CORPUS, [memory.id for memory in memories.standing(tx, CORPUS)])


def recall(home: Path, queries: Sequence[str], size: int) -> tuple[list[float], list[float], float]:
    """Seconds for each recall, seconds for each at the floor, and the peak in MiB."""
    import numpy as np

    from memtend import Client
    from memtend.models.embedding import embed

    def ours(query: str) -> None:
        if not client.recall(query, corpus=CORPUS, budget=_BUDGET_TOKENS).memories:
            raise RuntimeError(f"Nothing was recalled for {query!r}.")

    def floor(query: str) -> None:
        scores = vectors @ embed([query], model)[0]
        best = np.argpartition(scores, -_TOP)[-_TOP:]
        best[np.argsort(scores[best])]

    model, recalls, floors = embedding_model(), [], []
    with Client(home) as client:
        _latencies(ours, queries[:_QUERIES_A_TURN])
        peak = peak_mib()
        width = embed(["width"], model).shape[1]
        vectors = np.random.default_rng(0).standard_normal((size, width), np.float32)
        # They take turns, so that a busy moment of the machine falls on both.
        for start in range(0, len(queries), _QUERIES_A_TURN):
            recalls += _latencies(ours, queries[start : start + _QUERIES_A_TURN])
            floors += _latencies(floor, queries[start : start + _QUERIES_A_TURN])
    return recalls, floors, peak


def read(file: Path) -> tuple[Timing, int]:
    from memtend.sources.reader import Reader

    with timed() as watch:
        count = sum(1 for _ in Reader().conversations([file]))
    return watch.timing, count


def redact(file: Path) -> tuple[Timing, int]:
    """Redacting a file's conversations for a shared corpus, and the bytes of text in them."""
    from memtend.sources.reader import Reader

    chats = list(Reader().conversations([file]))
    redactor = _ready_redactor()
    with timed() as watch:
        for chat in chats:
            redactor.conversation(chat)
    messages = [message for chat in chats for message in chat.messages]
    texts = [m.content for m in messages]
    texts += [call.function.arguments for m in messages for call in m.tool_calls]
    return watch.timing, sum(len(text.encode()) for text in texts)


def embedding_model() -> str:
    from memtend.schemas.policy import Policy

    return Policy().embedding.model


def _latencies(ask: Callable[[str], None], queries: Sequence[str]) -> list[float]:
    ask(queries[0])
    seconds = []
    for query in queries:
        started = time.perf_counter()
        ask(query)
        seconds.append(time.perf_counter() - started)
    return seconds


@contextmanager
def in_a_flow_session(home: Path) -> Iterator[Stopwatch]:
    from memtend.cli.opening import flow_session, open_home
    from memtend.tasks.runtime.reporting import stage_watcher

    import_module("great_expectations")
    _warm_up("engines.local.engine", "engines.llm.engine", "recall.index")
    with flow_session(open_home(home), CORPUS), timed() as watch:
        stage_watcher.set(watch.enter)
        yield watch


def _warm_up(*modules: str) -> None:
    from memtend.models.embedding import embed

    for module in modules:
        import_module(f"memtend.{module}")
    embed(["start-up"], embedding_model())
    _ready_redactor()


def _ready_redactor() -> "Redactor":
    from memtend.privacy.detectors.spelling import name_likeness
    from memtend.privacy.redactor import Redactor
    from memtend.schemas.policy import Privacy, Redaction

    redactor = Redactor(Privacy.SHARED, Redaction(), b"key")
    # Word lists, spelling counts and phone metadata load on first use.
    redactor.text(_A_BIT_OF_EVERYTHING)
    name_likeness("ada")
    return redactor
