"""Creating, enabling and disabling a corpus."""

from memtend.actions.manual_run import ManualRun
from memtend.errors import InputError
from memtend.home import Home, checked_name
from memtend.schemas.corpus import Corpus, EngineChoice
from memtend.schemas.policy import Privacy
from memtend.store.database import Store
from memtend.store.tables import corpora


def ensure(store: Store, name: str, privacy: Privacy | None) -> tuple[Corpus, bool]:
    """The corpus, and whether this call created it."""
    engine = EngineChoice.of(store.home.policy(checked_name(name)))
    with store.write(published=False) as tx:
        if existing := corpora.find(tx, name):
            require_privacy(existing, privacy)
            return existing, False
        corpus = Corpus(
            name=name,
            privacy=privacy or Privacy.SHARED,
            engine=engine,
            created_at=tx.now,
            follows_by_default=privacy is Privacy.PERSONAL,
        )
        corpora.save(tx, corpus)
    return corpus, True


def require_privacy(corpus: Corpus, privacy: Privacy | None) -> None:
    if privacy not in (None, corpus.privacy):
        raise InputError(
            f"{corpus.name} is a {corpus.privacy} corpus, and that is fixed. Leave out the "
            "privacy, or choose another name."
        )


def switch(
    home: Home, name: str, actor: str, *, enabled: bool, engine: EngineChoice | None = None
) -> Corpus:
    """Turn a corpus on or off. Giving an engine confirms it as the one that reads its text."""
    with Store(home).write() as tx:
        before = corpora.get(tx, name)
        corpus = before.but(enabled=enabled, engine=engine or before.engine)
        corpora.save(tx, corpus)
        if corpus != before:
            ManualRun(name, "enable" if enabled else "disable", actor).start(tx)
        if not enabled:
            tx.withdraw_corpus(name)
    return corpus
