"""The same text, pasted by several people, is one piece of evidence."""

from collections.abc import Iterable

from memtend.schemas.memory import Citation


def originals(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """Without those that give, word for word, a passage that someone else gave earlier."""
    first_said_by: dict[str, str | None] = {}
    kept = []
    for citation in citations:
        speaker = citation.subject_hash
        if all(first_said_by.get(passage, speaker) == speaker for passage in citation.passages):
            first_said_by.update(dict.fromkeys(citation.passages, speaker))
            kept.append(citation)
    return tuple(kept)


def without_copies(citations: tuple[Citation, ...]) -> tuple[Citation, ...]:
    """A copy that shaped the wording stays, as erasure goes by it."""
    own = set(originals(citations))
    return tuple(citation for citation in citations if citation.worded or citation in own)
