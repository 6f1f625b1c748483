"""Redact a group of texts together: learn from all of them, then replace in each."""

from collections.abc import Callable

from memtend.privacy.detector import Detector, read
from memtend.privacy.fields import Field
from memtend.privacy.known import Placeholders, occurrences
from memtend.privacy.passage import Kind, Passage, Span, without_overlaps

# Taking a value out changes its neighbours' context, so what changed is read again. Ordinary
# text settles in two rounds; the limit keeps contrived text linear.
_MAX_ROUNDS = 6
_REMOVED = "REMOVED"  # A hash does not tell what kind of value it was.

# A text, what its key says that it is, and what it replies to. Equal ones are read once.
_Item = tuple[str, Kind | None, frozenset[Kind]]


class Rewriter:
    """For one conversation or one statement."""

    def __init__(
        self,
        detector: Detector,
        placeholders: Placeholders,
        was_removed: Callable[[str], bool] | None = None,
    ) -> None:
        self._detector = detector
        self._placeholders = placeholders
        self._was_removed = was_removed

    def run(self, fields: list[tuple[Field, frozenset[Kind]]]) -> list[str]:
        texts: dict[_Item, str] = {
            (leaf.text, leaf.kind, asked): leaf.text
            for field, asked in fields
            for leaf in field.leaves()
        }
        if not self._settle(texts):
            return [field.text for field, _ in fields]

        def rewritten(field: Field, asked: frozenset[Kind]) -> str:
            return field.rewritten(lambda leaf: texts[leaf.text, leaf.kind, asked])

        return [rewritten(field, asked) for field, asked in fields]

    def _settle(self, texts: dict[_Item, str]) -> bool:
        """Rewrite `texts` in place until nothing more is found, and say whether anything was."""
        passages: dict[_Item, Passage] = {}
        unread, changed = list(texts), False
        for _ in range(_MAX_ROUNDS):
            found = {}
            learnt = len(self._placeholders.known)
            for item in unread:
                self._placeholders.reserve(texts[item])
                passages[item] = read(texts[item])
                found[item] = self._learn(passages[item], item)
            due = texts if len(self._placeholders.known) > learnt else unread
            unread = []
            for item in due:
                if spans := self._with_known(passages[item], found.get(item, [])):
                    texts[item] = _replace(texts[item], spans)
                    unread.append(item)
            if not unread:
                break
            changed = True
        return changed

    def _learn(self, passage: Passage, item: _Item) -> list[Span]:
        _, kind, asked = item
        return [self._named(passage, span) for span in self._detector.find(passage, asked, kind)]

    def _named(self, passage: Passage, span: Span) -> Span:
        """The span with its placeholder in place of its kind."""
        placeholder = self._placeholders.name(passage.text[span.start : span.end], span)
        return Span(span.start, span.end, placeholder)

    def _with_known(self, passage: Passage, found: list[Span]) -> list[Span]:
        again = []
        if known := self._placeholders.known:
            for start, end, key in occurrences(passage, known.__contains__):
                again.append(Span(start, end, known[key]))
        if self._was_removed:
            for start, end, _ in occurrences(passage, self._was_removed):
                again.append(self._named(passage, Span(start, end, _REMOVED)))
        if not again:
            return found
        return without_overlaps(found + self._detector.not_allowed(passage, again))


def _replace(text: str, spans: list[Span]) -> str:
    pieces, reached = [], 0
    for span in spans:
        pieces += text[reached : span.start], span.kind
        reached = span.end
    return "".join(pieces) + text[reached:]
