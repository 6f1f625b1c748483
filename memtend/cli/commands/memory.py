"""`memory`: a person's own changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import changing, open_home
from memtend.cli.output import out, plain, print_json, print_table, warn
from memtend.schemas.memory import Kind, Memory, MemoryRecord, Priority, Scope

app = typer.Typer(help="Add, show, change and export memories.")

IdArgument = Annotated[str, typer.Argument(metavar="MEMORY_ID")]


@dataclass(frozen=True)
class MemoryFields:
    kind: Annotated[Kind | None, Option(help="What sort of statement it is.")] = None
    scope: Annotated[Scope | None, Option(help="What it holds for.")] = None
    priority: Annotated[Priority | None, Option(help="The two highest are in every prompt.")] = None
    project: Annotated[str | None, Option(help="The project that it holds for.")] = None
    tech: Annotated[list[str] | None, Option(help="A technology that it is about.")] = None
    expires_at: Annotated[datetime | None, options.date_option("When it stops being served.")] = (
        None
    )

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, [])}


@app.command()
@options.with_groups
def add(
    text: str,
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    *,
    fields: MemoryFields,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Write a memory. What a person writes is protected."""
    from memtend.actions import edit as editing
    from memtend.actions.manual_run import local_user
    from memtend.actions.record_intake import checked_text

    given = {"scope": Scope.USER if subject else Scope.PROJECT, **fields.given()}
    record = MemoryRecord(text=checked_text(text), subject=subject, **given)
    with changing(home) as place:
        memory = editing.add(place, corpus, record, local_user())
    _report("Added", memory, as_json, editing.redaction_notes(text, memory))


@app.command()
def show(
    memory_id: IdArgument,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Show a memory with its sources and its history."""
    from memtend.actions.edit import history_of
    from memtend.actions.ids import memory_named
    from memtend.actions.standing import standing_of

    place = open_home(home)
    memory_id = memory_named(place, memory_id, removed_too=True)
    told = history_of(place, memory_id)
    standing = standing_of(place, told)
    if as_json:
        print_json({**dict(told), **dict(standing)})
        return
    if memory := told.memory:
        out.print(plain(memory.text, "bold"))
        traits = [memory.kind, memory.priority, memory.status, f"from {memory.source}"]
        whose = [memory.corpus, memory.subject, memory.project, *memory.tech]
        out.print(", ".join([*traits, "protected"] if memory.protected else traits))
        out.print(plain(f"{' / '.join(filter(None, whose))}, dated {memory.created_at:%Y-%m-%d}"))
        if memory.valid_to:
            successor = f" by {memory.superseded_by}" if memory.superseded_by else ""
            out.print(f"Ended on {memory.valid_to:%Y-%m-%d}{successor}.")
        out.print(standing.served)
        for review in standing.reviews:
            out.print(f"In the open {review.kind} review {review.id}.")
        if cited := [citation for citation in memory.citations if citation.conversation_id]:
            out.print()
            print_table(
                ["conversation", "messages", "which"],
                (
                    (
                        c.conversation_id,
                        ", ".join(c.message_ids),
                        "worded it" if c.worded else "confirm it",
                    )
                    for c in cited
                ),
            )
    else:
        fate = f"merged into {standing.survivor}" if standing.survivor else "removed"
        out.print(f"{memory_id} has been {fate}.")
    out.print()
    print_table(
        ["when", "run", "who", "what", "why"],
        (
            (f"{e.recorded_at:%Y-%m-%d %H:%M}", e.run_id, e.actor, e.operation, e.reason)
            for e in told.history
        ),
    )


@app.command()
@options.with_groups
def edit(
    memory_id: IdArgument,
    text: Annotated[str | None, Option(help="The new wording, which is then protected.")] = None,
    never_expires: Annotated[
        bool, Option("--never-expires", help="Take its expiry date away.")
    ] = False,
    *,
    fields: MemoryFields,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Change the given fields of a memory."""
    from memtend.actions import edit as editing
    from memtend.actions.ids import memory_named
    from memtend.actions.manual_run import local_user

    changes = editing.Edit(text=text, never_expires=never_expires, **fields.given())
    with changing(home) as place:
        memory = editing.edit(place, memory_named(place, memory_id), changes, local_user())
    _report("Edited", memory, as_json, editing.redaction_notes(text, memory))


def _add_action(name: str, done: str, description: str) -> None:
    @app.command(name, help=description)
    def act(
        memory_id: IdArgument,
        home: options.HomeOption = options.DEFAULT_HOME,
        as_json: options.JsonOption = False,
    ) -> None:
        _act(home, name, memory_id, done, as_json)


def _act(root: Path, name: str, memory_id: str, done: str, as_json: bool) -> None:
    from memtend.actions import edit as editing
    from memtend.actions.ids import memory_named
    from memtend.actions.manual_run import local_user

    with changing(root) as home:
        memory_id = memory_named(home, memory_id, removed_too=name == "restore")
        past = editing.history_of(home, memory_id)
        memory = getattr(editing, name)(home, memory_id, local_user())
    _report(done, memory, as_json, editing.restoring_notes(past, memory))


_add_action("delete", "Deleted", "Delete a memory. It is not learnt again.")
_add_action("restore", "Restored", "Bring back a removed memory from the audit log.")
_add_action("reopen", "Reopened", "Make an ended memory stand again, beside what ended it.")
_add_action("protect", "Protected", "Pin a memory, so that no run removes or demotes it.")
_add_action("unprotect", "Unprotected", "Unpin a memory.")


def _report(done: str, memory: Memory, as_json: bool, notes: Sequence[str]) -> None:
    for note in notes:
        warn(note)
    if as_json:
        print_json({**dict(memory), "protected": memory.protected})
    else:
        out.print(plain(f"{done} {memory.id}: {memory.text}"), soft_wrap=True)
