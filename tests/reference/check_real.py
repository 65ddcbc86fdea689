"""Compares each model at full size with upstream PyTorch, on real speech of 1 to 30 s."""

import ctypes
import functools
import hashlib
import json
import sys
import tempfile
from pathlib import Path

import full_size
import numpy as np
import soundfile
import torch
import transformers
import upstream

UTTERANCES, SHORTEST, LONGEST, TOLERANCE = 20, 1, 30, 1e-4
NUMBERS, TEXTS = ("embedding", "probabilities", "logits"), ("label", "transcript")

POINTER, SIZE, FLOATS = ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_float)
OBSERVER = ctypes.CFUNCTYPE(None, POINTER, ctypes.c_char_p, FLOATS, SIZE, SIZE, SIZE)


class Ours:
    """One model, through the public C API."""

    def __init__(self, build, name):
        self.library = library = ctypes.CDLL(str((build / "libvoxleak.so").resolve()))
        library.vl_embedding.restype = library.vl_probabilities.restype = FLOATS
        library.vl_model_embedding_size.restype = library.vl_model_label_count.restype = SIZE
        for function in (library.vl_last_error, library.vl_model_label, library.vl_transcript):
            function.restype = ctypes.c_char_p
        self.model, self.context = POINTER(), POINTER()
        self.check(library.vl_model_open(str(name).encode(), 0, ctypes.byref(self.model)))
        self.check(library.vl_context_create(self.model, 0, ctypes.byref(self.context)))

    def check(self, status):
        if status != 0:
            sys.exit(self.library.vl_last_error().decode())

    def close(self):
        self.library.vl_context_destroy(self.context)
        self.library.vl_model_close(self.model)

    def run(self, path):
        library, results = self.library, {}

        @OBSERVER
        def keep_logits(_, name, values, rows, columns, stride):
            if name == b"lm_head":
                results["logits"] = [values[r * stride : r * stride + columns] for r in range(rows)]

        if library.vl_model_transcribes(self.model):
            library.vl_context_observe(self.context, keep_logits, None)
        self.check(library.vl_run_file(self.context, bytes(path)))
        if values := library.vl_embedding(self.context):
            results["embedding"] = values[: library.vl_model_embedding_size(self.model)]
        if values := library.vl_probabilities(self.context):
            results["probabilities"] = values[: library.vl_model_label_count(self.model)]
            best = SIZE(np.argmax(results["probabilities"]))
            results["label"] = library.vl_model_label(self.model, best).decode()
        if (text := library.vl_transcript(self.context)) is not None:
            results["transcript"] = text.decode()
        return results


def choose_utterances(folder):
    """Returns {path: seconds}, with durations in even ratios from the shortest to the longest."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".flac", ".wav", ".mp3"))
    durations = {path: soundfile.info(path).duration for path in paths}
    left = {path: seconds for path, seconds in durations.items() if SHORTEST <= seconds <= LONGEST}
    if len(left) < UTTERANCES:
        sys.exit(f"{folder} has under {UTTERANCES} recordings of {SHORTEST} to {LONGEST} s")
    chosen = {}
    for target in np.geomspace(min(left.values()), max(left.values()), UTTERANCES):
        path = min(left, key=lambda path, target=target: abs(left[path] - target))
        chosen[path] = left.pop(path)
    return chosen


def file_hash(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def theirs(name, folder, paths, cache):
    """Upstream's results, each computed once for the same code, weights and audio."""
    # PyTorch's own float32 logits lie too far from its float64 ones to be the reference.
    dtype = torch.float64 if name == "asr" else torch.float32
    sources = [Path(upstream.__file__), *sorted(folder.rglob("*") if folder else [])]
    setting = [name, torch.__version__, transformers.__version__]
    setting += [file_hash(path) for path in sources if path.is_file()]
    model = functools.cache(lambda: upstream.load(name, folder, dtype))
    cache.mkdir(parents=True, exist_ok=True)
    for path in paths:
        kept = cache / hashlib.sha256(repr([setting, file_hash(path)]).encode()).hexdigest()
        if not kept.exists():
            partial = kept.with_suffix(".partial")
            partial.write_text(json.dumps(upstream.run(model(), *upstream.read_audio(path), dtype)))
            partial.rename(kept)
        yield json.loads(kept.read_text())


def relative_error(values, reference):
    if np.shape(values) != np.shape(reference):
        return np.inf
    return np.linalg.norm(np.subtract(values, reference)) / np.linalg.norm(reference)


def check(options, name, converted, folder, weights, paths):
    """Prints the model's row, and returns whether it agrees."""
    ours, errors, same = Ours(options.build, converted), [], []
    references = theirs(name, folder, paths, options.scratch / "results")
    for path, expected in zip(paths, references, strict=True):
        actual = ours.run(path)
        errors.append(
            np.max([relative_error(actual[k], expected[k]) for k in NUMBERS if k in expected])
        )
        same += [actual[key] == expected[key] for key in TEXTS if key in expected]
        if not errors[-1] <= TOLERANCE:
            print(f"{name}: {path}: relative error {errors[-1]:.2g}", file=sys.stderr)
    ours.close()
    agrees = np.max(errors) <= TOLERANCE and all(same)
    texts = f"{sum(same)} of {len(same)}" if same else "-"
    figures = f"{np.median(errors):8.1e} {np.max(errors):8.1e}"
    print(f"{name:15} {weights:10} {figures}  {texts:9} {'ok' if agrees else 'FAIL'}", flush=True)
    return agrees


def main():
    parser = full_size.option_parser(__doc__)
    parser.add_argument("data", type=Path, help="searched for WAV, FLAC and MP3 files")
    options = parser.parse_args()
    paths = choose_utterances(options.data)
    print(f"{len(paths)} utterances of {min(paths.values()):.1f} to {max(paths.values()):.1f} s")
    print(f"relative L2 error, at most {TOLERANCE:.0e}, and equal labels or transcripts:")
    print(f"{'model':15} {'weights':10} {'median':>8} {'worst':>8}  equal", flush=True)

    verdicts = [check(options, "fbank-stats", "fbank-stats", None, "none", paths)]
    for name in options.model or upstream.NAMES:
        folder, weights = full_size.find_weights(options, name)
        with tempfile.TemporaryDirectory() as temporary:
            converted = full_size.convert(options, name, folder, temporary)
            verdicts.append(check(options, name, converted, folder, weights, paths))
            if name == "asr":
                verdicts.append(check(options, "asr:6", f"{converted}:6", folder, weights, paths))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
