"""Runs voxleak and its peers in turns, each in a process of its own. One that waits is stopped, so
that its spinning threads take nothing from the one that runs."""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import price
import soundfile
from price import RATE
from room import Room

HERE = Path(__file__).parent
TUNED_ALLOCATOR = ":".join(
    f"glibc.malloc.{setting}"
    for setting in ("hugetlb=1", "mmap_max=0", "trim_threshold=8000000000")
)
# A peer this many times slower than the best of its precision, in two rounds, sits out.
HOPELESS = 1.25
# A round is steady if the bare loop keeps this share of its best speed, before it and after it.
STEADY = 0.85
TRIES_PER_ROUND = 3

# The seconds of each runtime that took part.
Times = dict[str, float]


def is_ours(runtime: str) -> bool:
    return runtime.startswith("voxleak")


def is_int8(runtime: str) -> bool:
    return runtime.endswith("int8")


class Round(TypedDict):
    times: Times
    peaks: list[float]  # operations a second of the bare multiply-add loop: before, and after
    single_peaks: list[float]  # the same on one thread


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: int
    threads: int
    rounds: int


@dataclass
class Workshop:
    """Makes, and keeps, the files that the runtimes need."""

    build: Path
    scratch: Path
    published: dict[str, Path]
    speech: dict[str, Path]  # a folder of it, for the models whose weights are trained
    absent: list[str]  # peers that do not take part

    def clip(self, seconds: int) -> Path:
        """Noise: no runtime's time depends on what is said. A WAV copy lies beside it."""
        path = self.scratch / f"clip-{seconds}.npy"
        if not path.exists():
            noise = np.random.default_rng(seconds).normal(0, 0.1, seconds * RATE).astype("f")
            soundfile.write(path.with_suffix(".wav"), noise, RATE, "FLOAT")
            np.save(path, noise)
        return path

    def speech_clips(self, model: str, role: str, seconds: int) -> Path:
        path = self.scratch / f"speech-{role}-{seconds}.npy"
        np.save(path, price.cut_speech(self.speech[model], seconds)[role])
        return path

    def weights_size(self, model: str) -> int:
        files = [path for path in self.published[model].rglob("*") if path.is_file()]
        return max(path.stat().st_size for path in files)

    def spare_disk(self, runtime: str, trial: Trial) -> None:
        """Deletes a peer's exported model, if there would be no room for the next."""
        folder = self.export_folder(runtime, trial.model, trial.seconds)
        room = Room.find(self.scratch)
        if folder.exists() and not room.keeps_together(1, self.weights_size(trial.model)):
            shutil.rmtree(folder)

    def export_folder(self, runtime: str, model: str, seconds: int) -> Path:
        calibration = "-speech" if is_int8(runtime) and model in self.speech else ""
        return self.scratch / f"{model}-{seconds}-{runtime.removesuffix('-cached')}{calibration}"

    def model_path(self, runtime: str, model: str, seconds: int) -> Path:
        if runtime.startswith("pytorch"):
            return self.published[model]
        if is_ours(runtime):
            path = self.scratch / f"{model}.safetensors"
            if not path.exists():
                self.voxleak("convert", "-q", self.published[model], "--as", model, "-o", path)
            return path
        form = runtime.removesuffix("-cached")
        folder = self.export_folder(runtime, model, seconds)
        name = "model.xml" if form.startswith("openvino") else "model.onnx"
        if not folder.exists():
            print(f"exporting {folder.name}", file=sys.stderr)
            partial = folder.with_name(f"{folder.name}.partial")
            partial.mkdir(exist_ok=True)
            clips = self.clip(seconds)
            if folder.name.endswith("-speech"):
                clips = self.speech_clips(model, "calibration", seconds)
            arguments = [form, model, self.published[model], clips, partial / name]
            with (partial / "log").open("w") as log:
                command = [sys.executable, str(HERE / "export.py"), *map(str, arguments)]
                subprocess.run(command, stdout=log, stderr=log, check=True)
            partial.rename(folder)
        return folder / name

    def environment(self, runtime: str) -> dict[str, str]:
        settings = {
            "VOXLEAK_HOME": str(self.scratch / "home"),
            "VOXLEAK_LIBRARY": str(self.build / "libvoxleak.so"),
            "TORCHINDUCTOR_CACHE_DIR": str(self.scratch / "inductor"),
        }
        if not is_ours(runtime) and runtime != "pytorch-default":
            settings["GLIBC_TUNABLES"] = TUNED_ALLOCATOR
        return os.environ | settings

    def voxleak(self, *arguments: object) -> str:
        command = [str(self.build / "voxleak"), *map(str, arguments)]
        return subprocess.check_output(command, text=True, env=self.environment("voxleak"))

    def start(self, runtime: str, trial: Trial) -> "Worker":
        path, clip = self.model_path(runtime, trial.model, trial.seconds), self.clip(trial.seconds)
        arguments = [HERE / "worker.py", runtime, trial.model, path, clip, trial.threads]
        with (self.scratch / "workers.log").open("a") as log:
            process = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=self.environment(runtime),
            )
        return Worker(runtime, process)


