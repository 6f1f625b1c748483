"""Which passages a trusted role stands behind: by saying them, or by accepting them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from memtend.engines.local.selection.grammar import is_past
from memtend.engines.local.selection.passages import (
    SentenceGroup,
    correction_in,
    diagnosis_in,
    discovery_in,
    passages_of,
)
from memtend.engines.local.selection.salience import WORTH_KEEPING, CuedSentence
from memtend.engines.local.selection.task_inputs import is_detail, is_material, is_throwaway
from memtend.engines.local.selection.turns import Said, SpeakerTurn, TurnReader, numbers, turns_of
from memtend.schemas.conversation import Conversation, Role

# What a person tried and found to work is as good as anything that they state.
_CONFIRMED_WEIGHT = 0.8
# An assistant explains and advises all day, so only its clear statements of policy are kept.
_POLICY_WEIGHT = 0.6
_POLICY_CUES = ("firm", "rule", "habit", "contract", "place", "layout", "cause", "remedy")
_NOT_POLICY = ("record", "personal", "this_case", "chatter", "fragment", "practice")
# What corrects the assistant, or makes it take note, was news to it, however plainly it was put.
_NEWS_CREDIT = 0.15
_REACTION_CREDIT = 0.06
# Nothing below this weight is worth reading the reply for.
_NOTABLE_WEIGHT = 0.2
# Sentences that count as context.
_NEAR = 6
_REMARK_CHARS = 300


@dataclass(frozen=True, slots=True)
class BackedPassage:
    passage: SentenceGroup
    weight: float
    # The sentence in which a trusted role stated or accepted what the assistant worded.
    backing: Said | None = None


def findings_in(conversation: Conversation, trusted: Collection[Role]) -> list[BackedPassage]:
    turns = turns_of(conversation, trusted)
    heard = TurnReader(turns)
    findings: list[BackedPassage] = []
    for index, turn in enumerate(turns):
        if turn.role not in trusted:
            continue
        if turn.role is Role.ASSISTANT:
            findings += _policy_answers(heard, index)
        else:
            findings = _without_retracted(findings, heard, index)
            findings += _accepted(heard, index)
            findings += _stated(heard, index)
    if findings and _is_customer(heard, turns):
        findings = [each for each in findings if _outlasts_the_case(each.passage)]
    return findings


def _stated(heard: TurnReader, index: int) -> Iterator[BackedPassage]:
    turn = heard[index]
    retractions = [at for at, said in enumerate(turn) if said.reading.has("retracts")]
    turn = turn[retractions[-1] :] if retractions else turn
    corrects = index > 0 and _opens_with(turn, "denies", "retracts")
    earlier = [*heard[index - 2][-_NEAR:], *heard[index - 1][-_NEAR:]]
    correction = correction_in(turn, earlier) if _changes_course(heard, index) else None
    steers = bool(correction and correction.gives_grounds)
    for passage in [correction] if correction and steers else passages_of(turn, lambda: earlier):
        is_notable = passage.weight >= _NOTABLE_WEIGHT or (passage.weight and corrects)
        if not (is_notable or steers) or is_throwaway(passage, heard, index):
            continue
        is_news = corrects and not passage.has("personal", "event", "own_case", "passing")
        is_news = is_news or steers or _is_noted(passage, heard[index + 1])
        if not is_news and is_material(passage, heard, index):
            continue
        credit = _NEWS_CREDIT if is_news else _REACTION_CREDIT * _is_reaction(passage, index)
        weight = min(1.0, max(passage.weight + credit, WORTH_KEEPING * steers))
        is_worthy = weight >= WORTH_KEEPING
        is_whole = passage.stands_alone and not (passage.subject or passage.has("fragment"))
        needs_wording = (is_news or is_worthy) and not (is_whole and is_worthy)
        is_upheld = needs_wording and not _opens_with(heard[index + 2], "denies")
        if is_upheld and (restated := _restatement(passage, heard[index + 1])):
            yield BackedPassage(restated, max(weight, WORTH_KEEPING), passage.sentences[0])
        elif is_worthy and passage.stands_alone and (steers or not passage.is_scrap):
            is_spent = not is_news and passage.is_plain and is_detail(passage, heard, index)
            if not is_spent:
                yield BackedPassage(passage, weight)


def _changes_course(heard: TurnReader, index: int) -> bool:
    """Whether a short remark on the assistant's work made it do the work another way."""
    remark, reply = heard[index], heard[index + 1][:3]
    if index < 2 or len(heard.text(index)) > _REMARK_CHARS or _opens_with(remark, "confirms"):
        return False
    if "?" in heard.text(index - 1) or _opens_with(heard[index - 1][-1:], "command"):
        return False
    # A long reply with no tool behind it answers a further request.
    if len(heard.text(index + 1)) > _REMARK_CHARS and not heard.follows_tool(index + 1):
        return False
    if any(said.reading.reports_work or said.reading.has("takes_note") for said in reply):
        return True
    if _opens_with(remark, "acknowledges"):
        return False
    echo = SentenceGroup(tuple(remark)).topic & SentenceGroup(tuple(reply)).topic
    return len(echo) > 1 or bool(reply and _opens_with(remark, "command"))


def _is_reaction(passage: SentenceGroup, index: int) -> bool:
    """An opening turn sets a task. A statement made on seeing the work says what it missed."""
    is_sound = not any(said.reading.faults for said in passage.sentences)
    return index > 1 and is_sound and len(passage.topic) > 3


