"""Score metrics. `targets` are the scores of same-speaker trials; a higher one means more alike."""

from ctypes import byref, c_double

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._library import library


def _vector(name: str, values: ArrayLike, dtype: type[np.floating]) -> NDArray[np.floating]:
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "fiu":
        raise InputError(f"{name} must be one row of numbers, not {array.dtype} {array.shape}")
    return np.ascontiguousarray(array, dtype)


def _measure(metric: int, targets: ArrayLike, nontargets: ArrayLike) -> float:
    same = _vector("targets", targets, np.float64)
    other = _vector("nontargets", nontargets, np.float64)
    value = c_double()
    library.vl_measure(
        metric, same.ctypes.data, same.size, other.ctypes.data, other.size, byref(value)
    )
    return value.value


def cosine(a: ArrayLike, b: ArrayLike) -> float:
    """The score of two embeddings, from -1 to 1; NaN if either is all zero."""
    x, y = _vector("a", a, np.float32), _vector("b", b, np.float32)
    if x.size != y.size:
        raise InputError(f"the embeddings have {x.size} and {y.size} values")
    return float(library.vl_cosine(x.ctypes.data, y.ctypes.data, x.size))


def eer(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """The equal error rate, interpolated, as a fraction."""
    return _measure(0, targets, nontargets)


def eer_rocch(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """The equal error rate on the ROC's convex hull."""
    return _measure(1, targets, nontargets)


def min_dcf(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """The least detection cost, from 0 to 0.05: a target prior of 0.05, and unit costs."""
    return _measure(2, targets, nontargets)


def cllr(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """In bits, reading the scores as natural-log likelihood ratios."""
    return _measure(3, targets, nontargets)


def min_cllr(targets: ArrayLike, nontargets: ArrayLike) -> float:
    """In bits, after the best monotonic calibration."""
    return _measure(4, targets, nontargets)