@dataclass
class Worker:
    runtime: str
    process: subprocess.Popen[str]
    output: list[float] = field(default_factory=list)

    def ask(self, lines: list[str]) -> list[Any]:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        replies = []
        for line in lines:
            print(line, file=self.process.stdin, flush=True)
            reply = self.process.stdout.readline()
            if not reply:
                raise RuntimeError(f"{self.runtime} failed; see workers.log in the scratch folder")
            replies.append(json.loads(reply))
        self.process.send_signal(signal.SIGSTOP)
        return replies

    def run(self, repeats: int = 1) -> float:
        """The median of several runs in a row, which finds the threads awake and caches warm."""
        replies = self.ask([""] * repeats)
        self.output = replies[-1]["output"]
        return statistics.median(float(reply["seconds"]) for reply in replies)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def is_hopeless(runtime: str, rounds: list[Round]) -> bool:
    def lost(times: Times) -> bool:
        rivals = [name for name in times if not is_ours(name) and is_int8(name) == is_int8(runtime)]
        return times[runtime] > HOPELESS * min(times[name] for name in rivals)

    entered = [each["times"] for each in rounds if runtime in each["times"]]
    return not is_ours(runtime) and len(entered) >= 2 and all(map(lost, entered))


def require_same_work(workers: list[Worker]) -> None:
    """A float peer that gives another result is not running the same model."""
    outputs = {w.runtime: np.array(w.output) for w in workers if w.output}
    for runtime, output in outputs.items():
        first, reference = next(iter(outputs.items()))
        error = np.linalg.norm(output - reference) / np.linalg.norm(reference)
        if "int" not in runtime and not error < 1e-2:
            raise RuntimeError(f"{runtime} differs from {first} by {error:.2g}")


def steady_rounds(
    shop: Workshop, trial: Trial, play: Callable[[list[Round]], Times]
) -> list[Round]:
    """A host may put two virtual cores on one real core for a while. So `play` is called, with the
    steady rounds so far, until there are enough; if there never are, the steadiest count."""

    def bare_loop() -> dict[str, float]:
        options = ["--json", "-m", "fbank-stats", "--threads", trial.threads]
        return dict(json.loads(shop.voxleak("bench", *options)))

    rounds: list[Round] = []
    steady: list[Round] = []
    loops = [bare_loop()]
    while len(steady) < trial.rounds and len(rounds) < TRIES_PER_ROUND * trial.rounds:
        times = play(steady)
        loops.append(bare_loop())
        peaks = [loop["peak_flops"] for loop in loops]
        singles = [loop["single_thread_peak_flops"] for loop in loops[-2:]]
        rounds.append(Round(times=times, peaks=peaks[-2:], single_peaks=singles))
        steady = [each for each in rounds if min(each["peaks"]) >= STEADY * max(peaks)]
    return sorted(rounds, key=lambda each: min(each["peaks"]))[-trial.rounds :]


def in_heats(
    shop: Workshop, runtimes: list[str], trial: Trial, run: Callable[[list[str]], list[Round]]
) -> list[Round]:
    """All together if there is room. Otherwise voxleak meets one peer at a time."""
    ours, peers = list(filter(is_ours, runtimes)), [name for name in runtimes if not is_ours(name)]
    room, weights = Room.find(shop.scratch), shop.weights_size(trial.model)
    if room.keeps_together(len(peers), weights) and room.runs_together(len(peers), weights):
        return run(runtimes)
    print(f"{trial.model}: there is room for one peer at a time", file=sys.stderr)
    rounds = []
    for peer in peers:
        rounds += run([*ours, peer])
        shop.spare_disk(peer, trial)
    return rounds


