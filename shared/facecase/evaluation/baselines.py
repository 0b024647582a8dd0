"""The classifiers that the first paper compares itself with, on its LBP histograms with no unit left out."""

import warnings
from collections.abc import Callable, Sequence

import msgspec
import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances, polynomial_kernel
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from facecase.errors import Refused
from facecase.evaluation.metrics import RANKS, Trial
from facecase.evaluation.samples import Split
from facecase.evaluation.shots import Shooting
from facecase.evaluation.trials import Trials
from facecase.methods.examiner import Examiner
from facecase.methods.lbp import descriptors
from facecase.settings import Settings
from facecase.store.store import batches
from facecase.vision.face import Face

Scorer = Callable[[np.ndarray], np.ndarray]
"""From (probes, numbers) to (probes, people): the higher, the likelier."""


def _wknn(cases: np.ndarray, people: np.ndarray) -> Scorer:
    """The vote picks the person, and the distance to their nearest case says how surely."""
    vote = KNeighborsClassifier(min(3, np.bincount(people).min()), weights="distance").fit(cases, people)

    def scores(probes: np.ndarray) -> np.ndarray:
        nearest = np.full((people.max() + 1, len(probes)), np.inf)
        np.minimum.at(nearest, people, euclidean_distances(cases, probes))
        elected = vote.predict(probes), np.arange(len(probes))
        nearest = np.maximum(nearest, nearest[elected])
        nearest[elected] -= 1e-6
        return -nearest.T

    return scores


def _svm(cases: np.ndarray, people: np.ndarray) -> Scorer:
    """Each person against the rest: scikit-learn's own scheme would fit one machine for every pair."""
    mean, gamma = cases.mean(axis=0), 1 / cases.var(axis=0).sum()

    def kernel(rows: np.ndarray) -> np.ndarray:
        return polynomial_kernel(rows - mean, cases - mean, degree=3, gamma=gamma)

    among = kernel(cases)
    machines = [SVC(kernel="precomputed").fit(among, people == person) for person in np.unique(people)]

    def scores(probes: np.ndarray) -> np.ndarray:
        against = kernel(probes)
        return np.column_stack([machine.decision_function(against) for machine in machines])

    return scores


def _logistic(cases: np.ndarray, people: np.ndarray) -> Scorer:
    """The weights lie in the span of the cases, so a full PCA changes nothing but the time."""
    model = make_pipeline(PCA(), LogisticRegression(max_iter=300)).fit(cases, people)
    return lambda probes: np.log(model.predict_proba(probes).astype(float) + 1e-300)


def _bayes(cases: np.ndarray, people: np.ndarray) -> Scorer:
    """Multinomial, as the numbers are counts, and one photo a person gives a Gaussian no variance."""
    model = MultinomialNB(fit_prior=False).fit(cases, people)

    def scores(probes: np.ndarray) -> np.ndarray:
        joint = model.predict_joint_log_proba(probes)
        return joint - joint.mean(axis=1, keepdims=True)

    return scores


BASELINES = {"wknn": _wknn, "svm": _svm, "logistic": _logistic, "bayes": _bayes}


def try_baselines(settings: Settings, names: Sequence[str], split: Split, shooting: Shooting) -> list[Trials]:
    """They use the detector of `lbp`, and its descriptor where that is one of the paper's, else the multi-scale one."""
    examiner = Examiner(msgspec.structs.replace(settings, method="lbp"))
    paper = {"single": descriptors.single, "projected": descriptors.projected}

    def histograms(face: Face) -> np.ndarray:
        describe = paper.get(settings.lbp.descriptor, descriptors.multi)
        return describe(descriptors.picture(*descriptors.posed(face))).ravel()

    gallery = [shot for shot in shooting.shots(split.gallery, examiner, histograms, False) if shot.seen is not None]
    people, labels = np.unique([shot.person for shot in gallery], return_inverse=True)
    if len(people) < 2:
        raise Refused("the baselines need faces of two people or more in the gallery")
    cases = np.array([shot.seen for shot in gallery], np.float32)
    with warnings.catch_warnings(action="ignore"):  # that one photo a person looks like regression
        scorers = [BASELINES[name](cases, labels) for name in names]
    results = [Trials(name, len(people), None) for name in names]
    for samples, enrolled in ((split.probes, True), (split.strangers, False)):
        for batch in batches(shooting.shots(samples, examiner, histograms), 500):
            seen = np.array([cases[0] if shot.seen is None else shot.seen for shot in batch], np.float32)
            for scorer, trials in zip(scorers, results, strict=True):
                for shot, row in zip(batch, scorer(seen), strict=True):
                    found, others = shot.seen is not None, people != shot.person
                    answers = trials.probes if enrolled else trials.strangers
                    answers[shot.kind].append(_judge(shot.person, found, people, row))
                    if enrolled:
                        trials.left_out[shot.kind].append(_judge(shot.person, found, people[others], row[others]))
    return results


def _judge(person: str, found: bool, people: np.ndarray, scores: np.ndarray) -> Trial:
    best = np.argsort(-scores)[:RANKS]
    return (
        Trial.of(person, dict(zip(people[best], scores[best].tolist(), strict=True)), True) if found else Trial(person)
    )
