"""The `voxleak` command. It stands outside the package, so that it starts without NumPy."""

import os
import signal
import sys
from pathlib import Path

NATIVE = Path(__file__).absolute().parent / "voxleak" / "native"
PROGRAM = NATIVE / "voxleak"


def main() -> None:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, ["voxleak", *sys.argv[1:]])
