"""How far a corpus's sources have been read: a stamp for each file, a cursor for each table."""

from collections.abc import Collection, Mapping

from memtend.schemas.reading import Position
from memtend.store.database import Transaction


def stamps(tx: Transaction, corpus: str) -> set[str]:
    query = "SELECT stamp FROM store.source_files WHERE corpus = $corpus"
    return set(tx.column(query, corpus=corpus))


def replace_stamps(
    tx: Transaction, corpus: str, by_source: Mapping[str, Collection[str]], *, of_settings: bool
) -> None:
    """Format 1 recorded no source, as it stamped only those of the settings."""
    tx.execute(
        """DELETE FROM store.source_files WHERE corpus = $corpus
           AND coalesce(list_contains($sources::VARCHAR[], source), $of_settings)""",
        corpus=corpus,
        sources=list(by_source),
        of_settings=of_settings,
    )
    rows = [{"source": key, "stamp": stamp} for key, each in by_source.items() for stamp in each]
    tx.insert("source_files", rows, corpus=corpus)


def cursors(tx: Transaction, corpus: str) -> dict[str, Position]:
    query = "SELECT source, reached, recent_rows FROM store.source_cursors WHERE corpus = $corpus"
    return {
        source: Position(reached=reached, recent_rows=recent_rows)
        for source, reached, recent_rows in tx.rows(query, corpus=corpus)
    }


def move_cursor(tx: Transaction, corpus: str, source: str, position: Position) -> None:
    tx.execute(
        "DELETE FROM store.source_cursors WHERE corpus = $corpus AND source = $source",
        corpus=corpus,
        source=source,
    )
    tx.insert("source_cursors", [position], corpus=corpus, source=source)
