"""The systems of the paper's table 2 that need no encoder."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR

from ccc_export.metrics import Array, Labels, mean
from ccc_export.study.split import Split


class Prediction(NamedTuple):
    """One system's answers for a split's test posts."""

    delta: Array
    ranking: Array

    @classmethod
    def of_delta(cls, delta: Array) -> Self:
        return cls(delta, abs(delta))


def baselines(split: Split, seed: int) -> dict[str, Prediction]:
    train, size = Labels.of(split.train), len(split.test)
    odds = train.weight / train.weight.sum()
    deltas = {
        "B1: the training mean": np.full(size, mean(train.delta, train.weight)),
        "B2: a random training δ": np.random.default_rng(seed).choice(train.delta, size, p=odds),
    }
    words = TfidfVectorizer()
    known = words.fit_transform(post.text for post in split.train)
    unknown = words.transform(post.text for post in split.test)
    regressors = {
        "LR": LinearRegression(),
        "SVR": SVR(),
        "RF": RandomForestRegressor(max_features="sqrt", random_state=seed),
    }
    for name, regressor in regressors.items():
        regressor.fit(known, train.delta, sample_weight=train.weight / train.weight.mean())
        deltas[f"{name} on TF-IDF"] = regressor.predict(unknown)
    return {name: Prediction.of_delta(delta) for name, delta in deltas.items()}
