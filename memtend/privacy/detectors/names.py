"""People's names in prose, from what each word is and from the words around it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memtend.privacy.compounds import is_coined
from memtend.privacy.detectors import context
from memtend.privacy.detectors.foreign_names import foreign_names, unspaced_names
from memtend.privacy.detectors.spelling import name_likeness
from memtend.privacy.detectors.stated_names import MAX_WORDS, after_title, is_initial, is_joined
from memtend.privacy.lexicon import NAMELIKE, Sense, cues, lexicon
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_INNER_CAPITAL = re.compile(r"(?:Ma?c|De|Di|Le|La|Van)[A-Z][a-z]+")
# How name-like an unknown word's spelling must be, where a person or a product could stand.
_LIKELY_WITH_A_CAPITAL = 0.3
_LIKELY_IN_LOWER_CASE = 0.8
_NAMED_FOR_PEOPLE = frozenset(
    {"algorithm", "law", "theorem", "rule", "method", "razor", "disease", "syndrome", "paradox"}
    | {"exact", "alpha", "kappa", "tau", "rho", "d", "t", "principle", "equation", "formula"}
)
_NAMED_AFTER = frozenset({"lawof", "sieveof", "ruleof"})
_OWNERS = frozenset({"my", "our", "his", "her", "their"})
_LISTED = (Sense.GIVEN, Sense.FAMILY)


def names(passage: Passage) -> Iterator[PrivateSpan]:
    if passage.is_unspaced:
        yield from unspaced_names(passage.text)
    if passage.unusual and (language := passage.language):
        yield from foreign_names(passage, language)
        return
    titles = cues("title")
    if not passage.vocabulary.isdisjoint(_OWNERS):
        yield from _relatives(passage)
    unusual = passage.vocabulary & lexicon().could_open_name
    unusual.update(filter(_could_open_a_name, passage.unusual))
    reached = -1
    for index in passage.find(unusual):
        word = passage.words[index]
        if index <= reached or len(word) < 2:
            continue
        if passage.lower[index] in titles:
            if name := after_title(passage, index):
                yield name
        elif word.islower():
            if (last := _in_lower_case(passage, index)) is not None:
                reached = last
                yield PrivateSpan(passage.start(index), passage.end(last), PrivateKind.PERSON)
        elif word.isupper():
            if _in_capitals(passage, index):
                reached = index + 1
                yield PrivateSpan(passage.start(index), passage.end(reached), PrivateKind.PERSON)
        elif _is_capitalised(word):
            first, reached = _run(passage, index)
            if _is_person(passage, first, reached):
                yield PrivateSpan(passage.start(first), passage.end(reached), PrivateKind.PERSON)


@lru_cache(maxsize=16384)
def _could_open_a_name(word: str) -> bool:
    """Most of a technical text's unusual words are tools, which need no look at their context."""
    words = lexicon()
    return word.isalpha() and (word not in words.tools or word in words.given)


def _relatives(passage: Passage) -> Iterator[PrivateSpan]:
    """After "my niece", a capital makes a name of any word."""
    for index in passage.find(cues("relative")):
        word = context.word_after(passage, index)
        is_ordinary = word and lexicon().sense(word) in (Sense.COMMON, Sense.NAMESAKE)
        if is_ordinary and passage.words[index].islower() and passage.words[index + 1].istitle():
            is_a_day = word.endswith("day")
            if not is_a_day and passage.word(index - 1) in _OWNERS:
                yield PrivateSpan(
                    passage.start(index + 1), passage.end(index + 1), PrivateKind.PERSON
                )


def _is_capitalised(word: str) -> bool:
    return word.istitle() or bool(_INNER_CAPITAL.fullmatch(word))


def _in_capitals(passage: Passage, index: int) -> bool:
    """MARIA KOWALSKI, as on a ticket. Shorter words in capitals are abbreviations."""
    given, surname = passage.lower[index], context.word_after(passage, index)
    if passage.gaps[index + 1] in (", ", "/") and lexicon().sense(given) in NAMELIKE:
        given, surname = passage.word(index + 1), given  # KOWALSKI, MARIA
    if min(len(given), len(surname)) < 4 or not passage.words[index + 1].isupper():
        return False
    return lexicon().sense(given) is Sense.GIVEN and lexicon().sense(surname) in NAMELIKE


