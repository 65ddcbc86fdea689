"""Holds a published Whisper's transcripts against those of transformers.

Each utterance of the manifest is decoded greedily, the first few also with five beams, and two
minutes of them end to end by the pipeline's chunks.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import torch
import transformers

RATE = 16000
LEAST_SHARE = 0.98
BEAM_UTTERANCES = 10


def upstream_texts(folder, tasks):
    """Each task is a path and a number of beams."""
    pipeline = transformers.pipeline("automatic-speech-recognition", str(folder), device="cpu")
    for path, beams in tasks:
        samples = soundfile.read(path, dtype="float32")[0]
        chunks = {"chunk_length_s": 30, "ignore_warning": True} if len(samples) > 30 * RATE else {}
        yield pipeline(samples, generate_kwargs={"num_beams": beams}, **chunks)["text"].strip()


def our_texts(program, model, paths, beams):
    command = [program, "transcribe", "-q", "--json", "-m", model, "--beams", str(beams), *paths]
    texts = {item["id"]: item["text"] for item in json.loads(subprocess.check_output(command))}
    return [texts[path.stem] for path in paths]


@torch.no_grad()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, help="the published files")
    parser.add_argument("manifest", type=Path, help="a TSV file whose paths are 16 kHz audio")
    parser.add_argument("--keep", type=Path, help="a file for upstream's transcripts")
    options = parser.parse_args()
    with options.manifest.open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        paths = [options.manifest.parent / row["path"] for row in rows]

    with tempfile.TemporaryDirectory() as scratch:
        joined, model = Path(scratch, "joined.wav"), Path(scratch, "model")
        samples = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in paths[::4]])
        soundfile.write(joined, samples[: 120 * RATE], RATE)
        checks = {
            "greedy": (paths, 1),
            "five beams": (paths[:BEAM_UTTERANCES], 5),
            "two minutes": ([joined], 1),
        }
        keep = options.keep or Path(scratch, "upstream.json")
        if not keep.exists():
            tasks = [(path, beams) for some, beams in checks.values() for path in some]
            keep.write_text(json.dumps(list(upstream_texts(options.folder, tasks))))
        expected = iter(json.loads(keep.read_text()))

        subprocess.check_call([options.program, "convert", "-q", options.folder, "-o", model])
        passed = True
        for name, (some, beams) in checks.items():
            pairs = [(a, next(expected)) for a in our_texts(options.program, model, some, beams)]
            unlike = [pair for pair in pairs if pair[0] != pair[1]]
            print(f"{name}: {len(pairs) - len(unlike)} of {len(pairs)} are equal")
            for ours, theirs in unlike:
                print(f"  voxleak:      {ours}\n  transformers: {theirs}")
            passed &= len(unlike) <= (1 - LEAST_SHARE) * len(pairs)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
