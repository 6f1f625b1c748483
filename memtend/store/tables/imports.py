"""Which records have been imported, whatever has become of their memories since."""

from collections.abc import Collection

from memtend.store.database import Transaction


def known(tx: Transaction, corpus: str, marks: Collection[str]) -> set[str]:
    query = """SELECT mark FROM store.imports
               WHERE corpus = $corpus AND mark IN (SELECT unnest($marks::VARCHAR[]))
                 AND run_id NOT IN (SELECT id FROM store.runs WHERE status = 'undone')"""
    return set(tx.column(query, corpus=corpus, marks=marks))


def record(tx: Transaction, corpus: str, run_id: str, marks: Collection[str]) -> None:
    tx.insert("imports", [{"mark": mark} for mark in marks], corpus=corpus, run_id=run_id)
