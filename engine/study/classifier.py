"""The study's classifier: a linear one-vs-all SVM, with C chosen by a 5-fold search."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from engine.common.arrays import Floats, Ints

PENALTIES = (1, 10, 100, 1000)
FOLDS = 5
# Raise it when `fit` changes, so that cached scores are not reused.
REVISION = 2


class Linear(NamedTuple):
    """Plain arrays, so that nothing but numbers comes back from a worker."""

    weights: Floats
    offsets: Floats

    def predict(self, features: Floats) -> Ints:
        scores = features @ self.weights.T + self.offsets
        answers: Ints = (
            scores.argmax(-1) if len(self.weights) > 1 else (scores[..., 0] > 0).astype(int)
        )
        return answers


def weighted_f1(labels: Ints, answers: Ints) -> float:
    return float(f1_score(labels, answers, average="weighted", zero_division=0))


def fit(features: Floats, labels: Ints, seed: int) -> Linear:
    folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(features, labels))

    def trained(penalty: int, rows: Ints | slice) -> Linear:
        # With fewer images than features the default is the dual, which rarely converges on HOG.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine = LinearSVC(C=penalty, dual=False).fit(features[rows], labels[rows])
        return Linear(machine.coef_.astype(np.float32), machine.intercept_.astype(np.float32))

    def score(penalty: int) -> float:
        return sum(
            weighted_f1(labels[held], trained(penalty, rest).predict(features[held]))
            for rest, held in folds
        )

    return trained(max(PENALTIES, key=score), slice(None))
