from memtend.stages import extract as library
from memtend.stages.extract import Selection
from memtend.stages.run import Run
from memtend.tasks.stage import stage


@stage
def extract(run: Run, selection: Selection) -> None:
    """Read the sources, and store what is new in them, redacted."""
    library.extract(run, selection)
