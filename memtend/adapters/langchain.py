"""Memory for LangChain's agents, and for LangGraph graphs that call a model themselves."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.messages import BaseMessage, MessageLikeRepresentation, convert_to_messages
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime

from memtend.adapters.chat import Binding, ChatMemory, user_id_in
from memtend.client import Client
from memtend.errors import MemtendError


def user_id_of(runtime: Runtime[Any]) -> object:
    """The `user_id` in the run's context, or else in its `configurable`."""
    given = user_id_in(runtime.context)
    return user_id_in(get_config().get("configurable")) if given is None else given


class MemoryMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Adds memory to each request to the model, and hands the thread over when the agent is done.

    One serves all users. Memory goes into the request only, never into the graph's state.
    """

    def __init__(
        self,
        client: Client,
        *,
        corpus: str,
        subject: str | Callable[[Runtime[Any]], object] | None = user_id_of,
        project: str | None = None,
        budget: int = 2000,
        learn_now: bool = True,
        tools: bool = True,
    ) -> None:
        self._binding = Binding(client, corpus, subject, project, budget, learn_now)
        self.tools = self._tools() if tools else []

    def inject(self, messages: Iterable[MessageLikeRepresentation]) -> list[BaseMessage]:
        """A copy of the messages with memory. Call it inside a node."""
        chat, given = self._chat(), convert_to_messages(messages)
        # A history with a new opening has lost its cache, so it may as well get a new prefix.
        opening = next((each.id for each in given if each.type != "system"), None)
        session = chat.session(f"{chat.chat_id} {opening}" if opening else None)
        return convert_to_messages(chat.inject(given, session))

    def hand_over(self, messages: Iterable[MessageLikeRepresentation]) -> None:
        """Give it the whole thread, of which only what is new is added. Call it inside a node."""
        self._chat().hand_over(convert_to_messages(messages))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_memory(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_memory, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self.hand_over(state["messages"])

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.hand_over, state["messages"])

    def _with_memory(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        system = [request.system_message] if request.system_message else []
        messages: list[Any] = self.inject([*system, *request.messages])
        if len(messages) == len(request.messages):
            return request.override(messages=messages)
        return request.override(system_message=messages[0], messages=messages[1:])

    def _chat(self) -> ChatMemory:
        thread = get_config().get("configurable", {}).get("thread_id")
        return self._binding.chat(get_runtime(), thread)

    def _tools(self) -> list[BaseTool]:
        def answer(method: Callable[[ChatMemory, str], str], argument: str) -> str:
            try:
                return method(self._chat(), argument)
            except MemtendError as error:
                raise ToolException(str(error)) from error

        def recall(query: str) -> str:
            return answer(ChatMemory.recall, query)

        def remember(text: str) -> str:
            return answer(ChatMemory.remember, text)

        def forget(memory_id: str) -> str:
            return answer(ChatMemory.forget, memory_id)

        return [
            StructuredTool.from_function(
                tool, description=getattr(ChatMemory, tool.__name__).__doc__, handle_tool_error=True
            )
            for tool in (recall, remember, forget)
        ]
