"""Flow parameters, as the Prefect UI describes them."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

HomePath = Annotated[Path, Field(description="The folder of memtend's store and settings.")]
Approve = Annotated[bool, Field(description="Approve a plan that the loss guard would hold.")]
DryRun = Annotated[bool, Field(description="Save the plans, and change no memory.")]
