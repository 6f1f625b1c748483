"""People's names in prose, from what each word is and from the words around it."""

import re
from collections.abc import Iterator

from memtend.privacy.lexicon import Sense, cues, lexicon
from memtend.privacy.passage import Kind, Passage, Span

_MAX_WORDS = 6
_ORDINARY = (Sense.GRAMMAR, Sense.COMMON)
_NAMELIKE = (Sense.GIVEN, Sense.FAMILY, Sense.RARE)
_JOINS = frozenset({" ", "-", "'", "’", "\xa0"})
_APOSTROPHES = ("'", "’")
_INNER_CAPITAL = re.compile(r"(?:Ma?c|De|Di|Le|La|Van)[A-Z][a-z]+")
_CODE_BEFORE = tuple("_/\\.=`$<{-@#")
_CODE_AFTER = tuple("_/\\(=`>}[")


def names(passage: Passage) -> Iterator[Span]:
    senses, titles = lexicon().senses, cues("title")
    unusual = {w for w in passage.vocabulary if senses.get(w) not in _ORDINARY and w.isalpha()}
    reached = -1
    for index in passage.find(unusual | (passage.vocabulary & titles)):
        if index <= reached:
            continue
        if passage.lower[index] in titles:
            found = _after_title(passage, index)
        elif _is_capitalised(passage.words[index]):
            first, reached = _run(passage, index)
            found = _span(passage, first, reached) if _is_person(passage, first, reached) else None
        else:
            found = _in_lower_case(passage, index) if passage.words[index].islower() else None
        if found:
            yield found


def stated_name(passage: Passage, first: int, *, any_word: bool = True) -> Span | None:
    """The name at a word where the text has said that one comes, in any letter case."""
    if passage.word(first) in cues("title"):
        first += 1
    word = passage.word(first)
    if not word.isalpha() or word in cues("no name follows"):
        return None
    words, capital = lexicon(), passage.words[first][0].isupper()
    sense = words.sense(word)
    if sense is Sense.GRAMMAR and len(word) > 1 and not (capital and word in words.familiar):
        return None
    if sense is Sense.COMMON and not (capital and any_word) and word not in words.given:
        return None
    last = first
    for at in range(first + 1, first + _MAX_WORDS):
        word = passage.word(at)
        if not word.isalpha() or not _is_joined(passage, at):
            break
        if word in cues("particle") and passage.words[at].islower():
            continue
        sense = words.sense(word)
        if passage.words[at][0].isupper():
            fits = sense is not Sense.GRAMMAR or _is_initial(passage, at) or word in words.family
        else:
            surname = word in words.family and sense is not Sense.GRAMMAR and at == first + 1
            fits = (not capital or passage.gaps[at] == "-") and (sense in _NAMELIKE or surname)
        if not fits or passage.gaps[at + 1][:1] in (":", "@"):
            break
        last = at
    if last == first and len(passage.words[first]) == 1:
        return None
    return _span(passage, first, last)._replace(stated=True)


def _span(passage: Passage, first: int, last: int) -> Span:
    return Span(passage.start(first), passage.end(last), Kind.PERSON)


def _is_capitalised(word: str) -> bool:
    return word.istitle() or bool(_INNER_CAPITAL.fullmatch(word))


def _is_initial(passage: Passage, index: int) -> bool:
    word = passage.words[index]
    return len(word) == 1 and word.isupper() and (word != "I" or passage.gaps[index + 1] == ". ")


def _is_joined(passage: Passage, index: int) -> bool:
    """Whether a word and the one before it can be parts of one name."""
    gap = passage.gaps[index]
    if gap in _APOSTROPHES:
        return len(passage.words[index - 1]) == 1
    if gap == "":
        return not passage.words[index].isascii()
    return gap in _JOINS or (gap in (". ", ".") and _is_initial(passage, index - 1))


def _after_title(passage: Passage, title: int) -> Span | None:
    if not passage.word(title + 1) or passage.gaps[title + 1] not in (" ", ". ", "."):
        return None
    word, capital = passage.lower[title], passage.words[title].istitle()
    if not capital and word not in ("mr", "mrs", "dr"):  # 200 ms; miss the bus
        return None
    if passage.words[title + 1].islower() and passage.lower[title + 1] in lexicon().english:
        return None
    return stated_name(passage, title + 1)


def _run(passage: Passage, index: int) -> tuple[int, int]:
    """The capitalised words around this one that could be the rest of a name."""
    words, first, last = lexicon(), index, index
    while first > max(index - 2, 0) and _is_joined(passage, first):
        before = passage.words[first - 1]
        modal = before in ("Will", "May") and words.sense(passage.lower[index]) is Sense.FAMILY
        if not (modal or (_is_initial(passage, first - 1) and passage.gaps[first] != " ")):
            break
        first -= 1
    for at in range(index + 1, min(index + _MAX_WORDS, len(passage.words))):
        word = passage.lower[at]
        if not word.isalpha() or not _is_joined(passage, at):
            break
        if _is_initial(passage, at) or word in cues("particle"):
            continue
        if not _is_capitalised(passage.words[at]) and not (
            passage.gaps[at] == "-" and word not in words.english
        ):
            break
        sense = words.sense(word)
        listed = word in words.family or (at > index + 1 and _is_initial(passage, at - 1))
        if sense is Sense.GRAMMAR or word in cues("after a thing"):
            break
        if sense is Sense.COMMON and not listed:
            break
        last = at
    return first, last


