"""With `local_models`: names that a recognition model finds and the rules do not."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memtend.privacy.compounds import is_coined
from memtend.privacy.detectors import context
from memtend.privacy.detectors.spelling import name_likeness
from memtend.privacy.lexicon import Sense, cues, lexicon
from memtend.privacy.passage import HIDDEN, Passage, PrivateKind, PrivateSpan

_CONFIDENT = 0.6
# Sentence by sentence, so that one cut from a conversation is judged as it was there.
_SENTENCE = re.compile(r"\S(?:[^\n.!?]|[.!?](?!\s)|(?<=\b[A-Z])\.){0,400}+(?:\S{0,40})")
_ENDING = re.compile(r"(?:e?s|ed|ing)$")
_UNSURE = (Sense.WORD_OR_NAME, Sense.GIVEN, Sense.FAMILY, Sense.PROPER, Sense.RARE)


def recognized_names(passage: Passage) -> Iterator[PrivateSpan]:
    if passage.language or passage.is_unspaced:
        return  # The model reads English, and takes any foreign word for a name.
    for sentence in _SENTENCE.finditer(passage.text):
        for start, end in _people(sentence[0]):
            yield PrivateSpan(sentence.start() + start, sentence.start() + end, PrivateKind.PERSON)


@lru_cache(maxsize=1024)
def _people(sentence: str) -> tuple[tuple[int, int], ...]:
    passage = Passage(sentence)
    unsure = {at for at in passage.find(passage.vocabulary) if _could_be_name(passage, at)}
    if not unsure or len(passage.words) < 2:
        return ()
    # The model has seen few names in lower case, so the candidates are shown with a capital.
    letters = list(sentence.replace(HIDDEN, " "))
    for start in map(passage.start, unsure):
        letters[start] = letters[start].upper()[0]
    from memtend.models.names import people_in

    people = []
    for start, end, confidence in people_in("".join(letters)):
        first, last = passage.index(start), passage.index(end - 1)
        if confidence >= _CONFIDENT and (
            held := sorted(unsure.intersection(range(first, last + 1)))
        ):
            last = last if passage.word(last) and passage.words[last].istitle() else held[-1]
            is_foreign = context.is_foreign(passage, held[0], held[0])
            if not (is_foreign or _could_be_a_tool(passage, held[0], last)):
                people.append((passage.start(held[0]), passage.end(last)))
    return tuple(people)


def _could_be_a_tool(passage: Passage, first: int, last: int) -> bool:
    """The model learnt from news, where whatever acts and has a capital is a person."""
    if context.names_a_thing(passage, last) or context.is_code(passage, first, last):
        return True
    if context.word_before(passage, first) in cues("before a place or a tool"):
        return True
    if last > first:
        return not lexicon().tools.isdisjoint(passage.lower[first : last + 1])
    return any(map(_is_technical, passage.vocabulary))


def _is_technical(word: str) -> bool:
    stems = {word, _ENDING.sub("", word), _ENDING.sub("e", word), re.sub("ie[sd]$", "y", word)}
    return word in lexicon().tools or not stems.isdisjoint(cues("technical talk"))


def _could_be_name(passage: Passage, index: int) -> bool:
    """The model takes Jenkins and Redis for people, so the lexicon has a veto."""
    word, sense = passage.words[index], lexicon().sense(passage.lower[index])
    if sense not in _UNSURE or len(word) < 3 or not word.isalpha():
        return False
    if sense is Sense.RARE and is_coined(passage.lower[index]):
        return False
    if passage.gaps[index].endswith(tuple("_/\\.`=$")) or passage.gaps[index + 1][:1] in ("_", "("):
        return False
    if passage.word(index - 1) in cues("determiner"):
        return False
    spaced = passage.gaps[index][-1:] in ("", " ") and passage.gaps[index + 1] not in (
        ".",
        "-",
        "/",
    )
    if word.islower() and spaced and sense is not Sense.WORD_OR_NAME:
        is_english = len(passage.unusual) * 2 <= len(passage.vocabulary)
        return is_english and (sense is not Sense.RARE or name_likeness(word) > 0)
    return word.istitle()
