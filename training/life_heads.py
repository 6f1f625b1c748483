"""Fitting the two heads that read embeddings: what answers a question, and what is in a profile."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.relevance import SCALE, odds_of_fitting
from memtend.models.heads.sentences import LASTING, Label
from memtend.models.heads.weights import sigmoid
from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors
from training.reading import ExampleChat, Life

_PROFILE_STRENGTH = 3
_RANK = 32
_PENALTY = 25
# Few of a life's statements answer any one question.
_ANSWER_WEIGHT = 4
_FEWEST_REQUESTS, _TIMES_AS_OFTEN = 4, 8


def fit_profile(lives: Sequence[Life]) -> dict[str, Vectors]:
    told = [(life, each) for life in lives if not life.is_a_team for each in life.told]
    # The `llm` engine writes no speaker's name in front.
    texts = [*(life.as_stored(each) for life, each in told), *(each.text for _, each in told)]
    labels = [each.in_profile for _, each in told] * 2
    regression = LogisticRegression(C=_PROFILE_STRENGTH).fit(embed(texts, ENCODER), labels)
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

    def shares(labels: Collection[Label]) -> tuple[Counter[int], int]:
        texts = {each.text for chat in chats for each in chat.examples if each.label in labels}
        tokens = (set(transformer(ENCODER).tokenize(text).ids) for text in texts)
        return Counter(token for each in tokens for token in each), len(texts)

    (asking, requests), (telling, facts) = shares([Label.TAKES_BACK]), shares(LASTING)
    typical = [
        token
        for token, count in asking.items()
        if count >= _FEWEST_REQUESTS and count / requests > _TIMES_AS_OFTEN * telling[token] / facts
    ]
    return {"request_tokens": np.array(sorted(typical))}


def _encoded(life: Life) -> tuple[Vectors, Vectors, Vectors]:
    asked = life.questions
    answers = np.zeros((len(asked), len(life.told)), np.float32)
    for row, each in enumerate(asked):
        answers[row, list(each.about)] = 1
    told = embed([life.as_stored(each) for each in life.told], ENCODER)
    return embed([each.text for each in asked], ENCODER), told, answers
