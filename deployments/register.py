"""Registering a home's work pool, deployments and limits. Doing it again changes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version

from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import VersionInfo
from prefect.deployments.runner import RunnerDeployment
from prefect.events import DeploymentEventTrigger
from prefect.exceptions import ObjectAlreadyExists
from prefect.flows import load_flow_from_entrypoint
from prefect.schedules import Interval
from prefect.types.entrypoint import EntrypointType
from prefect.workers.process import ProcessWorker

from memtend.deployments.definitions import Definition, definitions
from memtend.flows.runtime.limits import create_slot
from memtend.home import Home
from memtend.schemas.base import Frozen
from memtend.store.database import Store
from memtend.store.tables import corpora


class Registration(Frozen):
    pool: str
    queue: str
    deployments: list[str]
    limits: list[str]


def register(
    home: Home,
    name: str | None = None,
    pool: str | None = None,
    job_variables: Mapping[str, str] = {},
) -> Registration:
    """The home need not be on this machine. Then each corpus's first run creates its limit."""
    defined = definitions()
    name, pool = name or defined[0].name, pool or defined[0].work_pool.name
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(
            WorkPoolCreate(name=pool, type=ProcessWorker.type, base_job_template=template)
        )
    deployments = [_deployment(each, home, name, pool, job_variables) for each in defined]
    for deployment in deployments:
        deployment.apply(
            version_info=VersionInfo(type="prefect:simple", version=version("memtend"))
        )
    return Registration(
        pool=pool,
        queue=name,
        deployments=[deployment.full_name for deployment in deployments],
        limits=_create_limits(home) if home.exists() else [],
    )


def _deployment(
    defined: Definition, home: Home, name: str, pool: str, job_variables: Mapping[str, str]
) -> RunnerDeployment:
    own_events = {"match": {"memtend.deployment": name}}
    return RunnerDeployment.from_flow(
        load_flow_from_entrypoint(defined.entrypoint),
        name=name,
        entrypoint_type=EntrypointType.MODULE_PATH,
        version=version("memtend"),
        tags=defined.tags,
        parameters=defined.parameters | {"home": str(home.root)},
        schedules=[Interval(each.interval, slug=each.slug) for each in defined.schedules] or None,
        triggers=[DeploymentEventTrigger.model_validate(t | own_events) for t in defined.triggers],
        work_pool_name=pool,
        work_queue_name=name,
        job_variables=dict(job_variables),
    )


def _create_limits(home: Home) -> list[str]:
    with Store(home).read() as tx:
        every = corpora.every(tx)
    return [create_slot(home, corpus.name) for corpus in every]
