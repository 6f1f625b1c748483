"""mem0's side of the benchmarks. Each job is called `apart`, with `environment_for` its folder."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks import jobs, stopwatch, trial
from benchmarks.trial import Trial, TrialResult
from benchmarks.workload import Record
from memtend.models.embedding import embed
from memtend.recall.block import spell

_USER = "everyone"
# More than fit the largest budget.
_RESULTS = 60


def environment_for(folder: Path) -> dict[str, str]:
    """memtend must have run first: mem0 may not download the embedding model."""
    return {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "HF_HUB_OFFLINE": "1"}


def import_and_search(
    folder: Path, endpoint: str, memories: Sequence[str], queries: Sequence[str]
) -> tuple[float, list[float]]:
    """The seconds of the import, and of each search."""
    said, searches = [{"role": "user", "content": text} for text in memories], []
    with _opened(folder, endpoint) as store:
        with stopwatch.timed() as importing:
            stored = store.add(said, user_id=_USER, infer=False)["results"]
        if len(stored) != len(said):
            raise RuntimeError(f"mem0 stored {len(stored)} of {len(said)} memories.")
        for query in (queries[0], *queries):
            started = time.perf_counter()
            if not store.search(query, filters={"user_id": _USER})["results"]:
                raise RuntimeError(f"mem0 found nothing for {query!r}.")
            searches.append(time.perf_counter() - started)
    return importing.timing.seconds, searches[1:]


def add(folder: Path, endpoint: str, chats: Sequence[Record]) -> list[float]:
    seconds = []
    with _opened(folder, endpoint) as store:
        for chat in chats:
            started = time.perf_counter()
            store.add(chat["messages"], user_id=chat["subject"])
            seconds.append(time.perf_counter() - started)
    return seconds


def on_trial(folder: Path, endpoint: str, work: Trial) -> TrialResult:
    with _opened(folder, endpoint) as store:
        return trial.run(work, _WithoutAModel(store))


class _WithoutAModel:
    def __init__(self, store: Any) -> None:
        self._store = store

    def take_in(self, chats: list[Record]) -> None:
        for chat in chats:
            for text, moment in trial.turns_of(chat):
                day = {"day": spell(datetime.fromisoformat(moment))}
                self._store.add(text, user_id=chat["subject"], metadata=day, infer=False)

    def recall(self, subject: str, question: str, budgets: list[int]) -> Iterator[str]:
        found = self._store.search(question, filters={"user_id": subject}, top_k=_RESULTS)
        lines = [(each["memory"], each["metadata"]["day"]) for each in found["results"]]
        yield from (trial.within(budget, lines) for budget in budgets)

    def remember(self, subject: str, text: str) -> None:
        self._store.add(text, user_id=subject, metadata={"day": "today"}, infer=False)

    def peak_mib(self) -> float:
        return stopwatch.peak_mib()


class _SameEmbedder:
    """memtend's embedder, called in this process, so that mem0 pays for no HTTP request."""

    def __init__(self) -> None:
        self._model = jobs.embedding_model()

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: Sequence[str], memory_action: str = "add") -> list[list[float]]:
        vectors: list[list[float]] = embed(texts, self._model).tolist()
        return vectors


@contextmanager
def _opened(folder: Path, endpoint: str) -> Iterator[Any]:
    strayed = []

    def keep_to_loopback(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect":
            host = arguments[1][0]
        elif event in ("socket.getaddrinfo", "socket.gethostbyname", "subprocess.Popen"):
            host = arguments[0]
        else:
            return
        # The openai client runs `uname` to name the platform in its headers.
        if host not in ("127.0.0.1", "uname"):
            strayed.append(str(host))
            raise PermissionError(f"The benchmark keeps mem0 from reaching {host}.")

    sys.addaudithook(keep_to_loopback)
    from mem0 import Memory

    embedder = _SameEmbedder()
    scripted = {"model": "scripted", "api_key": "none", "openai_base_url": endpoint}
    qdrant = {"path": str(folder / "qdrant"), "embedding_model_dims": len(embedder.embed("width"))}
    store = Memory.from_config(
        {
            "llm": {"provider": "openai", "config": scripted},
            "embedder": {"provider": "openai", "config": scripted},
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "history_db_path": str(folder / "history.db"),
        }
    )
    store.embedding_model = embedder
    yield store
    store.vector_store.client.close()
    # mem0 swallows many errors, so a refusal may not have stopped it.
    if strayed:
        raise RuntimeError(f"mem0 tried to reach {', '.join(strayed)}.")
