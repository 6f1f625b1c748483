"""Starting the deployments that serve a home, without doubling what is queued or running."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta

from prefect import get_client
from prefect.client.schemas import FlowRun, StateType
from prefect.client.schemas.filters import DeploymentFilter, FlowFilter, FlowRunFilter
from prefect.exceptions import ObjectNotFound

from memtend.errors import NotFoundError
from memtend.flows.runtime import liveness
from memtend.flows.runtime.events import Event, emit
from memtend.flows.runtime.supervision import tags_for
from memtend.home import Home
from memtend.pipeline.runs.run import Run
from memtend.rules.schedule import enough_is_new
from memtend.schemas.run import Pass
from memtend.store.queries.status import last_sweep
from memtend.store.tables import sweeps

_STARTED = (StateType.PENDING, StateType.RUNNING, StateType.CANCELLING)
# Far longer than a process takes from being picked up to its flow's first line.
_START_UP = timedelta(minutes=10)


class Dispatcher:
    """A home's deployments all have one name, and differ by their flow."""

    def __init__(self, home: Home, deployment: str) -> None:
        self.home, self.deployment = home, deployment

    def start(
        self, flow: Pass | str, corpus: str | None = None, extra: Mapping[str, object] = {}
    ) -> bool:
        """Queue a run, unless one is queued or running already."""
        if self.is_under_way(flow, corpus):
            return False
        parameters = {"home": str(self.home.root), **extra} | ({"corpus": corpus} if corpus else {})
        name = f"{_flow_name(flow)}/{self.deployment}"
        with get_client(sync_client=True) as client:
            try:
                deployment = client.read_deployment_by_name(name)
            except ObjectNotFound:
                raise NotFoundError(f"{name} is not deployed. Run `memtend deploy`.") from None
            client.create_flow_run_from_deployment(
                deployment.id,
                parameters=parameters,
                name=f"{flow}-{corpus}" if corpus else flow,
                tags=tags_for(corpus),
            )
        return True

    def is_under_way(self, flow: Pass | str, corpus: str | None) -> bool:
        """A run that someone has scheduled for later is no reason to wait."""
        now = datetime.now(UTC)
        return any(
            run.parameters.get("corpus") == corpus and (run.expected_start_time or now) <= now
            for run in self._runs(StateType.SCHEDULED, *_STARTED, flow=flow)
        )

    def mark_lost_runs(self) -> None:
        """A run whose worker died while starting it would count as under way for good."""
        long_ago = datetime.now(UTC) - _START_UP
        with get_client(sync_client=True) as client:
            for run in list(self._runs(*_STARTED)):
                is_old = run.state and run.state.timestamp < long_ago
                if is_old and not liveness.is_alive(self.home, run.id):
                    liveness.mark_crashed(client, run.id)

    def _runs(self, *states: StateType, flow: Pass | str | None = None) -> Iterator[FlowRun]:
        named = {"name": {"any_": [_flow_name(flow)]}} if flow else {}
        offset = 0
        with get_client(sync_client=True) as client:
            while page := client.read_flow_runs(
                flow_filter=FlowFilter.model_validate(named),
                deployment_filter=DeploymentFilter.model_validate(
                    {"name": {"any_": [self.deployment]}}
                ),
                flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": states}}}),
                offset=offset,
            ):
                yield from filter(self._is_of_this_home, page)
                offset += len(page)

    def _is_of_this_home(self, run: FlowRun) -> bool:
        return Home(run.parameters.get("home", "")).root == self.home.root


def call_for_consolidation(run: Run) -> None:
    """Emit the event that triggers this home's consolidation, once enough is new."""
    name = run.corpus.name
    if run.is_dry or not run.report.summary.operations:
        return
    with run.store.read() as tx:
        sweep = last_sweep(tx)
        if not sweep or not enough_is_new(sweeps.backlog(tx, name), run.policy.schedule):
            return
    if not Dispatcher(run.home, sweep.swept_by).is_under_way(Pass.CONSOLIDATE, name):
        emit(Event.CONSOLIDATION_DUE, name, sweep.swept_by, run_id=run.id)


def _flow_name(flow: Pass | str) -> str:
    return f"{flow}-corpus" if isinstance(flow, Pass) else flow
