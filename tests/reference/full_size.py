"""What the full-size comparisons share: their options, and where each model's weights come from."""

import argparse
import subprocess
import sys
from pathlib import Path

import seeded
import upstream

REPOSITORIES = {
    "ecapa-voxceleb": "speechbrain/spkrec-ecapa-voxceleb",
    "asr": "facebook/wav2vec2-base-960h",
    "w-nt": "Orange/Speaker-wavLM-pro",
}


def option_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, required=True, help="the folder that make filled")
    parser.add_argument(
        "--weights",
        type=Path,
        required=True,
        help="published files, in NAME/ or in OWNER/REPOSITORY/resolve/main/",
    )
    parser.add_argument("--scratch", type=Path, required=True, help="kept between runs")
    parser.add_argument("--model", action="append", choices=upstream.NAMES, help="default: all")
    return parser


def find_weights(options, name):
    """Returns the folder, and "published" or "seeded"."""
    folders = [options.weights / name]
    if name in REPOSITORIES:
        folders.append(options.weights / REPOSITORIES[name] / "resolve" / "main")
    for folder in folders:
        if folder.is_dir():
            return folder, "published"
    if name not in seeded.FULL_SIZE:
        sys.exit(f"no weights for {name}: put its published files in {folders[0]}")
    return seeded.full_size(name, options.scratch / "seeded"), "seeded"


def voxleak(options, *arguments, allowed=(0,)):
    """Runs the program, and returns its standard output."""
    command = [options.build / "voxleak", *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode not in allowed:
        sys.exit(f"voxleak {arguments[0]} ended with {result.returncode}")
    return result.stdout


def convert(options, name, folder, into):
    path = Path(into) / f"{name}.safetensors"
    voxleak(options, "convert", folder, "--as", name, "-o", path)
    return path
