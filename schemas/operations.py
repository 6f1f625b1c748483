"""Settings of a deployment. The sweep's own interval is in deployments/prefect.yaml."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from memtend.schemas.base import Frozen

WorkerCount = Annotated[int, Field(strict=True, ge=1, le=256)]
SchedulerAddress = Annotated[str, Field(pattern=r"^(tcp|tls)://\S+:\d+$")]


class Schedule(Frozen):
    conversations_per_sweep: PositiveInt = Field(
        500, description="The most conversations that one sweep sends to be curated."
    )
    consolidate_minutes: float = Field(
        60, gt=0, le=1e6, description="Time between consolidations, while memories change."
    )
    consolidate_after_memories: PositiveInt = Field(
        10, description="New memories after which consolidation does not wait for its time."
    )
    consolidate_days: float = Field(
        7, gt=0, le=36_500, description="Time between consolidations, if nothing changes."
    )
    forget_hours: float = Field(24, gt=0, le=1e5, description="Time between forgetting passes.")


class ScaleOut(Frozen):
    dask: WorkerCount | SchedulerAddress | Literal[False] = Field(
        False,
        description="Summarize, curate and embed on Dask: a number of local worker processes, "
        "or a scheduler's address such as `tcp://dask:8786`.",
    )
