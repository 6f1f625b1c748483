"""The sweep's look at one corpus: clearing up after dead runs, and finding what is due."""

from contextlib import suppress
from dataclasses import dataclass, field

from filelock import Timeout

from memtend.home import Home
from memtend.pipeline.extract.listing import Stamper, list_sources
from memtend.rules import schedule
from memtend.schemas.corpus import Corpus
from memtend.schemas.run import Pass
from memtend.schemas.status import DuePass
from memtend.sources.connectors.urls import BlockReader
from memtend.sources.databases import followed_table
from memtend.store.database import Store
from memtend.store.tables import claims, positions, provider_batches, runs, sweeps


@dataclass(frozen=True)
class DueWork:
    orders: list[DuePass] = field(default_factory=list)
    # For an operator. None of them quotes users' text or paths.
    notes: list[str] = field(default_factory=list)


def recover(home: Home, name: str) -> int:
    """Mark the runs whose process died, and free their claims. Returns their number."""
    store = Store(home)
    with suppress(Timeout), home.lock(f"corpus-{name}", timeout=0):
        with store.read() as tx:
            # Never committed: a sweep that finds nothing gives nothing to publish.
            if not runs.mark_crashed(tx, name):
                return 0
        with store.write() as tx:
            claims.recover(tx, name, home.policy(name).intake.max_crashes)
            return len(runs.mark_crashed(tx, name))
    return 0


def due_work(home: Home, corpus: Corpus, blocks: BlockReader | None = None) -> DueWork:
    if not corpus.enabled:
        return DueWork(notes=["It is disabled."])
    name, policy = corpus.name, home.policy(corpus.name)
    stamper = Stamper(home, policy)
    sources = list_sources(home, policy, stamper, blocks)
    with Store(home).read() as tx:
        known, cursors, now = positions.stamps(tx, name), positions.cursors(tx, name), tx.now
        backlog = sweeps.backlog(tx, name)
        submitted = len(provider_batches.of_corpus(tx, name))
        over = backlog.unjudged > 0 and sweeps.core_is_over_budget(tx, name, policy.forgetting)
    grown = 0
    for number, url in sources.databases.items():
        with sources.trying(number), followed_table(url, policy.read, blocks, home.root) as table:
            grown += table.has_news(cursors.get(stamper.table(table.database)))
    backlog = backlog.but(
        changed_files=len(sources.changed(known)),
        grown_tables=grown,
        provider_batches=submitted,
        core_over_budget=over,
    )

    notes = list(sources.findings)
    if untried := [flow for flow in Pass if flow not in backlog.succeeded]:
        notes.append(f"Left alone until run by hand: {', '.join(untried)}.")
    if backlog.consolidation_held:
        notes.append("Consolidation waits for a person to settle its held plan.")
    return DueWork(schedule.orders(backlog, policy.schedule, now), notes)
