"""Reading prefect.yaml, without importing Prefect."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import yaml

from memtend.schemas.base import Frozen

PREFECT_YAML = Path(__file__).with_name("prefect.yaml")


class Interval(Frozen):
    slug: str
    interval: timedelta


class WorkPool(Frozen):
    name: str
    work_queue_name: str


class Definition(Frozen):
    name: str
    entrypoint: str
    tags: list[str]
    parameters: dict[str, str]
    work_pool: WorkPool
    schedules: list[Interval] = []
    triggers: list[dict[str, Any]] = []


def definitions() -> list[Definition]:
    written = yaml.safe_load(PREFECT_YAML.read_text(encoding="utf-8"))
    return [Definition.model_validate(each) for each in written["deployments"]]


def sweep_interval() -> timedelta:
    [only] = [schedule for each in definitions() for schedule in each.schedules]
    return only.interval
