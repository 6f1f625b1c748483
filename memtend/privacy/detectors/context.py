"""What the words around a candidate, `first` to `last`, say about whether it is a person."""

from memtend.privacy.lexicon import Sense, cues, lexicon
from memtend.privacy.passage import Passage

APOSTROPHES = ("'", "’")
_CODE_BEFORE = tuple("_/\\.=`$<{-@#")
_CODE_AFTER = tuple("_/\\(=`>}[")
_INTRODUCTIONS = ("i_am", "i_m", "this_is")
_PRONOUNS = frozenset(["he", "she", "him", "his", "her", "hers", "hes", "shes"])
_SECOND_PERSON = frozenset(
    ["can", "could", "would", "please", "pls", "you", "your", "do", "did", "are", "thanks"]
)


def word_before(passage: Passage, first: int) -> str:
    return passage.word(first - 1) if passage.gaps[first] == " " else ""


def word_after(passage: Passage, last: int) -> str:
    return passage.word(last + 1) if passage.gaps[last + 1] == " " else ""


def is_cued(passage: Passage, first: int, last: int) -> bool:
    """Words that go with a person and hardly ever with a thing: "thanks X", "X told me"."""
    before, gap = passage.word(first - 1), passage.gaps[first]
    if gap in (" ", ", ", ": ") and before in cues("before a person"):
        return True
    if gap in (" ", ", ", ",\n") and before in cues("greeting"):
        return gap == " " or passage.gaps[last + 1] != " "
    pair = f"{passage.word(first - 2)}_{before}"
    if gap in (" ", ", ") and pair in cues("two words before a person"):
        # "I am Swedish" and "this is borked" introduce nobody.
        word, words = passage.lower[first], lexicon()
        return pair not in _INTRODUCTIONS or (
            words.sense(word) not in (Sense.PROPER, Sense.NAMESAKE)
            and (word in words.given or passage.words[first].istitle())
            and not word.endswith(("izing", "ising"))
        )
    if passage.gaps[last + 1] not in (" ", ", ", *APOSTROPHES):
        return False
    after = passage.word(last + 1)
    pair = f"{after}_{passage.word(last + 2)}"
    return after in cues("after a person") or pair in cues("two words after a person")


def is_hinted(passage: Passage, first: int, last: int) -> bool:
    """Signs that suit a person, and now and then a product: "X wants", "X, could you"."""
    following = word_after(passage, last)
    if following in cues("after a person or a tool"):
        return True
    if f"{following}_{passage.word(last + 2)}" in cues("two words after a person or a tool"):
        return True
    before, after = passage.gaps[first], passage.gaps[last + 1]
    opens_line = first == 0 or "\n" in before
    if after == ", " and passage.word(last + 1) in _SECOND_PERSON:
        return opens_line or before != " "
    if before == ", " and after[:1] in ("?", "!"):
        return True
    for at in range(last + 1, min(last + 7, len(passage.words))):
        if passage.lower[at] in _PRONOUNS:
            return word_before(passage, first) not in cues("preposition")
        if passage.gaps[at] not in (" ", ", ", *APOSTROPHES):
            break
    return False


def speaks(passage: Passage, first: int, last: int) -> bool:
    """Whether it opens a line of dialogue."""
    return passage.gaps[last + 1] == ": " and (first == 0 or "\n" in passage.gaps[first])


def could_act(passage: Passage, index: int) -> bool:
    """Whether it stands alone as a subject, an owner or an object, and does not describe a noun."""
    after = word_after(passage, index)
    if owns(passage, index) or after in cues("auxiliary") or after in ("already", "just"):
        return True
    led = word_before(passage, index) in cues("before a person or a tool")
    led = led and passage.word(index - 2) not in cues("done with a tool")
    return led and (not after or after in cues("grammar") or after in cues("time"))


def describes(passage: Passage, index: int) -> bool:
    """Whether it stands before a noun and after no cue, as in "slow geo lookups"."""
    after, before = word_after(passage, index), word_before(passage, index)
    if not after or after in cues("grammar", "time", "after a person", "after a person or a tool"):
        return False
    if after.endswith(("ed", "ly")) or not passage.words[index + 1].islower():
        return False
    # At the head of a clause, the next word is as likely its verb.
    return bool(before) and before not in cues("opens a clause")


def names_a_thing(passage: Passage, last: int) -> bool:
    """The Okafor bridge, Vantry cluster."""
    return word_after(passage, last) in cues("after a thing")


def is_a_tool(passage: Passage, index: int) -> bool:
    """ "Ilvane is deprecated", "Ilvane parses it", "Redis or Ilvane"."""
    after = word_after(passage, index)
    if after in ("is", "was", "are"):
        return not cues("said of a tool").isdisjoint(passage.lower[index + 2 : index + 4])
    if after in cues("done by a tool"):
        return True
    if word_before(passage, index) not in ("and", "or", "vs", "than") or after in cues("auxiliary"):
        return False
    other, words = passage.word(index - 2), lexicon()
    return (
        other in words.tools
        and other not in words.familiar
        and not is_hinted(passage, index, index)
    )


def owns(passage: Passage, last: int) -> bool:
    return passage.gaps[last + 1] in APOSTROPHES and passage.word(last + 1) == "s"


def listed_beside(passage: Passage, first: int, last: int) -> list[int]:
    """The words next to it in a list such as "A, B and C"."""
    beside = []
    for edge, step in ((first, -1), (last, 1)):
        at = edge + step
        if passage.word(at) in ("and", "or") and passage.word(at + step):
            if {passage.gaps[at], passage.gaps[at + 1]} <= {" ", ", "}:
                beside.append(at + step)
        elif passage.word(at) and passage.gaps[max(at, edge)] in (", ", " & "):
            beside.append(at)
    return beside


def is_code(passage: Passage, first: int, last: int) -> bool:
    before, after = passage.gaps[first], passage.gaps[last + 1]
    member = after == "." and bool(passage.word(last + 1))
    return member or before.endswith(_CODE_BEFORE) or after.startswith(_CODE_AFTER)


def is_foreign(passage: Passage, first: int, last: int) -> bool:
    """In another language every word is rare, so rarity tells nothing."""
    around = passage.words[max(first - 4, 0) : first] + passage.words[last + 1 : last + 5]
    small = [word for word in around if word.islower() and word.isalpha() and len(word) > 1]
    words = lexicon()
    unknown = sum(word not in words.english and word not in words.tools for word in small)
    return unknown > 1 and unknown * 2 >= len(small)
