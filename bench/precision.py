"""What int16 and int8 cost in accuracy: each embedding's cosine with its fp32 one, and the EER and
WER of an audit in each precision.

usage: precision.py VOXLEAK MANIFEST MODEL...
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

PRECISIONS = ("fp32", "int16", "int8")


def voxleak(*arguments: str) -> str:
    return subprocess.check_output([sys.argv[1], *arguments], text=True)


def embeddings(corpus: str, model: str, precision: str) -> list[list[float]]:
    lines = voxleak("embed", "-m", model, "--precision", precision, corpus).splitlines()
    return [[float(value) for value in line.split("\t")[1:]] for line in lines]


def cosine(a: list[float], b: list[float]) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)


def rates(corpus: str, model: str, precision: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-m", model, "--precision", precision, "--pairs", "unweighted", "-o", folder]
        voxleak("audit", "--original", corpus, *options)
        with Path(folder, "results.csv").open() as file:
            return [
                f"{row['task']} {row['metric'].upper()} {100 * float(row['value']):.2f}%"
                for row in csv.DictReader(file)
                if row["group"] == "all" and row["metric"] in ("eer", "wer", "war") and row["value"]
            ]


def main(corpus: str, models: list[str]) -> None:
    for model in models:
        embeds = json.loads(voxleak("inspect", model, "--json"))["embedding_size"] > 0
        for precision in PRECISIONS:
            figures = rates(corpus, model, precision) or ["no error rate: name a labelled manifest"]
            if embeds and precision != "fp32":
                floats, integers = (embeddings(corpus, model, p) for p in ("fp32", precision))
                figures.append(f"least cosine {min(map(cosine, floats, integers)):.7f}")
            print(f"{model} {precision}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(sys.argv[2], sys.argv[3:])
