"""Flow parameters, as the Prefect UI describes them."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt, SecretStr

from memtend.schemas.intake import Redo
from memtend.schemas.reading import ReadOptions

HomePath = Annotated[Path, Field(description="The folder of memtend's store and settings.")]
Approve = Annotated[bool, Field(description="Approve a plan that the loss guard would hold.")]
DryRun = Annotated[bool, Field(description="Save the plans, and change no memory.")]
Sources = Annotated[
    tuple[str | SecretStr, ...],
    Field(
        description="Files, folders, globs and URLs. By default, what is new in the corpus's "
        "sources. Prefect stores what is typed here, so leave passwords out."
    ),
]
Read = Annotated[
    ReadOptions | None, Field(description="How to read the files, in place of the settings.")
]
Subject = Annotated[
    SecretStr | None,
    Field(
        description="The user id of conversations that name none. Prefect stores what is typed "
        "here; `memtend run --subject` keeps it out."
    ),
]
Since = Annotated[
    datetime | None, Field(description="Leave out conversations that ended before this.")
]
Limit = Annotated[PositiveInt | None, Field(description="Curate at most this many conversations.")]
Again = Annotated[Redo | None, Field(description="Read failed conversations, or all, again.")]
Scheduled = Annotated[
    bool, Field(description="Let hand-overs without times wait until they are idle, as sweeps do.")
]
Revisit = Annotated[
    bool, Field(description="Judge the longest unreviewed memories even if nothing has changed.")
]
Everything = Annotated[bool, Field(description="Judge every memory, changed or not.")]
Rebuild = Annotated[
    bool, Field(description="Learn again what was learnt before, and save the changes as a plan.")
]
RequestId = Annotated[
    str | None, Field(description="A recorded request. By default, every unfinished one.")
]
DataDocs = Annotated[Path | None, Field(description="A folder to write Data Docs to.")]
