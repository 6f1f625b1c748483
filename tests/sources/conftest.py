import json
from pathlib import Path

import pytest

from memtend.schemas.reading import ReadOptions
from memtend.sources.reader import Reader


@pytest.fixture
def samples():
    return Path(__file__).parent / "fixtures"


@pytest.fixture
def write(tmp_path):
    """Save bytes, text, or a list of records as JSON Lines."""

    def write(content, name="input"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """The conversations in files that have no broken record."""

    def read(*paths, **options):
        reader = Reader(ReadOptions(**options))
        conversations = list(reader.conversations(paths))
        assert reader.unreadable == []
        return conversations

    return read


@pytest.fixture
def script():
    """A conversation as lines of `role: text`, with each tool call as `name(arguments)`."""

    def line(message):
        calls = [f"{call.function.name}({call.function.arguments})" for call in message.tool_calls]
        return f"{message.role}: {message.content}{''.join(calls)}"

    return lambda conversation: list(map(line, conversation.messages))


@pytest.fixture
def chat():
    return lambda text, **fields: {"messages": [{"role": "user", "content": text}], **fields}
