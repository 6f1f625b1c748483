"""Values that the text itself labels: "my name is ...", `phone=...`, a JSON key."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from memtend.privacy.detectors.stated_names import stated_name
from memtend.privacy.lexicon import Sense, cues, english, lexicon
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan
from memtend.privacy.secrets.looks import Look, look_of

_LABEL_WORDS = re.compile(r"[A-ZА-Я]?[a-zß-ÿа-яё]+|[A-Z]+(?![a-z])|[^\x00-\x7f]")
_LINK = re.compile(
    r"""(?:\\?["'*`](?!s\ )){0,2}+(?:\ (?:number|no\.?|for(?:\ [\w.-]{1,30}){1,4}?(?=\ is|:)))?
        (?: \ ?(?P<sign>=>|:=|[:=是为])(?!=)
          | ,?\ (?P<verb>is\ now|is|was|to|should\ be|would\ be|ist|es|é|(?:c['’])?est)\b:?
          | (?P<short>['’]s)\b | (?=\ ) )
        \*{0,2}+[ \t]{0,8}+(?P<quote>\\?["'`“]|)""",
    re.VERBOSE | re.IGNORECASE,
)
CODE = re.compile(r"#?((?:[A-Z]{1,5}[ -]?)?\d[\dA-Z]*+(?:[ .-]\d[\dA-Z]*+){0,5})(?![a-z])")
PHONE = re.compile(r"(\+?\(?\d[\d ().-]{5,20}\d)")
POSTCODE = re.compile(r"(\d{4,6}(?:-\d{3,4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b")
HANDLE = re.compile(r"[@#]?(\w(?:[\w.-]{0,62}\w)?)(?![\w(\[@])", re.ASCII)
_PAIRED = re.compile(r" ?[/:] ?([^\s\0]{1,64}(?<![.,]))")  # login: name / password
_KINDS = [kind for kind in PrivateKind if kind is not PrivateKind.SECRET]
_VARIABLE = re.compile(r"(?:self|this|req|request|ctx)\.|your|[a-z_.]*(?:user_?name|_id)$")


@cache
def _labels() -> dict[str, PrivateKind]:
    """Each label without its separators, so that `user_id`, `userId` and "user ID" are one."""
    return {label.replace("_", ""): kind for kind in _KINDS for label in cues(f"label {kind}")}


@cache
def last_words() -> frozenset[str]:
    return frozenset(_labels().keys() | cues("holds an account") | _words_before().keys())


@cache
def _words_before() -> dict[str, set[str]]:
    """For the last word of a longer label, the words that come before it."""
    before = defaultdict(set)
    for label in cues(*(f"label {kind}" for kind in _KINDS)):
        for first, last in list(pairwise(label.split("_")))[-1:]:
            before[last].add(first)
    return dict(before)


def label_ends(passage: Passage) -> set[str]:
    """Most uses of "as" or "number" end no label, which shows without reading the text."""
    if not (found := passage.vocabulary & last_words()):
        return found
    return {
        word
        for word in found
        if word in _labels()
        or word == "name"
        or word in cues("holds an account")
        or not passage.vocabulary.isdisjoint(_words_before()[word])
    }


@lru_cache(maxsize=4096)
def kind_of(label: str) -> PrivateKind | None:
    """What a key or a phrase announces, going by its last words."""
    words = [word.lower() for word in _LABEL_WORDS.findall(label)][-4:]
    for first in range(len(words)):
        if kind := _labels().get("".join(words[first:])):
            return kind
    return None


def labelled(passage: Passage) -> Iterator[PrivateSpan]:
    ends = label_ends(passage)
    if passage.unusual:
        ends.update([word for word in passage.unusual if word.endswith("name")])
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
            continue  # `identifiers` finds it on either side of its label.
        if (kind or passage.lower[index] == "name") and (link := _LINK.match(passage.text, end)):
            yield from _value(passage, index, kind, link)


def _value(
    passage: Passage, label: int, kind: PrivateKind | None, link: re.Match[str]
) -> Iterator[PrivateSpan]:
    text, start = passage.text, link.end()
    linked = bool(link["sign"] or link["verb"] or link["short"])
    if kind in (PrivateKind.PERSON, None):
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
                if pair and look_of(pair[1]) >= Look.CHOSEN:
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


def is_handle(value: str, *, firm: bool) -> bool:
    lower = value.lower()
    if lower in cues("no name follows") or lower in lexicon().tools or _VARIABLE.match(lower):
        return False
    if any(map(str.isdigit, value)):
        return firm or len(value) > 3
    return firm and not english().issuperset(re.split(r"[._-]", lower))
