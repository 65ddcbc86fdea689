from __future__ import annotations

import csv
import html
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import InputError
from ._program import flags, run

FilePath = str | os.PathLike[str]
Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Audit:
    """What an audit found. Each list is of plain rows: `pandas.DataFrame(audit.results)`."""

    answer: str
    """Which system to choose, and whether it is good enough."""
    reasons: str
    good_enough: bool
    ranking: list[Row]
    verdicts: list[Row]
    """The rows of verdicts.csv: one for each system, task and group."""
    results: list[Row]
    """The rows of results.csv. Rates are fractions."""
    requirements: list[Row]
    """The outcome of each rule in `require`. A rule that is not met raises nothing."""
    run: Row
    """run.json: the settings, the hashes, the warnings and what was not tested."""
    folder: Path
    summary_html: str

    def __repr__(self) -> str:
        return f"{self.answer} {self.reasons}".strip()

    def _repr_html_(self) -> str:
        answer, page = html.escape(self.answer), html.escape(self.summary_html)
        style = "width: 100%; height: 46em; border: 0"
        return f'<p><b>{answer}</b></p><iframe sandbox srcdoc="{page}" style="{style}"></iframe>'


def _write_rows(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


def _cell(value: object) -> object:
    return "" if value != value else value  # pandas marks a missing value with NaN


def _write_table(table: Any, path: Path) -> list[str]:
    """Writes columns as a manifest, and returns the ids of its rows."""
    columns = {str(name): [_cell(value) for value in table[name]] for name in table}
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1:
        raise InputError(f"the columns of `original` must be equally long, not {lengths}")
    key = next((name for name in ("utt", "id") if name in columns), "utt")
    ids = [str(each) for each in columns.setdefault(key, list(range(max(lengths.values()))))]
    if "path" in columns:  # a manifest's paths would be taken from its own folder
        columns["path"] = [Path(str(each)).absolute() for each in columns["path"]]
    _write_rows(path, [columns, *zip(*columns.values(), strict=True)])
    return ids


def _by_id(key: str, outputs: Any, ids: list[str] | None) -> dict[str, Any]:
    if isinstance(outputs, Mapping):
        return {str(name): value for name, value in outputs.items()}
    rows = outputs if isinstance(outputs, (list, tuple)) else np.asarray(outputs)
    if ids is None:
        raise InputError(f"{key}: give a dict from ids, or give `original` as a table of columns")
    if len(rows) != len(ids):
        raise InputError(f"{key} has {len(rows)} rows, but `original` has {len(ids)}")
    return dict(zip(ids, rows, strict=True))


def _write_outputs(kind: str, key: str, outputs: dict[str, Any], stem: Path) -> Path:
    if kind != "embeddings":
        header = ("id", "label" if kind == "predictions" else "text")
        rows = [(name, _cell(value)) for name, value in outputs.items()]
        return _write_rows(stem.with_suffix(".csv"), [header, *rows])
    vectors = [np.asarray(vector) for vector in outputs.values()]
    if (
        len({v.shape for v in vectors}) != 1
        or vectors[0].ndim != 1
        or vectors[0].dtype.kind not in "fiu"
    ):
        raise InputError(f"{key}: the embeddings must be rows of numbers, all equally long")
    path = stem.with_suffix(".npz")
    np.savez(path, ids=np.array(list(outputs)), embeddings=np.array(vectors, np.float32))
    return path


def audit(
    original: FilePath | Mapping[str, Iterable[Any]] | Any,
    systems: Mapping[str, FilePath] | None = None,
    models: Iterable[FilePath] | Mapping[str, FilePath] = (),
    *,
    out: FilePath,
    embeddings: Mapping[str, Any] | None = None,
    predictions: Mapping[str, Any] | None = None,
    transcripts: Mapping[str, Any] | None = None,
    **options: object,
) -> Audit:
    """Plays attackers against anonymised speech, and writes the result files and report to `out`.

    `original` is a folder, a Kaldi folder or a manifest; or a table of a manifest's columns, such
    as a DataFrame or {"speaker": [...], "sex": [...]}. `systems` gives each system's copy of it.

    `embeddings`, `predictions` and `transcripts` take outputs made elsewhere, under the key
    "SYSTEM:MODEL". Each is a file, a dict from utterance ids, or an array in the order of the
    table's rows. Give the model's outputs for "original" too: they are its control.

    Any other option of `voxleak audit` is a keyword: by=["sex"], require=["eer>=30%"],
    skip_bad=True, level={"mine": "utterance"}, precision="int8", quiet=True.
    """
    if "shard" in options:
        raise InputError("a shard gives no results: run `voxleak audit --shard` for it")
    folder = Path(out).absolute()
    with tempfile.TemporaryDirectory(prefix="voxleak-") as temporary:
        ids = None
        if not isinstance(original, (str, os.PathLike)):
            table, original = original, Path(temporary, "original.csv")
            ids = _write_table(table, original)
        given: dict[str, object] = {"original": original, "system": systems, "model": models}
        imports = {"embeddings": embeddings, "predictions": predictions, "transcripts": transcripts}
        for kind, files in imports.items():
            given[kind] = {
                key: outputs
                if isinstance(outputs, (str, os.PathLike))
                else _write_outputs(
                    kind, key, _by_id(key, outputs, ids), Path(temporary, f"{kind}-{i}")
                )
                for i, (key, outputs) in enumerate((files or {}).items())
            }
        found = run("audit", flags({**given, "output": folder}) + flags(options))
    return Audit(
        answer=found["answer"],
        reasons=found["reasons"],
        good_enough=found["good_enough"],
        ranking=found["ranking"],
        verdicts=found["run"]["verdicts"],
        results=found["results"],
        requirements=found["run"]["requirements"],
        run=found["run"],
        folder=folder,
        summary_html=(folder / "summary.html").read_text(encoding="utf-8"),
    )
