"""The functions of voxleak.h. ctypes releases the GIL for each call."""

import ctypes
import os
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from numbers import Real

from _voxleak_program import NATIVE

from ._errors import FileError, InputError

CHANNELS_ALIKE = -1
PRECISIONS = ("fp32", "int16", "int8")  # in the order of vl_precision
_ERRORS: dict[int, type[Exception]] = {2: FileError, 6: MemoryError, 7: FileError}  # by vl_status

library = ctypes.CDLL(str(NATIVE / "libvoxleak.so"))


def _check(status: int) -> None:
    """Runs on the thread that made the call, which alone has its message."""
    if status != 0:
        raise _ERRORS.get(status, InputError)(os.fsdecode(library.vl_last_error()))


def _declare(name: str, result: object, *arguments: object) -> None:
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments


_declare("vl_version", c_char_p)
_declare("vl_last_error", c_char_p)
_declare("vl_model_open", _check, c_char_p, c_int, POINTER(c_void_p))
_declare("vl_model_close", None, c_void_p)
_declare("vl_model_embedding_size", c_size_t, c_void_p)
_declare("vl_model_label_count", c_size_t, c_void_p)
_declare("vl_model_label", c_char_p, c_void_p, c_size_t)
_declare("vl_model_transcribes", c_int, c_void_p)
_declare("vl_context_create", _check, c_void_p, c_int, POINTER(c_void_p))
_declare("vl_context_destroy", None, c_void_p)
_declare("vl_context_set_max_seconds", _check, c_void_p, c_double)
_declare("vl_context_set_channel", _check, c_void_p, c_int)
_declare("vl_context_stop", None, c_void_p)
_declare("vl_run", _check, c_void_p, c_void_p, c_size_t, c_int)
_declare("vl_run_file", _check, c_void_p, c_char_p)
_declare("vl_embedding", POINTER(c_float), c_void_p)
_declare("vl_probabilities", POINTER(c_float), c_void_p)
_declare("vl_transcript", c_char_p, c_void_p)
_declare("vl_cosine", c_double, c_void_p, c_void_p, c_size_t)
_declare("vl_measure", _check, c_int, c_void_p, c_size_t, c_void_p, c_size_t, POINTER(c_double))


def encode_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:  # C would read only what comes before it
        raise InputError(f"{path!r} holds a null character")
    return encoded


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """ctypes would wrap a number that is too large for a C int, in silence."""
    if not (isinstance(value, Real) and least <= float(value) <= most and float(value) % 1 == 0):
        raise InputError(f"{name} takes a whole number from {least} to {most}, not {value!r}")
    return int(float(value))
