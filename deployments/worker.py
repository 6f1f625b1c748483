"""A process worker, as a child process: `python -m`, its work pool and its queue."""

import asyncio
import os
import signal
import sys
from contextlib import suppress

from memtend.deployments.processes import end_group, when_orphaned

# For runs to give back their claims and slots.
_GRACE_SECONDS = 20
# Each run is a process of some hundreds of megabytes. Four leave the sweep room on a small machine.
_RUNS_AT_ONCE = max(4, os.cpu_count() or 1)


def main(pool: str, queue: str) -> None:
    # A shell starts background jobs with SIGINT ignored, and the runs would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    when_orphaned(lambda: os.killpg(os.getpid(), signal.SIGINT), _GRACE_SECONDS)
    with suppress(KeyboardInterrupt):
        from prefect.workers.process import ProcessWorker

        asyncio.run(ProcessWorker(pool, work_queues=[queue], limit=_RUNS_AT_ONCE).start())
    end_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
