"""Finding the sentences of prose in a chat message, and tidying one for storage."""

import re
from collections.abc import Iterator

# A line this long that ends mid-sentence was wrapped by an editor, not ended by its author.
_WRAPPED_CHARS = 60

_FENCE = re.compile(r"(?P<mark>`{3,}|~{3,})[^`]*")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_NOT_PROSE = re.compile(
    r"""
      \#{1,6}\s | \| | [-=_*:|\s]+$                                 # headings, tables, rules
    | >\s                                                           # quoted lines
    | [{}] | \[\s*[\[{"] | "[^"]{1,60}"\s*: | </?[A-Za-z][^>]{0,200}>$  # JSON, markup
    | \$\s | >>>\s | @@\s | \+\+\+\s | ---\s\S | //\s               # shells, diffs, comments
    | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d | \[?\d\d:\d\d:\d\d    # logs
    | [A-Z][a-z]{2}\ +\d{1,2}\ \d\d:\d\d:\d\d
    | \[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\b | npm\ (?:ERR|WARN)
    | Traceback\ \( | File\ " | at\ [\w.$<>]+\ ?\(\S+\)$            # stack traces
    | [\w.]+(?:Error|Exception):\s
    | [\w.\[\]]+\s?[-+:]?=\s?\S+$ | (?:def|class|function|func)\ \w+\(  # unfenced code
    """,
    re.VERBOSE,
)
# Inline code is matched only so that a stop inside it is passed over.
_END = re.compile(
    r"""`[^`]{1,200}` | (?P<stop>(?<![.!?…])[.!?…]++["'”’)*_]*+(?=\s) | [。！？]+[”」』）]*)""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?i:e\.g|i\.e|vs|cf|approx|incl|excl|dept|mr|mrs|dr|prof)|\b(?:Ms|St|Mt|[A-Z]\.[A-Z]))\.$"
)
# These may also end a sentence, which shows in the capital that follows.
_MAYBE_ABBREVIATION = re.compile(r"\b(?:etc|inc|ltd|corp|co|[ap]\.m)\.$", re.IGNORECASE)
_NUMBER_FOLLOWS = re.compile(r"\b(?:no|art|sec|fig|para|pp?)\.$", re.IGNORECASE)

_EMPHASIS = re.compile(
    r"`[^`]{1,200}`|(?<![\w*/.])(?P<mark>\*{1,3}|__(?=\w+\s))"
    r"(?P<words>[^\s*](?:[^*]{0,300}?[^\s*])?)(?P=mark)(?![\w*/])"
)
# Only a plain word takes a capital: `user_id`, `iOS` and `app.py` must keep their spelling.
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’][a-z]+)?(?=[,:;.!?]?(?:\s|$))")
_LOWERCASE_I = re.compile(r"(?<!\S)i(?=['’](?:m|d|ll|ve)\b|\s[a-z]{2})(?!\s(?:in|is)\b)")
_STOPPED = re.compile(r"""[.!?…。！？]["'”’)」』）]?$""")
_CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


def split_sentences(text: str) -> list[str]:
    """The sentences of a message's prose, without its code, tables and logs."""
    return [sentence for paragraph in _paragraphs(text) for sentence in _sentences(paragraph)]


def tidy(sentence: str) -> str:
    """A sentence as it would be written down."""
    text = _EMPHASIS.sub(lambda found: found["words"] or found[0], " ".join(sentence.split()))
    text = _LOWERCASE_I.sub("I", text).strip(" ,;:—–，、；：").removesuffix(" -").removeprefix("- ")
    if not text.strip("-"):
        return ""
    if (word := _PLAIN_WORD.match(text)) and word[0].islower():
        text = text[0].upper() + text[1:]
    if _STOPPED.search(text[-2:]):
        return text
    return text + ("。" if _CJK.match(text[-1]) else ".")


def _paragraphs(text: str) -> Iterator[str]:
    lines: list[str] = []
    for line in _prose_lines(text):
        mark = _LIST_MARK.match(line)
        wrapped = lines and len(lines[-1]) >= _WRAPPED_CHARS and line[:1].islower()
        if lines and not wrapped:
            yield " ".join(lines)
            lines = []
        if line:
            lines.append(line[mark.end() :] if mark else line)
    if lines:
        yield " ".join(lines)


def _prose_lines(text: str) -> Iterator[str]:
    """Each line, stripped, with an empty one in place of what is not prose."""
    fence = ""
    for raw in text.splitlines():
        line = raw.strip()
        if fence:
            if line.startswith(fence) or line.endswith(fence):
                fence = ""
        elif opening := _FENCE.fullmatch(line):
            fence = opening["mark"]
            yield ""
        elif line.endswith("```") and line.count("```") == 1:
            fence = "```"
            yield line.removesuffix(fence).rstrip()
        else:
            is_code = line.endswith(("{", ");", "};")) or line.count(" | ") > 1
            yield "" if is_code or _NOT_PROSE.match(line) else line


def _sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(paragraph):
        if end["stop"] and not _is_abbreviation(paragraph, end.end()):
            if sentence := paragraph[start : end.end()].strip():
                yield sentence
            start = end.end()
    if rest := paragraph[start:].strip():
        yield rest


def _is_abbreviation(paragraph: str, end: int) -> bool:
    start, following = max(0, end - 8), paragraph[end + 1 : end + 2]
    return bool(
        _ABBREVIATION.search(paragraph, start, end)
        or (not following.isupper() and _MAYBE_ABBREVIATION.search(paragraph, start, end))
        or (following.isdigit() and _NUMBER_FOLLOWS.search(paragraph, start, end))
    )
