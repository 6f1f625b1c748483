"""Creating, enabling and disabling a corpus."""

from memtend.errors import GateError, InputError
from memtend.home import Home, checked_name
from memtend.privacy.redactor import Redactor
from memtend.schemas.corpus import Corpus, EngineChoice
from memtend.schemas.policy import Policy, Privacy
from memtend.warehouse import corpora
from memtend.warehouse.store import Store


def ensure(store: Store, name: str, privacy: Privacy | None) -> tuple[Corpus, bool]:
    """The corpus, and whether this call created it."""
    engine = EngineChoice.of(store.home.policy(checked_name(name)))
    with store.write(published=False) as tx:
        if existing := corpora.find(tx, name):
            if privacy not in (None, existing.privacy):
                raise InputError(
                    f"{name} is a {existing.privacy} corpus, and that is fixed. Leave out "
                    "--privacy, or choose another name."
                )
            return existing, False
        corpus = Corpus(
            name=name, privacy=privacy or Privacy.SHARED, engine=engine, created_at=tx.now
        )
        corpora.save(tx, corpus)
    return corpus, True


def switch(home: Home, name: str, *, enabled: bool, engine: EngineChoice | None = None) -> Corpus:
    """Turn a corpus on or off. Giving an engine confirms it as the one that reads its text."""
    with Store(home).write() as tx:
        corpus = corpora.get(tx, name)
        corpus = corpus.but(enabled=enabled, engine=engine or corpus.engine)
        corpora.save(tx, corpus)
    return corpus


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


def redactor_for(home: Home, corpus: Corpus, policy: Policy) -> Redactor:
    # The corpus decides about the name model, so that no way in redacts less than another.
    return Redactor(
        corpus.privacy, policy.redaction, home.key, local_models=corpus.engine.local_models
    )
