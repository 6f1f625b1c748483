"""A flow's hold on its corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect.runtime import flow_run

from memtend.home import Home
from memtend.schemas.run import Pass
from memtend.stages.erasing import finish_pending
from memtend.stages.publishing import publish_what_can_be
from memtend.stages.run import Run, running


@contextmanager
def corpus_slot(
    root: Path, corpus: str, flow: Pass, *, approve: bool, dry_run: bool
) -> Iterator[Run]:
    home = Home(root)
    finish_pending(home)
    try:
        with running(
            home, corpus, flow, approved=approve, dry=dry_run, prefect_run_id=flow_run.id
        ) as run:
            yield run
    except Exception:
        publish_what_can_be(home)
        raise
