"""Regenerates tests/fixtures/containers: tensor files as torch, safetensors and NumPy write them.

The tests know the values: each tensor is GRID, or a view or a copy of it.
"""

import argparse
import collections
import os
import zipfile
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "containers"
GRID = torch.tensor([[-2.0, -1.0, 0.0], [1.0, 2.0, 3.0]])
TYPES = ("float32", "float64", "float16", "bfloat16", "int64", "int32", "int16", "int8")


class Trap:
    """Makes a folder when Python unpickles it."""

    def __reduce__(self):
        return os.mkdir, ("executed",)


def copies():
    edges = torch.tensor([2.0**-24, 65504.0, -float("inf")], dtype=torch.float16)
    named = {name: GRID.to(getattr(torch, name), copy=True) for name in TYPES}
    return named | {"half_edges": edges, "scalar": torch.tensor(7), "empty": torch.zeros(0, 3)}


def write_checkpoints():
    state = collections.OrderedDict(copies())
    state["transposed"], state["row"] = GRID.T, GRID[1]
    state["expanded"] = GRID[0, 1:].expand(3, 2)
    state["parameter"] = torch.nn.Parameter(GRID.clone())
    state["alias"] = state["float32"]
    torch.save(state, FOLDER / "zip.pt")
    torch.save(state, FOLDER / "legacy.pt", _use_new_zipfile_serialization=False)
    torch.save(
        state, FOLDER / "legacy-4.pt", _use_new_zipfile_serialization=False, pickle_protocol=4
    )
    with (
        zipfile.ZipFile(FOLDER / "zip.pt") as plain,
        zipfile.ZipFile(FOLDER / "deflated.pt", "w") as packed,
    ):
        for name in plain.namelist():
            packed.writestr(zipfile.ZipInfo(name), plain.read(name), zipfile.ZIP_DEFLATED)

    torch.serialization.set_crc32_options(False)
    torch.save(state, FOLDER / "no-crc-5.pt", pickle_protocol=5)
    training = {
        "epoch": 3,
        "options": argparse.Namespace(rate=0.1, seed=2**70, tags={"a"}, blob=b"\0\1"),
        "counts": collections.defaultdict(int, a=1),
        "trap": Trap(),
        "state_dict": {f"module.{name}": tensor for name, tensor in state.items()},
    }
    torch.save(training, FOLDER / "training.pt")

    layer = torch.nn.Linear(3, 2, bias=False)
    layer.weight.data = GRID
    torch.save(layer, FOLDER / "whole-model.pt")
    torch.save(GRID, FOLDER / "bare-tensor.pt")


def write_arrays():
    grid = GRID.numpy()
    np.save(FOLDER / "grid.npy", grid)
    np.save(FOLDER / "fortran.npy", np.asfortranarray(grid, np.float64))
    np.save(FOLDER / "big-endian.npy", grid.astype(">f4"))
    np.save(FOLDER / "objects.npy", np.array([{}], object))
    ids = np.array(["a", "Zoë/语", ""])
    np.savez(FOLDER / "plain.npz", grid=grid, ids=ids)
    np.savez_compressed(FOLDER / "packed.npz", grid=grid.astype("f2"), ids=np.char.encode(ids))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_checkpoints()
    safetensors.torch.save_file(copies(), FOLDER / "types.safetensors", {"note": "kept"})
    write_arrays()
