"""Prints, layer by layer, how far voxleak and PyTorch's float32 lie from PyTorch's float64."""

import json
import re
import tempfile
from pathlib import Path

import dump_trace
import full_size
import upstream

# The stages that get a row, and the prefixes that their names do without.
STAGE = re.compile(
    r"(?:wavlm\.|wav2vec2\.|model\.)?(?:feature_extractor\.)?"
    r"(waveform|mean_var_norm|blocks\.\d|mfa|asp|conv_layers\.[036]|encoder\.dropout"
    r"|encoder\.layers\.\d+|avg_pool|lm_head|embedding|probabilities)"
)


def distances(options, trace, reference):
    output = full_size.voxleak(options, "diff", trace, reference, "--json", allowed=(0, 3))
    return {row["name"]: row["relative"] for row in json.loads(output)["tensors"]}


def measure(options, name, source, scratch):
    """Returns {tensor: (our relative error, PyTorch's)}, in order of computation."""
    converted = full_size.convert(options, name, source, scratch)
    ours, single, double = (scratch / part for part in ("ours", "float32", "float64"))
    full_size.voxleak(options, "trace", "-m", converted, options.audio, "-o", ours)
    for folder in (single, double):
        dump_trace.dump(name, source, options.audio, folder, folder.name, dump_trace.names_in(ours))
    theirs = distances(options, single, double)
    return {key: (error, theirs[key]) for key, error in distances(options, ours, double).items()}


def print_table(columns):
    """`columns` is {model: its measurements}, for models that share an architecture."""
    order, cells = [], {}
    for name, errors in columns.items():
        place = 0
        for tensor, (ours, theirs) in errors.items():
            if match := STAGE.fullmatch(tensor):
                if match[1] not in order:
                    order.insert(place, match[1])
                place = order.index(match[1]) + 1
                cells[match[1], name] = f"{ours * 1e6:.2f} / {theirs * 1e6:.2f}"
    print("\n| Tensor |", " | ".join(columns), "|")
    print("|---|" + "---:|" * len(columns))
    for stage in order:
        print(f"| `{stage}` |", " | ".join(cells.get((stage, name), "") for name in columns), "|")
    worst = (map(max, zip(*errors.values(), strict=True)) for errors in columns.values())
    cells = (" / ".join(f"{error * 1e6:.2f}" for error in pair) for pair in worst)
    print("| worst of all traced tensors |", " | ".join(cells), "|", flush=True)


def main():
    parser = full_size.option_parser(__doc__)
    parser.add_argument("audio", type=Path)
    options = parser.parse_args()
    print("Relative L2 distance from PyTorch's float64, in millionths: voxleak / PyTorch's float32")
    for family in (("e-vpc", "ecapa-voxceleb"), ("asr", "w-nt", "genaid")):
        columns = {}
        for name in filter((options.model or upstream.NAMES).__contains__, family):
            source, weights = full_size.find_weights(options, name)
            with tempfile.TemporaryDirectory() as scratch:
                columns[f"`{name}` ({weights})"] = measure(options, name, source, Path(scratch))
        if columns:
            print_table(columns)


if __name__ == "__main__":
    main()
