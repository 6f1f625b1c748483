"""When a corpus may not be worked on."""

from memtend.errors import GateError
from memtend.schemas.corpus import Corpus, EngineChoice
from memtend.schemas.policy import Policy


def require_enabled(corpus: Corpus) -> None:
    if not corpus.enabled:
        raise GateError(f"{corpus.name} is disabled. Run `memtend corpus enable {corpus.name}`.")


def require_recorded_engine(corpus: Corpus, policy: Policy) -> None:
    """Text never goes to a new place, and quality never drops, by accident."""
    configured = EngineChoice.of(policy)
    if configured != corpus.engine:
        raise GateError(
            f"{corpus.name} is curated by the engine {corpus.engine}, but this process is set up "
            f"for {configured}. Restore the settings, or confirm the change with "
            f"`memtend corpus enable {corpus.name}`."
        )
