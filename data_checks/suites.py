"""The suites, over the columns of `rows.py`.

An expectation that fails stops the run, unless its severity is WARNING. Its description is what
operators read, so no two of a suite may share one.
"""

from collections.abc import Callable

import great_expectations.expectations as gxe
from great_expectations.expectations import Expectation
from great_expectations.expectations.metadata_types import FailureSeverity
from great_expectations.expectations.row_conditions import Column

from memtend.data_checks.rows import Table
from memtend.schemas.memory import MAX_MEMORY_CHARS


def extracted_batch() -> list[Expectation]:
    return [
        gxe.ExpectColumnValuesToBeUnique(description="each conversation comes once", column="key"),
        gxe.ExpectColumnValuesToBeBetween(
            description="each conversation has new messages", column="messages", min_value=1
        ),
        gxe.ExpectColumnValuesToBeNull(
            description="a shared corpus stores no subject",
            column="stored_subject_hash",
            row_condition=Column("privacy") == "shared",
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="a personal corpus stores the subject that erasure goes by",
            column_A="stored_subject_hash",
            column_B="subject_hash",
            row_condition=Column("privacy") == "personal",
        ),
        gxe.ExpectColumnValuesToNotBeNull(
            description="conversations name a subject, for erasure",
            column="subject_hash",
            severity=FailureSeverity.WARNING,
        ),
        gxe.ExpectColumnValuesToBeBetween(
            description="none is dated in the future",
            column="days_ahead",
            max_value=1,
            severity=FailureSeverity.WARNING,
        ),
    ]


def planned_state() -> list[Expectation]:
    return [
        *_every_memory(),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="no memory holds a private string",
            column_A="new_text",
            column_B="new_text_redacted",
        ),
        *_protection_is_kept(),
        gxe.ExpectColumnValueLengthsToBeBetween(
            description="new texts are one statement", column="new_text", max_value=MAX_MEMORY_CHARS
        ),
        gxe.ExpectColumnValueLengthsToBeBetween(
            description="new texts are brief",
            column="new_text",
            max_value=300,
            mostly=0.8,
            severity=FailureSeverity.WARNING,
        ),
    ]


def stored_memories() -> list[Expectation]:
    return [
        *_every_memory(),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="no memory holds a private string",
            column_A="text",
            column_B="text_redacted",
        ),
        gxe.ExpectColumnValuesToBeInSet(
            description="no project or tag holds a private string",
            column="has_a_private_label",
            value_set=[False],
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="the audit log replays to each memory",
            column_A="digest",
            column_B="audited_digest",
            ignore_row_if="either_value_is_missing",
        ),
    ]


def audit_history() -> list[Expectation]:
    return [
        gxe.ExpectColumnPairValuesToBeEqual(
            description="what is gone was removed on the record",
            column_A="rows_stored",
            column_B="rows_by_the_log",
        ),
        *_protection_is_kept(),
    ]


def review_queue() -> list[Expectation]:
    never_dropped = {
        "conflict": "a conflict is open while both sides stand, unless a person kept both",
        "admission": "every proposed memory waits for an answer",
        "held_plan": "every held plan waits for an answer",
    }
    return [
        gxe.ExpectColumnValuesToBeInSet(
            description="what an open review asks about is still there",
            column="is_open_in_vain",
            value_set=[False],
        ),
        gxe.ExpectColumnValuesToBeBetween(
            description="no question is open twice", column="open_reviews", max_value=1
        ),
        *(
            gxe.ExpectColumnValuesToBeInSet(
                description=description,
                column="is_dropped",
                value_set=[False],
                row_condition=Column("kind") == kind,
            )
            for kind, description in never_dropped.items()
        ),
    ]


def _every_memory() -> list[Expectation]:
    return [
        gxe.ExpectColumnValuesToBeUnique(description="memory ids are unique", column="id"),
        gxe.ExpectColumnValuesToBeInSet(
            description="no memory seems to hold a credential",
            column="seems_a_credential",
            value_set=[False],
        ),
        gxe.ExpectColumnValuesToBeBetween(
            description="learnt memories have sources",
            column="sources",
            min_value=1,
            row_condition=Column("source") == "pipeline",
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="memories keep to their corpus",
            column_A="corpus",
            column_B="checked_corpus",
        ),
        gxe.ExpectColumnValuesToBeNull(
            description="shared memories have no subject",
            column="subject_hash",
            row_condition=Column("privacy") == "shared",
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="a subject's memories cite that subject alone",
            column_A="subject_hash",
            column_B="cited_subject_hashes",
            ignore_row_if="either_value_is_missing",
        ),
    ]


def _protection_is_kept() -> list[Expectation]:
    by_a_run = Column("made_by") == "pipeline"
    was_protected = by_a_run & (Column("protected_before") == True)  # noqa: E712 - a GX condition
    return [
        gxe.ExpectColumnPairValuesToBeEqual(
            description="no run removes a protected memory, or protects another",
            column_A="protected_after",
            column_B="protected_before",
            row_condition=by_a_run,
        ),
        gxe.ExpectColumnPairValuesToBeEqual(
            description="no run rewords a protected memory",
            column_A="text_after",
            column_B="text_before",
            row_condition=was_protected,
        ),
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            description="no run demotes a protected memory",
            column_A="priority_rank_after",
            column_B="priority_rank_before",
            or_equal=True,
            row_condition=was_protected,
        ),
    ]


SUITES: dict[Table, Callable[[], list[Expectation]]] = {
    Table.BATCH: extracted_batch,
    Table.PLAN: planned_state,
    Table.MEMORIES: stored_memories,
    Table.HISTORY: audit_history,
    Table.QUESTIONS: review_queue,
}
