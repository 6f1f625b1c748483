"""Which detectors a text needs at all. Most chat is plain words that none of them would mark."""

import re
from functools import cache

from memtend.privacy.detectors.labels import last_words
from memtend.privacy.lexicon import credential_words, cues, lexicon
from memtend.privacy.passage import Passage
from memtend.privacy.secrets.commands import HINTS
from memtend.privacy.secrets.forms import FIRST_WORDS
from memtend.privacy.secrets.mentions import triggers

_MARKS = re.compile(r"[@/\\]|at[\])]")


@cache
def _telling_words() -> frozenset[str]:
    """Every English word at which a detector starts to look."""
    secrets = HINTS | FIRST_WORDS | triggers() | credential_words("wallet")
    return secrets | last_words() | lexicon().could_open_name | cues("relative") | {"dot"}


def is_plain(passage: Passage) -> bool:
    """Whether it has only English words, and none that tells of anything private."""
    return (
        not passage.unusual
        and passage.vocabulary.isdisjoint(_telling_words())
        and not _MARKS.search(passage.text)
    )
