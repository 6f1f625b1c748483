"""What Claude Code tells a hook, what it takes as an answer, and how hooks are configured."""

import json
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from memtend.errors import InputError

STARTS, PROMPTS = "SessionStart", "UserPromptSubmit"
# The transcript may lag at `Stop`, so the end of the session hands it over once more.
STOPS = ("Stop", "SessionEnd")
_TIMEOUT_SECONDS = 10


class HookEvent(NamedTuple):
    hook_event_name: str
    session_id: str
    transcript_path: str
    cwd: str
    prompt: str
    source: str


def read_event(sent: bytes) -> HookEvent:
    try:
        fields = json.loads(sent)
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or not fields.get("hook_event_name"):
        raise InputError(
            "Standard input holds no hook event. Claude Code sends one: add what "
            "`memtend hook --print-settings` prints to its settings."
        )
    return HookEvent(*(str(fields.get(name) or "") for name in HookEvent._fields))


def as_answer(event: HookEvent, context: str) -> str:
    said = {"hookEventName": event.hook_event_name, "additionalContext": context}
    return json.dumps({"hookSpecificOutput": said}, ensure_ascii=False)


def settings(command: Sequence[str]) -> dict[str, object]:
    hook = {"type": "command", "command": shlex.join(command), "timeout": _TIMEOUT_SECONDS}
    return {"hooks": {event: [{"hooks": [hook]}] for event in (STARTS, PROMPTS, *STOPS)}}
