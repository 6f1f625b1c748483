"""Memory for a session's context: the core at its start, and a recall for each prompt."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from memtend.adapters.claude_code.events import STARTS, HookEvent
from memtend.adapters.claude_code.session_files import SessionFiles
from memtend.home import Home
from memtend.recall.block import line, render_core
from memtend.recall.index_cache import IndexCache
from memtend.schemas.recall import Recalled
from memtend.sources.formats.harness import project_of

# Past 10,000, Claude Code gives the model a file's path instead. The rest is for the frame.
_MOST_CHARS = 9800
# The sessions that go on with the context that they had.
_CONTINUED = "resume"


def context_for(event: HookEvent, home: Home, corpus: str, subject: str | None, budget: int) -> str:
    """What the session has been given already is left out, since its context keeps it."""
    indexes, now = IndexCache(home), datetime.now(UTC)
    index = indexes.latest(corpus).index
    files = SessionFiles(home, corpus, event.session_id)
    project, given = files.context()
    # The agent may change its directory. In no project, only what is for every project is given.
    if project is None:
        project = indexes.project_named(corpus, project_of(event.cwd)) or ""
    if event.hook_event_name == STARTS:
        given = given if event.source == _CONTINUED else []
        core = index.core(subject=subject, now=now, project=project)
        used = shown = list(_fitting([each for each in core if each.id not in given]))
        text = render_core(shown)
    else:
        found = index.recall(
            event.prompt,
            subject=subject,
            budget=budget,
            now=now,
            project=project,
            exclude=given,
            by_words_alone=True,
        )
        text, shown = found.text, list(found.memories)
        used = [each for each in shown if each.is_match]
    # That a memory has ended is said once.
    ended = {each.id for each in shown if each.valid_to}
    held = (each for each in (*given, *(memory.id for memory in shown)) if each not in ended)
    files.save(project, held, (each.id for each in used))
    return text


def _fitting(memories: Sequence[Recalled]) -> Iterator[Recalled]:
    room = _MOST_CHARS
    for memory in memories:
        # As JavaScript counts them.
        if (chars := len(line(memory).encode("utf-16-le")) // 2) <= room:
            room -= chars
            yield memory
