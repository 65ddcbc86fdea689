"""Times a training step of ours and of PyTorch's, in turns: forward, loss, backward and Adam, over
every weight, from features that are already in memory. training.mk tunes the allocator."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable

import torch
from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN, Classifier
from speechbrain.nnet.losses import AdditiveAngularMargin, LogSoftmaxWrapper

WIDTHS = {"e-vpc": 512, "ecapa-voxceleb": 1024}
BANDS, SPEAKERS = 80, 921
PAUSE = 0.05  # seconds, for the threads of whoever ran last to stop spinning


def pytorch_step(width: int, crops: int, frames: int) -> Callable[[], float]:
    """Returns a function that takes a step and gives its seconds."""
    net = torch.nn.Sequential(
        ECAPA_TDNN(BANDS, channels=[width] * 4 + [3 * width]),
        Classifier(192, out_neurons=SPEAKERS),
    )
    loss = LogSoftmaxWrapper(AdditiveAngularMargin(margin=0.2, scale=30))
    optimiser = torch.optim.Adam(net.parameters(), 1e-6, weight_decay=2e-6, fused=True)
    features = 20 * torch.rand(crops, frames, BANDS) - 10
    speakers = torch.randint(SPEAKERS, (crops, 1))

    def step() -> float:
        start = time.perf_counter()
        optimiser.zero_grad()
        loss(net(features), speakers).backward()
        optimiser.step()
        return time.perf_counter() - start

    return step


def contest(model: str, options: argparse.Namespace) -> list[tuple[float, float]]:
    """Each round's seconds, ours and then PyTorch's, after a round to warm up."""
    theirs = pytorch_step(WIDTHS[model], options.crops, options.frames)
    sizes = (options.crops, options.frames, SPEAKERS, options.threads)
    command = [options.worker, model, *map(str, sizes)]
    rounds = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdin
        assert worker.stdout
        for _ in range(1 + options.rounds):
            time.sleep(PAUSE)
            worker.stdin.write(b"\n")
            worker.stdin.flush()
            ours = float(worker.stdout.readline())
            time.sleep(PAUSE)
            rounds.append((ours, theirs()))
    return rounds[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worker", help="the program built from step.c")
    parser.add_argument("--model", action="append", choices=WIDTHS)
    parser.add_argument("--crops", type=int, default=16)
    parser.add_argument("--frames", type=int, default=201)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    torch.set_flush_denormal(True)  # before its threads start, so that they inherit it
    torch.set_num_threads(options.threads)

    print(f"PyTorch {torch.__version__}; {options.crops} crops of {options.frames} frames")
    print("width  voxleak s  PyTorch s  ratio (median, least to most)")
    for model in options.model or WIDTHS:
        rounds = contest(model, options)
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        ratios = sorted(peer / own for own, peer in rounds)
        spread = f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"{WIDTHS[model]:5}  {ours:9.3f}  {theirs:9.3f}  {spread}", flush=True)


if __name__ == "__main__":
    main()
