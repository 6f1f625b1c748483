"""A corpus: one memory with its own policy, lock and permissions."""

from typing import Annotated, Self

from pydantic import Field

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.policy import Policy, Privacy

CORPUS_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
CorpusName = Annotated[str, Field(pattern=f"^{CORPUS_NAME}$", description="The corpus's name.")]


class EngineChoice(Frozen):
    """What reads a corpus's text, and where."""

    model: str | None = None
    host: str | None = None
    local_models: bool = False

    @classmethod
    def of(cls, policy: Policy) -> Self:
        return cls(
            model=policy.model.name,
            host=policy.model.host if policy.model.name else None,
            local_models=policy.local_models,
        )

    def __str__(self) -> str:
        engine = f"llm ({self.model} at {self.host})" if self.model else "local"
        return f"{engine} with local models" if self.local_models else engine


class Corpus(Frozen):
    name: str
    privacy: Privacy
    engine: EngineChoice
    enabled: bool = True
    created_at: UtcTime
    # What `consolidation.changes` means when it is not set.
    follows_by_default: bool = False

    def follows_changes(self, policy: Policy) -> bool:
        chosen = policy.consolidation.changes
        return chosen == "follow" if chosen else self.follows_by_default

    @property
    def statement(self) -> str:
        """What is stored and who receives text, in plain words."""
        removed = "secrets, payment and government numbers and contact details"
        if self.privacy is Privacy.SHARED:
            removed += ", and of names, usernames, user ids and birth dates"
            kept = "Subjects are kept only as keyed hashes, for erasure."
        else:
            kept = "Names are kept, and each memory carries its subject's id."
        host = self.engine.host
        sent = f"Redacted text is sent to {host}." if host else "No text leaves this machine."
        return (
            f"{self.name} is a {self.privacy} corpus. It stores memories, summaries, an audit log "
            "and conversations until they are curated (longer only if forgetting.transcript_days "
            f"is set), all after redaction of {removed}. "
            f"{kept} {sent}"
        )
