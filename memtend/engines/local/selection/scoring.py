"""Having the sentence head read conversations, and no more of them than it needs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise

from memtend.engines.local.selection.turns import SpeakerTurn, is_between_people
from memtend.models.heads.errands import second_opinions
from memtend.models.heads.sentences import Label, Sentence, SentenceScores, score
from memtend.models.transformer import Text
from memtend.schemas.conversation import Role

ASKS = ("?", "？")
_BARE = 0.5
# A reply says at its start whether the assistant was right.
_OPENING = 2
# The end of a long answer is where its conclusion is.
_MOST_ACCEPTED = 12
# A denial that is missed stores a falsehood, so less is asked of it.
_LIKELY = {Label.CONFIRMS: 0.75, Label.DENIES: 0.25}


@dataclass(frozen=True, slots=True, eq=False)
class Said:
    text: str
    turn: SpeakerTurn
    scores: SentenceScores


def scored(chats: Sequence[Sequence[SpeakerTurn]]) -> list[list[list[Said]]]:
    """Each turn of each chat. Of an untrusted one only the last sentence, unless confirmed."""
    found = _scored(chats, [set() for _ in chats])
    confirmed = {
        number: places
        for number, turns in enumerate(found)
        if (places := {at for at, pair in enumerate(pairwise(turns)) if is_confirmed(*pair)})
    }
    again = _scored([chats[number] for number in confirmed], list(confirmed.values()))
    for number, turns in zip(confirmed, again, strict=True):
        found[number] = turns
    return found


def weighed_again(chats: Sequence[Sequence[Sequence[Said]]]) -> list[list[list[Said]]]:
    """The same chats, with a second opinion on what was said to an assistant."""
    asked = {
        said: _with_its_question(said, before)
        for turns in chats
        if not is_between_people(turn[0].turn for turn in turns)
        for before, said in pairwise((None, *chain.from_iterable(turns)))
        if said and said.turn.is_trusted
    }
    found = second_opinions(list(asked.values()), [said.scores for said in asked])
    again = {said: replace(said, scores=scores) for said, scores in zip(asked, found, strict=True)}
    return [[[again.get(said, said) for said in turn] for turn in turns] for turns in chats]


def _with_its_question(said: Said, before: Said | None) -> Text:
    if before and before.turn is not said.turn and before.text.endswith(ASKS):
        return (before.text, said.text) if said.scores.marks.needs_context >= _BARE else said.text
    return said.text


def is_confirmed(answer: Sequence[Said], reply: Sequence[Said]) -> bool:
    is_vouched_for = reply[0].turn.is_trusted and not answer[0].turn.is_trusted
    return (
        is_vouched_for and opens_with(reply, Label.CONFIRMS) and not opens_with(reply, Label.DENIES)
    )


def opens_with(turn: Sequence[Said], label: Label) -> bool:
    return any(said.scores.of(label) >= _LIKELY[label] for said in turn[:_OPENING])


def _scored(
    chats: Sequence[Sequence[SpeakerTurn]], in_full: Sequence[set[int]]
) -> list[list[list[Said]]]:
    sentences = [
        [
            Sentence(text, at, turn.speaker, turn.message.role is Role.ASSISTANT)
            for at, turn in enumerate(turns)
            for text in turn.sentences[
                0 if turn.is_trusted else -(_MOST_ACCEPTED if at in full else 1) :
            ]
        ]
        for turns, full in zip(chats, in_full, strict=True)
    ]
    return [
        [
            [Said(sentence.text, turns[at], scores) for sentence, scores in group]
            for at, group in groupby(zip(chat, found, strict=True), lambda pair: pair[0].turn)
        ]
        for turns, chat, found in zip(chats, sentences, score(sentences), strict=True)
    ]
