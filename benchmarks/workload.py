"""Load text, drawn from a small grammar with a seed, so that every run sees the same."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import Any

Record = dict[str, Any]

_SLOT = re.compile(r"\{(\w+)\}")
_START = datetime(2025, 1, 6, 9, tzinfo=UTC)
_SHARE_WITH_A_LESSON = 0.6
_PEOPLE = 200


def memories(how_many: int, seed: int = 0) -> list[str]:
    """Distinct statements. A shorter list is the start of a longer one."""
    chance, found = random.Random(f"memories {seed}"), dict[str, None]()
    while len(found) < how_many:
        found[_say("memory", chance)] = None
    return list(found)


def questions(how_many: int) -> list[str]:
    chance = random.Random("questions")
    return [_say("question", chance) for _ in range(how_many)]


def conversations(how_many: int | None = None, seed: int = 0) -> Iterator[Record]:
    """Team chats of six messages, most with one thing worth remembering. Endless by default."""
    chance = random.Random(f"conversations {seed}")
    for number in islice(count(), how_many):
        middle = "memory" if chance.random() < _SHARE_WITH_A_LESSON else "aside"
        turns = ("request", "answer", middle, "assent", "farewell", "farewell")
        yield {
            "id": f"chat-{seed}-{number}",
            "subject": f"user-{chance.randrange(_PEOPLE)}",
            "messages": [
                {
                    "id": f"m{place}",
                    "role": "assistant" if place % 2 else "user",
                    "content": _say(turn, chance),
                    "timestamp": (_START + timedelta(minutes=number, seconds=place)).isoformat(),
                }
                for place, turn in enumerate(turns)
            ],
        }


def read(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def write(path: Path, records: Iterable[Record]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _say(name: str, chance: random.Random) -> str:
    if name == "n":
        return str(chance.randrange(2, 400))
    if name == "hex":
        return f"{chance.getrandbits(28):07x}"
    return _SLOT.sub(lambda slot: _say(slot[1], chance), chance.choice(_grammar()[name]))


@cache
def _grammar() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines()
    rules = (line.split(": ", 1) for line in lines if not line.startswith("#"))
    return {name: choices.split(" | ") for name, choices in rules}
