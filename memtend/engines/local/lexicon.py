"""The word lists of the local engine, and finding their phrases in a sentence in one pass."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

SENTENCE_START, CLAUSE_START, CLAUSE_END, NUMBER = "^", ">", "$", "0"

_TOKEN = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u9fff]++(?:['./-][^\W\u3040-\u9fff]++)*+"
    r"|[,;:—–(，；：]|(?<=\s)-(?=\s)"
)
_CLAUSE_MARKS = frozenset(",;:—–(，；：-")


def _sections(name: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    entries: list[str] = []
    for line in files(__package__).joinpath(name).read_text("utf-8").splitlines():
        if line.startswith("["):
            entries = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            entries.extend(line.split(", "))
    return sections


def _spellings() -> dict[str, tuple[str, ...]]:
    """Contractions written out, with and without the apostrophe where that is no other word."""
    spelt: dict[str, tuple[str, ...]] = dict.fromkeys(_CLAUSE_MARKS, (CLAUSE_END, CLAUSE_START))
    for verb in WORD_CLASSES["auxiliary"]:
        short = {"can": "ca", "will": "wo", "shall": "sha"}.get(verb, verb)
        spelt[f"{short}n't"] = spelt[f"{short}nt"] = (verb, "not")
    endings = {"m": "am", "re": "are", "s": "is", "ve": "have", "ll": "will", "d": "would"}
    for subject in ("i", "we", "you", "he", "she", "it", "they", "that", "there", "here", "what"):
        spelt |= {f"{subject}'{ending}": (subject, verb) for ending, verb in endings.items()}
    spelt |= {word.replace("'", ""): spelt[word] for word in ("i'm", "i've", "that's", "what's")}
    return spelt | {"cannot": ("can", "not"), "let's": ("let", "us"), "pls": ("please",)}


def _tokens(text: str) -> list[str]:
    tokens: list[str] = []
    for token in _TOKEN.findall(text.lower().replace("’", "'")):
        if token in _SPELLINGS:
            tokens += _SPELLINGS[token]
        else:
            tokens.append(NUMBER if token[0].isdigit() else token)
    return tokens


def tokenize(sentence: str) -> list[str]:
    """Lowercase words with contractions written out, and marks where clauses start and end."""
    return [SENTENCE_START, CLAUSE_START, *_tokens(sentence), CLAUSE_END]


@dataclass(slots=True)
class Phrases:
    """A trie of phrases, each filed under one or more names."""

    names: set[str] = field(default_factory=set)
    longer: dict[str, "Phrases"] = field(default_factory=dict)

    @classmethod
    def load(cls, file_name: str) -> "Phrases":
        root = cls()
        for name, phrases in _sections(file_name).items():
            for phrase in phrases:
                node = root
                for part in phrase.replace(SENTENCE_START, "^ >").split():
                    for token in _tokens(part) or [part]:
                        node = node.longer.setdefault(token, cls())
                node.names.add(name)
        return root

    def names_in(self, tokens: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for position, token in enumerate(tokens):
            node = self.longer.get(token)
            while node:
                found |= node.names
                position += 1
                node = node.longer.get(tokens[position]) if position < len(tokens) else None
        return found


WORD_CLASSES = {name: frozenset(words) for name, words in _sections("word_classes.txt").items()}
_SPELLINGS = _spellings()
CUES = Phrases.load("cues.txt")
TECHNOLOGIES = Phrases.load("technologies.txt")
