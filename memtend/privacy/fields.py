"""JSON in a message, taken apart into its values and put together again, still valid."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from memtend.privacy.detectors.labels import is_handle, kind_of
from memtend.privacy.lexicon import cues, english, lexicon
from memtend.privacy.passage import PrivateKind
from memtend.privacy.secrets.looks import fits
from memtend.privacy.secrets.mentions import named_by
from memtend.schemas.base import storable

_TOKEN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*+:)?|(-?\d[\d.eE+-]*+)|[\[\]{}]')
_SHORTEST_PRIVATE_NUMBER = 7
_LONGEST_KEY = 64
_NEED_CONTEXT = frozenset(
    ["name", "first", "last", "given", "family", "user", "handle", "id", "line1", "line2", "value"]
)
_HOST = re.compile(r"[\w.:/-]+")


@dataclass(slots=True)
class _Container:
    """An object or a list, with the key that it stands under."""

    under: str
    keys: set[str]
    name: str = ""  # the value of its "name" or "key"


@dataclass(slots=True)
class Field:
    """A whole message, or one key or value of the JSON in it."""

    text: str
    start: int = 0
    end: int = 0
    kind: PrivateKind | None = None  # what its key says that it is
    parts: "list[Field] | None" = None  # set when the text is itself JSON

    def leaves(self) -> "list[Field]":
        if self.parts is None:
            return [self]
        leaves = []
        for part in self.parts:
            leaves += [part] if part.parts is None else part.leaves()
        return leaves

    def rewritten(self, rewrite: Callable[["Field"], str]) -> str:
        """Only changed values are encoded again, so layout and numbers stay as they were."""
        if self.parts is None:
            return rewrite(self)
        pieces: list[str] = []
        reached = 0
        for part in self.parts:
            if (text := part.rewritten(rewrite)) != part.text:
                escaped = self.text[part.start : part.end].isascii()
                pieces += (
                    self.text[reached : part.start],
                    storable(json.dumps(text, ensure_ascii=escaped)),
                )
                reached = part.end
        return "".join(pieces) + self.text[reached:]


def parse(text: str, start: int = 0, end: int = 0) -> Field:
    return Field(text, start, end, parts=_parts(text) if _is_json(text) else None)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _parts(text: str) -> list[Field]:
    parts: list[Field] = []
    keyed: list[tuple[Field, str, _Container]] = []
    records, key = [_Container("", set())], ""
    for token in _TOKEN.finditer(text):
        string, colon, number = token.groups()
        if string:
            value = json.loads(string) if "\\" in string else string[1:-1]
            if colon:
                key = value
                records[-1].keys.add(key)
            elif key.lower() in ("name", "key") and len(value) <= _LONGEST_KEY:
                records[-1].name = value
            part = (parse if "[" in value or "{" in value else Field)(value, *token.span(1))
            parts.append(part)
            if not colon and _could_tell(key):
                keyed.append((part, key, records[-1]))
            if not colon and len(parts) > 1 and parts[-2].text.startswith("--"):
                keyed.append((part, parts[-2].text, records[-1]))  # a command's arguments
        elif number:
            if len(number) >= _SHORTEST_PRIVATE_NUMBER or kind_of(key) or named_by(key):
                parts.append(Field(number, *token.span()))
                keyed.append((parts[-1], key, records[-1]))
        elif token[0] in "[{":
            records.append(_Container(key, set()))
        else:
            key = records.pop().under
    # Only now are all the keys of each object known.
    for part, key, record in keyed:
        part.kind = part.kind or _kind(part.text, key, record)
    return parts


@lru_cache(maxsize=4096)
def _could_tell(key: str) -> bool:
    return bool(kind_of(key) or named_by(key)) or key.lower() in _NEED_CONTEXT


def _kind(value: str, key: str, record: _Container) -> PrivateKind | None:
    # {"name": "DB_PASSWORD", "value": ...} says what {"DB_PASSWORD": ...} does.
    credential = named_by(record.name if key.lower() == "value" else key)
    if credential and key == "pass" and not record.keys.isdisjoint(("user", "username", "login")):
        credential = credential._replace(certain=True)  # Elsewhere it is what tests do.
    if credential and fits(credential, value):
        return PrivateKind.SECRET
    kind, lower = kind_of(key), key.lower()
    if kind is None:
        of_person = record.under.lower() in cues("person record")
        if (
            lower == "name" and (of_person or not record.keys.isdisjoint(cues("person field")))
        ) or (lower in ("first", "last", "given", "family") and record.under == "name"):
            kind = PrivateKind.PERSON
        elif lower in ("user", "handle") or (lower == "id" and of_person):
            kind = PrivateKind.USER
        elif lower in ("line1", "line2") and kind_of(record.under) is PrivateKind.ADDRESS:
            kind = PrivateKind.ADDRESS
    return kind if kind and _fits(kind, lower, value) else None


def _fits(kind: PrivateKind, key: str, value: str) -> bool:
    """A schema or a form has these keys too, with values such as "string"."""
    if value.lower() in cues("no name follows") or not any(map(str.isalnum, value)):
        return False
    match kind:
        case PrivateKind.USER:
            return is_handle(value, firm=True)
        case PrivateKind.PERSON:
            words = value.lower().split()
            plain = english().issuperset(words) and words[0] not in lexicon().given
            return len(words) <= 6 and not (plain and (value.islower() or "display" in key))
        case PrivateKind.EMAIL | PrivateKind.IP:
            return False  # Their forms decide.
        case PrivateKind.ADDRESS:
            postcode = key.endswith(("zip", "code")) and len(value) <= 10
            return postcode or not _HOST.fullmatch(value)
        case _:
            return any(map(str.isdigit, value))
