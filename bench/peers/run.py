"""Measures voxleak against PyTorch, ONNX Runtime and OpenVINO, and prints the tables."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

import contest
import report

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "reference"))
import full_size

FLOAT_PEERS = ["pytorch", "onnxruntime", "openvino"]
OTHER_PEERS = ["pytorch-default", "pytorch-compiled", "onnxruntime-int8", "openvino-int8"]
OURS = ["voxleak", "voxleak-int16", "voxleak-int8"]
ATTACKERS = ["e-vpc", "w-nt", "genaid"]


def long_seconds(model: str) -> int:
    return 20 if model == "w-nt" else 30


def export_all(shop: contest.Workshop, model: str) -> None:
    for runtime in OURS + FLOAT_PEERS + OTHER_PEERS:
        shop.model_path(runtime, model, 8)
    for seconds in (3, long_seconds(model)) if model in ATTACKERS else ():
        for runtime in FLOAT_PEERS:
            shop.model_path(runtime, model, seconds)


def measure(shop: contest.Workshop, model: str, threads: int, rounds: int) -> dict[str, Any]:
    """Every row for the three attackers, and the 8 s rows for the other models."""
    converted = shop.model_path("voxleak", model, 8)

    def race(runtimes: list[str], seconds: int, thread_count: int) -> dict[str, Any]:
        print(f"{model}, {seconds} s, {thread_count} threads", file=sys.stderr)
        options = ["-m", converted, "--seconds", seconds, "--runs", 1, "--json"]
        operations = json.loads(shop.voxleak("bench", *options))["models"][0]["operations"]
        times = contest.race(shop, runtimes, model, seconds, thread_count, rounds)
        return {
            "seconds": seconds,
            "operations": operations,
            "peak": times.pop("peak"),
            "times": times,
        }

    rows = {"usual": race(OURS + FLOAT_PEERS + OTHER_PEERS, 8, threads)}
    if model not in ATTACKERS:
        return rows

    # Compiling takes minutes for each shape, so it goes on only where it paid.
    medians = {name: statistics.median(times) for name, times in rows["usual"]["times"].items()}
    compiling_helps = medians["pytorch-compiled"] < min(medians[peer] for peer in FLOAT_PEERS)
    runtimes = ["voxleak", *FLOAT_PEERS] + ["pytorch-compiled"] * compiling_helps
    rows["long"] = race(runtimes, long_seconds(model), threads)
    rows["short"] = race(runtimes, 3, threads)
    rows["single"] = race(runtimes, 8, 1)

    starters = ["voxleak", "onnxruntime", "openvino", "openvino-cached"]
    rows["start"] = {"times": contest.race_to_start(shop, starters, model, 3, threads, rounds)}
    resident = contest.run_command(shop, model, 30, threads)[1]
    rows["memory"] = {"bytes": resident - converted.stat().st_size}
    longest, corpus_rounds = (12, rounds) if model == "e-vpc" else (1.5, 1)
    rows["corpus"] = contest.scale_on_corpus(shop, model, longest, threads, corpus_rounds)
    return rows


def main() -> None:
    parser = full_size.option_parser(__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--export-only", action="store_true", help="prepare, and time nothing")
    options = parser.parse_args()
    models = options.model or ATTACKERS
    weights = {model: full_size.find_weights(options, model) for model in models}
    scratch = options.scratch / "peers"
    scratch.mkdir(parents=True, exist_ok=True)
    published = {model: folder for model, (folder, _) in weights.items()}
    shop = contest.Workshop(options.build.resolve(), scratch, published)

    for model in models:
        export_all(shop, model)
    if options.export_only:
        return
    results = {}
    for model in models:
        rows = measure(shop, model, options.threads, options.rounds)
        results[model] = rows | {"weights": weights[model][1]}
        (scratch / f"{model}.json").write_text(json.dumps({model: results[model]}, indent=1))
    report.publish(results, scratch / "speed.svg")


if __name__ == "__main__":
    main()
