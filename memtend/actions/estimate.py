"""What a run would cost, without calling the model."""

from memtend.actions import manage_corpus
from memtend.engines.llm.estimate import estimate
from memtend.home import Home
from memtend.pipeline.extract.reading import Selection, read_into
from memtend.schemas.corpus import Corpus
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.run import Estimate, Reading
from memtend.sources.connectors.urls import BlockReader
from memtend.store.database import Store
from memtend.store.tables import claims, conversations


def estimate_run(
    home: Home,
    name: str,
    privacy: Privacy | None,
    selection: Selection,
    limit: int | None,
    blocks: BlockReader | None = None,
) -> tuple[Estimate, Reading, list[str]]:
    """Read into a scratch copy, and price what would then be due. The findings come last."""
    policy = home.policy(name)
    with Store.create(home).scratch_copy() as scratch:
        corpus, _ = manage_corpus.ensure(scratch, name, privacy)
        reading, findings = read_into(scratch, corpus, policy, selection, blocks)
        return estimate_due(scratch, corpus, policy, limit), reading, findings


def estimate_due(
    scratch: Store, corpus: Corpus, policy: Policy, limit: int | None = None
) -> Estimate:
    with scratch.read() as tx:
        conversations.make_undated_due(tx, corpus.name)
        due, size = claims.due(tx, corpus.name)[:limit], policy.intake.batch_size
        transcripts = (
            transcript
            for start in range(0, len(due), size)
            for transcript in conversations.transcripts(tx, due[start : start + size])
        )
        return estimate(transcripts, corpus.privacy, policy)
