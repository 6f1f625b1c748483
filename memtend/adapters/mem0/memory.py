"""mem0's calls, with mem0's names for their arguments."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, NoReturn, Self

from memtend.actions import live, owned
from memtend.actions.record_intake import checked_text
from memtend.adapters.mem0 import arguments, results
from memtend.adapters.mem0.arguments import BadArgumentError, IdsAndLabels, UnsupportedError
from memtend.adapters.mem0.results import Result
from memtend.client import Client
from memtend.errors import GateError, MemtendError
from memtend.home import Home
from memtend.schemas.conversation import Role
from memtend.schemas.live import StoredMemory
from memtend.schemas.memory import new_id
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.requests import MOST_A_PAGE, NewMemory
from memtend.sources.formats.mem0 import user_of
from memtend.sources.reader import parse_conversation
from memtend.store.database import Store
from memtend.store.tables import corpora

_ACTOR = "mem0"
# Only `top_k` bounds a search.
_ANY_BUDGET = 1_000_000
_AS_IT_IS: Any = object()

_log = logging.getLogger("memtend")


class Mem0Memory:
    """It makes the home and the personal corpus if they are not there."""

    def __init__(self, home: str | os.PathLike[str] = ".memtend", corpus: str = "people") -> None:
        if not isinstance(home, str | os.PathLike):
            self.from_config(home)
        self._home, self._corpus = Home(home), corpus
        self._client = Client(home, create=True)
        self._client.create_corpus(corpus, privacy="personal")

    @classmethod
    def from_config(cls, config_dict: object) -> NoReturn:
        raise UnsupportedError("configuration", "Call Memory(home); memtend.toml has the settings.")

    def add(
        self,
        messages: object,
        *,
        user_id: object = None,
        agent_id: object = None,
        run_id: object = None,
        metadata: Mapping[str, Any] | None = None,
        timestamp: object = None,
        expiration_date: object = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
    ) -> Result:
        """Learn from the messages or, without `infer`, keep each as it is."""
        arguments.refuse(timestamp=timestamp, memory_type=memory_type, prompt=prompt)
        whose = arguments.selection(
            {"user_id": user_id, "agent_id": agent_id, "run_id": run_id}, metadata
        )
        if isinstance(messages, str):
            messages = {"role": "user", "content": messages}
        said = messages if isinstance(messages, list) else [messages]
        keep = self._learn if infer else self._remember
        expires_at = arguments.expiry(expiration_date)
        return {"results": keep(said, whose, expires_at) if said else []}

    def search(
        self,
        query: str,
        *,
        top_k: int = 20,
        filters: Mapping[str, Any] | None = None,
        threshold: float | None = None,
        rerank: bool = False,
        explain: bool = False,
        reference_date: object = None,
        show_expired: bool = False,
        **others: object,
    ) -> Result:
        """The best matches first. A score is the likelihood that the memory fits the query."""
        arguments.refuse(
            rerank=rerank, explain=explain, reference_date=reference_date, show_expired=show_expired
        )
        whose, limit = arguments.filtered(filters, others), arguments.checked_top_k(top_k)
        if not isinstance(query, str) or not query.strip():
            raise BadArgumentError("The query is empty. To list memories, call get_all.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise BadArgumentError(f"The threshold is {threshold}. Give one from 0 to 1.")
        scores = {
            memory.id: memory.score
            for subject in self._subjects(whose)
            for memory in self._client.recall(
                query,
                corpus=self._corpus,
                subject=subject,
                metadata=whose.labels,
                budget=_ANY_BUDGET,
                limit=limit,
            ).memories
            if not memory.valid_to and memory.score >= (threshold or 0)
        }
        found = owned.of_anyone(self._home, self._corpus, scores)
        found.sort(key=lambda memory: scores[memory.id], reverse=True)
        scored = (results.item(each, whose.labels) | {"score": scores[each.id]} for each in found)
        return {"results": list(islice(scored, limit))}

    def get(self, memory_id: str) -> Result | None:
        found = owned.of_anyone(self._home, self._corpus, [str(memory_id)])
        return results.item(found[0]) | {"score": None} if found else None

    def get_all(
        self,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int = 20,
        show_expired: bool = False,
        **others: object,
    ) -> Result:
        arguments.refuse(show_expired=show_expired)
        whose = arguments.filtered(filters, others)
        found = islice(self._listed(whose), arguments.checked_top_k(top_k))
        return {"results": [results.item(memory, whose.labels) for memory in found]}

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expiration_date: object = _AS_IT_IS,
        data: str | None = None,
    ) -> Result:
        """`metadata` is added to what is there. An `expiration_date` of None takes it away."""
        text = data if text is None else text
        if text is None and metadata is None and expiration_date is _AS_IT_IS:
            raise BadArgumentError("Give at least one of: text, metadata, expiration_date.")
        old = self._existing(memory_id)
        is_kept = expiration_date is _AS_IT_IS
        note = NewMemory(
            text=old.text if text is None else text,
            metadata=old.metadata | arguments.without_ids(metadata) if metadata else None,
            expires_at=old.expires_at if is_kept else arguments.expiry(expiration_date),
        )
        self._change([(old, note)])
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> Result:
        self._change([(self._existing(memory_id), None)])
        return {"message": "Memory deleted successfully!"}

    def delete_all(
        self, user_id: object = None, agent_id: object = None, run_id: object = None
    ) -> Result:
        whose = arguments.selection({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})
        self._change([(memory, None) for memory in self._listed(whose, ended_too=True)])
        return {"message": "Memories deleted successfully!"}

    def history(self, memory_id: str) -> list[Result]:
        if not (last := owned.as_last_seen(self._home, self._corpus, str(memory_id))):
            return []
        changes = self._client.history(last.id, corpus=self._corpus, subject=last.subject)
        return list(results.events(last.id, changes, last.metadata))

    def reset(self) -> NoReturn:
        raise UnsupportedError("`reset`", f"Run `memtend corpus delete {self._corpus}`.")

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _learn(
        self, said: list[object], whose: IdsAndLabels, expires_at: datetime | None
    ) -> list[Result]:
        # Each call is a conversation of its own, as it is for mem0.
        record = {"id": new_id(), "subject": whose.subject, "metadata": whose.labels}
        learnt = self._client.submit(
            [record | {"messages": said}], corpus=self._corpus, learn_now=True
        )
        for finding in learnt.findings:
            _log.warning("memtend may have learnt less than was said: %s", finding)
        new = [memory for memory in learnt.added if not memory.valid_to]
        if expires_at:
            self._change([(each, NewMemory(text=each.text, expires_at=expires_at)) for each in new])
        return [_added(memory, whose) for memory in new]

    def _remember(
        self, said: list[object], whose: IdsAndLabels, expires_at: datetime | None
    ) -> list[Result]:
        messages = parse_conversation({"messages": said}).messages
        # All are checked before any is stored.
        kept = [
            (checked_text(each.content), {"actor_id": each.name, "role": each.role.value})
            for each in messages
            if each.role is not Role.SYSTEM and each.content.strip()
        ]
        found = []
        for text, speaker in kept:
            memory = self._client.remember(
                text,
                corpus=self._corpus,
                subject=whose.subject,
                metadata=whose.labels | {key: name for key, name in speaker.items() if name},
                expires_at=expires_at,
                actor=_ACTOR,
            )
            found.append(_added(memory, whose) | speaker)
        return found

    def _subjects(self, whose: IdsAndLabels) -> list[str]:
        if whose.has_user:
            return [whose.subject]
        subjects = owned.subjects_labelled(self._home, self._corpus, whose.labels)
        if any(map(user_of, subjects)):
            raise UnsupportedError(
                "calls across users", "Users' memories fit these ids, so give a user_id too."
            )
        return subjects

    def _listed(self, whose: IdsAndLabels, *, ended_too: bool = False) -> Iterator[StoredMemory]:
        for subject in self._subjects(whose):
            cursor = None
            while True:
                page = self._client.memories(
                    corpus=self._corpus,
                    subject=subject,
                    metadata=whose.labels,
                    limit=MOST_A_PAGE,
                    cursor=cursor,
                    ended_too=ended_too,
                )
                yield from page.memories
                if not (cursor := page.next_cursor):
                    break

    def _existing(self, memory_id: str) -> StoredMemory:
        for memory in owned.of_anyone(self._home, self._corpus, [str(memory_id)]):
            return memory
        raise BadArgumentError(f"Memory with id {memory_id} not found.")

    def _change(self, changes: Sequence[tuple[StoredMemory, NewMemory | None]]) -> None:
        """Update or, with no note, delete. Unlike the client's, it is one transaction for all."""
        if not changes:
            return
        if not all(memory.subject for memory, _ in changes):
            raise GateError("That memory is for everyone, so only an operator may change it.")
        writes = [
            live.Write(
                str(old.subject),
                _ACTOR,
                note and note.but(subject=old.subject),
                old.id,
                sets_expiry=True,
            )
            for old, note in changes
        ]
        with Store(self._home).read() as tx:
            corpus = corpora.get(tx, self._corpus)
        for outcome in live.write_all(self._home, corpus, writes):
            if isinstance(outcome, MemtendError):
                raise outcome


def _added(memory: StoredMemory, whose: IdsAndLabels) -> Result:
    given = checked_metadata(whose.labels)
    if redacted := [key for key in given if memory.metadata.get(key) != given[key]]:
        _log.warning("memtend redacted %s, so no filter finds it by that.", ", ".join(redacted))
    return {"id": memory.id, "memory": memory.text, "event": "ADD"}
