"""One runtime with one model loaded. It answers each line of input with a line of JSON: for an
empty line, the seconds that the clip takes and its output; for a file of clips, their results.

usage: worker.py RUNTIME MODEL PATH CLIP THREADS
"""

import ctypes
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Run = Callable[[Any], Any]


def voxleak(variant: str, _model: str, path: str, threads: int) -> Run:
    library = ctypes.CDLL(os.environ["VOXLEAK_LIBRARY"])
    library.vl_last_error.restype = ctypes.c_char_p
    library.vl_embedding.restype = ctypes.POINTER(ctypes.c_float)
    library.vl_transcript.restype = ctypes.c_char_p
    model, context = ctypes.c_void_p(), ctypes.c_void_p()

    def check(status: int) -> None:
        if status:
            sys.exit(library.vl_last_error().decode())

    precision = ["", "int16", "int8"].index(variant)
    check(library.vl_model_open(path.encode(), precision, ctypes.byref(model)))
    check(library.vl_context_create(model, threads, ctypes.byref(context)))

    def run(clip: Any) -> Any:
        samples = ctypes.c_void_p(clip.ctypes.data)
        check(library.vl_run(context, samples, ctypes.c_size_t(clip.size), 16000))
        if (transcript := library.vl_transcript(context)) is not None:
            return transcript.decode()
        return library.vl_embedding(context)[: library.vl_model_embedding_size(model)]

    return run


def pytorch(variant: str, name: str, path: str, threads: int) -> Run:
    import torch

    sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "reference"))
    import upstream

    torch.set_flush_denormal(True)  # before its threads start, so that they inherit it
    torch.set_num_threads(threads)
    model = upstream.load(name, path)
    if variant == "compiled":
        model = torch.compile(model, dynamic=False, options={"freezing": True})

    def run(clip: Any) -> Any:
        with torch.no_grad() if variant == "compiled" else torch.inference_mode():
            return model(torch.from_numpy(clip)).numpy()

    return run


def onnxruntime(_variant: str, _model: str, path: str, threads: int) -> Run:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda clip: session.run(None, {"x": clip})[0]


def openvino(variant: str, _model: str, path: str, threads: int) -> Run:
    import openvino as ov

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "CPU_DENORMALS_OPTIMIZATION": True,
    }
    if variant == "cached":
        settings["CACHE_DIR"] = str(Path(path).parent / "cache")
    request = ov.Core().compile_model(path, "CPU", settings).create_infer_request()
    return lambda clip: request.infer([clip], share_inputs=True)[0]


def result(output: Any) -> Any:
    """A transcript, the likeliest token of each frame, or an embedding."""
    if isinstance(output, str):
        return output
    return np.ravel(output.argmax(2) if np.ndim(output) == 3 else output).tolist()


def main() -> None:
    runtime, model, path, clip_path, threads = sys.argv[1:]
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the frameworks print
    family, _, variant = runtime.partition("-")
    load = {load.__name__: load for load in (voxleak, pytorch, onnxruntime, openvino)}[family]
    run = load(variant, model, path, int(threads))
    clip = np.load(clip_path)[None]
    for line in sys.stdin:
        reply: dict[str, Any]
        if more := line.removesuffix("\n"):
            reply = {"results": [result(run(each[None])) for each in np.load(more)]}
        else:
            start = time.perf_counter()
            output = run(clip)
            seconds = time.perf_counter() - start
            values = [] if isinstance(output, str) else np.ravel(output)[:1024].tolist()
            reply = {"seconds": seconds, "output": values}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
