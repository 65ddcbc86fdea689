from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_void_p
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._library import CHANNELS_ALIKE, PRECISIONS, encode_path, library, whole_number
from ._samples import to_samples

Audio: TypeAlias = str | os.PathLike[str] | ArrayLike
Result = TypeVar("Result")


class _Weights:
    """An open vl_model, which its contexts keep alive."""

    def __init__(self, name: bytes, precision: int) -> None:
        self.handle = c_void_p()
        library.vl_model_open(name, precision, byref(self.handle))
        weakref.finalize(self, library.vl_model_close, self.handle).atexit = False


class _Context:
    """A vl_context, and the thread that runs it.

    The caller only waits, and so hears Ctrl-C. And GNU OpenMP keeps its workers for each thread
    that starts them, so a new thread is safe after a fork, whatever the parent had started.
    """

    def __init__(self, weights: _Weights, threads: int, max_seconds: float) -> None:
        self.handle = c_void_p()
        self.process = os.getpid()
        self.thread = ThreadPoolExecutor(1, "voxleak")
        library.vl_context_create(weights.handle, threads, byref(self.handle))
        weakref.finalize(self, self._destroy, self.handle, weights).atexit = False
        library.vl_context_set_max_seconds(self.handle, max_seconds)

    @staticmethod
    def _destroy(handle: c_void_p, _weights: _Weights) -> None:
        library.vl_context_destroy(handle)


class Model:
    """A speaker, accent or speech model. Threads and forked workers may share one.

    `name` is a catalogue name that `pull` has fetched, the path of a converted file, "fbank-stats",
    or "MODEL:N" for a probe of hidden state N. `precision` is "fp32", "int16" or "int8". Each run
    takes `threads` threads, by default one for each core; no result depends on that. `max_seconds`
    cuts each recording: by default only "w-nt" does, at 20 s, and `math.inf` never does.

    The methods take a file's path, or an array and its `rate` in Hz. An array holds floats within
    [-1, 1], or integer PCM. If there are channels that differ, `channel` picks one, from 1.
    """

    def __init__(
        self,
        name: str | os.PathLike[str],
        precision: str = "fp32",
        *,
        threads: int = 0,
        max_seconds: float | None = None,
    ) -> None:
        if precision not in PRECISIONS:
            raise InputError(f"precision is one of {', '.join(PRECISIONS)}, not {precision!r}")
        self.name = os.fspath(name)
        self.precision = precision
        self._threads = whole_number("threads", threads, 0, 1024)
        self._max_seconds = float(max_seconds or 0)
        self._weights = _Weights(encode_path(name), PRECISIONS.index(precision))
        self._idle = [_Context(self._weights, self._threads, self._max_seconds)]

        handle = self._weights.handle
        self.embedding_size: int = library.vl_model_embedding_size(handle)
        """0 for a model that gives none."""
        self.labels: list[str] = [
            library.vl_model_label(handle, i).decode()
            for i in range(library.vl_model_label_count(handle))
        ]
        """A classifier's classes."""
        self.transcribes = bool(library.vl_model_transcribes(handle))

    def embed(
        self, audio: Audio, rate: int | None = None, *, channel: int | None = None
    ) -> NDArray[np.float32]:
        """The recording's embedding, with the bits that `voxleak embed` gives."""
        self._require(self.embedding_size, "gives no embedding; for a probe, open MODEL:N")
        size = self.embedding_size
        return self._run(audio, rate, channel, lambda c: _copy(library.vl_embedding(c), size))

    def classify(
        self, audio: Audio, rate: int | None = None, *, channel: int | None = None
    ) -> dict[str, float]:
        """Each label's probability, the likeliest first."""
        self._require(self.labels, "is no classifier")
        size = len(self.labels)
        found = self._run(audio, rate, channel, lambda c: _copy(library.vl_probabilities(c), size))
        return dict(
            sorted(zip(self.labels, found.tolist(), strict=True), key=lambda pair: -pair[1])
        )

    def transcribe(
        self, audio: Audio, rate: int | None = None, *, channel: int | None = None
    ) -> str:
        """The words that a speech recogniser hears."""
        self._require(self.transcribes, "is no speech recogniser")
        return self._run(audio, rate, channel, lambda c: str(library.vl_transcript(c), "utf-8"))

    def __repr__(self) -> str:
        return f"voxleak.Model({self.name!r}, {self.precision!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds only the name, and is opened anew."""
        settings = {"threads": self._threads, "max_seconds": self._max_seconds}
        return {"name": self.name, "precision": self.precision, **settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Model.__init__(self, **state)

    def _require(self, ability: object, lack: str) -> None:
        if not ability:
            raise InputError(f"{self.name} {lack}")

    def _take_context(self) -> _Context:
        while True:
            try:
                context = self._idle.pop()
            except IndexError:
                return _Context(self._weights, self._threads, self._max_seconds)
            if context.process == os.getpid():  # a fork leaves a context without its thread
                return context

    def _run(
        self,
        audio: Audio,
        rate: int | None,
        channel: int | None,
        read: Callable[[c_void_p], Result],
    ) -> Result:
        run = _runner(audio, rate, channel)
        context = self._take_context()

        def work() -> Result:  # it holds the context and the samples until the run has ended
            run(context.handle)
            return read(context.handle)

        try:
            future = context.thread.submit(work)
            future.exception()
        except BaseException:
            library.vl_context_stop(context.handle)
            raise
        self._idle.append(context)
        return future.result()


def _copy(values: Any, size: int) -> NDArray[np.float32]:
    return np.ctypeslib.as_array(values, (size,)).copy()


def _runner(audio: Audio, rate: int | None, channel: int | None) -> Callable[[c_void_p], None]:
    if channel is not None:
        channel = whole_number("channel", channel, 1, 1024)
    if not isinstance(audio, (str, os.PathLike)):
        if rate is None:
            raise InputError("an array needs its rate in Hz, as in model.embed(samples, 16000)")
        hertz, samples = whole_number("rate", rate, 1000, 768000), to_samples(audio, channel)
        return lambda context: library.vl_run(context, samples.ctypes.data, samples.size, hertz)
    if rate is not None:
        raise InputError("a file has its own rate: leave the rate out")
    path = encode_path(audio)

    def run_file(context: c_void_p) -> None:
        library.vl_context_set_channel(context, channel or CHANNELS_ALIKE)
        library.vl_run_file(context, path)

    return run_file