def _is_person(passage: Passage, first: int, last: int) -> bool:
    words = lexicon()
    parts = [word for word in passage.lower[first : last + 1] if len(word) > 1]
    if not parts or _is_code(passage, first, last):
        return False
    before = passage.word(first - 1) if passage.gaps[first] == " " else ""
    after = passage.word(last + 1) if passage.gaps[last + 1] in (" ", ", ") else ""
    thing = after in cues("after a thing")
    if thing and not passage.words[last + 1].islower():
        return False
    senses = [words.sense(part) for part in parts]
    sense, word = senses[0], parts[0]
    placed = before in cues("before a place or a tool")
    thing = thing or before in cues("determiner")
    if len(parts) == 1 and last > first:  # J. Okafor
        return sense is not Sense.NAMESAKE and not thing
    if len(parts) > 1:
        if " ".join(parts) in words.places or words.tools.issuperset(parts):
            return False
        if any(_is_initial(passage, at) for at in range(first, last)):
            return True
        if sense is Sense.NAMESAKE:
            return word in words.given and senses[-1] not in (Sense.NAMESAKE, Sense.COMMON)
        if sense is Sense.GIVEN or (sense is Sense.WORD_OR_NAME and not thing):
            return not placed or before in ("in", "at")
        if not (thing or placed or senses[-1] is Sense.NAMESAKE):
            return senses[-1] is Sense.FAMILY or not _is_foreign(passage, first, last)
    cued = _is_cued(passage, first, last)
    if sense is Sense.NAMESAKE:
        return cued and word in words.familiar and word not in words.tools
    if thing or cued:
        return not thing and (sense is not Sense.PROPER or word not in words.places or not placed)
    if placed or _is_foreign(passage, first, last):
        return False
    weakly = after in cues("after a person or a tool")
    if sense is Sense.WORD_OR_NAME:
        titled = _is_capitalised(passage.words[first - 1]) if before else True
        headed = after and passage.words[last + 1].istitle()
        return weakly or _speaks(passage, first, last) or not (titled or headed)
    if sense is Sense.GIVEN:
        return word in words.familiar or (word not in words.places and len(word) > 2)
    if sense is Sense.FAMILY and word not in words.places:
        return weakly or bool(before) or passage.gaps[last + 1] in _APOSTROPHES
    return weakly and sense is not Sense.PROPER


def _speaks(passage: Passage, first: int, last: int) -> bool:
    """Whether the word opens a line of dialogue."""
    return passage.gaps[last + 1] == ": " and (first == 0 or "\n" in passage.gaps[first])


def _in_lower_case(passage: Passage, index: int) -> Span | None:
    words, word = lexicon(), passage.lower[index]
    sense = words.sense(word)
    if len(word) < 3 or sense in (Sense.NAMESAKE, Sense.PROPER) or _is_code(passage, index, index):
        return None
    before = passage.word(index - 1) if passage.gaps[index] == " " else ""
    if before in cues("determiner") or passage.gaps[index + 1] == "-":
        return None
    last = index
    following = passage.word(index + 1) if passage.gaps[index + 1] == " " else ""
    if len(following) > 2 and following.isalpha() and not _is_code(passage, index, index + 1):
        last += words.sense(following) in _NAMELIKE
    if sense is Sense.WORD_OR_NAME:
        found = words.sense(following) is Sense.FAMILY or _is_cued(passage, index, index)
    elif sense is Sense.GIVEN:
        known = word in words.familiar and before not in cues("before a place or a tool")
        weakly = following in cues("after a person or a tool")
        found = known or weakly or last > index or _is_cued(passage, index, last)
    else:
        surname = last > index and words.sense(following) is Sense.FAMILY
        found = len(word) > 3 and (surname or _is_cued(passage, index, last))
    return _span(passage, index, last) if found and not _is_foreign(passage, index, last) else None


def _is_cued(passage: Passage, first: int, last: int) -> bool:
    """Whether the words before or after are ones that go with a person."""
    before, gap = passage.word(first - 1), passage.gaps[first]
    if gap in (" ", ", ", ": ") and before in cues("before a person"):
        return True
    if gap in (" ", ", ", ",\n") and before in cues("greeting"):
        return gap == " " or passage.gaps[last + 1] != " "
    pair = f"{passage.word(first - 2)}_{before}"
    if gap in (" ", ", ") and pair in cues("two words before a person"):
        # "I am Swedish" and "this is Corvane" introduce nobody.
        return pair not in ("i_am", "i_m", "this_is") or (
            lexicon().sense(passage.lower[first]) not in (Sense.PROPER, Sense.NAMESAKE)
            and (passage.words[first].istitle() or passage.lower[first] in lexicon().given)
        )
    if passage.gaps[last + 1] not in (" ", ", ", *_APOSTROPHES):
        return False
    after = passage.word(last + 1)
    pair = f"{after}_{passage.word(last + 2)}"
    return after in cues("after a person") or pair in cues("two words after a person")


def _is_code(passage: Passage, first: int, last: int) -> bool:
    before, after = passage.gaps[first], passage.gaps[last + 1]
    member = after == "." and bool(passage.word(last + 1))
    return member or before.endswith(_CODE_BEFORE) or after.startswith(_CODE_AFTER)


def _is_foreign(passage: Passage, first: int, last: int) -> bool:
    """In another language every word is rare, so rarity tells nothing."""
    around = passage.words[max(first - 4, 0) : first] + passage.words[last + 1 : last + 5]
    small = [word for word in around if word.islower() and word.isalpha() and len(word) > 1]
    words = lexicon()
    unknown = sum(word not in words.english and word not in words.tools for word in small)
    return unknown > 1 and unknown * 2 >= len(small)
