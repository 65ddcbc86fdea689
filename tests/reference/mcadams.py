"""The McAdams anonymiser in NumPy, SciPy and librosa, as an oracle for `voxleak anonymise`.

usage: mcadams.py VOXLEAK MANIFEST [ALPHA...]   compares the two on every file of a TSV manifest
       mcadams.py --fixture                     rewrites tests/fixtures/audio/low-mcadams-0.8.wav
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import librosa
import numpy as np
import scipy.signal
import soundfile

OFFSET = 2.0**-23
ORDER = 20
MAX_STEPS = 1  # of 16-bit audio: the last rounding may fall either way


def anonymise(path, alpha):
    samples, rate = soundfile.read(path, always_2d=True)
    samples = samples.mean(axis=1) + OFFSET
    size, hop = rate // 50, rate // 100
    hann = np.hanning(size)
    window = np.sqrt(hann / (hann.sum() / hop))
    total = np.zeros_like(samples)
    for start in range(0, len(samples) - size + 1, hop):
        frame = samples[start : start + size] * window
        model = librosa.lpc(frame + OFFSET, order=ORDER)
        poles = np.roots(model)
        angles = np.angle(poles)
        turned = np.abs(poles) * np.exp(1j * np.sign(angles) * np.abs(angles) ** alpha)
        moved = np.poly(np.where(poles.imag == 0, poles, turned)).real
        residual = scipy.signal.lfilter(model, [1], frame)
        total[start : start + size] += scipy.signal.lfilter([1], moved, residual) * window
    return (total / np.abs(total).max() * 32766).astype(np.int16), rate


def compare(voxleak, manifest, alpha):
    with manifest.open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    worst = differing = count = 0
    with tempfile.TemporaryDirectory() as folder:
        command = [voxleak, "anonymise", "-q", manifest, "-o", folder, "--alpha", str(alpha)]
        subprocess.run(command, check=True)
        for row in rows:
            expected, _ = anonymise(manifest.parent / row["path"], alpha)
            actual, _ = soundfile.read(Path(folder, row["utt"] + ".wav"), dtype="int16")
            steps = np.abs(actual.astype(int) - expected)
            worst = max(worst, steps.max())
            differing += np.count_nonzero(steps)
            count += len(steps)
    print(f"alpha {alpha}: {differing} of {count} samples differ, by at most {worst}")
    return worst <= MAX_STEPS


def main():
    if sys.argv[1:] == ["--fixture"]:
        folder = Path(__file__).parents[1] / "fixtures" / "audio"
        soundfile.write(folder / "low-mcadams-0.8.wav", *anonymise(folder / "low.wav", 0.8))
        return
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    alphas = [float(alpha) for alpha in sys.argv[3:]] or [0.8]
    agreed = [compare(sys.argv[1], Path(sys.argv[2]), alpha) for alpha in alphas]
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
