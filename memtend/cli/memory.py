"""`memory`: a person's own changes."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.output import out, plain, print_json, print_table
from memtend.cli.session import changing, open_home
from memtend.schemas.memory import Kind, Memory, MemoryRecord, Priority, Scope

app = typer.Typer(help="Add, show, change and export memories.")

IdArgument = Annotated[str, typer.Argument(metavar="MEMORY_ID")]
KindOption = Annotated[Kind | None, Option(help="What sort of statement it is.")]
ScopeOption = Annotated[Scope | None, Option(help="What it holds for.")]
PriorityOption = Annotated[Priority | None, Option(help="The two highest are in every prompt.")]
ProjectOption = Annotated[str | None, Option(help="The project that it holds for.")]
TechOption = Annotated[list[str] | None, Option(help="A technology that it is about.")]
ExpiresOption = Annotated[datetime | None, options.date_option("When it stops being served.")]


@app.command()
def add(
    text: str,
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    kind: KindOption = None,
    scope: ScopeOption = None,
    priority: PriorityOption = None,
    project: ProjectOption = None,
    tech: TechOption = None,
    expires_at: ExpiresOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Write a memory. What a person writes is protected."""
    from memtend.stages import editing
    from memtend.stages.by_hand import local_user

    record = MemoryRecord(
        text=editing.checked_text(text),
        subject=subject,
        kind=kind or Kind.FACT,
        scope=scope or (Scope.USER if subject else Scope.PROJECT),
        priority=priority or Priority.PREFERENCE,
        project=project,
        tech=tuple(tech or ()),
        expires_at=expires_at,
    )
    with changing(home) as place:
        memory = editing.add(place, corpus, record, local_user())
    _report("Added", memory, as_json)


@app.command()
def show(
    memory_id: IdArgument,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Show a memory with its sources and its history."""
    from memtend.stages.editing import story

    told = story(open_home(home), memory_id)
    if as_json:
        print_json(told)
        return
    if memory := told.memory:
        out.print(plain(memory.text, "bold"))
        traits = [memory.kind, memory.priority, memory.status, f"from {memory.source}"]
        whose = [memory.corpus, memory.subject, memory.project, *memory.tech]
        out.print(", ".join([*traits, "protected"] if memory.protected else traits))
        out.print(plain(f"{' / '.join(filter(None, whose))}, dated {memory.created_at:%Y-%m-%d}"))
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
        out.print(f"{memory_id} has been removed.")
    out.print()
    print_table(
        ["when", "run", "who", "what", "why"],
        (
            (f"{e.recorded_at:%Y-%m-%d %H:%M}", e.run_id, e.actor, e.operation, e.reason)
            for e in told.history
        ),
    )


@app.command()
def edit(
    memory_id: IdArgument,
    text: Annotated[str | None, Option(help="The new wording.")] = None,
    kind: KindOption = None,
    scope: ScopeOption = None,
    priority: PriorityOption = None,
    project: ProjectOption = None,
    tech: TechOption = None,
    expires_at: ExpiresOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Change the given fields of a memory."""
    from memtend.stages import editing
    from memtend.stages.by_hand import local_user

    changes = editing.Edit(
        text=text,
        kind=kind,
        scope=scope,
        priority=priority,
        project=project,
        tech=tuple(tech) if tech else None,
        expires_at=expires_at,
    )
    with changing(home) as place:
        memory = editing.edit(place, memory_id, changes, local_user())
    _report("Edited", memory, as_json)


def _add_action(name: str, done: str, description: str) -> None:
    @app.command(name, help=description)
    def act(
        memory_id: IdArgument,
        home: options.HomeOption = options.DEFAULT_HOME,
        as_json: options.JsonOption = False,
    ) -> None:
        _act(home, name, memory_id, done, as_json)


def _act(root: Path, name: str, memory_id: str, done: str, as_json: bool) -> None:
    from memtend.stages import editing
    from memtend.stages.by_hand import local_user

    with changing(root) as home:
        memory = getattr(editing, name)(home, memory_id, local_user())
    _report(done, memory, as_json)


_add_action("delete", "Deleted", "Delete a memory. It is not learnt again.")
_add_action("restore", "Restored", "Bring back a removed memory from the audit log.")
_add_action("protect", "Protected", "Pin a memory, so that no run removes or demotes it.")
_add_action("unprotect", "Unprotected", "Unpin a memory.")


def _report(done: str, memory: Memory, as_json: bool) -> None:
    if as_json:
        print_json({**dict(memory), "protected": memory.protected})
    else:
        out.print(plain(f"{done} {memory.id}: {memory.text}"), soft_wrap=True)
