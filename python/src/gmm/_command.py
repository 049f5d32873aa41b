"""Runs the command, and turns its errors and warnings into Python's."""

import csv
import io
import logging
import re
import shutil
import subprocess
import warnings
from collections.abc import Mapping
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

_log = logging.getLogger("gmm")

# The notes that say that some of the caller's data was not used. The others are only logged.
_UNUSED_DATA = re.compile(r"left out the |has no level ")


class Error(ValueError):
    """The command refused the data or the parameters."""


class FitWarning(UserWarning):
    """The command warns of something in the data or in the fit."""


def flags(options: Mapping[str, object]) -> list[str]:
    """Spell options as flags. None and False are left out, and a list is joined by commas."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, list | tuple):
            line = io.StringIO()
            csv.writer(line, lineterminator="").writerow(value)
            words.append(f"{flag}={line.getvalue()}")
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return words


def run(*arguments: str | Path) -> str:
    """Run the command, and return what it prints."""
    done = subprocess.run(
        [_program(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    messages = done.stderr
    for path in arguments:
        if isinstance(path, Path):  # a temporary file means nothing to the caller
            messages = messages.replace(str(path), path.stem)
    if done.returncode == 0:
        for line in messages.splitlines():
            _report(line)
        return done.stdout
    failure = re.search(r"^gmm: (?!note: |warning: )(.*?)(?:\nRun '.*' for usage\.)?\s*\Z", messages, re.M | re.S)
    if done.returncode not in (1, 2) or failure is None:
        raise RuntimeError(f"gmm ended with status {done.returncode}: {messages}")
    raise Error(failure[1])


def _report(line: str) -> None:
    kind, _, text = line.removeprefix("gmm: ").partition(": ")
    if kind == "warning":
        warnings.warn(text, ConvergenceWarning if "converge" in text else FitWarning, stacklevel=4)
    elif _UNUSED_DATA.search(text):
        warnings.warn(text, FitWarning, stacklevel=4)
    else:
        _log.info("%s", line)


def _program() -> str:
    """Return the command that the wheel holds or, in a checkout, the one on the PATH."""
    program = shutil.which(Path(__file__).parent / "bin" / "gmm") or shutil.which("gmm")
    if program is None:
        raise RuntimeError("the gmm command is missing: install the wheel, or put the command on the PATH")
    return program
