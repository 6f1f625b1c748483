"""What a run would cost, without calling the model."""

from memtend.actions import manage_corpus
from memtend.engines.llm.estimate import estimate
from memtend.home import Home
from memtend.pipeline.extract.intake import ConversationIntake
from memtend.pipeline.extract.reading import Selection, read_paths
from memtend.schemas.corpus import Corpus
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.run import Estimate, Reading
from memtend.store.database import Store
from memtend.store.tables import claims, conversations


def estimate_run(
    home: Home, name: str, privacy: Privacy | None, selection: Selection, limit: int | None
) -> tuple[Estimate, Reading]:
    """Read into a scratch copy, and price what would then be due."""
    policy = home.policy(name)
    with Store.create(home).scratch_copy() as scratch:
        corpus, _ = manage_corpus.ensure(scratch, name, privacy)
        reading = read_paths(
            ConversationIntake(scratch, corpus, policy, redo=selection.redo), selection
        )
        return estimate_due(scratch, corpus, policy, limit), reading


def estimate_due(
    scratch: Store, corpus: Corpus, policy: Policy, limit: int | None = None
) -> Estimate:
    with scratch.read() as tx:
        due, size = claims.due(tx, corpus.name)[:limit], policy.intake.batch_size
        transcripts = (
            transcript
            for start in range(0, len(due), size)
            for transcript in conversations.transcripts(tx, due[start : start + size])
        )
        return estimate(transcripts, corpus.privacy, policy)
