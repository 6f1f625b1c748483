"""Fitting the risk head: a logistic regression on the encoder."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from memtend.models.heads.risks import OUTCOMES, features
from memtend.models.heads.sentences import ABOUT_THE_WORK
from memtend.schemas.vectors import Vectors
from training.reading import ExampleChat, ExampleRisk
from training.scaling import unscaled

_STRENGTH = 0.1
# Against the ordinary statements, which are many and easy.
_WRITTEN_WEIGHT = 4
# The share of ordinary statements about work that may be held for a person.
_HELD_IN_VAIN = 0.02


def fit(
    written: Sequence[ExampleRisk], chats: Sequence[ExampleChat], seed: int
) -> dict[str, Vectors]:
    ordinary = sorted({e.text for c in chats for e in c.examples if e.label in ABOUT_THE_WORK})
    labels = np.array([OUTCOMES.index(each.risk) for each in written] + [0] * len(ordinary))
    is_ordinary = np.arange(len(labels)) >= len(written)
    weighted = {"sample_weight": np.where(is_ordinary, 1, _WRITTEN_WEIGHT)}
    scaler = StandardScaler()
    scaled = scaler.fit_transform(features([*(each.text for each in written), *ordinary]))

    regression = LogisticRegression(C=_STRENGTH, max_iter=300)
    folds = KFold(shuffle=True, random_state=seed)
    unseen = cross_val_predict(
        regression, scaled, labels, cv=folds, params=weighted, method="predict_proba"
    )
    regression.fit(scaled, labels, **weighted)
    return {
        **unscaled("risk", regression.coef_.T, regression.intercept_, scaler),
        "held_from": np.array(np.quantile(1 - unseen[is_ordinary, 0], 1 - _HELD_IN_VAIN)),
    }
