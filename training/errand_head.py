"""Fitting the errand head: a logistic regression on the inference model."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from memtend.models.heads.errands import PASSING, features
from memtend.models.heads.sentences import LASTING
from memtend.models.transformer import Text
from memtend.schemas.vectors import Vectors
from training.reading import ExampleChat, ExampleErrand
from training.scaling import unscaled

_STRENGTH = 0.001
# Against the chats' sentences, most of which the sentence head is sure of.
_WRITTEN_WEIGHT = 3


def fit(written: Sequence[ExampleErrand], chats: Sequence[ExampleChat]) -> dict[str, Vectors]:
    said = (each for chat in chats for each in chat.examples if not each.by_assistant)
    labels: dict[Text, bool] = {
        each.text: each.label in LASTING
        for each in said
        if each.label in (*LASTING, *PASSING) and "~" not in each.marks
    }
    own = {each.text: each.lasts for each in written}
    labels |= own
    scaler = StandardScaler(copy=False)
    regression = LogisticRegression(C=_STRENGTH, max_iter=300).fit(
        scaler.fit_transform(features(list(labels))),
        list(labels.values()),
        sample_weight=[_WRITTEN_WEIGHT if text in own else 1 for text in labels],
    )
    return unscaled("lasts", regression.coef_[0], np.array(regression.intercept_[0]), scaler)
