import json

import pytest

from memtend.store.database import Store


@pytest.fixture
def handed_over(memtend):
    """The messages of each conversation that waits to be curated."""

    def handed_over():
        with Store(memtend.home).read() as tx:
            bodies = tx.column("SELECT body FROM store.transcripts")
        return [json.loads(body)["conversation"] for body in bodies]

    return handed_over
