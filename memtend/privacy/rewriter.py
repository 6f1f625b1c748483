"""Redact a group of texts together: learn from all of them, then replace in each."""

from memtend.privacy.detector import Detector, read
from memtend.privacy.fields import Field
from memtend.privacy.known import Fingerprints, Placeholders, occurrences
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan, without_overlaps
from memtend.schemas.conversation import PLACEHOLDER

# Taking a value out changes its neighbours' context, so what changed is read again. Ordinary
# text settles in two rounds; the limit keeps contrived text linear.
_MAX_ROUNDS = 6
_REACH = 80  # characters of context that can change a finding
_REMOVED = "REMOVED"  # A hash does not tell what kind of value it was.

# A text, what its key says that it is, and what it replies to. Equal ones are read once.
_Item = tuple[str, PrivateKind | None, frozenset[PrivateKind]]


class Rewriter:
    """For one conversation or one statement."""

    def __init__(
        self,
        detector: Detector,
        placeholders: Placeholders,
        removed: Fingerprints | None = None,
    ) -> None:
        self._detector = detector
        self._placeholders = placeholders
        self._removed = removed

    def run(self, fields: list[tuple[Field, frozenset[PrivateKind]]]) -> list[str]:
        texts: dict[_Item, str] = {
            (leaf.text, leaf.kind, asked): leaf.text
            for field, asked in fields
            for leaf in field.leaves()
        }
        if not self._settle(texts):
            return [field.text for field, _ in fields]

        def rewritten(field: Field, asked: frozenset[PrivateKind]) -> str:
            if field.parts is None:
                return texts[field.text, field.kind, asked]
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
                passage = passages[item] = read(texts[item])
                _, kind, asked = item
                if spans := self._detector.find(passage, asked, kind):
                    found[item] = [self._named(passage, span) for span in spans]
            due = texts if len(self._placeholders.known) > learnt else unread
            unread = []
            for item in due:
                passage = passages.get(item) or passages.setdefault(item, read(texts[item]))
                if spans := self._with_known(passage, found.get(item, [])):
                    texts[item] = _replace(texts[item], spans)
                    changed = True
                    del passages[item]
                    if not self._is_settled(texts[item], item):
                        unread.append(item)
            if not unread:
                break
        return changed

    def _is_settled(self, text: str, item: _Item) -> bool:
        """In a long text, it is enough to read around the placeholders."""
        _, kind, asked = item
        if len(text) < 4 * _REACH:
            return False
        around = without_overlaps(
            PrivateSpan(max(found.start() - _REACH, 0), found.end() + _REACH, "")
            for found in PLACEHOLDER.finditer(text)
        )
        excerpts = [_whole_words(text, span) for span in around]
        return not self._detector.find(read("\n".join(excerpts)), asked, kind)

    def _named(self, passage: Passage, span: PrivateSpan) -> PrivateSpan:
        """The span with its placeholder in place of its kind."""
        placeholder = self._placeholders.name(passage.text[span.start : span.end], span)
        return PrivateSpan(span.start, span.end, placeholder)

    def _with_known(self, passage: Passage, found: list[PrivateSpan]) -> list[PrivateSpan]:
        again = []
        known, openers = self._placeholders.known, self._placeholders.openers
        if not openers.isdisjoint(passage.vocabulary):
            for start, end, key in occurrences(passage, openers, known):
                again.append(PrivateSpan(start, end, known[key]))
        if removed := self._removed:
            for start, end, _ in occurrences(passage, removed.openers(passage), removed):
                again.append(self._named(passage, PrivateSpan(start, end, _REMOVED)))
        if not again:
            return found
        return without_overlaps(found + self._detector.not_allowed(passage, again))


def _whole_words(text: str, span: PrivateSpan) -> str:
    start = max(text.rfind(" ", max(span.start - _REACH, 0), span.start), span.start - _REACH, 0)
    end = text.find(" ", span.end, span.end + _REACH)
    return text[start : end if end > 0 else span.end + _REACH]


def _replace(text: str, spans: list[PrivateSpan]) -> str:
    pieces: list[str] = []
    reached = 0
    for span in spans:
        pieces += text[reached : span.start], span.kind
        reached = span.end
    return "".join(pieces) + text[reached:]
