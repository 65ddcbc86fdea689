"""Training by SpeechBrain's own classes, in float64, for tests/unit/test_gradients.c.

usage: training.py            regenerates tests/fixtures/training
       training.py DIR WIDTH  writes the same for a network of the published shape
"""

import copy
import sys
from pathlib import Path

import safetensors.torch
import seeded
import torch
from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN, Classifier
from speechbrain.nnet.losses import AdditiveAngularMargin, LogSoftmaxWrapper
from speechbrain.nnet.schedulers import CyclicLRScheduler

STEPS, BATCHES, PANEL = 20, 3, 16

# Odd sizes, a shortcut in the first block, and taps in the aggregation.
TINY = {
    "channels": [12, 20, 20, 20, 35],
    "kernel_sizes": [5, 3, 3, 5, 3],
    "dilations": [1, 2, 4, 1, 2],
    "res2net_scale": 4,
    "se_channels": 6,
    "attention_channels": 9,
    "lin_neurons": 18,
}


class Attacker(torch.nn.Module):
    """VoicePrivacy 2024's embedding model, classifier and loss."""

    def __init__(self, bands, speakers, sizes):
        super().__init__()
        self.net = ECAPA_TDNN(bands, **sizes)
        self.classifier = Classifier(sizes["lin_neurons"], out_neurons=speakers)
        self.loss = LogSoftmaxWrapper(AdditiveAngularMargin(margin=0.2, scale=30))

    def forward(self, features, speakers):
        return self.loss(self.classifier(self.net(features)), speakers[:, None])


def clear_of_kinks(model, features):
    """Moves each bias a little, so that no ReLU's input is within rounding error of zero."""

    def nudge(layer, _, output):
        values = output.transpose(0, 1).flatten(1).sort().values
        edges = torch.cat([values[:, :1] - 0.1, values, values[:, -1:] + 0.1], dim=1)
        middles, gaps = (edges[:, 1:] + edges[:, :-1]) / 2, edges.diff()
        shift = middles.gather(1, (gaps / (middles.abs() + 0.1) ** 2).argmax(1, keepdim=True))
        layer.bias.copy_((layer.bias - shift[:, 0]).float())
        return output - shift

    rectified = [m for n, m in model.named_modules() if n.endswith((".conv.conv", "conv1.conv"))]
    hooks = [layer.register_forward_hook(nudge) for layer in rectified]
    with torch.no_grad():
        model.net(features)
    for hook in hooks:
        hook.remove()


def padded(values):
    room = values.new_zeros(-len(values) % PANEL, *values.shape[1:])
    return torch.cat([values, room])


