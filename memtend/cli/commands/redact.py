"""`redact`: what a model would see."""

import hashlib
import secrets
from typing import Annotated

import typer

from memtend.cli import options, reading
from memtend.cli.opening import block_reader, open_home
from memtend.cli.output import harmless_json, warn
from memtend.errors import Exit
from memtend.schemas.policy import Privacy

app = typer.Typer()


@app.command()
@options.with_groups
def redact(
    paths: reading.PathsArgument,
    privacy: Annotated[
        Privacy | None, typer.Option(help="The level: by default the corpus's, or else shared.")
    ] = None,
    corpus: Annotated[str | None, typer.Option(help="Use this corpus's settings.")] = None,
    *,
    files: reading.LogOptions,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: Annotated[bool, typer.Option("--json", help="It always prints JSON Lines.")] = False,
) -> None:
    """Print conversations as a model would see them, as JSON Lines. Nothing is stored."""
    from memtend.pipeline.extract.intake import as_a_model_sees
    from memtend.privacy.redactor import Redactor
    from memtend.publish.manifest import read_manifest
    from memtend.sources.reader import Reader

    place = open_home(home)
    policy = place.policy(corpus)
    recorded = read_manifest(place).corpora.get(corpus or "")
    privacy = privacy or (recorded.privacy if recorded else Privacy.SHARED)
    reader = Reader(files.over(policy.read), block_reader(place))
    key = secrets.token_bytes(32)
    redactor = Redactor(privacy, policy.redaction, key, local_models=policy.local_models)
    for conversation in reader.conversations(paths):
        seen = as_a_model_sees(conversation, redactor).conversation
        seen = seen.but(subject=seen.subject if privacy is Privacy.PERSONAL else None)
        seen = seen.but(id=seen.id or hashlib.sha256(repr(seen).encode()).hexdigest()[:24])
        record = seen.model_dump_json(exclude_none=True)
        typer.echo(harmless_json(record).encode())

    for line in (*reader.notes, *reader.unreadable):
        warn(line)
    if reader.unreadable:
        raise typer.Exit(Exit.FINDING)
