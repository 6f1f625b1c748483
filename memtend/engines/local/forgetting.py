"""Which memories a request to forget means."""

from collections.abc import Iterator, Sequence

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.relevance import as_answers, odds_of_fitting, without_the_asking
from memtend.schemas.memory import Memory
from memtend.schemas.verdict import Action, Verdict
from memtend.text.languages import language_of
from memtend.text.search_terms import terms
from memtend.text.terms import without_speaker

# In log odds. What is asked for may never have been learnt, so being the nearest is not enough.
_MEANT_FROM = 0.5
_FOR_A_SHARED_WORD = 2.0
_AS_GOOD_WITHIN = 1.0


def verdicts_on(request: Memory, neighbours: Sequence[Memory]) -> Iterator[Verdict]:
    if not neighbours:
        return
    words = without_the_asking(without_speaker(request.text))
    asked = as_answers(embed([words], ENCODER), ENCODER)[0]
    odds = odds_of_fitting(embed([memory.text for memory in neighbours], ENCODER) @ asked)
    language = language_of(request.text)
    named = set(terms(words, language))
    odds += [
        _FOR_A_SHARED_WORD * (not named.isdisjoint(terms(without_speaker(memory.text), language)))
        for memory in neighbours
    ]
    for memory, each in zip(neighbours, odds, strict=True):
        if each >= max(_MEANT_FROM, odds.max() - _AS_GOOD_WITHIN):
            yield Verdict(
                memory_id=request.id,
                action=Action.FORGET,
                other_id=memory.id,
                reason="Its speaker asked for it to be forgotten.",
            )
