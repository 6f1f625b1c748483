"""Fitting the two heads that read embeddings: what answers a question, and what is in a profile."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.relevance import SCALE, odds_of_fitting
from memtend.models.heads.sentences import LASTING, Label
from memtend.models.heads.values import Attribute
from memtend.models.heads.weights import sigmoid
from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors
from training.made_up import with_another_value
from training.reading import ExampleChat, ExampleValues, Life

_PROFILE_STRENGTH = 3
_OF_A_PROFILE = (Attribute.HOME, Attribute.EMPLOYER, Attribute.ROLE, Attribute.DIET)
_POSSESSIONS = (Attribute.CAR, Attribute.PHONE, Attribute.COMPUTER)
_PLAIN_CHARS, _VALUES_FOR_A_PLAIN_SENTENCE = 35, 10
_RANK = 32
_PENALTY = 25
# Few of a life's statements answer any one question.
_ANSWER_WEIGHT = 4
_MANY_REQUESTS, _TIMES_AS_OFTEN = 10, 4


def fit_profile(
    lives: Sequence[Life], values: Sequence[ExampleValues], chats: Sequence[ExampleChat], seed: int
) -> dict[str, Vectors]:
    told = (each for life in lives if not life.is_a_team for each in life.told)
    passing = (e for c in chats if not c.at_work for e in c.examples if e.label is Label.PASSING)
    labels = {each.text: False for each in passing}
    labels |= {v.text: True for v in values if any(a in _OF_A_PROFILE for a, _, _ in v.values)}
    # A plain sentence's embedding is mostly its value, so the head must see many values in each.
    random = Random(seed)
    labels |= {
        other: attribute in _OF_A_PROFILE
        for _ in range(_VALUES_FOR_A_PLAIN_SENTENCE)
        for each, attribute, other in with_another_value(values, random)
        if len(each.text) <= _PLAIN_CHARS and attribute in (*_OF_A_PROFILE, *_POSSESSIONS)
    }
    labels |= {each.text: each.in_profile for each in told}
    # The `llm` engine writes no speaker's name in front.
    texts = [*labels, *(f"User: {text}" for text in labels)]
    regression = LogisticRegression(C=_PROFILE_STRENGTH, max_iter=300)
    regression.fit(embed(texts, ENCODER), [*labels.values()] * 2)
    return {"profile": regression.coef_[0], "profile_bias": regression.intercept_[0]}


def fit_relevance(lives: Sequence[Life]) -> dict[str, Vectors]:
    """A linear shift of the question, of which only the strongest directions are kept."""
    encoded = [_encoded(life) for life in lives]
    questions = np.vstack([asked for asked, _, _ in encoded])
    ends = np.cumsum([len(asked) for asked, _, _ in encoded])
    width = questions.shape[1]

    def loss_and_slope(flat: Vectors) -> tuple[float, Vectors]:
        shift = flat.reshape(width, width).astype(np.float32)
        loss, pulls = _PENALTY / 2 * float(np.square(shift).sum()), []
        moved = np.split(questions + questions @ shift, ends[:-1])
        for asked, (_, told, answers) in zip(moved, encoded, strict=True):
            odds, weight = odds_of_fitting(asked @ told.T), np.where(answers, _ANSWER_WEIGHT, 1)
            loss += float((weight * (np.logaddexp(0, odds) - answers * odds)).sum())
            pulls.append((weight * (sigmoid(odds) - answers)) @ told)
        return loss, (SCALE * questions.T @ np.vstack(pulls) + _PENALTY * shift).ravel()

    found = minimize(
        loss_and_slope, np.zeros(width**2), jac=True, method="L-BFGS-B", options={"maxiter": 40}
    )
    left, sizes, right = np.linalg.svd(found.x.reshape(width, width))
    return {"narrow": left[:, :_RANK] * sizes[:_RANK], "widen": right[:_RANK]}


def fit_request_tokens(chats: Sequence[ExampleChat]) -> dict[str, Vectors]:
    """The tokens that ask for forgetting: those that facts have far less often than requests."""

    examples = {each.text: each for chat in chats for each in chat.examples}.values()

    def counts(texts: Iterable[str]) -> Counter[int]:
        return Counter(i for text in texts for i in set(transformer(ENCODER).tokenize(text).ids))

    requests = [each for each in examples if each.label is Label.TAKES_BACK]
    facts = [each.text for each in examples if each.label in LASTING]
    asking, telling = counts(each.text for each in requests), counts(facts)
    # Some topics come up in many requests, but none in those that name nothing.
    bare = counts(each.text for each in requests if "~" in each.marks)
    typical = [
        token
        for token, count in asking.items()
        if (bare[token] and count > 1) or count >= _MANY_REQUESTS
        if count / len(requests) > _TIMES_AS_OFTEN * telling[token] / len(facts)
    ]
    return {"request_tokens": np.array(sorted(typical))}


def _encoded(life: Life) -> tuple[Vectors, Vectors, Vectors]:
    asked = life.questions
    answers = np.zeros((len(asked), len(life.told)), np.float32)
    for row, each in enumerate(asked):
        answers[row, list(each.about)] = 1
    told = embed([life.as_stored(each) for each in life.told], ENCODER)
    return embed([each.text for each in asked], ENCODER), told, answers