def _run(passage: Passage, index: int) -> tuple[int, int]:
    """The capitalised words around this one that could be the rest of a name."""
    words, first, last = lexicon(), index, index
    while first > max(index - 3, 0) and is_joined(passage, first):
        if not _leads_name(passage, first - 1):
            break
        first -= 1
    for at in range(index + 1, min(index + MAX_WORDS, len(passage.words))):
        word = passage.lower[at]
        if not word.isalpha() or not is_joined(passage, at):
            break
        if is_initial(passage, at) or (word in cues("particle") and passage.words[at].islower()):
            continue
        hyphenated = passage.gaps[at] == "-" and word not in words.english
        if not (hyphenated or _is_capitalised(passage.words[at])):
            break
        sense = words.sense(word)
        if sense is Sense.GRAMMAR or word in cues("after a thing"):
            break
        # After a given name or an initial, any capitalised word can be the surname.
        expected = is_initial(passage, at - 1) or (
            at == index + 1
            and words.sense(passage.lower[index]) is Sense.GIVEN
            and passage.gaps[at + 1][:1] != ":"
        )
        if sense is Sense.COMMON and not (expected or word in words.family):
            break
        last = at
    return first, last


def _leads_name(passage: Passage, index: int) -> bool:
    """An initial, or a given name that is also an ordinary word: "J. Okafor", "Will Okafor"."""
    word, words = passage.lower[index], lexicon()
    if is_initial(passage, index):
        return "." in passage.gaps[index + 1] or (passage.gaps[index + 1] == " " and word != "a")
    if not passage.words[index].istitle() or word in cues("before a person"):
        return False
    surname = words.sense(passage.lower[index + 1]) in (Sense.FAMILY, Sense.RARE)
    if words.sense(word) is Sense.GRAMMAR:
        return word in ("will", "may") and words.sense(passage.lower[index + 1]) is Sense.FAMILY
    mid_sentence = context.word_before(passage, index) != ""
    return surname and word in words.given and (mid_sentence or len(word) > 5)


def _is_person(passage: Passage, first: int, last: int) -> bool:
    if context.is_code(passage, first, last):
        return False
    if context.word_before(passage, first) in lexicon().eponyms:
        return False
    thing = context.names_a_thing(passage, last)
    if thing and not passage.words[last + 1].islower():
        return False
    if last > first and passage.gaps[first + 1] == "-" and last == first + 1:
        # Mann-Whitney is a test, and Anne-Marie a person.
        both_given = lexicon().given.issuperset(passage.lower[first : last + 1])
        if not context.is_cued(passage, first, last) and not (both_given and not thing):
            return False
    thing = thing or (context.owns(passage, last) and passage.word(last + 2) in _NAMED_FOR_PEOPLE)
    if context.word_before(passage, first) in cues("determiner"):
        thing = (
            thing or passage.word(first - 1) != "our" or not context.is_cued(passage, first, last)
        )
    if last > first:
        return _is_full_name(passage, first, last, thing=thing)
    return not thing and _is_lone_name(passage, first)


def _is_full_name(passage: Passage, first: int, last: int, *, thing: bool) -> bool:
    words = lexicon()
    parts = [word for word in passage.lower[first : last + 1] if len(word) > 1]
    if (
        parts[0] in ("sao", "são", "san")
        or " ".join(parts) in words.places
        or words.tools.issuperset(parts)
    ):
        return False
    if " ".join(parts) in words.firms and not context.is_cued(passage, first, last):
        return False
    opening, closing = words.sense(parts[0]), words.sense(parts[-1])
    before = context.word_before(passage, first)
    placed = before in cues("before a place or a tool")
    if len(parts) <= last - first:  # with an initial
        return len(parts) > 1 or (opening is not Sense.NAMESAKE and not thing)
    is_a_term = context.names_a_thing(passage, last) or not words.eponyms.isdisjoint(parts)
    if is_a_term and parts[0] not in words.familiar:
        return False
    if opening is Sense.GIVEN or (opening is Sense.WORD_OR_NAME and not thing):
        return not placed or before in ("in", "at")
    if thing:
        return False
    if context.is_cued(passage, first, last):
        return parts[0] not in words.tools or parts[0] in words.given
    if opening is Sense.NAMESAKE:
        surname = closing is not Sense.NAMESAKE or parts[-1] in words.family
        return parts[0] in words.given and surname and not placed
    if opening is closing is Sense.FAMILY and words.proper.issuperset(parts):
        return False  # two authors of one method
    if placed or closing is Sense.NAMESAKE or any(map(_is_jargon, parts)):
        return False
    return closing is Sense.FAMILY or not context.is_foreign(passage, first, last)


