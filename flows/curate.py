"""The whole pipeline, from conversation logs to published memories."""

from datetime import datetime

from prefect import flow
from pydantic import SecretStr

from memtend.flows.parameters import Approve, DryRun, HomePath
from memtend.flows.slot import corpus_slot
from memtend.schemas.corpus import CorpusName
from memtend.schemas.intake import Redo
from memtend.schemas.reading import ReadOptions
from memtend.schemas.run import Pass, RunSummary
from memtend.stages.extract import Selection, due_batches
from memtend.tasks.apply import apply
from memtend.tasks.check import check, check_batch
from memtend.tasks.curate import curate
from memtend.tasks.extract import extract
from memtend.tasks.forget import forget
from memtend.tasks.judge import judge
from memtend.tasks.publish import publish
from memtend.tasks.stage import withholding
from memtend.tasks.summarize import summarize


@flow(name="curate-corpus", flow_run_name="curate-{corpus}", persist_result=False)
@withholding()
def curate_corpus(
    home: HomePath,
    corpus: CorpusName,
    sources: tuple[str, ...] = (),
    read: ReadOptions | None = None,
    subject: SecretStr | None = None,
    since: datetime | None = None,
    limit: int | None = None,
    redo: Redo | None = None,
    approve: Approve = False,
    dry_run: DryRun = False,
) -> RunSummary:
    """Learn from the conversations that are due, then enforce the forgetting policy."""
    with corpus_slot(home, corpus, Pass.CURATE, approve=approve, dry_run=dry_run) as run:
        owner = subject.get_secret_value() if subject else None
        extract(run, Selection(sources, read or run.policy.read, owner, since, redo))
        with run.until_spend_cap():
            for batch in due_batches(run, limit):
                with run.unless_overtaken():
                    summaries = summarize(run, check_batch(run, batch))
                    harvests = curate(run, batch, summaries)
                    apply(run, check(run, judge(run, batch, summaries, harvests)))
        with run.unless_overtaken():
            for proposal in forget(run):
                apply(run, check(run, proposal))
    return publish(run)
