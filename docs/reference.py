"""Writes the two reference pages from the code: `python -m docs.reference`."""

import json
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer.main import get_command

from memtend.cli.app import app
from memtend.schemas.policy import Policy

DOCS = Path(__file__).parent
MARKER = "<!-- What follows is written by `python -m docs.reference`. -->\n"
EVERYWHERE = ("--home", "--json", "--help")


def commands(command: Any = None, path: str = "memtend") -> Iterator[tuple[str, Any]]:
    command = command or get_command(app)
    if children := getattr(command, "commands", None):
        for name, child in children.items():
            yield from commands(child, f"{path} {name}")
    else:
        yield path, command


def choices_of(option: Any) -> list[str]:
    kind = option.type_descriptor.annotation
    return list(map(str, kind)) if isinstance(kind, type) and issubclass(kind, Enum) else []


def settings(model: type[BaseModel] = Policy, path: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        if table := next(
            (k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None
        ):
            yield from settings(table, f"{path}{name}.")
        else:
            yield f"{path}{name}", field


def commands_page() -> Iterator[str]:
    for path, command in commands():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        options = [p for p in command.params if p not in arguments and p.opts[0] not in EVERYWHERE]
        usage = " ".join([path, *(p.metavar or p.name.upper() for p in arguments)])
        yield f"\n## `{usage}`\n\n{' '.join(command.help.split())}\n"
        if options:
            yield "\n| Option | |\n|---|---|\n"
        for option in options:
            yield f"| `{option.opts[0]}` | {_described(option)} |\n"


def _described(option: Any) -> str:
    choices = ", ".join(f"`{choice}`" for choice in choices_of(option))
    default = option.default not in (None, False) and f"Default: `{option.default}`."
    parts = [
        option.help,
        choices and f"One of {choices}.",
        default,
        option.required and "Required.",
    ]
    return " ".join(filter(None, parts))


def settings_page() -> Iterator[str]:
    current = None
    for name, field in settings():
        table, dot, key = name.partition(".")
        heading = f"`[{table}]`" if dot else "Top level"
        if heading != current:
            current = heading
            yield f"\n## {heading}\n\n| Key | Default | |\n|---|---|---|\n"
        unset = field.is_required() or field.default is None
        default = "" if unset else f"`{json.dumps(field.default).removesuffix('.0')}`"
        yield f"| `{key or table}` | {default} | {field.description} |\n"


PAGES = {DOCS / "commands.md": commands_page, DOCS / "settings.md": settings_page}


def rendered(page: Path) -> str:
    opening = page.read_text(encoding="utf-8").partition(MARKER)[0]
    return opening + MARKER + "".join(PAGES[page]())


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(rendered(page), encoding="utf-8")
