"""Arrays as people hold audio, as the mono float32 samples that the library takes."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

MOST_CHANNELS = 32
LOUDEST = 64  # floats past it were meant on an integer's scale


def _one_channel(array: NDArray[np.generic], channel: int | None) -> NDArray[np.generic]:
    if array.ndim not in (1, 2) or (array.ndim == 2 and not 0 < min(array.shape) <= MOST_CHANNELS):
        raise InputError(
            f"give one recording, as [samples], [samples, channels] or [channels, samples], "
            f"not an array of shape {array.shape}"
        )
    channels = array.T if array.ndim == 2 and array.shape[0] > array.shape[1] else array
    channels = np.atleast_2d(channels)
    if channel is None and len(channels) > 1 and (channels[1:] != channels[0]).any():
        raise InputError(
            f"the {len(channels)} channels of this array differ: choose one with channel=N, "
            "from 1. If they are several recordings, give each in a call of its own"
        )
    if channel is not None and channel > len(channels):
        raise InputError(f"there is no channel {channel}: this array has {len(channels)}")
    chosen: NDArray[np.generic] = channels[(channel or 1) - 1]
    return chosen


def to_samples(audio: ArrayLike, channel: int | None) -> NDArray[np.float32]:
    """Integers are PCM, and are scaled as a file's would be."""
    array = _one_channel(np.asarray(audio), channel)
    kind, bits = array.dtype.kind, 8 * array.dtype.itemsize
    if not (kind == "f" or (kind == "i" and bits <= 32) or (kind == "u" and bits == 8)):
        raise InputError(
            f"samples of type {array.dtype} have no usual scale: give floats within [-1, 1], or "
            "int16, int32, int8 or uint8"
        )
    samples = np.ascontiguousarray(array, dtype=np.float32)
    if kind != "f":
        samples -= 128 if kind == "u" else 0
        samples /= 2 ** (bits - 1)
    elif samples.size and LOUDEST < max(samples.max(), -samples.min()) < np.inf:
        raise InputError(
            f"these floats reach {np.abs(samples).max():g}: scale them to [-1, 1], as by dividing "
            "16-bit values by 32768"
        )
    return samples
