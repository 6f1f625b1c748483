"""The audit log: a hash chain whose payloads can be removed without breaking it."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from memtend.schemas.plan import AuditEntry, Change, Operation, Plan
from memtend.store.database import Transaction

_CHAINED = (
    "seq",
    "recorded_at",
    "run_id",
    "corpus",
    "actor",
    "operation",
    "memory_id",
    "step",
    "memory_delta",
    "token_delta",
    "images_digest",
    "reason_digest",
)
_PAGE = 20_000

DROP_REASON = "reason_salt = NULL, reason = NULL, basis = NULL"
DROP_PAYLOAD = f"images_salt = NULL, before = NULL, after = NULL, {DROP_REASON}"

_ENTRIES = "SELECT * REPLACE (before::JSON AS before, after::JSON AS after) FROM store.audit"


def append(tx: Transaction, plan: Plan) -> dict[str, int]:
    """Record the plan's changes, and return each memory's first entry among them."""
    seq, link = head(tx)
    rows, first_entries = [], dict[str, int]()
    for step in plan.steps:
        first = seq + 1
        for change in () if step.refusal else step.changes:
            seq += 1
            row = _payload(change) | {
                "seq": seq,
                "step": first,
                "recorded_at": tx.now.replace(tzinfo=None),
                "run_id": step.run_id or plan.run_id,
                "corpus": plan.corpus,
                "actor": step.actor or plan.actor,
            }
            link = row["hash"] = _link(tx.home.key, link, row)
            rows.append(row)
            tx.written.entries.append((seq, link, change.memory.id))
            first_entries.setdefault(change.memory.id, seq)
    if rows:
        tx.insert("audit", rows)
        tx.execute("UPDATE store.state SET audit_seal = $seal", seal=tx.home.keyed("seal", link))
    return first_entries


def head(tx: Transaction) -> tuple[int, str]:
    last = tx.rows("SELECT seq, hash FROM store.audit ORDER BY seq DESC LIMIT 1")
    return (last[0][0], last[0][1]) if last else (0, "")


def changed_after(tx: Transaction, corpus: str, seq: int, limit: int) -> list[tuple[int, str, str]]:
    """The number, hash and memory of each of the corpus's next entries."""
    return tx.rows(
        """SELECT seq, hash, memory_id FROM store.audit WHERE seq > $seq AND corpus = $corpus
           ORDER BY seq LIMIT $limit""",
        seq=seq,
        corpus=corpus,
        limit=limit,
    )


def alters_recall_after(tx: Transaction, corpus: str, seq: int) -> bool:
    """A new suggestion does not."""
    query = """SELECT true FROM store.audit WHERE seq > $seq AND corpus = $corpus
               AND (operation <> 'create' OR (after ->> 'status') = 'active') LIMIT 1"""
    return bool(tx.value(query, seq=seq, corpus=corpus))


def of_run(tx: Transaction, run_id: str, limit: int | None = None) -> list[AuditEntry]:
    query = f"{_ENTRIES} WHERE run_id = $id ORDER BY seq LIMIT $limit"
    return tx.models(AuditEntry, query, id=run_id, limit=limit)


def of_request(tx: Transaction, run_id: str, moment: datetime) -> list[AuditEntry]:
    """The entries of a run that was one transaction, which its time finds quickly."""
    query = f"{_ENTRIES} WHERE recorded_at = $moment AND run_id = $id ORDER BY seq"
    return tx.models(AuditEntry, query, id=run_id, moment=moment)


def of_memory(tx: Transaction, memory_id: str) -> list[AuditEntry]:
    return tx.models(AuditEntry, f"{_ENTRIES} WHERE memory_id = $id ORDER BY seq", id=memory_id)


def latest_of_part(tx: Transaction, number: int, count: int) -> list[AuditEntry]:
    """The last entry of each memory that falls into this one of so many parts."""
    query = f"""{_ENTRIES} WHERE seq IN (
                    SELECT max(seq) FROM store.audit WHERE hash(memory_id) % $count = $number
                    GROUP BY memory_id)"""
    return tx.models(AuditEntry, query, number=number, count=count)


def first_break(tx: Transaction) -> str | None:
    """Where the log stops being what was written, if it does."""
    link = ""
    for expected, row in enumerate(_rows(tx), start=1):
        if row["seq"] != expected:
            return f"entry {expected} is missing"
        if row["hash"] != _link(tx.home.key, link, row) or not _payload_is_intact(row):
            return f"entry {expected} was altered"
        link = row["hash"]
    seal = tx.value("SELECT audit_seal FROM store.state")
    if seal != (tx.home.keyed("seal", link) if link else None):
        return "entries are missing from the end"
    return None


def _rows(tx: Transaction) -> Iterator[dict[str, Any]]:
    cursor = tx.connection.execute("FROM store.audit ORDER BY seq")
    names = [column[0] for column in cursor.description]
    while page := cursor.fetchmany(_PAGE):
        yield from (dict(zip(names, row, strict=True)) for row in page)


def _payload(change: Change) -> dict[str, Any]:
    old, new = change.before, change.after
    before = old.model_dump_json() if old and change.operation is not Operation.ERASE else None
    after = new.model_dump_json() if new else None
    images_salt, reason_salt = secrets.token_hex(12), secrets.token_hex(12)
    return {
        "operation": change.operation,
        "memory_id": change.memory.id,
        "memory_delta": bool(new) - bool(old),
        "token_delta": (new.tokens if new else 0) - (old.tokens if old else 0),
        "images_salt": images_salt,
        "before": before,
        "after": after,
        "images_digest": _digest(images_salt, before, after),
        "reason_salt": reason_salt,
        "reason": change.reason,
        "reason_digest": _digest(reason_salt, change.reason),
        "basis": change.basis,
    }


def _payload_is_intact(row: Mapping[str, Any]) -> bool:
    images = (row["images_salt"], row["before"], row["after"])
    reason = (row["reason_salt"], row["reason"])
    return all(
        all(part is None for part in parts) or _digest(*parts) == digest
        for parts, digest in ((images, row["images_digest"]), (reason, row["reason_digest"]))
    )


def _digest(*parts: str | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _link(key: bytes, previous: str, row: Mapping[str, Any]) -> str:
    # Keyed, so that someone who can write the file but not read the key cannot mend the chain.
    header = json.dumps([previous, *(str(row[name]) for name in _CHAINED)])
    return hmac.digest(key, header.encode(), "sha256").hex()
