"""How `voxleak embed` scales with files and duration, on synthetic audio.

files     time and memory for 1,000 and 10,000 files
duration  time and memory for a recording and one ten times as long
limits    time to refuse input past a limit, under a cap of 1 GiB
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import wave
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RATE = 16000


@dataclass
class Usage:
    wall: float
    cpu: float
    mib: float


class Bench:
    def __init__(self, program: str, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.random = random.Random(1)

    def noise(self, name: str, seconds: float) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(self.random.randbytes(2 * int(seconds * RATE)))
        return path

    def run(self, *arguments: str | Path, env: dict[str, str] | None = None) -> Usage:
        """GNU time measures memory: a child of this process would start at this process's peak."""
        report = self.folder / "usage"
        timed = ["time", "-f", "%U %S %M", "-o", report, self.program, *arguments, "--quiet"]
        start = time.perf_counter()
        subprocess.run(list(map(str, timed)), check=True, stdout=subprocess.DEVNULL, env=env)
        wall = time.perf_counter() - start
        user, system, kib = map(float, report.read_text().split())
        return Usage(wall, user + system, kib / 1024)

    def ask(self, *arguments: str) -> Any:
        command = [self.program, *arguments, "--json"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    def files(self, models: list[str]) -> None:
        home = self.folder / "home"
        env = {**os.environ, "VOXLEAK_HOME": str(home)}
        for count in (1000, 10000):
            for i in range(count):
                self.noise(f"{count}/{i}.wav", 1)
        for model in models:
            usages = []
            for count in (1000, 10000):
                shutil.rmtree(home, ignore_errors=True)
                os.sync()  # or the run waits for the corpus to reach the disk
                corpus, output = self.folder / str(count), self.folder / "out.ark"
                usages.append(self.run("embed", "-m", model, corpus, "-o", output, env=env))
            compare(f"{model}, 1,000 and 10,000 files", *usages)

    def duration(self, models: list[str], seconds: float) -> None:
        clips = [self.noise(f"{n}.wav", n * seconds) for n in (1, 10)]
        for model in models:
            command = "transcribe" if self.ask("inspect", model)["transcribes"] else "embed"
            options = ["-m", model, "--no-cache", "--max-seconds", "inf", "--threads", "1"]
            usages = [self.run(command, *options, clip) for clip in clips]
            compare(f"{model}, {seconds:g} and {10 * seconds:g} s", *usages)
            bench = ["bench", "-m", model, "--runs", "1", "--threads", "1", "--seconds"]
            short, long = (self.ask(*bench, str(n * seconds))["models"][0] for n in (1, 10))
            row("scratch MiB", short["scratch_bytes"] / 2**20, long["scratch_bytes"] / 2**20)
            row("GFLOP", short["operations"] / 1e9, long["operations"] / 1e9)

    def limits(self) -> None:
        long, large = self.noise("long.wav", 0), self.noise("large.wav", 1)
        with long.open("r+b") as file:
            file.seek(40)
            file.write((2 * RATE * 7200).to_bytes(4, "little"))
            file.truncate(44 + 2 * RATE * 7200)
        os.truncate(large, 5 << 30)
        wide, tall = self.folder / "wide.csv", self.folder / "tall.csv"
        wide.write_text("x" * (50 << 20))
        tall.write_text("path\n" + "a/b/c/d.wav\n" * 6_000_000)
        for path in (long, large, wide, tall):
            start = time.perf_counter()
            result = subprocess.run(
                [self.program, "embed", "-m", "fbank-stats", str(path)],
                check=False,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
            )
            if "limit" not in result.stderr:
                sys.exit(f"{path.name} was not refused as past a limit: {result.stderr}")
            print(f"{path.name}: refused in {time.perf_counter() - start:.3f} s")


def row(name: str, small: float, large: float) -> None:
    print(f"  {name:12} {small:9.2f} {large:9.2f} {large / max(small, 0.01):6.2f}x", flush=True)


def compare(label: str, small: Usage, large: Usage) -> None:
    print(label)
    row("wall s", small.wall, large.wall)
    row("CPU s", small.cpu, large.cpu)
    row("peak MiB", small.mib, large.mib)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["files", "duration", "limits"])
    parser.add_argument(
        "models", nargs="*", default=["fbank-stats"], help="for `files`, paths of converted models"
    )
    parser.add_argument("--voxleak", default="build/voxleak")
    parser.add_argument("--seconds", type=float, default=3, help="of the shorter recording")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.voxleak, Path(folder))
        if options.what == "files":
            bench.files(options.models)
        elif options.what == "duration":
            bench.duration(options.models, options.seconds)
        else:
            bench.limits()


if __name__ == "__main__":
    main()
