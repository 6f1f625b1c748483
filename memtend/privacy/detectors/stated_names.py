"""Where a name ends, once a title, a label or a question has said that one begins."""

from memtend.privacy.detectors.context import APOSTROPHES
from memtend.privacy.lexicon import NAMELIKE, Sense, cues, lexicon
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

MAX_WORDS = 6
_JOINS = frozenset({" ", "  ", "-", "\xa0"})


def stated_name(passage: Passage, first: int, *, any_word: bool = True) -> PrivateSpan | None:
    """The name that starts at a word, in any letter case.

    With `any_word`, a capital is enough to make a name of an ordinary word.
    """
    if passage.word(first) in cues("title"):
        first += 1
    word = passage.word(first)
    if not word.isalpha() or word in cues("no name follows"):
        return None
    words, capital = lexicon(), passage.words[first][0].isupper()
    sense = words.sense(word)
    if sense is Sense.GRAMMAR and len(word) > 1 and not (capital and word in words.given):
        return None
    if sense is Sense.COMMON and not (capital and any_word) and word not in words.given:
        return None
    last = first
    for at in range(first + 1, first + MAX_WORDS):
        word = passage.word(at)
        if not word.isalpha() or not is_joined(passage, at):
            break
        if passage.words[at].islower() and (word in cues("particle") or len(word) == 1):
            continue
        if passage.words[at] in cues("foreign grammar"):
            break
        sense = words.sense(word)
        if passage.words[at][0].isupper():
            fits = sense is not Sense.GRAMMAR or is_initial(passage, at) or word in words.family
        else:
            surname = word in words.family and sense is not Sense.GRAMMAR and at == first + 1
            unusual = sense in NAMELIKE or sense is Sense.PROPER
            fits = unusual or (surname and not capital)
        if not fits or passage.gaps[at + 1][:1] in (":", "@", "_"):
            break
        last = at
    if last == first and len(passage.words[first]) == 1:
        return None
    return PrivateSpan(passage.start(first), passage.end(last), PrivateKind.PERSON, stated=True)


def after_title(passage: Passage, title: int) -> PrivateSpan | None:
    name = title + 1
    if not passage.word(name) or passage.gaps[name] not in (" ", ". ", "."):
        return None
    measure = passage.word(title - 1)[-1:].isdigit()  # 200 ms
    word = passage.lower[title]
    if passage.words[title].isupper() or (word == "ms" and measure):
        return None
    if word in ("miss", "rev", "dame", "sir") and not passage.words[name].istitle():
        return None
    if passage.words[title].islower() and word in ("miss", "rev", "dame", "sir"):
        return None
    if passage.words[name].islower() and passage.lower[name] in lexicon().english:
        return None
    if passage.gaps[name] != " " and len(word) > 4:  # a full stop, and no abbreviation
        return None
    return stated_name(passage, name)


def is_initial(passage: Passage, index: int) -> bool:
    word = passage.words[index]
    return len(word) == 1 and word.isupper() and (word != "I" or passage.gaps[index + 1] == ". ")


def is_joined(passage: Passage, index: int) -> bool:
    """Whether a word and the one before it can be parts of one name."""
    gap, before = passage.gaps[index], passage.words[index - 1]
    if gap in APOSTROPHES:
        return len(before) == 1
    return gap in _JOINS or not gap or (gap in (". ", ".") and len(before) == 1)
