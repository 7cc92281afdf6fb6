"""Builds tests/cuda_stand_in, with which the CUDA path runs on a machine that has no card."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SOURCES = ROOT / "tests" / "cuda_stand_in"


def build(folder):
    """Gives the environment in which 'gpu:0' and 'gpu:1' are the stand-in's."""
    library = folder / "stand_in.so"
    # An access that a card would refuse as misaligned traps.
    checks = "-fsanitize=alignment -fsanitize-undefined-trap-on-error"
    compiler = f"g++ -std=c++17 -w -shared -fPIC {checks} -include {SOURCES / 'threads.hh'}"
    defines = f'-DCOMPILER="{compiler}"', f'-DKERNEL_FOLDER="{folder}"', f"-I{ROOT / 'src'}"
    flags = "-O2", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"
    subprocess.run(["cc", *flags, *defines, *SOURCES.glob("*.c"), "-o", library], check=True)
    variables = {
        f"UMIAK_{name}": str(library) for name in ("CUDA", "NVRTC", "CUBLAS", "CUDNN", "NCCL")
    }
    variables["UMIAK_KERNEL_CACHE"] = str(folder / "cache")
    return {**os.environ, **variables, "UMIAK_TEST_DEVICE": "gpu:0"}
