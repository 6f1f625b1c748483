"""Hold back rows and spans until every file is read, since a conversation may lie in several."""

from collections.abc import Iterable, Iterator

from memtend.schemas.conversation import Conversation
from memtend.sources.decoding.groups import Groups
from memtend.sources.formats.detection import Said
from memtend.sources.formats.rows import RowRun, joined
from memtend.sources.formats.tracing.sessions import conversations_in
from memtend.sources.formats.tracing.span import TraceSpan


def gathered(parts: Iterable[Said]) -> Iterator[Conversation]:
    """Whole conversations pass at once."""
    with Groups[RowRun]() as runs, Groups[TraceSpan]() as traces:
        for part in parts:
            if isinstance(part, RowRun):
                runs.add(part.id, part)
            elif isinstance(part, TraceSpan):
                traces.add(part.trace, part)
            else:
                yield part
        for key in runs:
            yield from joined(str(key), runs.rows(key))
        yield from conversations_in(traces)
