"""Rewrites tests/fixtures/embeddings with NumPy and kaldiio."""

import contextlib
from pathlib import Path

import kaldiio
import numpy as np

folder = Path(__file__).parents[1] / "fixtures" / "embeddings"
folder.mkdir(exist_ok=True)
ids = ["s/b", "007"]
matrix = np.array([[0.25, 4, 8], [1, -2.5, 0]])
vectors = dict(zip(ids, matrix.astype(np.float32), strict=True))

np.savez(folder / "vectors.npz", **vectors)
np.savez_compressed(folder / "matrix.npz", ids=ids, embeddings=np.asfortranarray(matrix))
kaldiio.save_ark(str(folder / "float.ark"), vectors)
kaldiio.save_ark(str(folder / "text.ark"), vectors, text=True)
kaldiio.save_ark(str(folder / "double-rows.ark"), dict(zip(ids, matrix[:, None], strict=True)))

with contextlib.chdir(folder), Path("both.scp").open("w", encoding="utf-8") as scp:
    kaldiio.save_ark("both.1.ark", {ids[0]: vectors[ids[0]]}, scp=scp)
    kaldiio.save_ark("both.2.ark", {ids[1]: vectors[ids[1]]}, scp=scp, text=True)
