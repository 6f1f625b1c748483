"""Values that a question labels: the reply to "what is your name?" is a name."""

import re
from collections.abc import Iterator

from memtend.privacy.detectors.identifiers import DATE
from memtend.privacy.detectors.labels import (
    CODE,
    HANDLE,
    PHONE,
    POSTCODE,
    is_handle,
    kind_of,
    label_ends,
)
from memtend.privacy.detectors.stated_names import stated_name
from memtend.privacy.lexicon import english, lexicon
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan
from memtend.privacy.secrets.looks import Look, look_of
from memtend.privacy.secrets.mentions import Credential, mentions

_ASKS = re.compile("please|provide|need|give|enter|confirm|share|tell")
_ASKS_WHO = re.compile(
    r"\bwhom? (?:am i|do i have|is this)|\b(?:you|ur|the|a) name(?: on| please|\?)", re.IGNORECASE
)
_ANSWER_OPENS = frozenset(
    [
        "sure",
        "yes",
        "yeah",
        "ok",
        "okay",
        "it",
        "its",
        "s",
        "is",
        "my",
        "name",
        "i",
        "m",
        "am",
        "this",
        "of",
        "course",
        "hi",
    ]
)


def asked_for(question: str) -> frozenset[PrivateKind]:
    """What an assistant's message asks the user to give."""
    question = question[-400:]
    if not ("?" in question or _ASKS.search(question.lower())):
        return frozenset()
    passage = Passage(question)
    labels = label_ends(passage)
    kinds = {
        kind_of(" ".join(passage.lower[max(index - 3, 0) : index + 1]))
        for index, word in enumerate(passage.lower if labels else ())
        if word in labels
    }
    if any(each.credential is not Credential.ACCESS for each in mentions(passage)):
        kinds.add(PrivateKind.SECRET)
    if not passage.vocabulary.isdisjoint(("who", "whom", "name")) and _ASKS_WHO.search(question):
        kinds.add(PrivateKind.PERSON)
    return frozenset(kind for kind in kinds if kind)


def answers(passage: Passage, asked: frozenset[PrivateKind]) -> Iterator[PrivateSpan]:
    """The values in a reply to a question that asked for them."""
    text = passage.text
    if PrivateKind.BIRTH_DATE in asked:
        for date in DATE.finditer(text):
            if len(text) < 30 or re.search(r"19\d\d|20[01]\d", date[0]):
                yield PrivateSpan(*date.span(), PrivateKind.BIRTH_DATE)
    telling = passage.find(passage.vocabulary - _ANSWER_OPENS)
    if not telling:
        return
    first = telling[0]
    start = passage.start(first)
    rest = text[start:].rstrip(" .\n")
    if PrivateKind.PERSON in asked and (name := stated_name(passage, first, any_word=" " in rest)):
        ends_clause = not re.match(r" \w|[_@]|\.\w", text[name.end : name.end + 2])
        parts = text[start : name.end].lower().split()
        listed = parts[0] in lexicon().given or not english().issuperset(parts)
        whole = name.end == start + len(rest)
        if whole or (listed and (ends_clause or len(parts) > 1)):
            yield name
    ambiguous = rest.isdigit() and len(asked) > 1
    if (
        PrivateKind.USER in asked
        and not ambiguous
        and HANDLE.fullmatch(rest)
        and is_handle(rest, firm=True)
    ):
        yield PrivateSpan(start, start + len(rest), PrivateKind.USER)
    if PrivateKind.SECRET in asked and " " not in rest and _could_be_secret(rest):
        yield PrivateSpan(start, start + len(rest), PrivateKind.SECRET)
    for kind, form in (
        (PrivateKind.PHONE, PHONE),
        (PrivateKind.GOV_ID, CODE),
        (PrivateKind.ADDRESS, POSTCODE),
    ):
        if kind in asked and len(rest) > 3 and form.fullmatch(rest):
            yield PrivateSpan(start, start + len(rest), kind)


def _could_be_secret(answer: str) -> bool:
    has_digits = any(map(str.isdigit, answer))
    return len(answer) > 3 and look_of(answer) >= (Look.NUMBER if has_digits else Look.CHOSEN)
