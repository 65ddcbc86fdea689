"""Works out what an audit of the planted corpus must find, with NumPy, scikit-learn and jiwer.

Writes tests/fixtures/planted/expected.tsv, which tests/cli/test_audit_planted.sh checks. A line
has a result file, the cells that begin one of its rows, the value that follows, and a tolerance.

    pip install jiwer scikit-learn && python tests/reference/planted.py
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import jiwer
import numpy as np
from scipy.optimize import brentq
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import mutual_info_score, roc_curve
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "planted"
GROUPS = {"sex=*": ["sex=f", "sex=m"], "sex=*;accent=*": ["sex=f;accent=Irish"]}
GROUPS["accent=*"] = ["accent=Irish", "accent=NZ"]
EXACT = 2e-6
OTHER_FOLDS = 0.02  # cross-fitting here deals the speakers differently

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
subprocess.run(["awk", "-f", FIXTURES / "plant.awk"], cwd=folder, check=True)
lines = []


def expect(cells, value, tolerance=EXACT, sheet="results"):
    lines.append(f"{sheet}\t{cells},\t{value:.8g}\t{tolerance:g}\n")


def table(name):
    with (folder / name).open() as file:
        rows = sorted(csv.DictReader(file, delimiter="\t"), key=lambda row: row["utt"])
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def keyed(name):
    rows = [line.split() for line in (folder / name).read_text().splitlines()]
    return [row[1:] for row in sorted(rows, key=lambda row: row[0])]


def vectors(name):
    return np.array(keyed(name + ".tsv"), dtype=np.float32).astype(np.float64)


def same(labels):
    return labels[:, None] == labels[None, :]


corpus = table("corpus.tsv")
speaker, sex, accent = corpus["speaker"], corpus["sex"], corpus["accent"]
speakers, speaker_index = np.unique(speaker, return_inverse=True)
group_of = {"sex=*": np.char.add("sex=", sex), "accent=*": np.char.add("accent=", accent)}
group_of["sex=*;accent=*"] = np.char.add(np.char.add(group_of["sex=*"], ";"), group_of["accent=*"])
# The test asks for impostors of the same sex. Every speaker then has the same pairs, so all weigh
# alike. A symmetric matrix holds each pair twice, which changes no rate.
PAIRS = {"speaker": same(sex) & ~np.eye(len(sex), dtype=bool), "accent": same(sex) & ~same(speaker)}
TARGETS = {"speaker": same(speaker), "accent": same(accent)}


def curve(scores, targets):
    fpr, tpr, thresholds = roc_curve(targets, scores, drop_intermediate=False)
    return fpr, 1 - tpr, thresholds


def eer(scores, targets):
    fpr, fnr, _ = curve(scores, targets)
    along = np.arange(len(fpr))
    crossing = brentq(lambda x: np.interp(x, along, fpr - fnr), 0, along[-1], xtol=1e-12)
    return np.interp(crossing, along, fpr)


def rates(scores, targets, threshold):
    return np.mean(scores[~targets] >= threshold), np.mean(scores[targets] < threshold)


def cllr(llrs, targets):
    costs = np.logaddexp(0, np.where(targets, -llrs, llrs)) / np.log(2)
    return (costs[targets].mean() + costs[~targets].mean()) / 2


def calibrate(scores, targets, laplace=False):
    x, y = scores, targets.astype(float)
    if laplace:
        x, y = np.r_[x, -9, -8, 8, 9], np.r_[y, 1, 0, 1, 0]
    p = IsotonicRegression().fit_transform(x, y)[: len(scores)]
    with np.errstate(divide="ignore"):
        return np.log(p) - np.log1p(-p) - np.log(targets.sum() / (~targets).sum())


def dominance(matrix, pairs):
    rows, columns = np.nonzero(pairs)
    llrs = calibrate(matrix[pairs], TARGETS["speaker"][pairs], laplace=True)
    a, b = np.sort([speaker_index[rows], speaker_index[columns]], axis=0)
    cells, cell = np.unique(a * len(speakers) + b, return_inverse=True)
    means = 1 / (1 + np.exp(-np.bincount(cell, llrs) / np.bincount(cell)))
    diagonal = cells // len(speakers) == cells % len(speakers)
    return abs(means[diagonal].mean() - means[~diagonal].mean())


def expect_scores(subject, matrix, pairs):
    scores, targets = matrix[pairs], TARGETS["speaker"][pairs]
    fpr, fnr, _ = curve(scores, targets)
    expect(f"{subject},all,targets,", targets.sum())
    expect(f"{subject},all,nontargets,", (~targets).sum())
    expect(f"{subject},all,min_dcf,", np.min(0.05 * fnr + 0.95 * fpr))
    expect(f"{subject},all,cllr,", cllr(scores, targets))
    llrs = calibrate(scores, targets)
    expect(f"{subject},all,min_cllr,", cllr(llrs, targets))
    signed = np.clip(np.where(targets, llrs, -llrs), -500, 300)
    z = 0.25 + (signed - np.expm1(signed)) / (2 * np.expm1(signed) ** 2)
    expect(f"{subject},all,zebra_dece,", (z[targets].mean() + z[~targets].mean()) / np.log(2))
    worst = np.abs(calibrate(scores, targets, laplace=True)).max() / np.log(10)
    expect(f"{subject},all,zebra_worst,", worst)
    edges = np.linspace(scores.min(), scores.max(), 101)
    p, q = (np.histogram(scores[side], edges)[0] / side.sum() for side in (targets, ~targets))
    expect(f"{subject},all,d_sys_sum,", np.sum(p * np.maximum(p - q, 0) / np.maximum(p + q, 1e-99)))
    expect(f"{subject},all,0.5", np.interp(0.5, fpr, fnr), 2e-4, "det")


def expect_groups(subject, matrix):
    for pool, shown in GROUPS.items():
        names = group_of[pool]

        def trials(members, names=names):
            pairs = PAIRS["speaker"] & same(names) & members[:, None]
            return matrix[pairs], TARGETS["speaker"][pairs]

        pooled = trials(names == names)
        fpr, fnr, thresholds = curve(*pooled)
        pooled_eer = eer(*pooled)
        expect(f"{subject},{pool},eer,", pooled_eer)
        for prior, metric in (0.5, "subgroup_bias_even"), (0.05, "subgroup_bias"):
            costs = prior * fnr + (1 - prior) * fpr
            best = np.flatnonzero(costs <= costs.min() + 1e-12)[-1]
            found = {name: rates(*trials(names == name), thresholds[best]) for name in set(names)}
            for name in shown:
                cost = prior * found[name][1] + (1 - prior) * found[name][0]
                expect(f"{subject},{name},{metric},", cost / costs[best])
        for name in shown:
            own = trials(names == name)
            expect(f"{subject},{name},eer,", eer(*own))
            expect(f"{subject},{name},eer_ratio,", eer(*own) / pooled_eer)
            expect(f"{subject},{name},fpr_ratio,", found[name][0] / fpr[best])
            expect(f"{subject},{name},fnr_ratio,", found[name][1] / fnr[best])
        expect(f"{subject},{name},0.5", np.interp(0.5, *curve(*own)[:2]), 5e-3, "det")
        x, n = np.array(list(found.values())), len(found)
        gini = np.abs(x[:, None] - x[None]).sum(axis=(0, 1)) / (2 * n * (n - 1) * x.mean(axis=0))
        expect(f"{subject},{pool},garbe,", gini.mean())
        expect(f"{subject},{pool},fairness_discrepancy,", 1 - np.ptp(x, axis=0).mean())


def expect_exposure(subject, x):
    by_speaker = x.reshape(len(speakers), 10, -1)
    tests = by_speaker[:, 5:].reshape(5 * len(speakers), -1)
    scores = cosine_similarity(tests, by_speaker[:, :5].mean(axis=1))
    truth = np.repeat(np.arange(len(speakers)), 5)
    ranks = 1 + (scores > scores[np.arange(len(truth)), truth][:, None]).sum(axis=1)
    expect(f"{subject},all,rank1,", np.mean(ranks == 1))
    expect(f"{subject},all,linkability,", np.mean(ranks == 1))
    of_two = np.mean((len(speakers) - ranks) / (len(speakers) - 1))
    expect(f"{subject},all,linkability,2", of_two, sheet="population")
    for name in "irish-3", "us-0":
        own = ranks[speakers[truth] == name]
        expect(f"{subject},all,{name},5,{np.mean(own == 1):g}", own.mean(), sheet="speakers")


def back_end(train, classes, x, lda=False):
    """Unit length, centring, and whitening by the half-shrunk within-class covariance."""
    train, x = normalize(train), normalize(x)
    names, index = np.unique(classes, return_inverse=True)
    means = np.array([train[classes == name].mean(axis=0) for name in names])
    within = np.cov(train - means[index], rowvar=False)
    values, axes = np.linalg.eigh((within + np.mean(np.diag(within)) * np.eye(len(within))) / 2)
    transform = axes / np.sqrt(values)
    if lda:
        directions = np.linalg.svd((means - train.mean(axis=0)) @ transform)[2]
        transform = transform @ directions[: len(names) - 1].T
    return (x - train.mean(axis=0)) @ transform


def cross_fitted(x, classes):
    fold = speaker_index % 5
    matrix = np.zeros((len(x), len(x)))
    for a in range(5):
        for b in range(a + 1, 5):
            held = (fold == a) | (fold == b)
            scores = cosine_similarity(back_end(x[~held], classes[~held], x))
            matrix[np.ix_(held, held)] = scores[np.ix_(held, held)]
    return matrix


def normalised(enrol, test, impostors):
    """AS-norm by each side's 50 nearest of 300 evenly spaced impostors."""
    count = min(len(impostors), 300)
    impostors = impostors[np.arange(count) * len(impostors) // count]
    scores = cosine_similarity(enrol, test)
    a, b = (np.sort(cosine_similarity(x, impostors))[:, -50:] for x in (enrol, test))
    by_enrolment = (scores - a.mean(axis=1)[:, None]) / a.std(axis=1, ddof=1)[:, None]
    return (by_enrolment + (scores - b.mean(axis=1)) / b.std(axis=1, ddof=1)) / 2


def fuse(matrices, pairs):
    return sum((m - m[pairs].mean()) / m[pairs].std() for m in matrices)


def expect_verification(task):
    pairs, eers = PAIRS[task], {}

    def record(system, model, scenario, attacker, matrix, tolerance=EXACT):
        subject = f"{system},{model},{scenario},{attacker},{task}"
        eers[system, model, scenario] = value = eer(matrix[pairs], TARGETS[task][pairs])
        expect(f"{subject},all,eer,", value, tolerance)
        if (system, model, scenario) == ("leaky", "fusion", "semi-informed"):
            return matrix  # no other system's fusion holds the retrained model
        for other, its in ("original", "original"), ("opaque", scenario):
            if system not in ("original", other) and (other, model, its) in eers:
                difference = value - eers[other, model, its]
                expect(f"{subject},all,eer_difference,{other}", difference, 2 * tolerance)
        return matrix

    rounds = [("original", "original")]
    rounds += [(s, c) for s in ("opaque", "leaky") for c in ("ignorant", "lazy-informed")]
    for system, scenario in rounds:
        enrolled, matrices = "original" if scenario == "ignorant" else system, []
        for model in "timbre", "style":
            matrix = cosine_similarity(vectors(f"{enrolled}.{model}"), vectors(f"{system}.{model}"))
            matrices.append(record(system, model, scenario, "pretrained", matrix))
        record(system, "fusion", scenario, "fused", fuse(matrices, pairs))

    for system in "opaque", "leaky":
        matrices = []
        for model in "timbre", "style":
            matrix = cross_fitted(vectors(f"{system}.{model}"), corpus[task])
            matrices.append(record(system, model, "semi-informed", "fitted", matrix, OTHER_FOLDS))
        if system == "leaky":
            matrix = cross_fitted(vectors("leaky.retrained"), corpus[task])
            record(system, "tuned", "semi-informed", "fitted", matrix, OTHER_FOLDS)
            matrix = cosine_similarity(vectors("leaky.retrained"))
            matrices.append(record(system, "tuned", "semi-informed", "retrained", matrix))
        record(system, "fusion", "semi-informed", "fused", fuse(matrices, pairs), OTHER_FOLDS)


def expect_speaker_details():
    original, leaky, once = vectors("original.timbre"), vectors("leaky.timbre"), PAIRS["speaker"]
    once = np.triu(once)
    for subject, x in (
        ("original,timbre,original,pretrained,speaker", original),
        ("leaky,tuned,semi-informed,retrained,speaker", vectors("leaky.retrained")),
    ):
        expect_scores(subject, cosine_similarity(x), once)
        expect_groups(subject, cosine_similarity(x))
        expect_exposure(subject, x)

    before = dominance(cosine_similarity(original), once)
    across, among = cosine_similarity(original, leaky), cosine_similarity(leaky)
    ignorant = "leaky,timbre,ignorant,pretrained,speaker,all"
    expect(f"{ignorant},deid,", 1 - dominance(across, PAIRS["speaker"]) / before)
    gain = 10 * np.log10(dominance(among, once) / before)
    expect("leaky,timbre,lazy-informed,pretrained,speaker,all,gvd,", gain)
    copies = np.eye(len(sex), dtype=bool)
    pairs = copies | PAIRS["speaker"] & ~TARGETS["speaker"]
    expect(f"{ignorant},eer_own_copy,", eer(across[pairs], copies[pairs]))


def expect_accent_id():
    truth = np.array([name.split("-")[0] for name in speaker])  # a speaker's id has the label
    wars = {}
    for system in "original", "opaque", "leaky":
        subject = f"{system},accents,,pretrained,accent-id"
        predicted = np.array(keyed(f"{system}.labels"))[:, 0]
        wars[system] = np.mean(predicted == truth)
        expect(f"{subject},all,war,", wars[system])
        expect(f"{subject},all,uar,", wars[system])
        expect(f"{subject},all,chance,", 1 / 13)
        information = mutual_info_score(truth, predicted) / np.log(2)
        expect(f"{subject},all,mutual_information,", information)
        if system != "original":
            expect(f"{subject},all,war_difference,original", wars[system] - wars["original"])
        for name in np.unique(accent):
            label = truth[accent == name][0]
            recall = np.mean(predicted[accent == name] == label)
            expect(f"{subject},accent={name},recall,", recall)
            if name in ("American", "Irish"):
                excess = recall - np.mean(predicted == label)
                expect(f"{subject},accent={name},recall_excess,", excess)
                precision = np.mean(truth[predicted == label] == label)
                expect(f"{subject},accent={name},precision,", precision)
                count = np.sum(predicted[accent == name] == "us")
                expect(f"{subject},all,{name},American", count, sheet="confusion")


def expect_words():
    references = np.array([t.upper().replace(",", "").replace(".", "") for t in corpus["text"]])
    before = {}
    for name in "original", "opaque", "leaky", "leaky.retrained":
        system, _, attacker = name.partition(".")
        subject = f"{system},words,,{attacker or 'pretrained'},asr"
        heard = np.array([" ".join(words) for words in keyed(name + ".text")])
        members = {"all": sex == sex}
        members |= {g: group_of[pool] == g for pool, shown in GROUPS.items() for g in shown}
        for group, chosen in members.items():
            wer = jiwer.wer(references[chosen].tolist(), heard[chosen].tolist())
            expect(f"{subject},{group},wer,", wer)
            if before.setdefault(group, wer) != wer:
                expect(f"{subject},{group},wer_difference,original", wer - before[group])


def expect_other_runs():
    """With a second anonymised copy to enrol, and a back end fitted on other speakers."""
    test, enrol = vectors("leaky.timbre"), vectors("leaky.enrol")
    others, names = vectors("others.timbre"), table("others.tsv")["speaker"]
    pairs = same(sex) & same(accent) & ~np.eye(len(sex), dtype=bool)
    targets = TARGETS["speaker"][pairs]
    value = eer(cosine_similarity(enrol, test)[pairs], targets)
    expect("leaky,timbre,lazy-informed,pretrained,speaker,all,eer,", value, sheet="wccn/results")
    for kind, count in ("wccn", 400), ("lda", 100):
        train = others[:count]
        sides = [back_end(train, names[:count], x, kind == "lda") for x in (enrol, test, train)]
        found = {"fitted": cosine_similarity(*sides[:2]), "normalised": normalised(*sides)}
        for attacker, matrix in found.items():
            cells = f"leaky,timbre,semi-informed,{attacker},speaker,all,eer,"
            expect(cells, eer(matrix[pairs], targets), sheet=f"{kind}/results")


expect_verification("speaker")
expect_verification("accent")
expect_speaker_details()
expect_accent_id()
expect_words()
expect_other_runs()
(FIXTURES / "expected.tsv").write_text("".join(lines))
print(f"{len(lines)} expected values", file=sys.stderr)
