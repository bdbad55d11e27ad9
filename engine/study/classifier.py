"""The study's classifier: a linear one-vs-all SVM, with C chosen by a 5-fold search."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import LinearSVC

from engine.common.arrays import Floats, Ints

PENALTIES = (1, 10, 100, 1000)
FOLDS = 5
# Raise it when `fit` changes, so that cached scores are not reused.
REVISION = 2


class Linear(NamedTuple):
    """A trained SVM as plain arrays, so that nothing but numbers comes back from a worker."""

    weights: Floats
    offsets: Floats

    def predict(self, features: Floats) -> Ints:
        """The class of each row of features."""
        scores = features @ self.weights.T + self.offsets
        answers: Ints = (
            scores.argmax(-1) if len(self.weights) > 1 else (scores[..., 0] > 0).astype(int)
        )
        return answers


def weighted_f1(labels: Ints, answers: Ints) -> float:
    """The mean of the classes' F1, weighted by their sizes."""
    return float(f1_score(labels, answers, average="weighted", zero_division=0))


def fit(features: Floats, labels: Ints, seed: int) -> Linear:
    """The SVM with the best penalty, trained on all of `features`."""
    search = GridSearchCV(
        # With fewer images than features the default is the dual, which rarely converges on HOG.
        LinearSVC(dual=False),
        {"C": PENALTIES},
        scoring=make_scorer(weighted_f1),
        cv=StratifiedKFold(FOLDS, shuffle=True, random_state=seed),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine = search.fit(features, labels).best_estimator_
    return Linear(machine.coef_.astype(np.float32), machine.intercept_.astype(np.float32))
