"""Writes one model, from waveform to output, in the form that a peer runtime loads.

usage: export.py FORM MODEL FOLDER CLIPS TARGET
FOLDER holds the model as published. CLIPS, an .npy file, fixes the input's length and calibrates.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "reference"))
import upstream


class ConvolvedStft(torch.nn.Module):
    """SpeechBrain's STFT as a convolution, which both exporters take and both peers run fast."""

    def __init__(self) -> None:
        super().__init__()
        basis = torch.view_as_real(torch.fft.rfft(torch.diag(torch.hamming_window(400))))
        self.basis = torch.nn.Parameter(basis.reshape(400, -1).T[:, None].contiguous(), False)

    def forward(self, waveform: torch.Tensor) -> torch.Tensor:
        spectra = torch.nn.functional.conv1d(waveform[:, None], self.basis, stride=160, padding=200)
        return spectra.transpose(1, 2).unflatten(2, (201, 2))


def load(name: str, folder: Path) -> Any:
    model = upstream.load(name, folder)
    if hasattr(model, "compute_features"):
        model.compute_features.compute_STFT = ConvolvedStft()
    for module in list(model.modules()):
        if torch.nn.utils.parametrize.is_parametrized(module, "weight"):
            torch.nn.utils.parametrize.remove_parametrizations(module, "weight")
    return model


def fuse_attention(heads: int) -> None:
    """Has scaled_dot_product_attention exported as ONNX Runtime's own fused operator."""

    def translate(graph: Any, query: Any, key: Any, value: Any, bias: Any, *_: Any) -> Any:
        def reshape(tensor: Any, *shape: int) -> Any:
            return graph.op("Reshape", tensor, graph.op("Constant", value_t=torch.tensor(shape)))

        def swap(tensor: Any) -> Any:
            return graph.op("Transpose", tensor, perm_i=[0, 2, 1, 3])

        inputs = [reshape(swap(tensor), 0, 0, -1) for tensor in (query, key, value)]
        if not bias.node().mustBeNone():
            absent = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
            inputs += [absent, absent, bias]
        mixed = graph.op("com.microsoft::MultiHeadAttention", *inputs, num_heads_i=heads)
        mixed.setType(inputs[0].type())
        return swap(reshape(mixed, 0, 0, heads, -1))

    torch.onnx.register_custom_op_symbolic("aten::scaled_dot_product_attention", translate, 17)


def write_onnx(model: Any, clips: torch.Tensor, target: Path) -> None:
    layer_norm = torch.nn.functional.layer_norm  # the exporter wants its shape as a constant
    torch.nn.functional.layer_norm = lambda x, shape, *rest: layer_norm(
        x, [*map(int, shape)], *rest
    )
    if hasattr(model, "encoder"):
        fuse_attention(model.encoder.config.num_attention_heads)
    example = (clips[:1],)
    torch.onnx.export(model, example, target, input_names=["x"], opset_version=17, dynamo=False)


def write_onnx_int8(model: Any, clips: torch.Tensor, target: Path) -> None:
    """As its manual advises: dynamic quantisation for transformers, static for convolutions."""
    from onnxruntime import quantization

    class Calibration(quantization.CalibrationDataReader):
        inputs = iter([{"x": clip[None].numpy()} for clip in clips])

        def get_next(self) -> Any:
            return next(self.inputs, None)

    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        whole = Path(scratch) / "whole.onnx"
        write_onnx(model, clips, whole)
        if hasattr(model, "encoder"):
            quantization.quantize_dynamic(
                whole, target, ["MatMul", "Gemm"], extra_options={"DefaultTensorType": 1}
            )
        else:
            quantization.quantize_static(
                whole,
                target,
                Calibration(),
                activation_type=quantization.QuantType.QUInt8,
                op_types_to_quantize=["Conv", "Relu"],
                nodes_to_exclude=["/compute_features/compute_STFT/Conv"],
                per_channel=True,
                reduce_range=True,
            )


def to_openvino(model: Any, clips: torch.Tensor) -> Any:
    import openvino

    clip = clips[:1].clone()
    return openvino.convert_model(torch.export.export(model, (clip,)), input=list(clip.shape))


def write_openvino(model: Any, clips: torch.Tensor, target: Path) -> None:
    import openvino

    openvino.save_model(to_openvino(model, clips), target, compress_to_fp16=False)


def delicate_layers(graph: Any, is_transformer: bool) -> list[str]:
    """A transformer's stem, feature projection and positional convolution; or ECAPA's front end,
    first layer, pooling and last layer. Their nodes are known by order, not by name."""
    nodes = [node for node in graph.get_ordered_ops() if node.get_type_name() != "Constant"]
    convolutions = [i for i, node in enumerate(nodes) if "Convolution" in node.get_type_name()]
    if is_transformer:
        projection = next(node for node in nodes if node.get_type_name() == "MatMul")
        chosen = [*(nodes[i] for i in convolutions), projection]
    else:  # its convolutions are the STFT, the first layer, ..., two of pooling, and the last
        chosen = nodes[: convolutions[1] + 1] + nodes[convolutions[-4] + 1 :]
    return [node.get_friendly_name() for node in chosen if node.get_type_name() != "Parameter"]


def write_openvino_int8(model: Any, clips: torch.Tensor, target: Path, tuned: bool = False) -> None:
    """NNCF gives a transformer SmoothQuant by default. Tuned, it also leaves the delicate layers in
    float, and gives all activations a zero point."""
    import nncf
    import openvino

    graph, is_transformer = to_openvino(model, clips), hasattr(model, "encoder")
    in_float = delicate_layers(graph, is_transformer) if tuned else []
    quantised = nncf.quantize(
        graph,
        nncf.Dataset([clip[None].numpy() for clip in clips]),
        subset_size=len(clips),
        preset=nncf.QuantizationPreset.MIXED if tuned else None,
        model_type=nncf.ModelType.TRANSFORMER if is_transformer else None,
        ignored_scope=nncf.IgnoredScope(in_float, validate=False),
        advanced_parameters=nncf.AdvancedQuantizationParameters(disable_bias_correction=True),
    )
    openvino.save_model(quantised, target, compress_to_fp16=False)


WRITERS: dict[str, Callable[[Any, torch.Tensor, Path], None]] = {
    "onnxruntime": write_onnx,
    "onnxruntime-int8": write_onnx_int8,
    "openvino": write_openvino,
    "openvino-int8": write_openvino_int8,
    "openvino-tuned-int8": partial(write_openvino_int8, tuned=True),
}

if __name__ == "__main__":
    form, name, folder, clips_path, target_path = sys.argv[1:]
    with torch.no_grad():
        samples = torch.from_numpy(np.atleast_2d(np.load(clips_path)))
        WRITERS[form](load(name, Path(folder)), samples, Path(target_path))
