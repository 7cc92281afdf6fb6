"""Installs the frameworks that umiak is measured against, each in an environment of its own."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

PIP_REQUIREMENTS = {
    "paddle": ["paddlepaddle==3.3.1", "setuptools"],  # Paddle needs setuptools but omits it
    "torch": ["torch", "numpy"],
    "numpy": ["numpy"],
}


def interpreter(peer: str, root: Path) -> Path:
    """Returns the Python that has `peer`, installing it under `root` on first use."""
    prefix = root / peer
    python = prefix / "bin" / "python"
    finished = prefix / ".installed"  # written last, so that an interrupted install is redone
    if not (finished.exists() and python.exists()):
        print(f"installing {peer} in {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        for command in install_commands(peer, prefix):
            subprocess.run(command, stdout=sys.stderr, check=True)
        finished.touch()
    return python


def install_commands(peer: str, prefix: Path) -> list[list[str]]:
    if peer == "torch" and shutil.which("micromamba"):
        # PyPI's Linux wheel brings gigabytes of CUDA libraries.
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        python = f"python={sys.version_info.major}.{sys.version_info.minor}"
        return [[*create, *channel, python, "pytorch-cpu", "numpy"]]
    pip = [str(prefix / "bin" / "python"), "-m", "pip", "--disable-pip-version-check"]
    return [
        [sys.executable, "-m", "venv", str(prefix)],
        [*pip, "install", "--quiet", *PIP_REQUIREMENTS[peer]],
    ]
