"""The package as users get it: from a wheel or from git, in a fresh environment."""

import fcntl
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

TRAINS = """
import paddle
x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
(x * x).sum().backward()
print(paddle.__name__, x.grad.tolist(), paddle.nn.Linear(2, 3)(x).shape)
"""
TRAINED = "umiak [2.0, 4.0] paddle.Size([3])\n"
FINDS_PADDLE = "import importlib.util as u; print(u.find_spec('paddle') is not None)"


def output(*command, cwd):
    run = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def environment(folder, *requirements):
    """Installs into a new environment, and returns a function that runs its Python."""
    venv.create(folder / "venv", with_pip=True)

    def python(*arguments):
        return output(folder / "venv/bin/python", *arguments, cwd=folder)

    python("-m", "pip", "install", *requirements)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """From the objects that `make` has compiled already, to spare CI two minutes."""
    folder, objects = tmp_path_factory.mktemp("wheel"), ROOT / "build/python"
    objects.mkdir(parents=True, exist_ok=True)
    options = "--no-deps", "--no-build-isolation", f"--config-settings=build-dir={objects}"
    with open(objects / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        output(sys.executable, "-m", "pip", "wheel", *options, ROOT, cwd=folder)
    (built,) = folder.glob("umiak-*.whl")
    return built


@pytest.fixture(scope="module")
def python(wheel):
    return environment(wheel.parent, wheel)


def test_the_wheel_is_under_five_megabytes(wheel):
    assert wheel.stat().st_size < 5_000_000


def test_the_wheel_has_its_types(wheel):
    assert {"umiak/py.typed", "umiak/_C.pyi"} <= set(zipfile.ZipFile(wheel).namelist())


def test_the_wheel_runs_a_paddle_script(python):
    assert python("-m", "umiak", "-c", TRAINS) == TRAINED


def test_installing_does_not_take_the_name_paddle(python):
    assert python("-c", FINDS_PADDLE) == "False\n"


def test_enable_holds_until_disable(python):
    python("-m", "umiak", "--enable")
    try:
        assert python("-c", TRAINS) == TRAINED
        assert python("-c", "import sys; print('umiak' in sys.modules)") == "False\n"
    finally:
        python("-m", "umiak", "--disable")
    assert python("-c", FINDS_PADDLE) == "False\n"


def test_children_inherit_the_alias_in_the_same_environment_only(python):
    def child(executable):
        code = f"import subprocess, sys; subprocess.run([{executable}, '-c', {FINDS_PADDLE!r}])"
        return python("-m", "umiak", "-c", code)

    assert child("sys.executable") == "True\n"
    assert child(repr(sys.executable)) == "False\n"


@pytest.mark.slow
def test_an_install_from_git_runs_a_paddle_script(tmp_path):
    python = environment(tmp_path, f"git+{ROOT.as_uri()}")
    assert python("-m", "umiak", "-c", TRAINS) == TRAINED


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="PaddleSeg needs NumPy 1")
def test_paddleseg_trains_resumes_evaluates_and_exports(wheel, tmp_path):
    needs = "numpy<2 opencv-python-headless<4.7 pyyaml filelock prettytable requests six"
    python = environment(
        tmp_path, f"{wheel}[mpi,vision]", *needs.split(), "scikit-learn", "scikit-image"
    )
    python("-m", "pip", "install", "--no-deps", "paddleseg==2.8.0")  # its OpenCV would need libGL
    for launcher in [], ["-m", "paddle.distributed.launch", "--nproc_per_node=2"]:
        (folder := tmp_path / f"run{len(launcher)}").mkdir()
        script = Path(__file__).with_name("segment_shapes.py")
        printed = python("-m", "umiak", "--era", "2.4", *launcher, script, folder)
        assert printed.count("Total Flops: 14775424") == 2
        assert "exported" in printed
