"""Puts the C library and the program into the wheel."""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("VOXLEAK_BUILD", "build")
        jobs = len(os.sched_getaffinity(0))
        subprocess.run(
            ["make", "-s", f"-j{jobs}", f"BUILD={build}", "python-files"], cwd=self.root, check=True
        )
        for name in "libvoxleak.so", "voxleak":
            source = str(Path(self.root, build, "python", name))
            build_data["force_include"][source] = f"voxleak/native/{name}"
        # ctypes needs no particular Python, but the files are for one platform.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
