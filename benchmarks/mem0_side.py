"""mem0's side of the benchmarks, run by the Python of mem0's own environment.

It reads a job as JSON from standard input, and prints its times as JSON.
"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memtend.models.embedding import embed

_USER = "everyone"


class SameEmbedder:
    """memtend's embedder, called in this process, so that mem0 pays for no HTTP request."""

    def __init__(self, model: str) -> None:
        self._model = model

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: Sequence[str], memory_action: str = "add") -> list[list[float]]:
        vectors: list[list[float]] = embed(texts, self._model).tolist()
        return vectors


def open_store(folder: Path, model: str, endpoint: str) -> Any:
    from mem0 import Memory  # type: ignore[import-not-found]

    embedder = SameEmbedder(model)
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
    return store


def main() -> None:
    job, strayed = json.load(sys.stdin), []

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
    store = open_store(Path(job["folder"]), job["model"], job["endpoint"])

    started = time.perf_counter()
    said = [{"role": "user", "content": text} for text in job["memories"]]
    stored = store.add(said, user_id=_USER, infer=False)["results"] if said else []
    import_seconds = time.perf_counter() - started

    searches = []
    for query in job["queries"][:1] + job["queries"]:
        started = time.perf_counter()
        found = store.search(query, filters={"user_id": _USER})["results"]
        searches.append(time.perf_counter() - started)
        if not found:
            sys.exit(f"mem0 found nothing for {query!r}.")

    adds = []
    for chat in job["conversations"]:
        started = time.perf_counter()
        store.add(chat["messages"], user_id=chat["subject"])
        adds.append(time.perf_counter() - started)

    # mem0 swallows many errors, so a refusal may not have stopped it.
    if strayed:
        sys.exit(f"mem0 tried to reach {', '.join(strayed)}.")
    if len(stored) != len(said):
        sys.exit(f"mem0 stored {len(stored)} of {len(said)} memories.")
    times = {"import_seconds": import_seconds, "search_seconds": searches[1:], "add_seconds": adds}
    print(json.dumps(times))


if __name__ == "__main__":
    main()
