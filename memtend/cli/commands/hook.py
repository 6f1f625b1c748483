"""`hook`: memory for Claude Code."""

import os
import sys
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import collect_less
from memtend.cli.output import harmless_json, print_json
from memtend.errors import MemtendError

app = typer.Typer()

_BUDGET = 500
# Claude Code takes 10,000 characters.
_MOST_TOKENS = 2000


@app.command()
def hook(
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    budget: Annotated[
        int, Option(min=0, max=_MOST_TOKENS, help="The most tokens to add to a prompt.")
    ] = _BUDGET,
    wait: Annotated[
        bool, Option("--wait", help="Hand the transcript over here, not in the background.")
    ] = False,
    print_settings: Annotated[
        bool, Option("--print-settings", help="Print the hooks for Claude Code's settings.")
    ] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Answer one of Claude Code's hook events, which comes on standard input.

    It never exits with 2, which would erase a prompt or keep the agent from stopping.
    """
    # A prompt waits for this, and numpy's threads take longer to start than they could save.
    collect_less()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from memtend.adapters.claude_code import events, handover
    from memtend.home import Home

    place, subject = Home(home), subject or None
    # -P, or a file in the project that is named like a module would be run.
    command = [sys.executable, "-P", "-m", "memtend", "hook", f"--corpus={corpus}"]
    command += [f"--home={place.root}", *([f"--subject={subject}"] if subject else [])]
    command += [f"--budget={budget}"] if budget != _BUDGET else []
    if print_settings:
        handover.require_owner(place, corpus, subject)
        print_json(events.settings([*command, "--wait"] if wait else command))
        return
    event = events.read_event(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    try:
        if event.hook_event_name in (events.STARTS, events.PROMPTS):
            from memtend.adapters.claude_code.context import context_for

            if context := context_for(event, place, corpus, subject, budget):
                print(harmless_json(events.as_answer(event, context)))
        elif event.hook_event_name in events.STOPS:
            if wait:
                handover.hand_over(event, place, corpus, subject)
            else:
                handover.start_hand_over(event, place, corpus, [*command, "--wait"])
    except MemtendError as error:
        # Whatever its own exit code is.
        raise MemtendError(f"memtend: {error}") from None