def _is_noted(passage: SentenceGroup, reply: Sequence[Said]) -> bool:
    """Whether the assistant took it as something to remember, and said so."""
    echo = frozenset().union(*(said.reading.topic for said in reply[:3]))
    is_about_it = len(echo) < 3 or len(echo & passage.topic) > 1
    is_errand = passage.has("command", "one_off", "own_case") and passage.is_plain
    return _opens_with(reply, "takes_note") and is_about_it and not is_errand


def _restatement(passage: SentenceGroup, reply: Sequence[Said]) -> SentenceGroup | None:
    """The reply's own wording of a remark that could not be read alone, if it keeps the sense."""
    for said in reply[:3]:
        reading, restated = said.reading, SentenceGroup((said,))
        shared = len(reading.topic & passage.topic)
        is_faithful = shared >= 2 and numbers(reading.text) <= numbers(passage.text)
        is_clear = reading.is_general and restated.stands_alone and "someone" not in reading.words
        if not (is_faithful and is_clear):
            continue
        covers = shared >= max(len(passage.topic) / 2, len(reading.topic) / 3)
        if covers and reading.is_negative == passage.is_negative:
            return restated
        # It names what the remark was about, and the remark supplies the rest.
        both = SentenceGroup((said, *passage.sentences))
        is_taken_in = _opens_with(reply, "takes_note", "acknowledges")
        if is_taken_in and not covers and len(both.text) <= _REMARK_CHARS:
            return both
    return None


def _accepted(heard: TurnReader, index: int) -> Iterator[BackedPassage]:
    """The assistant's last diagnosis or proposal, if this turn says that it was right."""
    opening = [said for said in heard[index][:3] if not said.reading.has("question", "hedge")]
    if not opening or heard.is_staged(index - 2) or _opens_with(heard[index], "denies"):
        return
    approvals = [s for s in opening if s.reading.has("confirms", "agrees", "acknowledges")]
    answer, complaint = heard[index - 1], heard[index - 2]
    # Mere thanks proves no guess right, but it does accept a fix that the tools showed to work.
    is_proven = heard.follows_tool(index - 1) and _reports_cure(answer, complaint)
    was_tried = any(_reports_trying(said.reading) for said in opening)
    if approvals and (is_proven or was_tried or _opens_with(approvals, "confirms")):
        if fix := diagnosis_in(answer, complaint):
            yield BackedPassage(fix, _CONFIRMED_WEIGHT, approvals[0])
    elif _opens_with(approvals, "agrees"):
        proposals = (each for each in passages_of(answer, list) if each.stands_alone)
        best = max(proposals, key=lambda each: each.weight, default=None)
        if best and best.weight >= _POLICY_WEIGHT:
            yield BackedPassage(best, best.weight, approvals[0])
    elif approvals or _lets_stand(heard[index]):
        was_tested = heard.follows_tool(index - 1) or _opens_with(complaint, "trouble", "negated")
        if (was_tested or index > 2) and (found := discovery_in(answer, complaint)):
            yield BackedPassage(found, _POLICY_WEIGHT, (approvals or opening)[0])


def _lets_stand(turn: Sequence[Said]) -> bool:
    """As "fine" and "merge it" do."""
    return all(
        said.reading.has("thin") and not said.reading.has("trouble", "negated", "question", "hedge")
        for said in turn
    )


def _reports_cure(answer: Sequence[Said], complaint: Sequence[Said]) -> bool:
    """Whether an answer ends by naming a fix, or by saying why there was trouble."""
    last = [said.reading for said in answer if said.message is answer[-1].message]
    had_trouble = any(said.reading.has("trouble") for said in complaint)
    signs = ("cured", "remedy", *(("cause", "reason", "contrast") if had_trouble else ()))
    return any(each.has(*signs) and not each.has("hedge", "question") for each in last)


def _reports_trying(sentence: CuedSentence) -> bool:
    """As in "deployed that", which beside a word of thanks means that it worked."""
    verb, what = (*sentence.words, "", "")[:2]
    return (
        is_past(verb) and verb != "got" and what in ("that", "it") and not sentence.has("negated")
    )


def _policy_answers(heard: TurnReader, index: int) -> Iterator[BackedPassage]:
    if heard.is_staged(index - 1) or _opens_with(heard[index + 1], "denies"):
        return
    for passage in passages_of(heard[index], list):
        is_general = passage.has(*_POLICY_CUES) and not passage.has(*_NOT_POLICY)
        is_sound = passage.stands_alone and not any(s.reading.faults for s in passage.sentences)
        if is_general and is_sound and passage.weight >= _POLICY_WEIGHT:
            yield BackedPassage(passage, passage.weight)


def _opens_with(turn: Sequence[Said], *cues: str) -> bool:
    return any(said.reading.has(*cues) for said in turn[:3])


def _without_retracted(
    findings: list[BackedPassage], heard: TurnReader, index: int
) -> list[BackedPassage]:
    """A "scratch that" takes back the speaker's last point, if it was in their last turn."""
    if findings and any(said.reading.has("retracts") for said in heard[index][:1]):
        last = findings[-1]
        if (last.backing or last.passage.sentences[0]) in heard[index - 2]:
            return findings[:-1]
    return findings


def _is_customer(heard: TurnReader, turns: Sequence[SpeakerTurn]) -> bool:
    own_turns = (heard[index] for index, turn in enumerate(turns) if turn.role is Role.USER)
    return any(said.reading.has("customer") for turn in own_turns for said in turn)


def _outlasts_the_case(passage: SentenceGroup) -> bool:
    """A customer's tastes and reasons are theirs alone; only a rule can help the next one."""
    is_theirs = passage.has("personal", "this_case") or passage.subject
    return passage.has(*_POLICY_CUES, "prohibits", "decision") and not is_theirs
