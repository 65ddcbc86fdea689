"""Whether the machine has room for the peers. The sizes are estimates, as multiples of a model's
weights."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

GIB = 2**30
FRAMEWORK = GIB  # a process with its libraries loaded
MEMORY_TO_RUN, MEMORY_TO_EXPORT = 2, 6
DISK_TO_KEEP, DISK_TO_EXPORT = 1, 3


@dataclass(frozen=True)
class Room:
    memory: int
    disk: int

    @staticmethod
    def find(scratch: Path) -> "Room":
        memory = psutil.virtual_memory().available
        container = Path("/sys/fs/cgroup/memory.max")
        if container.exists() and container.read_text().strip().isdigit():
            memory = min(memory, int(container.read_text()))
        return Room(memory, shutil.disk_usage(scratch).free)

    def require_one_peer(self, model: str, weights: int) -> None:
        for what, has, needs in (
            ("memory", self.memory, FRAMEWORK + MEMORY_TO_EXPORT * weights),
            ("disk in the scratch folder", self.disk, (2 + DISK_TO_EXPORT) * weights),
        ):
            if has < needs:
                sys.exit(
                    f"{model} needs {needs / GIB:.1f} GiB of free {what}, and there are "
                    f"{has / GIB:.1f}: make room, or leave it out with MODELS"
                )

    def runs_together(self, peers: int, weights: int) -> bool:
        return self.memory >= peers * (FRAMEWORK + MEMORY_TO_RUN * weights) + 2 * weights

    def keeps_together(self, peers: int, weights: int) -> bool:
        return self.disk >= (peers * DISK_TO_KEEP + DISK_TO_EXPORT) * weights
