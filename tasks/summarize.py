from memtend.schemas.summary import Summary
from memtend.stages import distil
from memtend.stages.extract import Batch
from memtend.stages.run import Run
from memtend.tasks.stage import stage


@stage
def summarize(run: Run, batch: Batch) -> list[Summary]:
    """Summarize each conversation of a batch, in lines that cite their messages."""
    return distil.summarize(run, batch)
