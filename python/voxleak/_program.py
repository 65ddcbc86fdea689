"""Long work runs in the package's own copy of the program, which Ctrl-C can end at any point."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from _voxleak_program import PROGRAM

from ._errors import Error, InputError

WRONG_CALL, RULE_MISSED, RULE_UNDECIDED = 2, 3, 4  # exit codes


def _text(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)


def flags(options: Mapping[str, object]) -> list[str]:
    """True is a switch, a list repeats its flag, and a dict repeats it with NAME=VALUE."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            if any("=" in str(key)[1:] for key in value):
                raise InputError(f"a name in {name} cannot hold '=': {list(value)}")
            words += [f"{flag}={key}={_text(item)}" for key, item in value.items()]
        elif isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
            words += [f"{flag}={_text(item)}" for item in value]
        elif value is not None and value is not False:
            words.append(flag if value is True else f"{flag}={_text(value)}")
    return words


def run(command: str, arguments: list[str]) -> Any:
    """What the command prints under --json. Its messages pass on to sys.stderr as they come."""
    messages: deque[str] = deque(maxlen=10)
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [PROGRAM, command, "--json", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            errors="replace",
        ) as process:
            try:
                for line in process.stderr or ():
                    print(line, end="", file=sys.stderr)
                    if not line.startswith("usage:"):
                        messages.append(line.removeprefix("voxleak: "))
                process.wait()
            except BaseException:
                process.terminate()  # it removes its partial files first
                process.wait()
                raise
        if process.returncode not in (0, RULE_MISSED, RULE_UNDECIDED):
            kind = InputError if process.returncode == WRONG_CALL else Error
            raise kind("".join(messages).strip() or f"voxleak ended with {process.returncode}")
        output.seek(0)
        return json.load(output)


def pull(name: str, *, force: bool = False, quiet: bool = False) -> Path:
    """Downloads a model from its publisher, checks and converts it, and returns its file.

    `name` is a catalogue name such as "ecapa-voxceleb", or OWNER/REPOSITORY[@REVISION] on Hugging
    Face. A model that is already there is not fetched again, unless `force`.
    """
    return Path(run("pull", [*flags({"force": force, "quiet": quiet}), "--", name])[0]["path"])
