"""What a word is, out of context: plain English, a name, a tool or place, or unknown."""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import Any


class Sense(Enum):
    GRAMMAR = auto()  # the, will
    COMMON = auto()  # kettle
    WORD_OR_NAME = auto()  # grace, mark
    NAMESAKE = auto()  # jenkins, austin, april
    GIVEN = auto()  # maria
    FAMILY = auto()  # kowalski
    PROPER = auto()  # any other proper noun of the dictionary
    RARE = auto()  # in no list


NAMELIKE = (Sense.GIVEN, Sense.FAMILY, Sense.RARE)
_BRITISH_OUR = re.compile(r"or(?<=[bilmnv]or)(?<=\w{5})(?=(?:s|ed|ing|ites?|able)?\b)")
LANGUAGES = ("de", "es", "fr", "pt", "it", "nl", "pl", "tr", "ru")


@cache
def _sections(name: str) -> dict[str, frozenset[str]]:
    sections: dict[str, list[str]] = {}
    words = sections[""] = []
    for line in files(__package__).joinpath("words", name).read_text("utf-8").splitlines():
        if line.startswith("["):
            words = sections[line.strip("[]")] = []
        elif not line.startswith("#"):
            words += line.split()
    return {section: frozenset(words) for section, words in sections.items()}


@cache
def cues(*sections: str) -> frozenset[str]:
    if sections == ("foreign grammar",):
        sections = tuple(f"grammar {language}" for language in LANGUAGES)
    return frozenset[str]().union(*(_sections("cues.txt")[section] for section in sections))


@cache
def credential_words(*sections: str) -> frozenset[str]:
    return frozenset[str]().union(*(_sections("credentials.txt")[section] for section in sections))


@dataclass(frozen=True)
class Lexicon:
    """Every word here is in lower case."""

    senses: dict[str, Sense]
    english: frozenset[str]
    could_open_name: frozenset[str]  # the English words that are titles or given names
    given: frozenset[str]
    family: frozenset[str]
    # Given names that an English writer would use, as against those that are a word elsewhere.
    familiar: frozenset[str]
    tools: frozenset[str]
    eponyms: frozenset[str]
    proper: frozenset[str]  # the dictionary's proper nouns
    places: frozenset[str]
    firms: frozenset[str]  # the first two words of each, since many begin like a person's name

    def sense(self, word: str) -> Sense:
        return self.senses.get(word, Sense.RARE)


@cache
def english() -> frozenset[str]:
    """Common words, without proper nouns."""
    american = " ".join(filter(str.islower, _sections("english.txt")[""]))
    british = _BRITISH_OUR.sub("our", american).replace("iz", "is").replace("mold", "mould")
    return cues("grammar").union(american.split(), british.split())


@cache
def lexicon() -> Lexicon:
    proper = {word.lower() for word in _sections("english.txt")[""] if not word.islower()}
    namesakes = dict(_sections("namesakes.txt"))
    founded = namesakes.pop("firms")
    written = _sections("given-names.txt")
    more = frozenset[str]().union(*written.values())
    given = _mimesis("person.json", "names") | more
    family = _mimesis("person.json", "surnames")
    regions = _mimesis("address.json", "country", "en") | _mimesis("address.json", "state", "en")
    familiar = (_mimesis("person.json", "names", "en") & proper) | more

    senses: dict[str, Sense] = {}
    for sense, words in (  # A later row wins.
        (Sense.PROPER, proper),
        (Sense.FAMILY, family),
        (Sense.GIVEN, given),
        (Sense.COMMON, english()),
        (Sense.WORD_OR_NAME, english() & familiar),
        (Sense.GIVEN, written["mostly names"]),
        (Sense.NAMESAKE, regions.union(*namesakes.values())),
        (Sense.GRAMMAR, cues("grammar")),
    ):
        senses.update(dict.fromkeys(words, sense))
    return Lexicon(
        senses=senses,
        english=english(),
        could_open_name=((english() & familiar) - cues("grammar")) | cues("title"),
        given=given,
        family=family,
        familiar=familiar,
        tools=namesakes["tools"] | namesakes["jargon"] | namesakes["eponyms"],
        proper=frozenset(proper),
        eponyms=namesakes["eponyms"],
        places=regions | namesakes["places"] | _mimesis("address.json", "city"),
        firms=frozenset(
            " ".join(re.findall(r"[^\W_]+", firm)[:2])
            for firm in _mimesis("finance.json", "company", "en") | _stocks() | founded
        ),
    )


@cache
def given_names(language: str) -> frozenset[str]:
    more = _sections("given-names.txt").get(language, frozenset())
    return _mimesis("person.json", "names", language) | more


@cache
def surnames(language: str) -> frozenset[str]:
    return _mimesis("person.json", "surnames", language)


def _mimesis(file: str, field: str, locale: str | None = None) -> frozenset[str]:
    """One of Mimesis's lists, whole: its own interface only draws random samples."""
    words: list[str] = []
    for folder in files("mimesis").joinpath("datasets").iterdir():
        if locale in (None, folder.name.partition("-")[0]) and folder.joinpath(file).is_file():
            words += _leaves(json.loads(folder.joinpath(file).read_bytes()).get(field, []))
    return frozenset(map(str.lower, words))


def _stocks() -> frozenset[str]:
    from mimesis.datasets import STOCK_NAMES

    return frozenset(map(str.lower, STOCK_NAMES))


def _leaves(node: Any) -> list[str]:
    if isinstance(node, dict):
        return [leaf for child in node.values() for leaf in _leaves(child)]
    return list(node)