def _is_lone_name(passage: Passage, index: int) -> bool:
    words, word = lexicon(), passage.lower[index]
    sense = words.sense(word)
    if sense is Sense.NAMESAKE:
        person = word in words.familiar and word not in words.tools
        return person and (
            context.is_cued(passage, index, index) or context.speaks(passage, index, index)
        )
    if _is_jargon(word) or passage.word(index - 2) + passage.word(index - 1) in _NAMED_AFTER:
        return False
    if context.is_cued(passage, index, index) or _is_called(passage, index):
        return True
    before = context.word_before(passage, index)
    if before in cues("before a place or a tool") or context.is_foreign(passage, index, index):
        return False
    if word not in words.familiar and context.is_a_tool(passage, index):
        return False
    if context.is_hinted(passage, index, index):
        return sense is not Sense.PROPER or word not in words.places
    if word in words.places and word not in words.familiar and not _is_among_names(passage, index):
        return False
    if sense is Sense.GIVEN:
        return len(word) > 2 and (word in words.familiar or not context.describes(passage, index))
    if sense is Sense.PROPER:
        return False
    if sense is Sense.RARE and _is_likely(passage, index, _LIKELY_WITH_A_CAPITAL):
        return True
    if _is_among_names(passage, index):
        return True
    if sense is Sense.WORD_OR_NAME:
        # Its capital tells nothing at the start of a sentence or in a heading.
        after = context.word_after(passage, index)
        heading = (after and passage.words[index + 1].istitle() and after != "i") or (
            before and passage.words[index - 1].istitle() and before not in cues("grammar")
        )
        acts = after in cues("auxiliary") or context.owns(passage, index)
        return acts or context.speaks(passage, index, index) or bool(before and not heading)
    return sense is Sense.FAMILY and not context.describes(passage, index)


def _is_called(passage: Passage, index: int) -> bool:
    """ "call Ilvane on 555...", as against "call Quillon on every request"."""
    before, after = context.word_before(passage, index), context.word_after(passage, index)
    if before not in ("call", "ring", "text", "phone", "reach") or after not in ("on", "at"):
        return False
    return passage.word(index + 2).isdigit()


def _is_jargon(word: str) -> bool:
    return lexicon().sense(word) is Sense.RARE and is_coined(word)


def _is_likely(passage: Passage, index: int, threshold: float) -> bool:
    word = passage.lower[index]
    placed = context.could_act(passage, index) or context.is_hinted(passage, index, index)
    return placed and len(word) > 3 and name_likeness(word) > threshold


def _is_among_names(passage: Passage, index: int) -> bool:
    words = lexicon()
    return any(
        passage.words[other].istitle()
        and words.sense(passage.lower[other]) in _LISTED
        and passage.lower[other] not in words.places
        for other in context.listed_beside(passage, index, index)
    )


def _in_lower_case(passage: Passage, index: int) -> int | None:
    """The last word of the name that starts here, if one does."""
    words, word = lexicon(), passage.lower[index]
    sense = words.sense(word)
    if len(word) < 3 or sense is Sense.NAMESAKE or context.is_code(passage, index, index):
        return None
    before = context.word_before(passage, index)
    if _is_jargon(word):
        return None
    if before in cues("determiner") or word in cues("particle") or passage.gaps[index + 1] == "-":
        return None
    last = _surname_in_lower_case(passage, index)
    surname = words.sense(passage.lower[last]) if last > index else None
    if sense is Sense.WORD_OR_NAME:
        # "the customer may bill us": no cue is enough for a word like this.
        found = surname is Sense.FAMILY or last > index + 1
    elif sense is Sense.GIVEN:
        in_prose = bool(before or context.word_after(passage, index))
        in_prose = in_prose and not (before and context.describes(passage, index))
        distinct = word in words.familiar or (len(word) > 5 and word not in words.places)
        found = (
            (in_prose and distinct and before not in cues("before a place or a tool"))
            or last > index
            or _is_likely(passage, index, _LIKELY_IN_LOWER_CASE)
            or context.is_cued(passage, index, last)
            or context.is_hinted(passage, index, last)
        )
    else:
        initial = last > index + 1 and len(passage.words[index + 1]) == 1
        inflected = sense is Sense.RARE and word.endswith(("ing", "ed", "able"))
        signs = surname is Sense.FAMILY or initial or context.is_cued(passage, index, last)
        likely = sense is not Sense.PROPER and _is_likely(passage, index, _LIKELY_IN_LOWER_CASE)
        found = (signs or likely) and len(word) > 3 and not inflected
    return last if found and not context.is_foreign(passage, index, last) else None


def _surname_in_lower_case(passage: Passage, given: int) -> int:
    words, at = lexicon(), given + 1
    between = context.word_after(passage, given)
    if not between:
        return given
    initial = len(between) == 1 and between.isalpha() and between not in ("a", "i", "x")
    if initial or between in cues("particle"):
        at += 1
    word = passage.word(at)
    if len(word) < 3 or not word.isalpha() or not is_joined(passage, at):
        return given
    closes = passage.gaps[at + 1][:1] != " "
    listed = closes and word in words.family and passage.lower[given] in words.familiar
    # An unknown word after a name that is hardly known is more often a term: "geo lookups".
    vouched = passage.lower[given] in words.familiar or len(passage.lower[given]) > 4 or initial
    unknown = words.sense(word) is Sense.RARE and vouched and not is_coined(word)
    fits = (
        words.sense(word) in _LISTED
        or unknown
        or (listed and words.sense(word) is not Sense.GRAMMAR)
    )
    return at if fits and not context.is_code(passage, given, at) else given
