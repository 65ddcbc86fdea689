"""Writes a trace of upstream PyTorch, for `voxleak diff`."""

import argparse
import hashlib
import json
import re
from pathlib import Path

import numpy as np
import torch
import upstream

# Our wrappers' attributes, which are no part of a name upstream.
WRAPPER = re.compile(r"^(embedding_model|ctc|head)\.")
# The modules whose output is [batch, channels, frames], unless they are layer norms.
CHANNELS_FIRST = re.compile(r"^embedding_model\.|feature_extractor|pos_conv_embed\.|^top_layers")


class Trace:
    """Keeps each tensor that it is given, or only those in `wanted`."""

    def __init__(self, folder, wanted):
        self.folder, self.wanted, self.entries = folder, wanted, {}
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "trace.json").unlink(missing_ok=True)

    def add(self, name, matrix):
        if name in self.entries or (self.wanted and name not in self.wanted):
            return
        values = np.ascontiguousarray(matrix.numpy())
        np.save(self.folder / f"{name}.npy", values)
        self.entries[name] = {
            "name": name,
            "shape": values.shape,
            "min": float(values.min()),
            "max": float(values.max()),
            "sha256": hashlib.sha256(values.data).hexdigest(),
            "kept": True,
        }

    def watch(self, name, module):
        def hook(_module, _inputs, output):
            output = output[0] if isinstance(output, tuple) else output
            if not torch.is_tensor(output) or output.ndim not in (2, 3) or len(output) != 1:
                return
            matrix = output[0] if output.ndim == 3 else output
            if CHANNELS_FIRST.search(name) and not isinstance(module, torch.nn.LayerNorm):
                matrix = matrix.T
            self.add(WRAPPER.sub("", name), matrix)

        if name and "parametrizations" not in name:
            module.register_forward_hook(hook)

    def finish(self, **run):
        listing = {
            "format": "voxleak-trace",
            "version": 1,
            **run,
            "tensors": [*self.entries.values()],
        }
        (self.folder / "trace.json").write_text(json.dumps(listing, indent=2) + "\n")


def names_in(folder):
    return {
        entry["name"] for entry in json.loads(Path(folder, "trace.json").read_text())["tensors"]
    }


def dump(name, source, audio, folder, precision, wanted):
    dtype = getattr(torch, precision)
    model = upstream.load(name, source, dtype)
    trace = Trace(folder, wanted)
    for module_name, module in model.named_modules():
        trace.watch(module_name, module)

    with torch.inference_mode():
        waveform = model.prepare(*upstream.read_audio(audio)).to(dtype)
        trace.add("waveform", getattr(model, "normalise", torch.clone)(waveform).T)
        results = model.results(model(waveform))
        for key in ("embedding", "probabilities"):
            if key in results:
                trace.add(key, results[key][None])
    trace.finish(producer=f"PyTorch {torch.__version__}", model=name, precision=precision)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder of the published files")
    parser.add_argument("audio", type=Path)
    parser.add_argument("--as", dest="name", required=True, choices=upstream.NAMES)
    parser.add_argument("-o", dest="folder", type=Path, required=True)
    parser.add_argument("--precision", choices=("float32", "float64"), default="float32")
    parser.add_argument(
        "--like",
        dest="wanted",
        metavar="TRACE",
        type=names_in,
        help="keep only the tensors that this trace lists",
    )
    dump(**vars(parser.parse_args()))
