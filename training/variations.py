"""More copies of each chat, as untidy as people's typing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from random import Random

from memtend.models.heads.sentences import LASTING, Label
from training.reading import CLOSE, CUT, OPEN, ROUGHLY, Example, ExampleChat, LeadIn

_SHARE_JOINED = 0.5
_SHARE_WITH_ASIDE = 0.5
_FRAMES = (Label.TASK, Label.QUESTION, Label.SMALL_TALK, Label.DENIES, Label.CONFIRMS)
_NOT_THEIRS = (Label.SHOWN, Label.HYPOTHETICAL, Label.OTHER_PERSON)
_USES_OF_A_LEAD_IN = 5
_SHARE_RESTAGED = 0.5
_SHARE_WITH_REQUEST = 0.3
_BRIEF_CHARS = 60
_SHORT_CHARS = 20
_FRAMING = re.compile(r"[:：>\"“«„「]")
_STOP = re.compile(rf"[.!。！]+(?={CLOSE}?$)")


def varied(chats: Sequence[ExampleChat], random: Random) -> list[ExampleChat]:
    asides = defaultdict(list)
    for chat in chats:
        asides[chat.language, chat.at_work] += filter(_can_stand_anywhere, chat.examples)
    copies = [_with_aside(chat, asides[chat.language, chat.at_work], random) for chat in chats]
    copies += [
        _showing_another(chat, asides[chat.language, chat.at_work], random)
        for chat in chats
        if any(map(_shows_a_statement, chat.examples)) and random.random() < _SHARE_RESTAGED
    ]
    return [_run_together(chat, random) for chat in copies]


def with_lead_ins(
    chats: Sequence[ExampleChat], lead_ins: Sequence[LeadIn], random: Random
) -> Iterator[ExampleChat]:
    """Statements with each lead-in, which may say that they replace another, or are only shown."""
    statements = defaultdict(list)
    for chat in chats:
        plain = (e for e in chat.examples if e.label in LASTING and not e.marks.strip("!"))
        statements[chat.language] += [
            (chat, e) for e in plain if not e.by_assistant and OPEN not in e.marked_text
        ]
    for lead_in in lead_ins:
        for chat, example in random.sample(statements[lead_in.language], _USES_OF_A_LEAD_IN):
            before = chat.examples[: chat.examples.index(example)][-random.randrange(1, 4) :]
            is_shown = lead_in.label in ("shows", "credits")
            yield replace(chat, examples=(*(() if is_shown else before), *_led(example, lead_in)))


def _led(example: Example, lead_in: LeadIn) -> list[Example]:
    words = lead_in.words + ("" if lead_in.language in ("zh", "ja") else " ")
    shown = replace(example, marked_text=example.text, label=Label.SHOWN, marks="")
    if lead_in.label == "shows":
        return [replace(shown, marked_text=words + example.text)]
    if lead_in.label == "credits":
        return [shown, replace(shown, marked_text=lead_in.words, label=Label.OTHER_PERSON)]
    marks = example.marks + "<" * (lead_in.label == "replaces")
    return [
        replace(
            example, marked_text=words + _spanned(_continuing(example.marked_text)), marks=marks
        )
    ]


def with_a_request(chats: Sequence[ExampleChat], random: Random) -> Iterator[ExampleChat]:
    """A brief statement that runs into a question, or that follows one."""
    brief = defaultdict(list)
    for chat in chats:
        for each in chat.examples:
            if (
                len(each.text) <= _BRIEF_CHARS
                and not each.by_assistant
                and not each.marks.strip("!")
            ):
                brief[chat.language, chat.at_work].append(replace(each, turn=0))
    for (language, at_work), examples in brief.items():
        requests = [each for each in examples if each.label is Label.QUESTION]
        for each in examples if requests else ():
            if each.label in LASTING and random.random() < _SHARE_WITH_REQUEST:
                request = random.choice(requests)
                joined = _joined(each, request, language, random)
                is_joined = joined and random.random() < _SHARE_JOINED
                said = (joined,) if joined and is_joined else (request, each)
                yield ExampleChat(language, at_work, said)


def _shows_a_statement(example: Example) -> bool:
    """Not a header, a greeting or a sentence with its own frame."""
    is_sentence = len(example.text) > _SHORT_CHARS and _STOP.search(example.text)
    return example.label is Label.SHOWN and bool(is_sentence) and not _FRAMING.search(example.text)


def _showing_another(chat: ExampleChat, asides: Sequence[Example], random: Random) -> ExampleChat:
    """What others said in earnest, put where this chat has a paste: only the frame tells."""
    examples = (
        replace(each, marked_text=random.choice(asides).text)
        if asides and _shows_a_statement(each)
        else each
        for each in chat.examples
    )
    return replace(chat, examples=tuple(examples))


def _can_stand_anywhere(example: Example) -> bool:
    labels = (*LASTING, Label.OTHER_PERSON)
    is_tied = bool(example.marks.strip(f"!{ROUGHLY}"))
    return example.label in labels and not is_tied and not example.by_assistant


def _with_aside(chat: ExampleChat, asides: Sequence[Example], random: Random) -> ExampleChat:
    """People change the subject, so the head must not judge a sentence by its company alone."""
    examples = list(chat.examples)
    is_staged = sum(each.label in (Label.SHOWN, Label.HYPOTHETICAL) for each in examples) > 1
    places = [
        at
        for at, (each, following) in enumerate(zip_longest(examples, examples[1:]))
        if not each.by_assistant and not (following and following.marks.strip("!"))
    ]
    if asides and places and not is_staged and random.random() < _SHARE_WITH_ASIDE:
        at = random.choice(places)
        examples.insert(at + 1, replace(random.choice(asides), turn=examples[at].turn))
    return replace(chat, examples=tuple(examples))


def _run_together(chat: ExampleChat, random: Random) -> ExampleChat:
    examples: list[Example] = []
    is_free = False
    for example in chat.examples:
        wanted = is_free and (examples[-1].text[-1] in ":：" or random.random() < _SHARE_JOINED)
        if joined := wanted and _joined(examples[-1], example, chat.language, random):
            examples[-1] = joined
        else:
            examples.append(example)
        is_free = not joined
    return replace(chat, examples=tuple(examples))


def _joined(first: Example, second: Example, language: str, random: Random) -> Example | None:
    if first.turn != second.turn or not first.label or first.text[-1] in "?？":
        return None
    if ROUGHLY in first.marks + second.marks:
        return None
    left, right = _STOP.sub("", first.marked_text), _continuing(second.marked_text)
    joint = {"zh": "，", "ja": "、"}.get(language) or random.choice([", ", ", ", ", ", " - ", "; "])
    joint = " " if left[-1] in ":：," else joint
    lasts, goes_on = first.label in LASTING, second.label in LASTING
    if lasts and goes_on and OPEN not in left + right:
        is_tied = bool({"~", "^"} & set(second.marks))
        return replace(
            first,
            marked_text=f"{left}{joint}{'' if is_tied else f' {CUT} '}{right}".replace("  ", " "),
        )
    if lasts and second.label in _FRAMES:
        return replace(first, marked_text=f"{_spanned(left)}{joint}{right}")
    if first.label in _FRAMES and goes_on and not second.marks.strip("!"):
        return replace(second, marked_text=f"{left}{joint}{_spanned(right)}")
    if not lasts and not goes_on:
        telling = (
            second if second.label in _NOT_THEIRS or first.label is Label.SMALL_TALK else first
        )
        return replace(telling, marked_text=f"{left}{joint}{right}")
    return None


def _spanned(text: str) -> str:
    return text if OPEN in text else f"{OPEN}{text}{CLOSE}"


def _continuing(text: str) -> str:
    return re.sub(r"^(\W*)(?!I\b)(\w)(?![A-Z])", lambda found: found[1] + found[2].lower(), text)
