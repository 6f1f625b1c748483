"""What a stage made of each conversation, kept until the conversation is curated."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from memtend.schemas.summary import Candidates, Failure, Summary
from memtend.store.database import Transaction

Draft = TypeVar("Draft", Summary, Candidates)

_STAGES = {Summary: "summarize", Candidates: "curate"}


def load(
    tx: Transaction, kind: type[Draft], versions: Mapping[str, str]
) -> dict[str, Draft | Failure]:
    """The drafts of these conversations, in their order, unless made from another version."""
    rows = tx.rows(
        """SELECT key, failed, body FROM store.drafts
           WHERE stage = $stage AND version IN (SELECT unnest($versions::VARCHAR[]))""",
        stage=_STAGES[kind],
        versions=list(versions.values()),
    )
    found: dict[str, Draft | Failure] = {
        key: Failure.model_validate_json(body) if failed else kind.model_validate_json(body)
        for key, failed, body in rows
    }
    return {key: found[key] for key in versions if key in found}


def save(
    tx: Transaction,
    corpus: str,
    kind: type[Draft],
    drafts: Sequence[Draft | Failure],
    versions: Mapping[str, str],
) -> None:
    rows = [
        {
            "key": draft.key,
            "version": versions[draft.key],
            "failed": isinstance(draft, Failure),
            "body": draft.model_dump_json(exclude_defaults=True),
        }
        for draft in drafts
    ]
    tx.insert("drafts", rows, corpus=corpus, stage=_STAGES[kind], stored_at=tx.now)
