"""For each line `SEED N` on its input, forks a writer that is killed at its Nth file operation."""

import os
import random
import signal
import sys
from importlib import import_module
from itertools import count

SUBJECTS = ("ada", "bo", "cy")


def write_until_killed(root, seed, last):
    from memtend import Client
    from memtend.home import Home
    from memtend.pipeline.publish import compact
    from memtend.publish import compaction

    operations = count(1)

    def die_in_time(event, arguments):
        if event in ("os.rename", "os.remove") and next(operations) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    compaction._FAN_IN = 3
    sys.addaudithook(die_in_time)
    chance, client = random.Random(seed), Client(root)
    for number in count():
        scope = {"corpus": "people", "subject": chance.choice(SUBJECTS)}
        text = f"My kettle number {seed} boils in {number} minutes."
        theirs, action = client.memories(**scope).memories, chance.random()
        if action < 0.55 or not theirs:
            client.remember(text, **scope)
        elif action < 0.75:
            client.update(chance.choice(theirs).id, text, **scope)
        elif action < 0.9:
            client.delete(chance.choice(theirs).id, **scope)
        else:
            compact(Home(root), tolerated=0)


if __name__ == "__main__":
    # Loaded once, before any fork, so that each writer starts at once.
    from memtend.models.embedding import embed
    from memtend.models.files import ENCODER

    embed(["start-up"], ENCODER)
    for module in ("pandas", "memtend.actions.live"):
        import_module(module)
    for line in sys.stdin:
        if not (child := os.fork()):
            try:
                write_until_killed(sys.argv[1], *map(int, line.split()))
            finally:
                sys.excepthook(*sys.exc_info())
                os._exit(1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
