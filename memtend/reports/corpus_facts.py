"""All that reports need to know of a corpus, read in one short transaction."""

from dataclasses import dataclass

from memtend.errors import InputError, NotFoundError
from memtend.home import Home
from memtend.schemas.corpus import Corpus
from memtend.schemas.history import History
from memtend.schemas.recall import Recalled
from memtend.store.database import Store
from memtend.store.queries import activity
from memtend.store.tables import corpora, memories


@dataclass(frozen=True)
class CorpusFacts:
    corpus: Corpus
    history: History
    # By subject; None stands for everyone.
    tokens: dict[str | None, int]

    @property
    def tokens_for_one_reader(self) -> int:
        own = (tokens for subject, tokens in self.tokens.items() if subject is not None)
        return self.tokens.get(None, 0) + max(own, default=0)

    @property
    def construction_usd(self) -> float | None:
        days = self.history.days
        return None if any(day.unpriced_calls for day in days) else sum(day.usd for day in days)


def corpus_names(home: Home) -> list[str]:
    with Store(home).read() as tx:
        return [corpus.name for corpus in corpora.every(tx)]


def facts_of(home: Home, name: str | None) -> CorpusFacts:
    """Of the named corpus, or of the only one."""
    name = name or _only(corpus_names(home))
    # The store, and not the analysts' copy, which lacks the recalls made since the last flow.
    with Store(home).read() as tx:
        corpus = corpora.get(tx, name)
        return CorpusFacts(
            corpus, activity.of_corpus(tx, name), memories.tokens_by_subject(tx, name)
        )


def active_memories(home: Home, name: str) -> list[Recalled]:
    with Store(home).read() as tx:
        return memories.standing(tx, name)


def _only(names: list[str]) -> str:
    if not names:
        raise NotFoundError("There is no corpus yet. `memtend run` makes one.")
    if names[1:]:
        raise InputError(f"Choose a corpus with --corpus: {', '.join(names)}.")
    return names[0]
