"""Telling facts and skills from logs and prose, by wording alone. It knows English."""

import re
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files

from memtend.engines.local.lexicon import WORD_CLASSES
from memtend.schemas.assessment import RecordClass


def _any_of(phrases: Iterable[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True)))})(?![\w'-])"


def _signals() -> dict[str, str]:
    written = files(__package__).joinpath("signals.txt").read_text("utf-8")
    _, *parts = re.split(r"^\[(\w+)\]$", re.sub(r"(?m)^#.*", "", written), flags=re.M)
    return {
        name: _any_of(re.split(r", |\n", entries.strip()))
        for name, entries in zip(parts[::2], parts[1::2], strict=True)
    }


# Texts are lowercased first, which is far quicker than matching without regard to case.
_SIGNAL = _signals()
_DIRECTIVE, _STATIVE, _PROGRESS, _LASTING, _VAGUE, _UNSETTLED, _TIME_BOUND = (
    re.compile(_SIGNAL[name])
    for name in ("directive", "stative", "progress", "lasting", "vague", "unsettled", "time_bound")
)
_CONDITION = r"(?:(?:when|whenever|if|before|after|to|for|in|on|while|unless|once)\b[^,]{0,200}, )?"
_COMMAND = re.compile(
    rf"{_CONDITION}(?:then |first,? |also |just )?(?:{_SIGNAL['commanding']}|"
    rf"(?P<verb>{_any_of(WORD_CLASSES['verb'])}|{_SIGNAL['verb']}) (?P<rest>.+))"
    rf"|(?:we|you) (?:always|never|do not|don't) (?!have\b)"
)
_SUBJECT_GOES_ON = re.compile(rf"\w+s {_SIGNAL['stative_plural']}")
_OBJECT_FOLLOWS = re.compile(_any_of(WORD_CLASSES["function"] - WORD_CLASSES["auxiliary"] - {"of"}))
_EVENT = re.compile(
    rf"(?:(?:then|today|yesterday|earlier|later|next|afterwards|this \w+|(?:on|at) \S+),? )?"
    rf"(?:(?:the )?{_SIGNAL['participant']} (?:(?:then|also|just|have|has|had) )?)?"
    rf"{_SIGNAL['activity']}"
)
_SPEECH = re.compile(r"\w+ (?:and \w+ )?(?:asked|replied|thanked|greeted|discussed|chatted)\b")
_LONG_AGO = re.compile(r"\bin (?:19|20)\d\d\b(?!-)|\byears ago\b|\bwhen \w+ was \d")
_SPEAKER = re.compile(r"(?:^|: )\W*(?:user|assistant|human|ai|agent|system|tool|customer)\W{0,2}:")
_REPLIER = re.compile(r"(?:^|\s)\W*(?:assistant|ai|human|tool)\W{0,2}:")
_PRINTED = re.compile(r"(?:^|[\s\[])(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE)[\]\s]\s*\S")
_CLOCKED = re.compile(r"(?:^|: )\W{0,2}(?:\d{4}-\d\d-\d\d[ t]\d\d:\d\d|\d\d:\d\d:\d\d|\[\d\d:\d\d)")
_DATED = re.compile(r"(?:^|: |> )\W{0,2}\d{4}-\d\d-\d\d\b")
_LEADING = re.compile(r"^(?:[\W_]|\d{4}-\d\d-\d\d\b|\d+[.)] )+")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.S)
# The story behind a rule is part of the rule, not a log of its own.
_REASON = re.compile(r"(?<=\n)(?:why|reason|rationale):.*", re.I)
_INSTRUCTIONS = re.compile(r"\b(?:how to apply|steps|procedure):(.*)", re.I)
_ASIDE = re.compile(r" \([^()]*\)")
_BREAK = re.compile(r"(?<!e\.g)(?<!i\.e)[.!;:](?:\s+|$)|(?<=\?)\s+|\n|\s[—–-]\s|[。！]")
_PARTICULAR = re.compile(r"\d|\w[./_@]\w|(?<=[\w,] )[A-Z]\w|[^\x00-\u036f\u2000-\u206f]")
_CODE_MARK = "x_x"
# Its opening shows what a record is, and a pasted file should not take minutes.
_READ_CHARS = 4000
# A rule comes with explanation, so it need not be most of its record.
_SKILL_SHARE = 0.25
# Past this, a sentence with no name, number or code in it is seldom one that can be looked up.
_RAMBLING_WORDS = 20
_LABEL_WORDS = 5


def classify(text: str) -> RecordClass:
    cased = _plain(text[:_READ_CHARS])
    lower = cased.lower()
    if _REPLIER.search(lower) or _CLOCKED.search(lower) or _PRINTED.match(cased):
        return RecordClass.LOG
    label, _, body = lower.partition(": ")
    is_label = body and "\n" not in label and not _STATIVE.search(label)
    if is_label and (label == "idea" or _UNSETTLED.search(label)):
        return RecordClass.PROSE

    in_a_diary = bool(_DATED.search(lower) or _SPEAKER.match(lower))
    said = _REASON.sub("", cased)
    votes = Counter({RecordClass.SKILL: len("".join(_INSTRUCTIONS.findall(said)))})
    for clause in _BREAK.split(_INSTRUCTIONS.sub("", said)):
        if (clause := _LEADING.sub("", clause)) and (vote := _vote(clause, in_a_diary)):
            votes[vote] += len(clause)
    if not votes.total():
        if in_a_diary:
            return RecordClass.LOG
        is_one_word = lower.isascii() and len(lower.split()) < 2
        return RecordClass.PROSE if is_one_word else RecordClass.FACT
    leader = max(reversed(RecordClass), key=votes.__getitem__)
    if leader is not RecordClass.LOG and votes[RecordClass.SKILL] >= _SKILL_SHARE * votes.total():
        return RecordClass.SKILL
    return leader


def time_bound(text: str) -> str | None:
    """The first words that are true only near the day on which they were written."""
    found = _TIME_BOUND.search(_plain(text).lower())
    return found[0] if found else None


def _plain(text: str) -> str:
    return _CODE.sub(_CODE_MARK, text).replace("**", "").replace("’", "'").replace("\xa0", " ")


def _vote(clause: str, in_a_diary: bool) -> RecordClass | None:
    """None for a heading or another scrap that says nothing by itself."""
    lower = clause.lower()
    particular, hedges = _PARTICULAR.search(clause), len(_VAGUE.findall(lower))
    if _EVENT.match(lower) or _SPEECH.match(lower) or _PROGRESS.search(lower):
        if _LASTING.search(lower) or _LONG_AGO.search(lower):
            return RecordClass.FACT
        if not _DIRECTIVE.search(lower):
            return RecordClass.LOG
    if _is_command(_ASIDE.sub("", lower)):
        return RecordClass.SKILL
    if lower.endswith("?") or hedges > bool(particular):
        return RecordClass.LOG if in_a_diary else RecordClass.PROSE
    if _DIRECTIVE.search(lower):
        return RecordClass.SKILL
    words, states = len(lower.split()), _STATIVE.search(lower) or _LASTING.search(lower)
    if not states and words <= _LABEL_WORDS:
        return None
    if in_a_diary and not states:
        return RecordClass.LOG
    return RecordClass.PROSE if words > _RAMBLING_WORDS and not particular else RecordClass.FACT


def _is_command(clause: str) -> bool:
    if not (found := _COMMAND.match(clause)):
        return False
    if not found["verb"] or _OBJECT_FOLLOWS.match(found["rest"]):
        return True
    # "Test coverage is 80%" opens with a noun.
    opening = " ".join(found["rest"].split()[:3])
    return not (_STATIVE.search(opening) or _SUBJECT_GOES_ON.match(opening))
