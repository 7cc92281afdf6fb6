"""The docs' commands, as they are written, beside small files with the names that they use."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from test_docs import ROOT, snippets

import umiak

FASHION_MNIST = "/usr/share/datasets/fashion-mnist"
SOURCES = "bench cmake examples include python src tests tools".split()  # noqa: SIM905
FILES = "CMakeLists.txt LICENSE Makefile README.md pyproject.toml".split()  # noqa: SIM905

# The tests are within `make` already, and test_install.py installs for real.
REHEARSAL = {"MAKEFLAGS": "--dry-run", "PIP_DRY_RUN": "1", "PIP_NO_DEPS": "1"}
REHEARSAL["PIP_NO_BUILD_ISOLATION"] = "0"  # which is how pip spells that option


def helpers(name):
    return runpy.run_path(str(ROOT / "tests" / "examples" / name))


@pytest.fixture
def folder(tmp_path):
    for name in SOURCES + FILES:
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "train.py").write_text("import paddle; paddle.ones([2]).sum()")
    image = umiak.static.InputSpec([None, 3, None, None], name="x")
    umiak.jit.save(umiak.nn.Conv2D(3, 1, 3), str(tmp_path / "det" / "inference"), [image])
    np.save(tmp_path / "page.npy", np.ones([1, 3, 8, 8], "float32"))
    tagger = helpers("test_tag_parts_of_speech.py")
    for part in "train", "test", "dev":
        tagger["write"](tmp_path / f"{part}.conllu", tagger["ambiguous_sentences"]())
    for prefix in "train", "t10k":
        helpers("test_train_fashion_mnist.py")["write_stripes"](tmp_path, prefix, 6)
    return tmp_path


def slow_if_it_compiles(snippet):
    marks = [pytest.mark.slow] * ("cmake --build" in snippet.values[0])
    return pytest.param(*snippet.values, id=snippet.id, marks=marks)


@pytest.mark.parametrize("code", list(map(slow_if_it_compiles, snippets("sh"))))
def test_every_command_succeeds(code, folder):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    if "| dot" in code and not shutil.which("dot"):
        pytest.skip("it needs Graphviz")
    rehearsal = {"MAKEFLAGS": "-j2"} if "cmake" in code else REHEARSAL
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", code.replace(FASHION_MNIST, ".")],
        cwd=folder,
        env={**os.environ, "PATH": path, **rehearsal},
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
