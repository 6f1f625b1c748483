"""Reading what an endpoint sent back, be it at once or as a line of a batch's results."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property
from http import HTTPStatus
from time import time
from typing import Any

from instructor.utils import extract_json_from_codeblock
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from memtend.engines.llm import faults
from memtend.engines.llm.faults import Fault
from memtend.engines.llm.replies import Shaped
from memtend.engines.prices import Usage
from memtend.errors import explain
from memtend.schemas.base import count_tokens
from memtend.schemas.policy import ChatModel

_NUMBER = re.compile(r"\d+(\.\d+)?")
_NOT_JSON = "it was not the JSON asked for"


class _Function(BaseModel):
    arguments: str = ""


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None

    @property
    def text(self) -> str:
        return self.tool_calls[0].function.arguments if self.tool_calls else self.content or ""


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class _PromptDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Reported(BaseModel):
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _PromptDetails | None = None


@dataclass(frozen=True)
class Response:
    status: int
    # The JSON, or else the text.
    body: object
    headers: Mapping[str, str] = field(default_factory=dict)

    def reply(self, shape: type[Shaped], model: ChatModel) -> Shaped | Fault:
        if self.status != HTTPStatus.OK:
            return faults.of_status(self.status, self.body, model)
        choice = self._choice
        # A gateway has sent its 200 by the time that the model behind it fails.
        if error := self._field("error") or (choice and choice.error):
            return faults.of_status(_status_in(error), error, model)
        if not choice or choice.finish_reason == "error":
            return faults.no_completion(model)
        message = choice.message or _Message()
        if message.refusal or (choice.finish_reason or "").startswith("content_filter"):
            return faults.declined("refused" if message.refusal else "blocked")
        if choice.finish_reason == "length":
            return faults.too_long("cut_off")
        try:
            return shape.model_validate_json(_json_in(message.text))
        except ValidationError as error:
            return faults.invalid(explain(error), model)
        except ValueError:
            return faults.invalid(_NOT_JSON, model)

    @cached_property
    def reported(self) -> Usage | None:
        try:
            usage = _Reported.model_validate(self._field("usage"))
        except ValidationError:
            return None
        prompt, details = usage.prompt_tokens, usage.prompt_tokens_details
        # Gemini bills its thinking, but counts it only in the total.
        completion = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - prompt)
        cached = min(prompt, (details and details.cached_tokens) or 0)
        return Usage(prompt, completion, cached) if prompt else None

    def usage(self, sent_tokens: int) -> Usage:
        """An endpoint that reports nothing is still held to the spend cap."""
        if self.reported or not self._choice:
            return self.reported or Usage()
        return Usage(sent_tokens, count_tokens((self._choice.message or _Message()).text))

    @property
    def wait_seconds(self) -> float | None:
        """How long the endpoint asks to be left alone."""
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            if _NUMBER.fullmatch(asked := self.headers.get(header, "")):
                return float(asked) * unit
        with suppress(ValueError):
            return max(0, parsedate_to_datetime(asked).timestamp() - time())
        return None

    @cached_property
    def _choice(self) -> _Choice | None:
        try:
            return _Completion.model_validate(self.body).choices[0]
        except ValidationError:
            return None

    def _field(self, name: str) -> object:
        return self.body.get(name) if isinstance(self.body, dict) else None


def _status_in(error: object) -> int:
    code = str(error.get("code") if isinstance(error, dict) else None)
    return int(code) if re.fullmatch(r"[45]\d\d", code) else HTTPStatus.BAD_GATEWAY.value


def _json_in(text: str) -> str:
    """Models wrap it in a code fence, or think aloud before it."""
    is_bare = text.startswith("{") and text.rstrip().endswith("}")
    return text if is_bare else str(extract_json_from_codeblock(text))
