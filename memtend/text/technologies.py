"""The technologies that a text names, as tags."""

import re
from importlib.resources import files

_LINES = files(__package__).joinpath("words", "technologies.txt").read_text("utf-8").splitlines()
_TAGS = {
    phrase: tag
    for tag, _, phrases in (line.partition(": ") for line in _LINES if not line.startswith("#"))
    for phrase in phrases.split(", ")
}
_NAMED = re.compile(rf"(?<![a-z0-9_./-])(?:{'|'.join(map(re.escape, _TAGS))})(?![./-]?[a-z0-9_])")


def technologies_in(text: str) -> tuple[str, ...]:
    return tuple(sorted({_TAGS[phrase] for phrase in _NAMED.findall(text.lower())}))
