"""Hindsight's side of the comparison: a client of a server that has no chat model."""

import re
from collections.abc import Iterator
from datetime import datetime

import httpx

from benchmarks import trial
from benchmarks.workload import Record
from memtend.recall.block import spell
from memtend.schemas.memory import new_id

_PEAK_BYTES = re.compile(r"^hindsight_process_memory_bytes\S* (\S+)$", re.MULTILINE)


class Hindsight:
    def __init__(self, server: httpx.Client) -> None:
        # New banks, so that a server that was used before holds nothing of this trial.
        self._server, self._banks = server, f"/v1/default/banks/{new_id()}"

    def take_in(self, chats: list[Record]) -> None:
        for chat in chats:
            items = [{"content": text, "timestamp": at} for text, at in trial.turns_of(chat)]
            self._post(chat["subject"], "memories", {"items": items})

    def recall(self, subject: str, question: str, budgets: list[int]) -> Iterator[str]:
        asked = {"query": question, "max_tokens": max(budgets)}
        lines = [
            (each["text"], spell(datetime.fromisoformat(each["mentioned_at"])))
            for each in self._post(subject, "memories/recall", asked)["results"]
        ]
        yield from (trial.within(budget, lines) for budget in budgets)

    def remember(self, subject: str, text: str) -> None:
        self._post(subject, "memories", {"items": [{"content": text}]})

    def peak_mib(self) -> float:
        """Of its API's process, without PostgreSQL."""
        metrics = self._server.get("/metrics").raise_for_status().text
        return float(_PEAK_BYTES.findall(metrics)[0]) / 2**20

    def _post(self, subject: str, route: str, body: Record) -> Record:
        answer = self._server.post(f"{self._banks}-{subject}/{route}", json=body)
        said: Record = answer.raise_for_status().json()
        return said
