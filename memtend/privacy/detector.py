"""Every detector that a corpus's privacy level and its owner's rules call for, as one."""

import re
from bisect import bisect_right

from memtend.privacy.detectors.addresses import addresses
from memtend.privacy.detectors.answers import answers
from memtend.privacy.detectors.identifiers import identifiers
from memtend.privacy.detectors.labels import labelled
from memtend.privacy.detectors.names import names
from memtend.privacy.detectors.numbers import numbers
from memtend.privacy.detectors.online import emails, ip_addresses, usernames
from memtend.privacy.detectors.recognizer import recognized_names
from memtend.privacy.passage import (
    HIDDEN,
    KEPT_IF_PERSONAL,
    Passage,
    PrivateKind,
    PrivateSpan,
    hide,
    without_overlaps,
)
from memtend.privacy.screen import is_plain
from memtend.privacy.secrets.detector import secrets
from memtend.schemas.conversation import PLACEHOLDER
from memtend.schemas.policy import Privacy, Redaction

# Full-width forms, and the spaces and hyphens of typesetting. One for one, so offsets hold.
_PLAIN = {
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u3000\xa0\u2007\u2009\u202f"), " "),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2212"), "-"),
}
_PLAIN_IN_A_PATTERN = {code: re.escape(plain) for code, plain in _PLAIN.items()}
_NOT_PLAIN = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_ESCAPED_SPACE = re.compile(r"\\(?<!\\\\)[nrt]")
_VISIBLE = re.compile(rf"[^{HIDDEN}\s](?:[^{HIDDEN}]*[^{HIDDEN}\s])?")


def read(text: str) -> Passage:
    """The text as detectors see it: in plain characters, and without its placeholders."""
    if not text.isascii() and _NOT_PLAIN.search(text):
        text = text.translate(_PLAIN)
    if "\\" in text and '":' in text:  # JSON that is cut short or quoted, so was not decoded
        text = _ESCAPED_SPACE.sub(" \n", text)
    return Passage(hide(PLACEHOLDER, text) if "[" in text else text)


class Detector:
    def __init__(self, privacy: Privacy, rules: Redaction, *, local_models: bool) -> None:
        self.keeps_names = privacy is Privacy.PERSONAL
        self._uses_model = local_models and not self.keeps_names
        self._patterns = [
            (_kind(label), re.compile(pattern.translate(_PLAIN_IN_A_PATTERN)))
            for label, pattern in rules.patterns.items()
        ]
        allowed = sorted(filter(str.strip, rules.allow), key=len, reverse=True)
        either = "|".join(re.escape(each.translate(_PLAIN)) for each in allowed)
        self._allowed = re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.I) if allowed else None

    def find(
        self, passage: Passage, asked: frozenset[PrivateKind], stated: PrivateKind | None
    ) -> list[PrivateSpan]:
        """`asked` is what the passage replies to, and `stated` is what all of it is known to be."""
        spans = self._candidates(passage, asked)
        if not (spans or stated):
            return spans
        if stated:
            parts = _VISIBLE.finditer(passage.text)
            worded = (part for part in parts if any(map(str.isalnum, part[0])))
            spans[:0] = [PrivateSpan(*part.span(), stated, stated=True) for part in worded]
        if self.keeps_names:
            spans = [span for span in spans if span.kind not in KEPT_IF_PERSONAL]
        if spans and HIDDEN in passage.text:
            spans = [
                span._replace(start=part.start(), end=part.end())
                for span in spans
                for part in _VISIBLE.finditer(passage.text, span.start, span.end)
            ]
        return without_overlaps(self.not_allowed(passage, spans)) if spans else spans

    def without_allowed(self, text: str) -> str:
        return self._allowed.sub("…", text.translate(_PLAIN)) if self._allowed else text

    def not_allowed(self, passage: Passage, spans: list[PrivateSpan]) -> list[PrivateSpan]:
        """Allowing a word does not let through an email or an address that holds it."""
        if not (self._allowed and spans):
            return spans
        allowed = [match.span() for match in self._allowed.finditer(passage.text)]

        def is_allowed(span: PrivateSpan) -> bool:
            before = bisect_right(allowed, span.start, key=lambda found: found[0])
            return before > 0 and allowed[before - 1][1] >= span.end

        return [span for span in spans if not is_allowed(span)]

    def _candidates(self, passage: Passage, asked: frozenset[PrivateKind]) -> list[PrivateSpan]:
        spans: list[PrivateSpan] = []
        for kind, pattern in self._patterns:
            spans += (PrivateSpan(*m.span(), kind) for m in pattern.finditer(passage.text) if m[0])
        if not asked and is_plain(passage):
            return spans
        spans += secrets(passage)
        spans += emails(passage)
        if len(passage.lower) > 1:
            spans += labelled(passage)
        if passage.numbered:
            spans += ip_addresses(passage)
            spans += numbers(passage)
            spans += identifiers(passage)
            spans += addresses(passage)
        if asked:
            spans += answers(passage, asked)
        if not self.keeps_names:
            spans += usernames(passage)
            spans += names(passage)
        if self._uses_model:
            spans += recognized_names(passage)
        return spans


def _kind(label: str) -> str:
    """A user's label in the letters that a placeholder may have."""
    kind = re.sub(r"[^A-Z]+", "_", label.upper()).strip("_")[:31]
    return kind if len(kind) > 1 else "CUSTOM"
