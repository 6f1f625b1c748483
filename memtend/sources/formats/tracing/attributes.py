"""Read OpenTelemetry's attributes, and the messages that each convention keeps in them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from memtend.sources.decoding.values import as_list, as_object, as_objects, decoded
from memtend.sources.input_file import BrokenRecordError, Fields

# OpenLLMetry and OpenInference have an attribute for each field of each message.
_INDEXED = re.compile(
    r"(?:gen_ai|llm)\.(?P<side>prompt|completion|input_messages|output_messages)"
    r"\.(?P<message>\d{1,6})\.(?:message\.)?"
    r"(?:(?P<list>tool_calls|contents)\.(?P<entry>\d{1,6})\.(?:tool_call\.|message_content\.)?)?"
    r"(?:function\.)?(?P<field>\w+)"
)
_SIDES = {"input": ("prompt", "input_messages"), "output": ("completion", "output_messages")}


def attributes_of(holder: Fields) -> dict[str, Any]:
    """By dotted name, whether they are OTLP's pairs, nested objects or a table's columns."""
    given = decoded(holder.get("attributes"))
    found = dict(given) if isinstance(given, dict) else _pairs(given)
    prefix = "attributes."
    found |= {key[len(prefix) :]: each for key, each in holder.items() if key.startswith(prefix)}
    if "metadata" in found:
        found["metadata"] = decoded(found["metadata"])
    return dict(pair for key, value in found.items() for pair in _flat(key, value))


def unwrapped(value: object) -> object:
    """OTLP wraps every value in an object that names its type."""
    for kind, inner in as_object(value).items():
        if kind in ("arrayValue", "array_value"):
            return [unwrapped(item) for item in as_objects(as_object(inner).get("values"))]
        if kind in ("kvlistValue", "kvlist_value"):
            return _pairs(as_object(inner).get("values"))
        return inner if kind.lower().endswith("value") else value
    return None if value == {} else value


def messages_in(attributes: Fields, side: str) -> list[Fields]:
    """`side` is `input` or `output`."""
    key = f"gen_ai.{side}.messages"
    messages = decoded(attributes.get(key) or [])
    if not isinstance(messages, list):
        raise BrokenRecordError(
            f"a span's {key} is not a JSON list; raise the exporter's limit on attribute length"
        )
    return as_objects(list(map(decoded, messages))) or _indexed(attributes, _SIDES[side])


def with_parts_decoded(message: Fields) -> Fields:
    """An attribute is flat, so content in parts comes as JSON."""
    parts = as_objects(decoded(message.get("content")))
    is_parts = any(part.keys() & {"type", "text", "toolUse", "toolResult"} for part in parts)
    return {**message, "content": parts} if is_parts else message


def _pairs(given: object) -> dict[str, Any]:
    return {str(pair.get("key")): unwrapped(pair.get("value")) for pair in as_objects(given)}


def _flat(key: str, value: object) -> Iterator[tuple[str, Any]]:
    if value is not None:
        yield key, value
    if key in ("llm.input_messages", "llm.output_messages"):
        value = decoded(value)
    inside = enumerate(as_list(value)) if key.startswith("llm.") else ()
    for name, inner in (*inside, *as_object(value).items()):
        yield from _flat(f"{key}.{name}", inner)


def _indexed(attributes: Fields, sides: tuple[str, str]) -> list[Fields]:
    messages: dict[int, dict[str, Any]] = defaultdict(dict)
    lists: dict[tuple[int, str], dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for key, value in attributes.items():
        if (found := _INDEXED.fullmatch(key)) and found["side"] in sides:
            index = int(found["message"])
            holder = messages[index]
            if found["list"]:
                holder = lists[index, found["list"]][int(found["entry"])]
            holder[found["field"]] = value
    for (index, name), entries in lists.items():
        field = "parts" if name == "contents" else name
        messages[index][field] = [entry for _, entry in sorted(entries.items())]
    return [with_parts_decoded(message) for _, message in sorted(messages.items())]
