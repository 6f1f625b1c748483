"""Values that the text itself labels: "my name is ...", `password=...`, a JSON key."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from memtend.privacy.detectors.stated_names import stated_name
from memtend.privacy.lexicon import Sense, cues, english, lexicon
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_LABEL_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]")
_LINK = re.compile(
    r"""(?:\\?["'*`](?!s\ )){0,2}+(?:\ (?:number|no\.?|for(?:\ [\w.-]{1,30}){1,4}?(?=\ is|:)))?
        (?: \ ?(?P<sign>=>|:=|[:=：是为])(?!=)
          | ,?\ (?P<verb>is\ now|is|was|to|should\ be|would\ be)\b:? | (?P<short>['’]s)\b | (?=\ ) )
        \*{0,2}+[ \t]{0,8}+(?P<quote>\\?["'`“]|)""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = re.compile(
    rf"(?<!\d)(?:\d{{4}}[./年-]\d\d?[./月-]\d\d?|\d\d?[./-]\d\d?[./-]\d\d(?:\d\d)?"
    rf"|\b{_MONTH} {_DAY}(?:,? \d{{4}})?|{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?)(?!\d)",
    re.IGNORECASE,
)
CODE = re.compile(r"#?((?:[A-Z]{1,5}[ -]?)?\d[\dA-Z]*+(?:[ .-]\d[\dA-Z]*+){0,5})(?![a-z])")
PHONE = re.compile(r"(\+?\(?\d[\d ().-]{5,20}\d)")
POSTCODE = re.compile(r"(\d{4,6}(?:-\d{3,4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b")
HANDLE = re.compile(r"[@#]?(\w(?:[\w.-]{0,62}\w)?)(?![\w(\[@])", re.ASCII)
_BARE_SECRET = re.compile(r"[!#-&(-+\--:<-_a-~]{1,512}+")
# A bare "key" is usually a table's or a cache's, so its value must look the part.
_LONG_KEY = re.compile(r"(?: is | ?[:=] ?)[\"']?((?=[A-Za-z]{0,20}\d)[A-Za-z\d]{20,512}+)(?![-/_])")
_PAIRED = re.compile(r" ?[/:] ?([^\s\0]{1,64}(?<![.,]))")  # login: name / password
_QUOTED = re.compile(r"[^\"'`”\n\0]{1,512}?(?=\\?[\"'`”])")
# What stands where a secret would, and only points to one.
_REFERENCE = re.compile(
    r"""[$%][{(A-Za-z_][A-Za-z_]*+(?!\d) | [A-Z]++(?:_[A-Z]++)++$       # $TOKEN, DB_PASSWORD
      | [<{\[(/~] | [*x.•]{3} | (?i:your|my)[_-]                       # <key>, ***, your-key
      | [\w.]++(?: \((?:[a-z_"']*+[,).]|$) | \[(?:["'a-z]|$) )         # read(path), env["KEY"]
      | [a-zA-Z_]++(?:\.[a-zA-Z_]++)++$ | (?i:[a-z_]*(?:password|token|secret|key))$""",
    re.VERBOSE,
)
_VARIABLE = re.compile(r"(?:self|this|req|request|ctx)\.|your|[a-z_.]*(?:user_?name|_id)$")
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", "pw", "pass", "码")
_PINS = ("pin", "cvv", "cvc", "code", "otp")


@cache
def _labels() -> dict[str, PrivateKind]:
    """Each label without its separators, so that `user_id`, `userId` and "user ID" are one."""
    return {label.replace("_", ""): kind for kind in PrivateKind for label in cues(f"label {kind}")}


@cache
def last_words() -> tuple[frozenset[str], tuple[str, ...]]:
    last = {label.rpartition("_")[2] for kind in PrivateKind for label in cues(f"label {kind}")}
    last |= _labels().keys() | cues("holds an account")
    return frozenset(last), ("password", "secret", "token", "key", "name")


@lru_cache(maxsize=4096)
def kind_of(label: str) -> PrivateKind | None:
    """What a key or a phrase announces, going by its last words."""
    words = [word.lower() for word in _LABEL_WORDS.findall(label)][-4:]
    for first in range(len(words)):
        if kind := _labels().get("".join(words[first:])):
            return kind
    return PrivateKind.SECRET if words and words[-1].endswith("password") else None


def labelled(passage: Passage) -> Iterator[PrivateSpan]:
    whole, endings = last_words()
    ends = passage.vocabulary & whole
    ends.update([word for word in passage.unusual if word.endswith(endings)])
    for index in passage.find(ends):
        end = passage.end(index)
        label = passage.text[max(passage.start(max(index - 3, 0)), end - 48) : end]
        kind = kind_of(label)
        if passage.lower[index] in cues("holds an account"):
            # As often a verb's subject as a label, so only a colon or an equals sign counts.
            kind = PrivateKind.USER if passage.gaps[index + 1][:1] in (":", "=") else None
            following = passage.words[index + 1 : index + 2]
            kind = kind if following and following[0].islower() else None
        if kind is PrivateKind.BIRTH_DATE:
            date = DATE.search(passage.text, end, end + 50)
            if date and not re.search(r"[.?!\n\0]", passage.text[end : date.start()]):
                yield PrivateSpan(*date.span(), kind)
        elif not kind and passage.lower[index] == "key":
            if key := _LONG_KEY.match(passage.text, end):
                yield PrivateSpan(*key.span(1), PrivateKind.SECRET)
        elif (kind or passage.lower[index] == "name") and (link := _LINK.match(passage.text, end)):
            yield from _value(passage, index, kind, link)


def _value(
    passage: Passage, label: int, kind: PrivateKind | None, link: re.Match[str]
) -> Iterator[PrivateSpan]:
    text, start = passage.text, link.end()
    linked = bool(link["sign"] or link["verb"] or link["short"])
    if kind is PrivateKind.SECRET:
        value = (_QUOTED if link["quote"] else _BARE_SECRET).match(text, start)
        secret = value[0] if value else ""
        secret = secret if link["quote"] else secret.rstrip(".?:)}]\\")
        end = start + len(secret)
        variable = " = " in link[0] and english().issuperset(secret.split("_"))
        flag = passage.gaps[label].endswith("--")
        ends_clause = linked and link["verb"] != "to" and not text[end : end + 2].startswith(" ")
        ends_clause = ends_clause and not variable
        firm = (
            bool(link["quote"] and linked)
            or (link["sign"] == "=" and not variable)
            or flag
            or ends_clause
        )
        if is_secret(passage.lower[label], secret, firm=firm):
            yield PrivateSpan(start, end, kind)
    elif kind in (PrivateKind.PERSON, None):
        first = passage.index(start)
        introduced = passage.lower[label] in cues("introduces without a verb")
        if (linked or introduced) and passage.word(first) and passage.start(first) == start:
            yield from _name(passage, label, first, kind, link)
    elif kind is PrivateKind.USER:
        value = HANDLE.match(text, start)
        linked = linked or passage.lower[label] in cues("introduces without a verb")
        if value and is_handle(value[1], firm=linked and link["verb"] != "to"):
            # In `user_id = row.uid`, the value is a variable.
            assigned = link["sign"] == "=" and not link["quote"] and not re.search(r"\d", value[1])
            if not (assigned and (" " in link[0] or not value[1].isalpha())):
                yield PrivateSpan(*value.span(1), kind)
                pair = _PAIRED.match(text, value.end())
                if pair and is_secret("password", pair[1], firm=False):
                    yield PrivateSpan(*pair.span(1), PrivateKind.SECRET)
    elif kind is PrivateKind.ADDRESS:
        if value := POSTCODE.match(text, start):
            yield PrivateSpan(*value.span(1), kind)
    else:
        value = (PHONE if kind is PrivateKind.PHONE else CODE).match(text, start)
        if value and sum(map(str.isdigit, value[1])) >= 6:
            yield PrivateSpan(*value.span(1), kind)


def _name(
    passage: Passage, label: int, first: int, kind: PrivateKind | None, link: re.Match[str]
) -> Iterator[PrivateSpan]:
    if kind is None:  # A bare "name" is as often a step's or a product's.
        opens_line = label == 0 or passage.gaps[label] != " "
        if not (opens_line and passage.words[label] == "Name"):
            return
    introduces = passage.lower[label].endswith("name") and kind is not None
    code = link["sign"] == "=" and not link["quote"]
    if code or passage.gaps[first + 1][:1] in ("_", "("):
        return
    if not introduces:  # "author: dependabot", "a table named Orders"
        sense = lexicon().sense(passage.lower[first])
        thing = passage.word(label - 1) in cues("after a thing")
        if thing or sense is Sense.NAMESAKE:
            return
        if not passage.words[first].istitle() and sense not in (Sense.GIVEN, Sense.WORD_OR_NAME):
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
    if lower in cues("no name follows") or lower in lexicon().tools or _VARIABLE.match(lower):
        return False
    if any(map(str.isdigit, value)):
        return firm or len(value) > 3
    return firm and not english().issuperset(re.split(r"[._-]", lower))
