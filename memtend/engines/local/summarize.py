"""The `local` engine's summaries: the sentences that last, trimmed to stand alone."""

from collections.abc import Sequence

from memtend.engines.local.selection.choosing import points_in
from memtend.engines.local.selection.room import within_room
from memtend.engines.local.selection.scoring import scored, weighed_again
from memtend.engines.local.selection.trimming import facts_in
from memtend.engines.local.selection.turns import turns_of
from memtend.engines.local.selection.wording import lines_of
from memtend.schemas.conversation import Conversation
from memtend.schemas.policy import Learning, Privacy
from memtend.schemas.summary import SummaryLine


def summarize(
    conversations: Sequence[Conversation], privacy: Privacy, learning: Learning
) -> list[list[SummaryLine]]:
    """Each conversation's lines, in the order in which they were said."""
    chats = scored([list(turns_of(each, learning.trusted_roles)) for each in conversations])
    if privacy is Privacy.PERSONAL:
        chats = weighed_again(chats)
    points = [points_in(turns, privacy) for turns in chats]
    facts = facts_in([point.sentences[0] for each in points for point in each], privacy)
    return [
        within_room(
            [line for p in found for line in lines_of(p, facts[p.sentences[0]], privacy)], said
        )
        for said, found in zip(conversations, points, strict=True)
    ]
