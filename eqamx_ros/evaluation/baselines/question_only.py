"""What the words alone give away: logistic regression from a question's words and word pairs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import optimize, sparse, special

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.terms import Status
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.scoring import SceneQuestions

_FOLDS = 5
_PENALTY = 0.5  # on the squared weights, against the loss summed over questions
_ITERATIONS = 60


def guess_blind(scenes: Sequence[SceneQuestions]) -> list[Prediction]:
    """Each fifth of the scenes is answered by what the other four teach."""
    rows = [(at % _FOLDS, scene, *pair) for at, scene in enumerate(scenes) for pair in scene.questions]
    folds = np.array([fold for fold, *_ in rows])
    terms = _terms([question.text for _, _, question, _ in rows])
    labels = [question.expected for _, _, question, _ in rows]
    wanted = np.array([label.answers[0] if label.answers else "" for label in labels])
    # Macro accuracy weighs a task's answers alike, so the baseline learns that way too.
    groups = [(label.task, answer) for label, answer in zip(labels, wanted, strict=True)]
    sizes = Counter(groups)
    weights = np.array([1 / sizes[group] for group in groups])
    guesses = np.full(len(rows), "", dtype=object)
    for fold in range(_FOLDS):
        if (taught := (folds != fold) & (wanted != "")).any():
            answers, classes = np.unique(wanted[taught], return_inverse=True)
            table = _fit(terms[taught], classes, weights[taught] / weights[taught].mean())
            guesses[folds == fold] = answers[(terms[folds == fold] @ table).argmax(1)]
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


def _terms(questions: Sequence[str]) -> sparse.csr_matrix:
    """Which terms each question has, (questions, terms), leaving out those that occur once."""
    sentences = [["", *re.findall(r"\w+", question.casefold()), ""] for question in questions]
    found = [dict.fromkeys([*words, *pairwise(words)]) for words in sentences]
    counts = Counter(term for terms in found for term in terms)
    columns = {term: at for at, term in enumerate(term for term in counts if counts[term] > 1 or not term)}
    cells = np.array([(row, columns[t]) for row, terms in enumerate(found) for t in terms if t in columns])
    return sparse.csr_matrix((np.ones(len(cells)), tuple(cells.T)), (len(questions), len(columns)))


def _fit(terms: sparse.csr_matrix, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights, (terms, classes)."""
    shape, rows = (terms.shape[1], classes.max() + 1), np.arange(len(classes))

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = special.log_softmax(terms @ flat.reshape(shape), 1)
        errors = np.exp(logs)
        errors[rows, classes] -= 1
        gradient = (terms.T @ (errors * weights[:, None])).ravel() + _PENALTY * flat
        return _PENALTY / 2 * flat @ flat - weights @ logs[rows, classes], gradient

    options = {"maxiter": _ITERATIONS, "maxcor": 4}
    start = np.zeros(shape).ravel()
    return optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
    ).x.reshape(shape)