def distances(shop: Workshop, runtimes: list[str], trial: Trial) -> dict[str, str]:
    """Each runtime's distance from the first, one after another."""
    clips = str(shop.speech_clips(trial.model, "test", trial.seconds))
    results = []
    for runtime in runtimes:
        worker = shop.start(runtime, trial)
        try:
            results.append(worker.ask([clips])[0]["results"])
        finally:
            worker.close()
        shop.spare_disk(runtime, trial)
    return {
        runtime: price.distance(each, results[0], shop.published[trial.model])
        for runtime, each in zip(runtimes[1:], results[1:], strict=True)
    }


def race(shop: Workshop, runtimes: list[str], trial: Trial) -> list[Round]:
    """From waveform to output. Quick models get more rounds, and more runs in each."""
    workers: list[Worker] = []
    for runtime in runtimes:  # exporting takes memory, so it comes before any worker
        shop.model_path(runtime, trial.model, trial.seconds)
    try:
        for runtime in runtimes:
            workers.append(shop.start(runtime, trial))
            workers[-1].run()
        require_same_work(workers)
        repeats = 3 if workers[0].run() < 0.2 else 1

        def play(rounds: list[Round]) -> Times:
            hopeful = [worker for worker in workers if not is_hopeless(worker.runtime, rounds)]
            return {worker.runtime: worker.run(repeats) for worker in hopeful}

        return steady_rounds(shop, replace(trial, rounds=trial.rounds * repeats), play)
    finally:
        for worker in workers:
            worker.close()


def run_command(shop: Workshop, trial: Trial) -> tuple[float, int]:
    """The seconds and the peak resident bytes of one `voxleak embed` or `transcribe`."""
    command = ["transcribe"] if trial.model == "asr" else ["embed", "-o", shop.scratch / "out.tsv"]
    command += ["-m", shop.model_path("voxleak", trial.model, 8), "--no-cache", "--quiet"]
    command += ["--threads", str(trial.threads), "--max-seconds", "inf"]
    command += [shop.clip(trial.seconds).with_suffix(".wav")]
    usage = shop.scratch / "usage"
    start = time.perf_counter()
    subprocess.run(
        ["time", "-f", "%M", "-o", usage, shop.build / "voxleak", *map(str, command)],
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - start, int(usage.read_text()) * 1024


def race_to_start(shop: Workshop, runtimes: list[str], trial: Trial) -> list[Round]:
    """From the start of a process to its first output, with its files in the page cache."""

    def once(runtime: str) -> float:
        path = shop.model_path(runtime, trial.model, trial.seconds)
        for file in [path] if is_ours(runtime) else path.parent.rglob("*"):
            if file.is_file():
                subprocess.run(["cat", file], stdout=subprocess.DEVNULL, check=True)
        if is_ours(runtime):
            return run_command(shop, trial)[0]
        start = time.perf_counter()
        worker = shop.start(runtime, trial)
        worker.run()
        elapsed = time.perf_counter() - start
        worker.close()
        return elapsed

    if "openvino-cached" in runtimes:
        once("openvino-cached")
    return steady_rounds(shop, trial, lambda _: {runtime: once(runtime) for runtime in runtimes})


def scale_on_corpus(shop: Workshop, trial: Trial) -> list[Round]:
    """`voxleak embed` on 100 files of up to trial.seconds, on one thread and on all."""
    folder = shop.scratch / f"corpus-{trial.seconds}"
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    for i, seconds in enumerate(random.uniform(trial.seconds / 4, trial.seconds, 100)):
        soundfile.write(folder / f"{i}.wav", random.normal(0, 0.1, int(seconds * RATE)), RATE)
    path = shop.model_path("voxleak", trial.model, 8)

    def embed(threads: int) -> float:
        start = time.perf_counter()
        shop.voxleak("embed", "--quiet", "--no-cache", "--threads", threads, "-m", path, folder)
        return time.perf_counter() - start

    return steady_rounds(shop, trial, lambda _: {"one": embed(1), "all": embed(trial.threads)})
