"""Every way of finding a secret, as one detector."""

from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan, Span
from memtend.privacy.secrets.commands import placed
from memtend.privacy.secrets.forms import formed
from memtend.privacy.secrets.mentions import Mention, mentions
from memtend.privacy.secrets.pairs import assigned, is_passed_on
from memtend.privacy.secrets.prose import told
from memtend.privacy.secrets.tables import tabled
from memtend.privacy.secrets.unnamed import unnamed

_CROWD, _CROWDED_CHARS = 6, 60


def secrets(passage: Passage) -> list[PrivateSpan]:
    text = passage.text
    delimited = list(placed(passage))
    spans = [*formed(passage), *unnamed(passage)]
    if found := mentions(passage):
        delimited += tabled(text)
        in_prose: list[Span] = []
        reached = 0
        for at, mention in enumerate(found):
            if mention.start < reached or is_passed_on(text, mention):
                continue
            # Where a key has its value, the values around it are other keys'.
            if value := assigned(text, mention):
                delimited.append(value)
                reached = value[1]
            elif not _is_crowded(found, at):
                in_prose += told(passage, mention)
        spans += _apart_from(delimited, in_prose, len(text))
    spans += delimited
    return [PrivateSpan(*span, PrivateKind.SECRET) for span in spans] if spans else []


def _is_crowded(found: list[Mention], at: int) -> bool:
    """Neighbours read the same words, so in a crowd only some need to, which bounds the time."""
    crowd = found[max(at - _CROWD // 2, 0) : at + _CROWD // 2 + 1]
    is_dense = len(crowd) > _CROWD and crowd[-1].start - crowd[0].start < _CROWDED_CHARS
    return is_dense and at % _CROWD > 0


def _apart_from(delimited: list[Span], in_prose: list[Span], length: int) -> list[Span]:
    """Prose is cut at spaces, so it would take the host or the tag beside a value as well."""
    if not (delimited and in_prose):
        return in_prose
    taken = bytearray(length)
    for start, end in delimited:
        taken[start:end] = b"\1" * (end - start)
    return [(start, end) for start, end in in_prose if not any(taken[start:end])]
