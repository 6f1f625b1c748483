"""Values that the text itself labels: "my name is ...", `password=...`, a JSON key, an answer."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from memtend.privacy.lexicon import Sense, cues, english, lexicon
from memtend.privacy.names import stated_name
from memtend.privacy.passage import Kind, Passage, Span

_LABEL_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]")
_LINK = re.compile(
    r"""(?:\\?["'*`]){0,2}+(?:\ (?:number|no\.?|for(?:\ [\w.-]{1,30}){1,4}?(?=\ is|:)))?
        (?: \ ?(?P<sign>=>|:=|[:=：是为])(?!=)
          | ,?\ (?P<verb>is\ now|is|was|to|should\ be|would\ be)\b:? | (?P<short>['’]s)\b | (?=\ ) )
        \*{0,2}+[ \t]{0,8}+(?P<quote>\\?["'`“]|)""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?<!\d)(?:\d{{4}}[./年-]\d\d?[./月-]\d\d?|\d\d?[./-]\d\d?[./-]\d\d(?:\d\d)?"
    rf"|\b{_MONTH} {_DAY}(?:,? \d{{4}})?|{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?)(?!\d)",
    re.IGNORECASE,
)
_CODE = re.compile(r"#?((?:[A-Z]{1,5}[ -]?)?\d[\dA-Z]*+(?:[ .-]\d[\dA-Z]*+){0,5})(?![a-z])")
_PHONE = re.compile(r"(\+?\(?\d[\d ().-]{5,20}\d)")
_POSTCODE = re.compile(r"(\d{4,6}(?:-\d{3,4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b")
_HANDLE = re.compile(r"[@#]?(\w(?:[\w.-]{0,62}\w)?)(?![\w(\[@])", re.ASCII)
_BARE_SECRET = re.compile(r"[!#-&(-+\--:<-_a-~]{1,512}+")
_QUOTED = re.compile(r"[^\"'`”\n\0]{1,512}?(?=\\?[\"'`”])")
_REFERENCE = re.compile(
    r"[$%][{(A-Z_a-z][A-Za-z_]*+(?!\d)|[<{\[(/~]|[*x.•]{3}|[A-Za-z_.]++[(\[]|[A-Z]++(?:_[A-Z]++)++$"
    r"|[a-zA-Z_]++(?:\.[a-zA-Z_]++)++$|(?i:your|my)[_-]|(?i:[a-z_]*(?:password|token|secret|key))$"
)
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", "pw", "pass", "码")
_PINS = ("pin", "cvv", "cvc", "code", "otp")
_ASKS = re.compile(r"\?|\b(?:please|provide|need|give|enter|confirm|share|tell)\b", re.IGNORECASE)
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


@cache
def _labels() -> dict[str, Kind]:
    """Each label without its separators, so that `user_id`, `userId` and "user ID" are one."""
    return {label.replace("_", ""): kind for kind in Kind for label in cues(f"label {kind}")}


@cache
def _last_words() -> tuple[frozenset[str], tuple[str, ...]]:
    last = {label.rpartition("_")[2] for kind in Kind for label in cues(f"label {kind}")}
    return frozenset(last | _labels().keys()), ("password", "secret", "token", "key", "name")


@lru_cache(maxsize=4096)
def kind_of(label: str) -> Kind | None:
    """What a key or a phrase announces, going by its last words."""
    words = [word.lower() for word in _LABEL_WORDS.findall(label)][-4:]
    for first in range(len(words)):
        if kind := _labels().get("".join(words[first:])):
            return kind
    return Kind.SECRET if words and words[-1].endswith("password") else None


def labelled(passage: Passage) -> Iterator[Span]:
    last_words, endings = _last_words()
    ends = {word for word in passage.vocabulary if word in last_words or word.endswith(endings)}
    for index in passage.find(ends):
        end = passage.end(index)
        label = passage.text[max(passage.start(max(index - 3, 0)), end - 48) : end]
        kind = kind_of(label)
        if kind is Kind.BIRTH_DATE:
            date = _DATE.search(passage.text, end, end + 50)
            if date and not re.search(r"[.?!\n\0]", passage.text[end : date.start()]):
                yield Span(*date.span(), kind)
        elif (kind or passage.lower[index] == "name") and (link := _LINK.match(passage.text, end)):
            yield from _value(passage, index, kind, link)


def _value(passage: Passage, label: int, kind: Kind | None, link: re.Match[str]) -> Iterator[Span]:
    text, start = passage.text, link.end()
    linked = bool(link["sign"] or link["verb"] or link["short"])
    if kind is Kind.SECRET:
        value = (_QUOTED if link["quote"] else _BARE_SECRET).match(text, start)
        secret = value[0] if value else ""
        secret = secret if link["quote"] else secret.rstrip(".?:)}]\\")
        end = start + len(secret)
        flag = passage.gaps[label].endswith("--")
        ends_clause = linked and link["verb"] != "to" and not text[end : end + 2].startswith(" ")
        firm = bool(link["quote"] and linked) or link["sign"] == "=" or flag or ends_clause
        if is_secret(passage.lower[label], secret, firm=firm):
            yield Span(start, end, kind)
    elif kind in (Kind.PERSON, None):
        first = passage.index(start)
        introduced = passage.lower[label] in cues("introduces without a verb")
        if (linked or introduced) and passage.word(first) and passage.start(first) == start:
            yield from _name(passage, label, first, kind, link)
    elif kind is Kind.USER:
        value = _HANDLE.match(text, start)
        if value and is_handle(value[1], firm=linked and link["verb"] != "to"):
            code = link["sign"] == "=" and not link["quote"] and not re.search(r"\d", value[1])
            if not code:
                yield Span(*value.span(1), kind)
    elif kind is Kind.ADDRESS:
        if value := _POSTCODE.match(text, start):
            yield Span(*value.span(1), kind)
    elif value := (_PHONE if kind is Kind.PHONE else _CODE).match(text, start):
        if sum(map(str.isdigit, value[1])) >= 6:
            yield Span(*value.span(1), kind)


def _name(
    passage: Passage, label: int, first: int, kind: Kind | None, link: re.Match[str]
) -> Iterator[Span]:
    if kind is None:  # A bare "name" is as often a step's or a product's.
        opens_line = label == 0 or passage.gaps[label] != " "
        if not (opens_line and passage.words[label] == "Name"):
            return
    introduces = passage.lower[label].endswith("name") and kind is not None
    code = link["sign"] == "=" and not link["quote"]
    if code or passage.gaps[first + 1][:1] in ("_", "("):
        return
    if not introduces and passage.words[first].islower() and passage.lower[first] in english():
        return
    if not introduces and lexicon().sense(passage.lower[first]) is Sense.NAMESAKE:
        return
    if name := stated_name(passage, first, any_word=introduces):
        yield name


def is_secret(label: str, value: str, *, firm: bool) -> bool:
    """`firm` means that the value can only be what the label names, and not the next word."""
    label = label.lower()
    if len(value) < 3 or value.lower() in cues("no secret follows") or _REFERENCE.match(value):
        return False
    if label.endswith(_PINS):
        return value.isdigit()
    words = english().issuperset(re.split(r"[ _-]", value.lower()))
    digits = any(map(str.isdigit, value))
    if label.endswith(_PASSWORDS) and label != "pass":
        return (firm and value.lower() not in cues("grammar")) or (digits and len(value) > 5)
    if label.endswith("key") and not firm:
        return digits and len(value) >= 16
    return (
        len(value) >= 8
        and " " not in value
        and not words
        and (digits or (firm and len(value) > 15))
    )


def is_handle(value: str, *, firm: bool) -> bool:
    lower = value.lower()
    if lower in cues("no name follows") or lower in lexicon().tools:
        return False
    if any(map(str.isdigit, value)):
        return firm or len(value) > 3
    return firm and not english().issuperset(re.split(r"[._-]", lower))


def asked_for(question: str) -> frozenset[Kind]:
    """What an assistant's message asks the user to give."""
    question = question[-400:]
    if not _ASKS.search(question):
        return frozenset()
    passage = Passage(question)
    kinds = {
        kind_of(" ".join(passage.lower[max(index - 3, 0) : index + 1]))
        for index in passage.find(_last_words()[0])
    }
    if re.search(r"(?i)\bwho(?:m)? (?:am i|do i have|is this)|\bthe name on\b", question):
        kinds.add(Kind.PERSON)
    return frozenset(kind for kind in kinds if kind)


def answers(passage: Passage, asked: frozenset[Kind]) -> Iterator[Span]:
    """The values in a reply to a question that asked for them."""
    text = passage.text
    if Kind.BIRTH_DATE in asked:
        for date in _DATE.finditer(text):
            if len(text) < 30 or re.search(r"19\d\d|20[01]\d", date[0]):
                yield Span(*date.span(), Kind.BIRTH_DATE)
    first = next((i for i, word in enumerate(passage.lower) if word not in _ANSWER_OPENS), None)
    if first is None:
        return
    start = passage.start(first)
    rest = text[start:].rstrip(" .\n")
    if Kind.PERSON in asked and (name := stated_name(passage, first, any_word=" " in rest)):
        ends_clause = not re.match(r" \w|[_@]|\.\w", text[name.end : name.end + 2])
        parts = text[start : name.end].lower().split()
        listed = parts[0] in lexicon().given or not english().issuperset(parts)
        if (ends_clause and (listed or name.end == start + len(rest))) or (
            listed and len(parts) > 1
        ):
            yield name
    if Kind.USER in asked and _HANDLE.fullmatch(rest) and is_handle(rest, firm=True):
        if not rest.isdigit() or len(asked) == 1:
            yield Span(start, start + len(rest), Kind.USER)
    if Kind.SECRET in asked and " " not in rest and is_secret("password", rest, firm=False):
        yield Span(start, start + len(rest), Kind.SECRET)
    for kind, form in ((Kind.PHONE, _PHONE), (Kind.GOV_ID, _CODE), (Kind.ADDRESS, _POSTCODE)):
        if kind in asked and len(rest) > 3 and form.fullmatch(rest):
            yield Span(start, start + len(rest), kind)
