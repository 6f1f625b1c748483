"""A second opinion on whether a sentence tells something lasting, or only serves an errand.

"I have two cats" and "I have two eggs" differ by knowledge of the world, which the encoder has
little of. The inference model has more, but costs four times as much, so it reads only the doubts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from memtend.models.files import INFERENCE
from memtend.models.heads.sentences import LASTING, Label, SentenceScores
from memtend.models.heads.weights import pooled, sigmoid, weights_of
from memtend.models.transformer import Text, transformer
from memtend.schemas.vectors import Vectors

# Not what is shown or supposed: that takes the context, which this head does not see.
PASSING = (
    Label.OTHER_PERSON,
    Label.TASK,
    Label.PASSING,
    Label.QUESTION,
    Label.SMALL_TALK,
    Label.VAGUE,
)
_DOUBTFUL_FROM, _DOUBTFUL_TO = 0.05, 0.97
# This head's share of the verdict. Only it reads a question and its answer together.
_SAY, _SAY_ON_AN_ANSWER = 0.5, 0.8
_NEVER_NOTHING = 1e-4


def second_opinions(texts: Sequence[Text], first: Sequence[SentenceScores]) -> list[SentenceScores]:
    """The same scores, with the odds of lasting between the two heads'.

    A text is a sentence, or the assistant's question with a bare answer to it.
    """
    doubts = [_DOUBTFUL_FROM < scores.of(*LASTING) < _DOUBTFUL_TO for scores in first]
    asked = list({text: 0 for text, is_doubt in zip(texts, doubts, strict=True) if is_doubt})
    if not asked:
        return list(first)
    head = weights_of("errands")
    odds = dict(zip(asked, features(asked) @ head["lasts"] + head["lasts_bias"], strict=True))
    return [
        _averaged(scores, odds[text], _SAY if isinstance(text, str) else _SAY_ON_AN_ANSWER)
        if is_doubt
        else scores
        for text, scores, is_doubt in zip(texts, first, doubts, strict=True)
    ]


def features(texts: Sequence[Text]) -> Vectors:
    return transformer(INFERENCE).rows(texts, ("layer_8", "layer_10"), pooled)


def _averaged(scores: SentenceScores, log_odds: float, say: float) -> SentenceScores:
    lasting, passing = scores.of(*LASTING), max(scores.of(*PASSING), _NEVER_NOTHING)
    share = float(sigmoid((1 - say) * np.log(lasting / passing) + say * log_odds))
    factors = dict.fromkeys(LASTING, share * (lasting + passing) / lasting)
    factors |= dict.fromkeys(PASSING, (1 - share) * (lasting + passing) / passing)
    labels = {label: each * factors.get(label, 1) for label, each in scores.labels.items()}
    return replace(scores, labels=labels)
