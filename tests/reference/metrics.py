"""Writes tests/fixtures/metrics/: seeded inputs, and what other toolkits make of them.

usage: metrics.py FOLDER

It needs speechbrain, scikit-learn, llreval, bt4vt, pyannote.metrics and jiwer.
"""

import json
import sys
from pathlib import Path

import jiwer
import numpy as np
import torch
from bt4vt.evaluate import evaluate_scores
from llreval.cllr import cllr, min_cllr
from llreval.pav_rocch import PAV, ROCCH
from pyannote.metrics.binary_classification import det_curve as pyannote_det_curve
from scipy import optimize, stats
from sklearn import metrics
from speechbrain.utils.metric_stats import EER, minDCF

COSTS = [(0.05, 1, 1)]
GROUPS = 3

# targets, non-targets, the distance between their means, decimals (few of them make ties)
SCORE_SETS = [
    (7, 11, 1, 3),
    (23, 101, 2, 4),
    (53, 211, 2.5, 1),
    (61, 149, 1.5, 0),
    (47, 97, 0, 3),
    (31, 43, -1, 1),
    (101, 37, 3, 2),
]


def interpolated_eer(labels, scores, weights=None):
    fpr, tpr, _ = metrics.roc_curve(labels, scores, sample_weight=weights)
    return optimize.brentq(lambda x: 1 - x - np.interp(x, fpr, tpr), 0, 1, xtol=1e-14)


def score_set(random, targets, nontargets, distance, decimals):
    labels = np.array([1] * targets + [0] * nontargets)
    scores = np.round(random.normal(size=len(labels)) + distance * labels, decimals)
    weights = random.integers(1, 5, len(labels))
    positive, negative = torch.tensor(scores[:targets]), torch.tensor(scores[targets:])
    *_, (bt4vt_eer, bt4vt_cost), thresholds = evaluate_scores(scores, labels, COSTS)
    pav = PAV(scores, labels)
    result = {
        "targets": targets,
        "scores": scores.tolist(),
        "weights": weights.tolist(),
        "interpolated": interpolated_eer(labels, scores),
        "weighted_eer": interpolated_eer(labels, scores, weights),
        "rocch": ROCCH(pav).EER(),
        "speechbrain": EER(positive, negative)[0],
        "bt4vt": bt4vt_eer / 100,
        "pyannote": pyannote_det_curve(labels, scores)[3],
        "min_dcf": bt4vt_cost,
        "min_dcf_speechbrain": minDCF(positive, negative)[0],
        "cllr": cllr(scores[:targets], scores[targets:]),
        "min_cllr": min_cllr(pav),
        "subgroup_bias": [],
    }
    if np.isinf(thresholds[1]):  # bt4vt then reads some groups at their lowest threshold
        return result
    for group in range(GROUPS):  # trial i is of group i % GROUPS
        *_, (_, cost) = evaluate_scores(
            scores[group::GROUPS], labels[group::GROUPS], COSTS, [None, *thresholds]
        )
        result["subgroup_bias"].append(cost / bt4vt_cost)
    return result


def sentence_pair(random):
    said, heard = (" ".join(random.choice(list("abcd"), random.integers(n, 12))) for n in (1, 0))
    found = jiwer.process_words(said, heard)
    return [said, heard, found.substitutions + found.deletions + found.insertions]


def unspaced_pair(random):
    """Characters are counted without the spaces, which only the recogniser writes."""
    said = "".join(random.choice(list("天気がน้한a"), random.integers(0, 12)))
    heard = "".join(random.choice(list("天気がน้한a  "), random.integers(0, 12)))
    found = jiwer.process_characters(said, heard.replace(" ", ""))
    return [said, heard, found.substitutions + found.deletions + found.insertions]


def tagged_pair(random):
    words = ["a", "b", "c", "<comma>", "<unk>", "[noise]", "[door slams]"]
    said, heard = (" ".join(random.choice(words, random.integers(0, 8))) for _ in range(2))
    found = jiwer.process_words(*map(jiwer.RemoveKaldiNonWords(), (said, heard)))
    return [said, heard, found.substitutions + found.deletions + found.insertions]


def classification(random):
    """Utterance i is of speaker i % 14, whose class is their number % 3."""
    truth = np.arange(90) % 14 % 3
    predicted = np.where(random.random(90) < 0.4, truth, random.integers(0, 4, 90))
    return {
        "predicted": predicted.tolist(),
        "war": metrics.accuracy_score(truth, predicted),
        "uar": metrics.recall_score(truth, predicted, labels=[0, 1, 2], average="macro"),
        "precision": metrics.precision_score(truth, predicted, average=None).tolist(),
        "information": metrics.mutual_info_score(truth, predicted) / np.log(2),
    }


def main():
    random = np.random.default_rng(1)
    files = {
        "scores": [score_set(random, *shape) for shape in SCORE_SETS],
        "words": [sentence_pair(random) for _ in range(40)],
        "classes": [classification(random)],
        "student": [[n, stats.t.ppf(0.975, n)] for n in (1, 2, 3, 4, 9, 10, 39, 1000)],
        "characters": [unspaced_pair(random) for _ in range(30)],
        "tags": [tagged_pair(random) for _ in range(30)],
    }
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, cases in files.items():
        lines = ",\n".join(
            json.dumps(case, separators=(",", ":"), ensure_ascii=False) for case in cases
        )
        (folder / f"{name}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
