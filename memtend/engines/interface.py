"""What the pipeline asks of an engine."""

from collections.abc import Sequence
from typing import Protocol

from memtend.engines.call_budget import CallBudget
from memtend.schemas.summary import Candidates, Failure, Summary, Transcript
from memtend.schemas.verdict import JudgeBatch, Judgement


class Engine(Protocol):
    """Stateless and picklable, so that it can run on a worker that never opens the store.

    Each method answers with one result for each item, under the item's key. An item gets
    none while a request about it is among the budget's `orders`.
    """

    @property
    def group_size(self) -> int:
        """How many items to work on before what they cost is committed."""

    def summarize(
        self, transcripts: Sequence[Transcript], budget: CallBudget
    ) -> Sequence[Summary | Failure]: ...

    def curate(
        self, summaries: Sequence[Summary], budget: CallBudget
    ) -> Sequence[Candidates | Failure]: ...

    def judge(self, batches: Sequence[JudgeBatch], budget: CallBudget) -> Sequence[Judgement]: ...
