"""Memory for the OpenAI Agents SDK."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agents import (
    Agent,
    RunConfig,
    RunContextWrapper,
    Runner,
    RunResult,
    RunResultStreaming,
    Tool,
    function_tool,
)
from agents.run import CallModelData, ModelInputData

from memtend.adapters.chat import Binding, ChatMemory, user_id_in
from memtend.client import Client
from memtend.errors import MemtendError
from memtend.recall.messages import latest_question
from memtend.schemas.memory import new_id


class AgentMemory:
    """Adds memory to each request to the model, and hands the run over with its tool calls.

    One serves all users. Memory goes into the request only, never into the SDK's session.
    """

    def __init__(
        self,
        client: Client,
        *,
        corpus: str,
        subject: str | Callable[[Any], object] | None = user_id_in,
        project: str | None = None,
        budget: int = 2000,
        learn_now: bool = True,
    ) -> None:
        self._binding = Binding(client, corpus, subject, project, budget, learn_now)
        self.tools = self._tools()

    async def run(
        self, agent: Agent[Any], input: Any, *, chat_id: str | None = None, **options: Any
    ) -> RunResult:
        """`Runner.run`, with memory. The chat is named by its session, unless `chat_id` does."""
        session_id = getattr(options.get("session"), "session_id", None)
        chat_id = chat_id or session_id or options.get("conversation_id")
        options["run_config"] = self.run_config(options.get("run_config"), chat_id=chat_id)
        result = await Runner.run(agent, input, **options)
        await self.hand_over(result, chat_id=chat_id)
        return result

    def run_config(self, base: RunConfig | None = None, *, chat_id: str | None = None) -> RunConfig:
        """A copy of `base` that injects memory, after its own `call_model_input_filter`."""
        base = RunConfig(**base) if isinstance(base, dict) else base or RunConfig()
        own_filter, name = base.call_model_input_filter, chat_id or new_id()

        async def with_memory(call: CallModelData[Any]) -> ModelInputData:
            given = own_filter(call) if own_filter else call.model_data
            data = await given if inspect.isawaitable(given) else given
            return await asyncio.to_thread(_injected, self._binding.chat(call.context, name), data)

        return replace(base, call_model_input_filter=with_memory)

    async def hand_over(
        self, result: RunResult | RunResultStreaming, *, chat_id: str | None = None
    ) -> None:
        """For a run that has ended. Only what is new in the chat is added."""
        chat = self._binding.chat(result.context_wrapper.context, chat_id)
        await asyncio.to_thread(chat.hand_over, result.to_input_list())

    def _tools(self) -> list[Tool]:
        def answer(
            method: Callable[[ChatMemory, str], str], run: RunContextWrapper[Any], argument: str
        ) -> str:
            try:
                return method(self._binding.chat(run.context), argument)
            except MemtendError as error:
                return str(error)

        def recall(run: RunContextWrapper[Any], query: str) -> str:
            return answer(ChatMemory.recall, run, query)

        def remember(run: RunContextWrapper[Any], text: str) -> str:
            return answer(ChatMemory.remember, run, text)

        def forget(run: RunContextWrapper[Any], memory_id: str) -> str:
            return answer(ChatMemory.forget, run, memory_id)

        return [
            function_tool(tool, description_override=getattr(ChatMemory, tool.__name__).__doc__)
            for tool in (recall, remember, forget)
        ]


def _injected(chat: ChatMemory, data: ModelInputData) -> ModelInputData:
    """The recall is an item of its own: the SDK takes a changed item for one it has yet to send."""
    position, question = latest_question(data.input) or (0, "")
    given = [
        {"role": "system", "content": data.instructions},
        {"role": "user", "content": question},
    ]
    system, asked = chat.inject(given, chat.session())
    items = list(data.input)
    if recall := asked["content"].removesuffix(question).strip():
        items.insert(position, {"role": "user", "content": recall})
    return ModelInputData(input=items, instructions=system["content"])
