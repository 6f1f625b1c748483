"""What the pipeline asks of an engine."""

from collections.abc import Sequence
from typing import Protocol

from memtend.engines.tab import Tab
from memtend.schemas.summary import Failure, Harvest, Summary, Transcript
from memtend.schemas.verdict import Docket, Judgement


class Engine(Protocol):
    """Stateless and picklable, so that it can run on a worker that never opens the store.

    Each method answers with one result for each item, under the item's key.
    """

    @property
    def group_size(self) -> int:
        """How many items to work on before what they cost is committed."""

    def summarize(
        self, transcripts: Sequence[Transcript], tab: Tab
    ) -> Sequence[Summary | Failure]: ...

    def curate(self, summaries: Sequence[Summary], tab: Tab) -> Sequence[Harvest | Failure]: ...

    def judge(self, dockets: Sequence[Docket], tab: Tab) -> Sequence[Judgement | Failure]: ...