def in_our_layout(tensors):
    """Flat, in panels, with the weights of the pooling's context apart."""
    tensors = {name.removeprefix("net."): values for name, values in tensors.items()}
    if (both := tensors.get("asp.tdnn.conv.conv.weight")) is not None:
        parts = both.tensor_split([both.shape[1] // 3], dim=1)
        tensors["asp.tdnn.conv.conv.weight"], tensors["asp.context.weight"] = parts
        tensors["asp.context.bias"] = tensors.pop("asp.tdnn.conv.conv.bias")
    for name, values in tensors.items():
        if values.dim() > 1:
            rows = padded(torch.atleast_3d(values).transpose(1, 2).flatten(1))
            values = rows.unflatten(0, (-1, PANEL)).transpose(1, 2)
        tensors[name] = padded(values.flatten())
    return tensors


def challenge(model, rate, decay):
    optimiser = torch.optim.Adam(model.parameters(), weight_decay=decay)
    cycle = CyclicLRScheduler(base_lr=1e-8, max_lr=rate, step_size=65000)

    def update(_):
        cycle.on_batch_end(optimiser)  # VoicePrivacy calls this before the optimiser steps
        optimiser.step()

    return update


def fine_tune(model, rate):
    model.net.mfa.conv.conv.weight.requires_grad_(False)
    optimiser = torch.optim.Adam(model.parameters())

    def update(step):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 10, 1 - step / STEPS)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()

    return update


# The challenge's first steps are tiny, so its recipe also runs with the rate and decay raised.
RUNS = {
    "challenge": lambda model: challenge(model, 0.01, 2e-6),
    "raised": lambda model: challenge(model, 1, 0.5),
    "fine-tune": lambda model: fine_tune(model, 3e-4),
}


def follow(model, recipe, features, speakers):
    """Each step's loss, and then the first batch's embeddings at inference."""
    update, losses = recipe(model), []
    for step in range(STEPS):
        model.zero_grad()
        loss = model(features[step % BATCHES], speakers[step % BATCHES])
        loss.backward()
        update(step)
        losses.append(loss.item())
    return {"losses": torch.tensor(losses), "embeddings": model.eval().net(features[0]).detach()}


def compare_precisions(model, recipe, features, speakers):
    """The run in float64, and how far PyTorch's own float32 drifts from it: in the losses, and in
    the embeddings. Adam magnifies the rounding of small gradients, so wide networks drift far."""
    exact = follow(copy.deepcopy(model), recipe, features, speakers)
    rough = follow(copy.deepcopy(model).float(), recipe, features.float(), speakers)
    losses = (rough["losses"] - exact["losses"]).abs() / exact["losses"][0]
    embeddings = exact["embeddings"]
    offsets = (rough["embeddings"] - embeddings).abs().amax(-1) / embeddings.abs().amax(-1)
    return exact | {"drift": torch.tensor([losses.max(), offsets.max()])}


def gradients(model, features, speakers):
    model = copy.deepcopy(model)
    model(features, speakers).backward()
    return in_our_layout({name: p.grad for name, p in model.named_parameters()})


def write(folder, sizes, bands, crops, frames, classes):
    torch.manual_seed(1)
    features = 10 * torch.randn(BATCHES, crops, frames, bands).double()
    speakers = torch.randint(classes, (BATCHES, crops))
    model = Attacker(bands, classes, sizes)
    model.net.load_state_dict(seeded.randomise(model.net, 8))
    model.double()
    with torch.no_grad():  # a channel at the pooling's floor, and a crop past the margin's reach
        model.net.mfa.conv.conv.bias[1] = -100
        clear_of_kinks(model, features[0])
        model.net.mfa.conv.conv.bias[1] = -100
        opposite = -model.net(features[0])[0, 0]
        model.classifier.weight[speakers[0, 0]] = (opposite + 0.05 * opposite.roll(1)).float()
    model.float().double()
    start = model.state_dict()

    state = {name: values.clone() for name, values in model.net.state_dict().items()}
    state = {name: v.float() if v.is_floating_point() else v for name, v in state.items()}
    seeded.save(state, folder / "embedding_model.ckpt")
    arguments = "".join(f"    {key}: {value}\n" for key, value in sizes.items())
    settings = seeded.HYPERPARAMS.replace("n_mels: 80", f"n_mels: {bands}")
    (folder / "hyperparams.yaml").write_text(settings + arguments)

    unstored = {n: v for n, v in start.items() if v.dim() and ("norm." in n or "classifier" in n)}
    groups = {
        "batches": {"features": features, "speakers": speakers, "classes": torch.tensor([classes])},
        "start": in_our_layout(unstored),
        "gradient": gradients(model, features[0], speakers[0]),
    }
    if sizes is TINY:
        leaky = Attacker(bands, classes, sizes | {"activation": torch.nn.LeakyReLU}).double()
        leaky.load_state_dict(start)
        groups["leaky"] = gradients(leaky, features[0], speakers[0])
    for name, recipe in RUNS.items():
        groups[name] = compare_precisions(model, recipe, features, speakers)
    tensors = {
        f"{group}/{name}": values.float().contiguous()
        for group, members in groups.items()
        for name, values in members.items()
    }
    safetensors.torch.save_file(tensors, folder / "expected.safetensors")


def main():
    if len(sys.argv) == 1:
        folder = Path(__file__).resolve().parents[1] / "fixtures" / "training"
        write(folder, TINY, bands=11, crops=6, frames=19, classes=19)
    else:
        width = int(sys.argv[2])
        sizes = {"channels": [width] * 4 + [3 * width], "lin_neurons": 192}
        write(Path(sys.argv[1]) / "training", sizes, bands=80, crops=8, frames=21, classes=921)


if __name__ == "__main__":
    main()
