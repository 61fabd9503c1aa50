"""The baseline that sees no picture: logistic regression on a question's words and word pairs."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.terms import Status
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.scoring import SceneQuestions

_FOLDS = 5
_INVERSE_PENALTY = 2.0  # scikit-learn's C
_ITERATIONS = 500


def guess_blind(scenes: Sequence[SceneQuestions]) -> list[Prediction]:
    """A prediction for every question, by five-fold cross-validation over the scenes."""
    rows = [(at % _FOLDS, scene, *pair) for at, scene in enumerate(scenes) for pair in scene.questions]
    folds = np.array([fold for fold, *_ in rows])
    texts = np.array([question.text for _, _, question, _ in rows])
    labels = [question.expected for _, _, question, _ in rows]
    wanted = np.array([label.answers[0] if label.answers else "" for label in labels])
    # Macro accuracy weighs a task's answers alike, so the baseline learns that way too.
    groups = [(label.task, answer) for label, answer in zip(labels, wanted, strict=True)]
    sizes = Counter(groups)
    weights = np.array([1 / sizes[group] for group in groups])
    guesses = np.full(len(rows), "", dtype=object)
    for fold in np.unique(folds):
        if (taught := (folds != fold) & (wanted != "")).any():
            asked = folds == fold
            guesses[asked] = _guess(texts[taught], wanted[taught], weights[taught], texts[asked])
    return [
        Prediction(
            Answer(Status.ANSWERED, str(guess), question=question.text),
            question.expected,
            question.scene or scene.name,
            (),
            aside=aside,
        )
        for (_, scene, question, aside), guess in zip(rows, guesses, strict=True)
    ]


def _guess(texts: np.ndarray, answers: np.ndarray, weights: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """An answer to each of `asked`, learnt from `texts` with their `answers` and sample `weights`."""
    if len(set(answers)) == 1:  # scikit-learn fits no classifier to one class
        return np.full(len(asked), answers[0])
    # The pattern also matches a question's start and end, so that its first and last words count as such.
    terms = CountVectorizer(token_pattern=r"^|\w+|$", ngram_range=(1, 2), binary=True)
    model = make_pipeline(terms, LogisticRegression(C=_INVERSE_PENALTY, max_iter=_ITERATIONS))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # as is usual in a small file
        model.fit(texts, answers, logisticregression__sample_weight=weights / weights.mean())
    return np.asarray(model.predict(asked))
