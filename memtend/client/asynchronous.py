"""The client for asyncio. Each call runs the plain client's in a thread, so no loop is blocked."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial, wraps
from typing import Any, Concatenate, Generic, Literal, ParamSpec, Self, TypeVar, overload

from memtend.client.client import Client, Conversations
from memtend.client.session import Session
from memtend.schemas.live import Learnt
from memtend.schemas.run import Reading

P = ParamSpec("P")
Plain = TypeVar("Plain")
Result = TypeVar("Result")


class _ThreadsOfAProcess:
    """Threads do not survive a fork, so each process has its own."""

    def __init__(self, size: int, name: str) -> None:
        self._of_process = cache(lambda _: ThreadPoolExecutor(size, name))

    @property
    def threads(self) -> ThreadPoolExecutor:
        return self._of_process(os.getpid())


# Apart, so that writes that wait for the store cannot take the threads of recall.
_READERS = _ThreadsOfAProcess(32, "memtend-reader")
_WRITERS = _ThreadsOfAProcess(256, "memtend-writer")


class _InThreads(Generic[Plain]):
    def __init__(self, plain: Callable[[], Plain]) -> None:
        self._plain = plain


def _awaitable(
    method: Callable[Concatenate[Plain, P], Result], pool: _ThreadsOfAProcess = _WRITERS
) -> Callable[Concatenate[_InThreads[Plain], P], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def call(self: _InThreads[Plain], /, *args: P.args, **kwargs: P.kwargs) -> Result:
        def work() -> Result:
            return method(self._plain(), *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(pool.threads, work)

    return call


class AsyncSession(_InThreads[Session]):
    prefix = _awaitable(Session.prefix, _READERS)
    inject = _awaitable(Session.inject, _READERS)
    compacted = _awaitable(Session.compacted)


class AsyncClient(_InThreads[Client]):
    """`Client`, with its methods awaited. It opens in the background, and a call waits for that."""

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        create: bool = False,
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        opening = _READERS.threads.submit(
            partial(Client, home, create=create, url=url, token=token)
        )
        super().__init__(opening.result)

    create_corpus = _awaitable(Client.create_corpus)
    recall = _awaitable(Client.recall, _READERS)
    browse = _awaitable(Client.browse, _READERS)
    suggest = _awaitable(Client.suggest)
    remember = _awaitable(Client.remember)
    get = _awaitable(Client.get)
    memories = _awaitable(Client.memories)
    history = _awaitable(Client.history)
    update = _awaitable(Client.update)
    delete = _awaitable(Client.delete)
    erase = _awaitable(Client.erase)
    close = _awaitable(Client.close)

    @overload
    async def submit(
        self, conversations: Conversations, *, corpus: str, learn_now: Literal[True]
    ) -> Learnt: ...
    @overload
    async def submit(
        self, conversations: Conversations, *, corpus: str, learn_now: bool = False
    ) -> Reading: ...
    async def submit(
        self, conversations: Conversations, *, corpus: str, learn_now: bool = False
    ) -> Reading:
        def submit(client: Client) -> Reading:
            return client.submit(conversations, corpus=corpus, learn_now=learn_now)

        return await _awaitable(submit)(self)

    def session(self, chat_id: str, *, corpus: str, subject: str | None = None) -> AsyncSession:
        """It reads nothing, so it is not awaited. Its methods are."""
        return AsyncSession(lambda: self._plain().session(chat_id, corpus=corpus, subject=subject))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
