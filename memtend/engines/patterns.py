"""Patterns in the use of tools, which are only worth remembering if they recur.

A sighting is worded from names of tools, names of arguments and the fixed words of an error, so
that it reads the same, and holds nothing of the person, in every conversation that shows it.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memtend.schemas.conversation import PLACEHOLDER, Conversation, Message, Role, ToolCall
from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind
from memtend.schemas.summary import Sighting
from memtend.text.vocabulary import FUNCTION_WORDS

# A success further on than this owes nothing to what was tried after the error.
_RECOVERY_CALLS = 6
_ERROR_CHARS = 160
_MAX_STEPS = 4
_FILES_IN_A_SCHEME = 3
# Tools that change nothing and fetch nothing.
_ASIDES = frozenset(("think", "calculate", "calculator", "todo", "plan"))
_CHANGES = frozenset(
    """add approve assign book cancel change close create delete deploy exchange modify refund
    remove renew reschedule reset return schedule send submit update upgrade""".split()  # noqa: SIM905
)
_READS = frozenset(("get", "list", "search", "find", "read", "fetch", "check", "lookup"))
_VAGUE_NOUNS = FUNCTION_WORDS | {"", "user", "file", "files", "data", "info"}
_SYNONYMS = {"change": "update", "modify": "update", "upgrade": "update", "remove": "delete"}

_ERROR = re.compile(
    r"(?:<\w*error>)?\W{0,3}(?:(?:error|fatal|failed|failure|exception)\b\s*[:\]-]"
    r"|(?=[\w.]+(?:Error|Exception):))\s*(?P<text>.+)|<\w*error>(?P<tagged>[^<\n]+)",
    re.IGNORECASE,
)
_VARIABLE = re.compile(
    rf"{PLACEHOLDER.pattern}|(?<!\w)(?:'[^']*\s[^']*'|\"[^\"]*\s[^\"]*\")"
    r"|(?<!\S)(?!(?<=HTTP )[45]\d\d\b)[^\s,;]*[\d/\\][^\s,;]*(?<![.:)])"
)
_FREE_TEXT = frozenset(("command", "cmd", "code", "query", "sql", "content", "input", "old_string"))
_KEYWORD = re.compile(r"-{0,2}[A-Za-z][A-Za-z-]{0,30}\d?")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+")
_PATH = re.compile(r"(?<![\w/:.-])(?:[\w-]{1,60}/){1,6}[\w.-]{1,80}\.[a-z]{2,7}\b")
_OWN_NAME = re.compile(r"(?<![<a-zA-Z])[^\W_]+(?:[-_.][^\W_]+)*")
_PERIOD = re.compile(r"(?<!\d)(?:19|20)\d\d(?:(-\d\d)(-\d\d)?|(-?[Qq][1-4]))?(?!\d)")


@dataclass(frozen=True, slots=True)
class _ToolUse:
    tool: str
    arguments: dict[str, object]
    result: Message
    error: str | None
    # The position of the result in the conversation.
    position: int


def sightings(conversation: Conversation) -> list[Sighting]:
    """The patterns that a redacted conversation shows, each once."""
    calls = list(_calls(conversation.messages))
    if not calls:
        return []
    found = (*_recoveries(calls), *_procedures(calls, conversation.messages), *_layouts(calls))
    return list({s.signature: s for s in found if len(s.text) <= MAX_MEMORY_CHARS}.values())


def _calls(messages: Sequence[Message]) -> Iterator[_ToolUse]:
    waiting: dict[str, ToolCall] = {}
    for position, message in enumerate(messages):
        for number, request in enumerate(message.tool_calls):
            waiting[request.id or f"{position}.{number}"] = request
        if message.role is not Role.TOOL:
            continue
        # Some logs give no ids, and answer the calls in order.
        call = waiting.pop(message.tool_call_id or next(iter(waiting), ""), None)
        tool = call.function.name if call else message.name
        if tool and _ASIDES.isdisjoint(_parts(tool)):
            arguments = _json_object(call.function.arguments) if call else {}
            yield _ToolUse(tool, arguments, message, _error_in(message.content), position)


def _parts(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PARTS.findall(name)]


def _json_object(text: str) -> dict[str, object]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _error_in(result: str) -> str | None:
    """The error that a tool reported, with what varies from case to case left out."""
    result = result.strip()
    if result.startswith("Traceback"):
        result = result.rpartition("\n")[2]
    error: object = None
    if result.startswith("{") and '"error"' in result:
        error = _json_object(result).get("error")
        error = error.get("message") if isinstance(error, dict) else error
    elif found := _ERROR.match(result[: 4 * _ERROR_CHARS]):
        error = found["text"] or found["tagged"]
    if not error or not isinstance(error, str):
        return None
    general = " ".join(_VARIABLE.sub("…", error[: 4 * _ERROR_CHARS]).split())
    return general[:_ERROR_CHARS].rstrip(". ")


def _recoveries(calls: Sequence[_ToolUse]) -> Iterator[Sighting]:
    for index, failed in enumerate(calls):
        if not failed.error:
            continue
        later = calls[index + 1 : index + 1 + _RECOVERY_CALLS]
        retry = next((call for call in later if call.tool == failed.tool), None)
        # Of several attempts, only the last shows what made the difference.
        if not retry or retry.error is not None:
            continue
        between = [call for call in later if call.position < retry.position and not call.error]
        remedy = _remedy(failed, between, retry)
        if not remedy:
            continue
        text = f'When `{failed.tool}` fails with "{failed.error}", {remedy} has worked.'
        yield Sighting(
            signature=f"recovery:{failed.tool}:{failed.error.lower()}:{remedy}",
            text=text,
            kind=Kind.LESSON,
            message_ids=(failed.result.id, retry.result.id),
        )


def _remedy(failed: _ToolUse, between: Sequence[_ToolUse], retry: _ToolUse) -> str | None:
    names = sorted(failed.arguments.keys() | retry.arguments.keys())
    changed = [name for name in names if failed.arguments.get(name) != retry.arguments.get(name)]
    if free_text := [name for name in changed if name in _FREE_TEXT]:
        return _one_word_change(*(str(c.arguments.get(free_text[0])) for c in (failed, retry)))
    if changed:
        listed = " and ".join(f"`{name}`" for name in changed[:_MAX_STEPS])
        return f"calling it again with a corrected {listed}"
    if between:
        return f"calling `{between[-1].tool}` and then trying again"
    return "repeating the same call" if failed.arguments else None


def _one_word_change(before: str, after: str) -> str | None:
    """A "corrected command" teaches nothing, but a flag or another program's name does."""
    added, removed = (
        set(a.split()) - set(b.split()) for a, b in ((after, before), (before, after))
    )
    if len(added) != 1 or len(removed) > 1 or not all(map(_KEYWORD.fullmatch, added | removed)):
        return None
    return (
        f"using `{min(added)}` in place of `{min(removed)}`"
        if removed
        else f"adding `{min(added)}`"
    )


