"""Times Whisper in voxleak, whisper.cpp and faster-whisper, which take turns on each clip.

All decode greedily, in English, without timestamps or retries. The peers' times leave out loading
the model; voxleak's are of the whole program.
"""

import argparse
import json
import re
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import faster_whisper
import numpy as np
import safetensors.numpy
import soundfile
import transformers

# From transformers' names to those of whisper.cpp, in order.
RENAMED = [
    (r"^model\.", ""),
    (r"\.layers\.", ".blocks."),
    (r"self_attn_layer_norm", "attn_ln"),
    (r"encoder_attn_layer_norm", "cross_attn_ln"),
    (r"final_layer_norm", "mlp_ln"),
    (r"self_attn", "attn"),
    (r"encoder_attn", "cross_attn"),
    (r"q_proj", "query"),
    (r"k_proj", "key"),
    (r"v_proj", "value"),
    (r"out_proj", "out"),
    (r"fc1", "mlp.0"),
    (r"fc2", "mlp.2"),
    (r"encoder\.layer_norm", "encoder.ln_post"),
    (r"decoder\.layer_norm", "decoder.ln"),
    (r"embed_positions\.weight", "positional_embedding"),
    (r"embed_tokens", "token_embedding"),
]
HOPELESS = 10  # times voxleak's time: a build of whisper.cpp without AVX takes over 30 s a clip
SIZES = (
    "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers "
    "max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins"
)


def write_ggml(folder: Path, path: Path) -> None:
    """With matrices in float16, as whisper.cpp's own models have them."""
    config = json.loads((folder / "config.json").read_text())
    filters = transformers.WhisperFeatureExtractor(config["num_mel_bins"]).mel_filters.T
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    ids = json.loads((folder / "vocab.json").read_text())
    tokens = sorted(ids, key=ids.get)[: config["eos_token_id"]]
    with path.open("wb") as file:
        file.write(struct.pack("12i", 0x67676D6C, *(config[key] for key in SIZES.split()), 1))
        file.write(struct.pack("2i", *filters.shape) + filters.astype(np.float32).tobytes())
        file.write(struct.pack("i", len(tokens)))
        for token in tokens:
            spelling = bytes(c if c < 256 else others[c - 256] for c in map(ord, token))
            file.write(struct.pack("i", len(spelling)) + spelling)
        for name, tensor in safetensors.numpy.load_file(folder / "model.safetensors").items():
            for old, new in RENAMED:
                name = re.sub(old, new, name)
            is_half = tensor.ndim > 1 and "positional" not in name
            shape = (*tensor.shape, 1) if re.search(r"conv.\.bias", name) else tensor.shape
            file.write(
                struct.pack(f"{3 + len(shape)}i", len(shape), len(name), is_half, *shape[::-1])
            )
            file.write(
                name.encode() + tensor.astype(np.float16 if is_half else np.float32).tobytes()
            )


def run(*command: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True)


def time_voxleak(command: list[Any], clip: Path) -> tuple[float, str]:
    start = time.perf_counter()
    text = run(*command, "--language", "en", "--no-cache", clip).stdout
    return time.perf_counter() - start, text.partition(" ")[2]


def time_whisper_cpp(command: list[Any], clip: Path) -> tuple[float, str]:
    done = run(*command, "-l", "en", "-bs", 1, "-bo", 1, "-nf", "-nt", "-f", clip)
    taken = dict(re.findall(r"(\w+) time = +([\d.]+) ms", done.stderr))
    return (float(taken["total"]) - float(taken["load"])) / 1000, done.stdout


def time_faster_whisper(model: Any, clip: Path) -> tuple[float, str]:
    samples = soundfile.read(clip, dtype="float32")[0]
    start = time.perf_counter()
    parts = model.transcribe(samples, "en", beam_size=1, temperature=0, without_timestamps=True)[0]
    text = "".join(part.text for part in parts)
    return time.perf_counter() - start, text


def contenders(
    options: argparse.Namespace, scratch: Path
) -> dict[tuple[str, str], Callable[[Path], tuple[float, str]]]:
    threads, half, small = options.threads, scratch / "f16.bin", scratch / "q8_0.bin"
    run(options.program, "convert", options.folder, "-o", scratch / "model")
    write_ggml(options.folder, half)
    run(options.whisper_cpp / "whisper-quantize", half, small, "q8_0")
    ctranslate2.converters.TransformersConverter(
        str(options.folder), copy_files=["tokenizer.json"]
    ).convert(str(scratch / "ct2"))
    found: dict[tuple[str, str], Callable[[Path], tuple[float, str]]] = {}
    for precision, ggml, compute in (("fp32", half, "float32"), ("int8", small, "int8")):
        ours = [options.program, "transcribe", "-m", scratch / "model", "--precision", precision]
        cpp = [options.whisper_cpp / "whisper-cli", "-m", ggml, "-t", threads]
        model = faster_whisper.WhisperModel(str(scratch / "ct2"), "cpu", 0, compute, threads)
        found[precision, "voxleak"] = partial(time_voxleak, [*ours, "--threads", threads])
        found[precision, "whisper.cpp"] = partial(time_whisper_cpp, cpp)
        found[precision, "faster-whisper"] = partial(time_faster_whisper, model)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, help="the published files, with tokenizer.json")
    parser.add_argument("whisper_cpp", type=Path, help="the folder that holds whisper-cli")
    parser.add_argument("clips", type=Path, nargs="+", help="16 kHz; the first only warms up")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        timers = contenders(options, Path(scratch))
        first = {key: timer(options.clips[0])[0] for key, timer in timers.items()}
        for (precision, name), seconds in first.items():
            if seconds > HOPELESS * first[precision, "voxleak"]:
                print(f"{precision} {name:15} {seconds:5.2f} s on the first clip, and sits out")
                del timers[precision, name]
        turns = [{key: timer(clip) for key, timer in timers.items()} for clip in options.clips[1:]]
    for precision, name in timers:
        own = [turn[precision, name] for turn in turns]
        ratios = [turn[precision, name][0] / turn[precision, "voxleak"][0] for turn in turns]
        print(
            f"{precision} {name:15} {statistics.median(seconds for seconds, _ in own):5.2f} s, "
            f"{statistics.median(ratios):.2f} times voxleak's ({min(ratios):.2f} to "
            f"{max(ratios):.2f}); {sum(len(text.split()) for _, text in own)} words"
        )


if __name__ == "__main__":
    main()
