"""Handing a session's transcript over. Redaction takes seconds, so no one is kept waiting."""

import json
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from memtend.adapters.claude_code.events import HookEvent
from memtend.adapters.claude_code.session_files import SessionFiles
from memtend.errors import InputError, MemtendError, without_text
from memtend.home import Home
from memtend.schemas.policy import Privacy
from memtend.schemas.reading import ReadOptions


def start_hand_over(event: HookEvent, home: Home, corpus: str, command: Sequence[str]) -> None:
    """Start `command` on the event, in a process that outlives the hook and Claude Code."""
    home.require()
    earlier = SessionFiles(home, corpus, event.session_id).take_error()
    # Claude Code waits for a hook's pipes to close, so the process gets none of them.
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if process.stdin:
        with process.stdin:
            process.stdin.write(json.dumps(event._asdict()).encode())
    if earlier:
        raise MemtendError(f"An earlier hand-over failed. {earlier}")


def hand_over(event: HookEvent, home: Home, corpus: str, subject: str | None) -> None:
    """One runs and one waits. The one that waits will read all that a third would."""
    home.require()
    files = SessionFiles(home, corpus, event.session_id)
    with suppress(Timeout), files.lock("waiting", timeout=0) as waiting, files.lock("running"):
        waiting.release()
        try:
            require_owner(home, corpus, subject)
            _record_use(home, corpus, files.take_used())
            _submit(Path(event.transcript_path).expanduser(), home, corpus, subject)
        except Exception as error:
            # In the background, nobody sees it.
            files.leave_error(without_text(error))
            raise
        files.remove_old()


def require_owner(home: Home, corpus: str, subject: str | None) -> None:
    """In a personal corpus, what is learnt with no subject would be given to everyone."""
    from memtend.recall.index_cache import IndexCache

    if IndexCache(home).require(corpus).privacy is Privacy.PERSONAL and not subject:
        raise InputError(f"{corpus} is a personal corpus. Say who you are with --subject.")


def _record_use(home: Home, corpus: str, memory_ids: Sequence[str]) -> None:
    from memtend.client.usage import Usage

    if memory_ids:
        usage = Usage(home)
        usage.served(corpus, memory_ids)
        usage.flush()


def _submit(transcript: Path, home: Home, corpus: str, subject: str | None) -> None:
    from memtend.actions.submit import submit_all
    from memtend.sources.reader import Reader

    # A session in which nothing was said has none.
    if not transcript.is_file():
        return
    reader = Reader(ReadOptions(format="claude-code"))
    try:
        said = [each.but(subject=subject) for each in reader.conversations([transcript])]
    except InputError:
        if reader.passed_over:  # It has no messages yet, as after a slash command.
            return
        raise
    submit_all(home, corpus, [said])
    for unreadable in reader.unreadable:
        raise MemtendError(f"The transcript was handed over in part. {unreadable}.")
