"""Measures voxleak against PyTorch, ONNX Runtime and OpenVINO, and prints the tables."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import contest
import report
from room import Room

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "reference"))
import full_size

FLOAT_PEERS = ["pytorch", "onnxruntime", "openvino"]
OTHER_PEERS = ["pytorch-default", "pytorch-compiled", "onnxruntime-int8", "openvino-int8"]
TUNED_PEER = "openvino-tuned-int8"  # for trained weights only: its gain is in accuracy
OURS = ["voxleak", "voxleak-int16", "voxleak-int8"]
ATTACKERS = ["e-vpc", "w-nt", "genaid"]
STARTERS = ["voxleak", "onnxruntime", "openvino", "openvino-cached"]
ROWS = ["usual", "distance", "long", "short", "single", "start", "memory", "corpus"]


def race(shop: contest.Workshop, runtimes: list[str], trial: contest.Trial) -> dict[str, Any]:
    options = ["-m", shop.model_path("voxleak", trial.model, 8), "--seconds", trial.seconds]
    counted = json.loads(shop.voxleak("bench", *options, "--runs", 1, "--json"))["models"][0]
    rounds = contest.in_heats(shop, runtimes, trial, lambda heat: contest.race(shop, heat, trial))
    return {"operations": counted["operations"], "rounds": rounds}


def float_runtimes(rows: report.Rows) -> list[str]:
    """Compiling takes minutes for each shape, so it goes on only where it paid."""
    compiling_helps = report.best_peer(rows["usual"]["rounds"], int8=False) == "pytorch-compiled"
    return ["voxleak", *FLOAT_PEERS] + ["pytorch-compiled"] * compiling_helps


def measure(shop: contest.Workshop, row: str, usual: contest.Trial, rows: report.Rows) -> Any:
    """One row, given the earlier ones."""
    others = [name for name in OTHER_PEERS if name not in shop.absent]
    everyone = OURS + FLOAT_PEERS + others + [TUNED_PEER] * (usual.model in shop.speech)
    if row == "usual":
        return race(shop, everyone, usual)
    if row == "distance":
        distinct = [name for name in everyone if name == "voxleak" or "int" in name]
        return contest.distances(shop, distinct, usual) if usual.model in shop.speech else {}
    if row == "long":
        seconds = 20 if usual.model == "w-nt" else 30
        return race(shop, float_runtimes(rows), replace(usual, seconds=seconds))
    if row == "short":
        return race(shop, float_runtimes(rows), replace(usual, seconds=3))
    if row == "single":
        return race(shop, float_runtimes(rows), replace(usual, threads=1))
    if row == "start":
        short = replace(usual, seconds=3)
        start = partial(contest.race_to_start, shop, trial=short)
        return {"rounds": contest.in_heats(shop, STARTERS, short, start)}
    if row == "memory":
        resident = contest.run_command(shop, replace(usual, seconds=30))[1]
        return {"bytes": resident - shop.model_path("voxleak", usual.model, 8).stat().st_size}
    large = replace(usual, seconds=2, rounds=min(usual.rounds, 2))  # a round takes a minute
    trial = replace(usual, seconds=6, rounds=3 * usual.rounds) if usual.model == "e-vpc" else large
    return {"rounds": contest.scale_on_corpus(shop, trial)}


def main() -> None:
    parser = full_size.option_parser(__doc__)
    parser.add_argument("--speech", type=Path, help="a folder, to calibrate and to find distances")
    parser.add_argument("--without", action="append", choices=OTHER_PEERS, default=[])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--row", action="append", choices=ROWS, help="measure only these, and keep the others"
    )
    options = parser.parse_args()
    models = options.model or ATTACKERS
    weights = {model: full_size.find_weights(options, model) for model in models}
    scratch = options.scratch / "peers"
    scratch.mkdir(parents=True, exist_ok=True)
    published = {model: folder for model, (folder, _) in weights.items()}
    trained = [model for model in models if weights[model][1] == "published"]
    speech = dict.fromkeys(trained, options.speech) if options.speech else {}
    shop = contest.Workshop(options.build.resolve(), scratch, published, speech, options.without)
    for model in models:
        Room.find(scratch).require_one_peer(model, shop.weights_size(model))

    results = {}
    for model in models:
        kept = scratch / f"{model}.json"
        rows = json.loads(kept.read_text())[model] if options.row and kept.exists() else {}
        rows["weights"] = weights[model][1]
        wanted = options.row or (ROWS if model in ATTACKERS else ["usual", "distance"])
        usual = contest.Trial(model, 8, options.threads, options.rounds)
        for row in ROWS:
            if row in wanted or (row == "usual" and row not in rows):
                print(f"{model}: {row}", file=sys.stderr)
                rows[row] = measure(shop, row, usual, rows)
                kept.write_text(json.dumps({model: rows}, indent=1))
        results[model] = rows
    report.publish(results, scratch / "speed.svg")


if __name__ == "__main__":
    main()
