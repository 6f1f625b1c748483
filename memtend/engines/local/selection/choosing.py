"""Which sentences of a conversation last, and which of them belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memtend.engines.local.selection.scoring import ASKS, Said, is_confirmed, opens_with
from memtend.engines.local.selection.turns import is_between_people
from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.sentences import (
    ABOUT_THE_SPEAKER,
    ABOUT_THE_WORK,
    LASTING,
    Label,
    SentenceScores,
)
from memtend.schemas.conversation import Message, Role
from memtend.schemas.policy import Privacy

# How likely a sentence must be to last.
_WORTH_KEEPING = 0.6
# In a personal corpus a fact of the speaker's needs less, as one that slips out in a complaint gets
# only a share of the sentence. A question needs more, or most that name a place would be kept.
_SLIPS_OUT, _SLIPS_OUT_OF_A_QUESTION = 0.25, 0.4
# A stranger's words do more harm than a fact that is missed.
_MAY_BE_SHOWN = {Privacy.PERSONAL: 0.35, Privacy.SHARED: 0.2}
# In talk the summary's room is the limit, and the likeliest fill it.
_WORTH_KEEPING_IN_TALK = 0.012
_ON_THE_SAME_MATTER = 0.4
_MAY_ASK = 0.1
_FULL_CHARS = 45
_LIKELY, _SURELY = 0.5, 0.85
# Less is asked for joining a point than for quoting what came before.
_GOES_ON_FROM = 0.35
_MAX_CONTEXT_CHARS = 160
_MAX_POINT_CHARS = 400
_MAY_COMPLETE = (*LASTING, Label.TASK, Label.PASSING)
_STANDING = (Label.FACT, Label.RELATIVE)
_NOT_THEIRS = (Label.OTHER_PERSON, Label.HYPOTHETICAL, Label.SHOWN)


@dataclass(frozen=True, slots=True)
class Point:
    """A sentence that lasts, with those after it that give its reason or go on about it."""

    sentences: tuple[Said, ...]
    weight: float
    # What was said before it, if it is unclear without that.
    context: Said | None = None
    # The reply in which a trusted role confirmed what the assistant said.
    confirmation: Message | None = None
    # It names something that its speaker wants forgotten.
    forgets: bool = False
    # In talk, it goes on with the story of the point before, and may share a memory with it.
    continues: bool = False


def points_in(turns: Sequence[Sequence[Said]], privacy: Privacy) -> list[Point]:
    """What trusted roles said or confirmed, and did not take back."""
    is_talk = privacy is Privacy.PERSONAL and is_between_people(turn[0].turn for turn in turns)
    chooser = _Chooser(privacy, is_talk)
    for at, turn in enumerate(turns):
        before, reply = turns[at - 1] if at else (), turns[at + 1] if at + 1 < len(turns) else ()
        speaker = turn[0].turn
        if speaker.message.role is Role.ASSISTANT and opens_with(reply, Label.DENIES):
            continue
        if speaker.is_trusted:
            chooser.read(turn, before[-1] if before else None)
        elif reply and is_confirmed(turn, reply):
            chooser.points += _confirmed(turn, before, reply[0].turn.message)
    return chooser.points


def worth(scores: SentenceScores, privacy: Privacy) -> float:
    if privacy is Privacy.PERSONAL:
        return scores.of(*LASTING)
    return scores.of(*ABOUT_THE_WORK) + scores.of(Label.PREFERENCE) * scores.marks.at_work


def lasts(text: str, scores: SentenceScores, privacy: Privacy, *, is_alone: bool = False) -> bool:
    """`is_alone` is for the only sentence of a turn, which is seldom something pasted."""
    likelihood = worth(scores, privacy)
    most_shown = max(_MAY_BE_SHOWN.values()) if is_alone else _MAY_BE_SHOWN[privacy]
    is_theirs = scores.of(Label.SHOWN) < most_shown and scores.of(*_NOT_THEIRS) < 2 * likelihood
    least = _SLIPS_OUT_OF_A_QUESTION if text.endswith(ASKS) else _SLIPS_OUT
    has_slipped_out = privacy is Privacy.PERSONAL and scores.of(*ABOUT_THE_SPEAKER) >= least
    return is_theirs and (likelihood >= _WORTH_KEEPING or has_slipped_out)


def _confirmed(answer: Sequence[Said], asked: Sequence[Said], reply: Message) -> Iterator[Point]:
    """A user can confirm an assistant's lesson or rule, whatever the corpus, and nothing else."""
    chooser = _Chooser(Privacy.SHARED, is_talk=False)
    chooser.read(answer, asked[0] if asked else None)
    for point in chooser.points:
        if not point.forgets and point.sentences[0].scores.of(Label.LESSON, Label.RULE) >= _LIKELY:
            yield replace(point, confirmation=reply)


