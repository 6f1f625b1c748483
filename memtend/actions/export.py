"""Export: a corpus as a document to edit, or as records for `import`."""

from memtend.actions import document
from memtend.home import Home
from memtend.schemas.memory import MemoryRecord
from memtend.store.database import Store
from memtend.store.tables import audit, corpora, memories


def as_markdown(home: Home, corpus: str) -> str:
    """The standing memories. Proposed ones belong to the review queue."""
    with Store(home).read() as tx:
        corpora.get(tx, corpus)
        stored, (seq, _) = memories.of_corpus(tx, corpus), audit.head(tx)
    active = [memory for memory in stored if memory.is_standing]
    return document.write(corpus, _stamp(home, corpus, seq), active)


def as_json_lines(home: Home, corpus: str) -> str:
    with Store(home).read() as tx:
        corpora.get(tx, corpus)
        stored = memories.of_corpus(tx, corpus)
    fields = set(MemoryRecord.model_fields)
    # A passage's hash means nothing in another home.
    left_out = {"citations": {"__all__": {"passages"}}}
    lines = (m.model_dump_json(include=fields, exclude=left_out, exclude_none=True) for m in stored)
    return "".join(f"{line}\n" for line in lines)


def exported_at(home: Home, corpus: str, stamp: str) -> int:
    """The last audit entry that a document with this stamp has seen."""
    seq = int(stamp.partition("-")[0])
    if stamp != _stamp(home, corpus, seq):
        raise document.DocumentError(
            f"It was not exported from {corpus} in this home. Check --corpus and --home."
        )
    return seq


def _stamp(home: Home, corpus: str, seq: int) -> str:
    return f"{seq}-{home.keyed('export', f'{corpus} {seq}')[:8]}"
