"""What a runtime's speed costs: how far its results on real speech lie from voxleak's in fp32."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

RATE = 16000
CLIPS = {"calibration": 12, "test": 48}


def cut_speech(folder: Path, seconds: int) -> dict[str, Any]:
    """The recordings end to end, in clips. Every fifth recording is kept for calibration."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".wav", ".flac"))
    shares = {"calibration": paths[::5], "test": [p for i, p in enumerate(paths) if i % 5]}
    clips = {}
    for role, count in CLIPS.items():
        wanted, parts = count * seconds * RATE, []
        for path in shares[role]:
            samples, rate = soundfile.read(path, dtype="float32")
            if rate != RATE or samples.ndim > 1:
                sys.exit(f"{path}: SPEECH must be mono, at {RATE} Hz")
            parts.append(samples)
            if sum(map(len, parts)) >= wanted:
                break
        else:
            sys.exit(f"{folder}: give more WAV or FLAC files, about 10 minutes of speech")
        clips[role] = np.concatenate(parts)[:wanted].reshape(count, -1)
    return clips


def words(result: str | list[int], published: Path) -> list[str]:
    """A peer gives the likeliest token of each frame."""
    import transformers

    if isinstance(result, str):
        return result.split()
    tokenizer = transformers.Wav2Vec2CTCTokenizer(str(published / "vocab.json"))
    text: str = tokenizer.decode(result, clean_up_tokenization_spaces=False)
    return text.split()


def edits(a: list[str], b: list[str]) -> int:
    row = list(range(len(b) + 1))
    for i, word in enumerate(a):
        above, row = row, [i + 1]
        for j, other in enumerate(b):
            row.append(min(above[j] + (word != other), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def distance(results: list[Any], reference: list[Any], published: Path) -> str:
    if isinstance(reference[0], str):
        pairs = [(a.split(), words(b, published)) for a, b in zip(reference, results, strict=True)]
        return f"{sum(edits(*pair) for pair in pairs) / sum(len(a) for a, _ in pairs):.1%} of words"
    a, b = (np.array(x) / np.linalg.norm(x, axis=1, keepdims=True) for x in (results, reference))
    return f"cosine {(a * b).sum(axis=1).min():.6f}"
