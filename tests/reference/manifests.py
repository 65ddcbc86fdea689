"""Writes tests/fixtures/manifests with SpeechBrain's, NeMo's and Lhotse's own code.

Each folder holds one corpus in every form, and as equal.csv. The audio is not kept:
tests/cli/test_lists.sh makes files of the same names and lengths.
"""

import ast
import contextlib
import csv
import gzip
import importlib.metadata
import json
import shutil
import sys
import tempfile
from pathlib import Path

import lhotse
import numpy as np
import soundfile
from speechbrain.dataio.dataio import load_data_csv, load_data_json, read_audio

RATE = 16000
SEX, ACCENT = {"ann": "f", "bob": "m"}, {"ann": "irish", "bob": "us"}
COLUMNS = ["utt", "path", "speaker", "start", "end", "channel"]
TURNS = [("ann", 0.0, 0.5, 1), ("bob", 0.5, 1.25, 2)]
CORPORA = {
    "whole": [
        (f"{w}{n}", f"audio/{w}/{n}.wav", w, 0.0, b - a, None)
        for w, a, b, _ in TURNS
        for n in (1, 2)
    ],
    "segments": [
        (f"{w}{n}", f"audio/meeting{n}.wav", w, a, b, None) for w, a, b, _ in TURNS for n in (1, 2)
    ],
    "channels": [
        (f"{w}{n}", f"audio/call{n}.wav", w, 0.0, 0.5, c) for w, _, _, c in TURNS for n in (1, 2)
    ],
}


def write_audio(rows):
    for path in {row[1] for row in rows}:
        own = [row for row in rows if row[1] == path]
        shape = round(max(row[4] for row in own) * RATE), max(row[5] or 1 for row in own)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, shape), RATE)


def write_csv(path, columns, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])


def write_speechbrain(folder, rows, whole):
    """SpeechBrain has no writer: each recipe calls csv or json. Its readers check what is meant."""
    samples = [
        (utt, path, who, round(a * RATE), round(b * RATE)) for utt, path, who, a, b, _ in rows
    ]
    write_csv(
        folder / "speechbrain.csv",
        ["ID", "duration", "wav", "start", "stop", "spk_id", "accent"],
        [
            (utt, (b - a) / RATE, f"$data_root/{path}", a, b, who, ACCENT[who])
            for utt, path, who, a, b in samples
        ],
    )
    records = {}
    for utt, path, who, a, b in samples:
        file = "{data_root}/" + path
        wav = file if whole else {"file": file, "start": a, "stop": b}
        records[utt] = {"wav": wav, "length": (b - a) / RATE, "spk_id": who, "accent": ACCENT[who]}
    (folder / "speechbrain.json").write_text(json.dumps(records, indent=2))

    from_json = load_data_json(folder / "speechbrain.json", {"data_root": "."})
    from_csv = load_data_csv(folder / "speechbrain.csv", {"data_root": "."})
    for utt, path, _, a, b in samples:
        row, meant = from_csv[utt], soundfile.read(path, dtype="float32")[0][a:b]
        part = {"file": row["wav"], "start": int(row["start"]), "stop": int(row["stop"])}
        assert np.array_equal(read_audio(part), meant)
        assert np.array_equal(read_audio(from_json[utt]["wav"]), meant)


def nemo_function(name):
    """One function of NeMo's, without the many packages that importing its module takes."""
    module = "nemo/collections/asr/parts/utils/manifest_utils.py"
    path = importlib.metadata.distribution("nemo_toolkit").locate_file(module)
    body = [node for node in ast.parse(path.read_text()).body if getattr(node, "name", "") == name]
    names = {"json": json, "Path": Path, **vars(importlib.import_module("typing"))}
    exec(compile(ast.Module(body, []), module, "exec"), names)
    return names[name]


def write_nemo(folder, rows):
    records = [
        {
            "audio_filepath": path,
            "offset": a,
            "duration": b - a,
            "label": who,
            "accent": ACCENT[who],
        }
        for _, path, who, a, b, _ in rows
    ]
    nemo_function("write_manifest")(folder / "nemo.json", records)


def write_lhotse(folder, rows):
    names = {path: path.replace("/", "-") for _, path, *_ in rows}
    recordings = lhotse.RecordingSet.from_recordings(
        lhotse.Recording.from_file(path, recording_id=name) for path, name in names.items()
    )
    supervisions = lhotse.SupervisionSet.from_segments(
        lhotse.SupervisionSegment(
            utt,
            names[path],
            a,
            b - a,
            (c or 1) - 1,
            speaker=who,
            gender=SEX[who],
            custom={"accent": ACCENT[who]},
        )
        for utt, path, who, a, b, c in rows
    )
    cuts = lhotse.CutSet.from_manifests(recordings, supervisions)
    recordings.to_file(folder / "lhotse_recordings.jsonl")
    supervisions.to_file(folder / "lhotse_supervisions.jsonl")
    cuts.to_file(folder / "lhotse_cuts.jsonl.gz")
    cuts.trim_to_supervisions(keep_overlapping=False).to_eager().to_file(
        folder / "lhotse_trimmed.json"
    )
    zipped = (
        folder / "lhotse_cuts.jsonl.gz"
    )  # without its date, so that a second run changes nothing
    zipped.write_bytes(gzip.compress(gzip.decompress(zipped.read_bytes()), mtime=0))


def main():
    target = Path(sys.argv[1]).resolve()
    shutil.rmtree(target, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name, rows in CORPORA.items():
            folder = target / name
            folder.mkdir(parents=True)
            write_audio(rows)
            width = 3 if name == "whole" else len(COLUMNS)
            labelled = [(*row[:width], ACCENT[row[2]]) for row in rows]
            write_csv(folder / "equal.csv", [*COLUMNS[:width], "accent"], labelled)
            write_lhotse(folder, rows)
            if name != "channels":
                write_speechbrain(folder, rows, name == "whole")
                write_nemo(folder, rows)


if __name__ == "__main__":
    main()
