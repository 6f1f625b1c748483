"""Registering a home's work pool, deployments and limits. Doing it again changes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version

from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import VersionInfo
from prefect.deployments.runner import DeploymentApplyError, RunnerDeployment
from prefect.events import DeploymentEventTrigger
from prefect.exceptions import ObjectAlreadyExists, ObjectUnsupported
from prefect.flows import load_flow_from_entrypoint
from prefect.schedules import Interval
from prefect.types.entrypoint import EntrypointType
from prefect.workers.process import ProcessWorker

from memtend.deployments.definitions import Definition, definitions
from memtend.errors import MemtendError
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
    _create_pool(pool)
    deployments = [_deployment(each, home, name, pool, job_variables) for each in defined]
    for deployment in deployments:
        try:
            deployment.apply(
                version_info=VersionInfo(type="prefect:simple", version=version("memtend"))
            )
        except DeploymentApplyError as error:
            raise MemtendError(
                f"Prefect refused {deployment.full_name}: {error} memtend needs room for "
                f"{len(deployments)} deployments. `memtend up` runs a server with no such limits."
            ) from error
    return Registration(
        pool=pool,
        queue=name,
        deployments=[deployment.full_name for deployment in deployments],
        limits=_create_limits(home) if home.exists() else [],
    )


def _create_pool(name: str) -> None:
    template = ProcessWorker.get_default_base_job_template()
    pool = WorkPoolCreate(name=name, type=ProcessWorker.type, base_job_template=template)
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        try:
            client.create_work_pool(pool)
        except ObjectUnsupported:
            raise MemtendError(
                "This Prefect Cloud plan allows no process work pool, and memtend's flows must run "
                "where the home is. Choose a plan with hybrid work pools, or run `memtend up`, "
                "which needs no account."
            ) from None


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