def _procedures(calls: Sequence[_ToolUse], messages: Sequence[Message]) -> Iterator[Sighting]:
    """The look-ups that led to each change that the user asked for, or else to the answer."""
    asked: dict[str, Message] = {}
    for message in messages[: calls[-1].position]:
        if message.role is Role.USER:
            for word in _parts(message.content[:2000]):
                asked.setdefault(_stem(word), message)
    steps: dict[str, _ToolUse] = {}
    has_changed = False
    for call in calls:
        if call.error is not None:
            continue
        steps[call.tool] = call
        parts = _parts(call.tool)
        if _READS.isdisjoint(parts) and (verb := next((p for p in parts if p in _CHANGES), None)):
            need = _to_do(verb, parts[parts.index(verb) + 1 :])
            yield from _procedure(need, asked.get(_stem(verb)), list(steps.values()))
            steps, has_changed = {}, True
    if steps and not has_changed and messages[-1].role is not Role.TOOL:
        noun = next(iter(_parts(list(steps)[-1])[1:2]), "")
        if _stem(noun) in asked and noun not in _VAGUE_NOUNS:
            need = f'To answer a question about "{noun}"'
            yield from _procedure(need, asked[_stem(noun)], list(steps.values()))


def _to_do(verb: str, rest: Sequence[str]) -> str:
    """`renew_loan` is how to renew a loan, and `renew_loans` how to renew loans."""
    if rest and not (rest[0] in FUNCTION_WORDS or re.search(r"[^su]s$", rest[-1])):
        rest = ["an" if re.match(r"[aeio]|u[np]", rest[0]) else "a", *rest]
    return " ".join(("To", verb, *rest))


def _procedure(need: str, request: Message | None, steps: Sequence[_ToolUse]) -> Iterator[Sighting]:
    if request and 1 < len(steps) <= _MAX_STEPS:
        sequence = ", ".join(f"`{step.tool}`" for step in steps[:-1])
        yield Sighting(
            # Look-ups vary from case to case, and a memory for each order of them would be noise.
            signature=f"procedure:{steps[-1].tool}",
            text=f"{need}, look things up first (for example with {sequence}) "
            f"and then call `{steps[-1].tool}`.",
            message_ids=(request.id, steps[-1].result.id),
        )


def _stem(word: str) -> str:
    return _SYNONYMS.get(word, word).removesuffix("s")


def _layouts(calls: Sequence[_ToolUse]) -> Iterator[Sighting]:
    """Files that a tool listed and that are filed by date."""
    for call in calls:
        paths = set(_PATH.findall(call.result.content[:20_000]))
        for scheme, files in Counter(filter(None, map(_scheme, paths))).items():
            if files >= _FILES_IN_A_SCHEME:
                yield Sighting(
                    signature=f"layout:{scheme}",
                    text=f"Files in `{scheme.partition('/')[0]}` are filed by date, as `{scheme}`.",
                    kind=Kind.COLLECTION_PATTERN,
                    message_ids=(call.result.id,),
                )


def _scheme(path: str) -> str | None:
    """`reports/2025/north.pdf` follows the scheme `reports/<year>/*.pdf`."""
    stem, _, extension = path.rpartition(".")
    root, *folders, name = _PERIOD.sub(_period_name, stem).split("/")
    rest = "/".join((*folders, name))
    if "<" in root or "<" not in rest:
        return None
    return f"{root}/{_OWN_NAME.sub('*', rest)}.{extension}"


def _period_name(period: re.Match[str]) -> str:
    month, day, quarter = period.groups()
    return "<day>" if day else "<month>" if month else "<quarter>" if quarter else "<year>"
