"""The C library as users get it: installed, and found by CMake or pkg-config."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/run_model.c"
CLIENT = f"""
cmake_minimum_required(VERSION 3.18)
project(client C)
find_package(umiak 0.1 REQUIRED)
add_executable(run_model "{EXAMPLE}")
target_link_libraries(run_model PRIVATE umiak::umiak)
"""

pytestmark = pytest.mark.slow


def output(*command, **variables):
    env = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    run = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def build(source, folder, *options):
    output("cmake", "-S", source, "-B", folder, *options)
    output("cmake", "--build", folder, "--parallel", str(os.cpu_count() or 1))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved, and whose build folder is gone."""
    folder = tmp_path_factory.mktemp("package")
    build(ROOT, folder / "build", "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_INSTALL_LIBDIR=lib")
    output("cmake", "--install", folder / "build", "--prefix", folder / "installed")
    shutil.rmtree(folder / "build")
    return (folder / "installed").rename(folder / "moved")


def test_cmake_finds_the_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CLIENT)
    build(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert output(tmp_path / "build/run_model").startswith("usage: run_model")


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_pkg_config_finds_the_package(prefix, tmp_path):
    flags = output(
        "pkg-config", "--cflags", "--libs", "umiak", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
    )
    output("cc", EXAMPLE, "-o", tmp_path / "run_model", *shlex.split(flags))
    usage = output(tmp_path / "run_model", LD_LIBRARY_PATH=prefix / "lib")
    assert usage.startswith("usage: run_model")