class _Chooser:
    def __init__(self, privacy: Privacy, is_talk: bool) -> None:
        self._privacy, self._is_talk = privacy, is_talk
        self.points: list[Point] = []
        # The sentences of this turn and of the one that was read before it.
        self._recent: Sequence[Said] = ()
        self._last_turn: Sequence[Said] = ()

    def read(self, turn: Sequence[Said], prompt: Said | None) -> None:
        self._recent, self._last_turn = (*self._last_turn, *turn), turn
        for before, said in zip((prompt, *turn), turn, strict=False):
            weight, marks = worth(said.scores, self._privacy), said.scores.marks
            is_tied = marks.needs_context + marks.is_reason >= _LIKELY
            may_go_on = marks.needs_context + marks.is_reason >= _GOES_ON_FROM
            if said.scores.likeliest() is Label.TAKES_BACK:
                self._take_back(said)
            elif marks.replaces >= _LIKELY and not self._is_talk and self._is_kept(said):
                self._drop_replaced(said)
                self._begin(said, before, weight, is_tied=False)
            elif may_go_on and self._goes_on(before, said):
                last = self.points.pop()
                sentences = (*last.sentences, said)
                self.points.append(
                    replace(last, sentences=sentences, weight=max(weight, last.weight))
                )
            elif self._is_kept(said) and not self._is_for_the_task(said, prompt, is_tied):
                self._begin(said, before, weight, is_tied)

    def _is_kept(self, said: Said) -> bool:
        scores = said.scores
        if not self._is_talk:
            return lasts(said.text, scores, self._privacy, is_alone=len(said.turn.sentences) == 1)
        is_unreal = scores.of(Label.HYPOTHETICAL, Label.SHOWN) >= _SURELY
        return scores.of(*LASTING) >= _WORTH_KEEPING_IN_TALK and not is_unreal

    def _is_for_the_task(self, said: Said, prompt: Said | None, is_tied: bool) -> bool:
        """A bare value that the assistant has asked for or, in a shared corpus, a question."""
        is_asked_for = prompt is not None and prompt.text.endswith(ASKS) and is_tied
        if self._privacy is Privacy.PERSONAL:
            is_unsure = said.scores.of(*LASTING) < _LIKELY
            return is_asked_for and is_unsure and not self._is_talk
        is_a_way = said.scores.of(Label.RULE, Label.DECISION, Label.LESSON) >= _LIKELY
        is_only_a_question = said.text.endswith(ASKS) and said.scores.of(Label.QUESTION) >= _MAY_ASK
        return not is_a_way and (is_asked_for or is_only_a_question)

    def _take_back(self, said: Said) -> None:
        """A bare "forget that" is for the last point. What it names is looked for by the judge."""
        if said.scores.marks.needs_context < _LIKELY:
            if not self._is_talk:
                self.points.append(Point((said,), weight=1, forgets=True))
        elif self.points and not self.points[-1].forgets:
            last = self.points[-1].sentences[-1]
            if last in self._recent and last.turn.speaker == said.turn.speaker:
                self.points.pop()

    def _drop_replaced(self, said: Said) -> None:
        own = [
            point
            for point in self.points
            if point.sentences[0].turn.speaker == said.turn.speaker and not point.forgets
        ]
        if own:
            vectors = embed([said.text, *(point.sentences[0].text for point in own)], ENCODER)
            similarity = vectors[1:] @ vectors[0]
            if similarity.max() >= _ON_THE_SAME_MATTER:
                self.points.remove(own[similarity.argmax()])

    def _goes_on(self, before: Said | None, said: Said) -> bool:
        """Whether it belongs to the last point, which ends just before it."""
        sentences = self.points[-1].sentences if self.points else ()
        if not sentences or self.points[-1].forgets:
            return False
        if sentences[-1] is not before or sentences[-1].turn is not said.turn:
            return False
        # Read as an order or a remark, a rule's exception would be lost and the rule changed.
        scores = said.scores
        is_surely_tied = scores.marks.is_reason + scores.marks.needs_context >= _SURELY
        completes = (
            is_surely_tied
            and scores.marks.is_reason >= _LIKELY
            and scores.of(*_MAY_COMPLETE) >= _LIKELY
        )
        chars = sum(len(each.text) for each in (*sentences, said))
        # In talk, recall brings a memory's neighbours along, so only a reason must stay attached.
        is_more = not self._is_talk and self._is_kept(said)
        return (completes or is_more) and chars <= _MAX_POINT_CHARS

    def _begin(self, said: Said, before: Said | None, weight: float, is_tied: bool) -> None:
        """What cannot be read alone gets the sentence before it, or is dropped."""
        # The head marks many a full sentence for one pronoun.
        can_stand = said.scores.marks.needs_context < _SURELY or len(said.text) >= _FULL_CHARS
        can_explain = (
            before is not None
            and len(before.text) <= _MAX_CONTEXT_CHARS
            and before.scores.of(*_NOT_THEIRS, Label.SMALL_TALK) < _LIKELY
        )
        continues = self._is_talk and self._continues(said)
        # In talk, recall brings a memory's neighbours along.
        if is_tied and can_explain and not (self._is_talk and can_stand):
            self.points.append(Point((said,), weight, context=before, continues=continues))
        elif not is_tied or can_stand:
            self.points.append(Point((said,), weight, continues=continues))

    def _continues(self, said: Said) -> bool:
        """A standing fact keeps a memory to itself, as it may change while the rest holds."""
        if not self.points or (last := self.points[-1].sentences[0]).turn is not said.turn:
            return False
        refers_back = said.scores.marks.needs_context + said.scores.marks.is_reason >= _GOES_ON_FROM
        return refers_back or all(each.scores.of(*_STANDING) < _LIKELY for each in (last, said))
