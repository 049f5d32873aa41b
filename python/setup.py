"""Builds the gmm command into the wheel. It needs Go, and the checkout around this folder."""

import os
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

CHECKOUT = Path(__file__).resolve().parent.parent


class BuildWithCommand(build_py):
    def run(self) -> None:
        super().run()
        if shutil.which("go") is None:
            raise SystemExit("building gmm needs Go on the PATH: see https://go.dev/dl")
        folder = Path(self.build_lib, "gmm", "bin").resolve()
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["go", "build", "-ldflags=-s -w", "-o", folder, "./cmd/gmm"],
            cwd=CHECKOUT,
            env={**os.environ, "CGO_ENABLED": "0"},
            check=True,
        )
        shutil.copy(CHECKOUT / "LICENSE", folder)


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    """The command depends on the platform, but not on the version of Python."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(distclass=BinaryDistribution, cmdclass={"build_py": BuildWithCommand, "bdist_wheel": WheelForAnyPython})
