"""`python -m umiak` and the alias, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

import umiak

REPORT = "import paddle, sys; print(paddle.__name__, __name__, *sys.argv[1:])"


@pytest.fixture
def python(tmp_path):
    """Runs Python in a scratch folder. Gives its output, or its errors if it is meant to fail."""

    def call(*arguments, status=0, **variables):
        inherited = {k: v for k, v in os.environ.items() if k != "UMIAK_AS_PADDLE"}
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env={**inherited, **variables},
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == status, done.stderr
        return (done.stderr if status else done.stdout).strip()

    return call


@pytest.mark.parametrize("way", [["job.py"], ["-m", "job"], ["-c", REPORT], ["."]])
def test_each_way_to_run_passes_its_arguments(python, tmp_path, way):
    for name in ("job.py", "__main__.py"):
        (tmp_path / name).write_text(REPORT)
    assert python("-m", "umiak", *way, "--help", "-m") == "umiak __main__ --help -m"


def test_a_script_sees_what_python_would_show_it(python, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/job.py").write_text(
        textwrap.dedent("""
        import atexit, pickle, sys
        def typed(x: int): pass
        print(__file__, sys.argv, sys.path[0], typed.__annotations__)
        atexit.register(lambda: print(pickle.loads(pickle.dumps(typed)) is typed))
        """)
    )
    assert python("-m", "umiak", "app/job.py") == python("app/job.py")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-c", "raise SystemExit(7)"], 7, ""),
        (["-c", "1 / 0"], 1, "ZeroDivisionError"),
        (["-c", "import paddle.teleport"], 1, "umiak lacks 'paddle.teleport'"),
        (["-m", "absent"], 1, "No module named absent"),
        (["absent.py"], 2, "no file absent.py"),
        (["--absent"], 2, "no option --absent"),
        (["-m"], 2, "needs an argument"),
        ([], 2, "a script is needed"),
    ],
)
def test_exit_statuses(python, arguments, status, message):
    assert message in python("-m", "umiak", *arguments, status=status)


def test_the_version(python):
    assert umiak.version.umiak in python("-m", "umiak", "--version")


def test_the_alias_gives_umiaks_own_modules(python):
    code = """
        import importlib.util, sys, umiak
        umiak.install_as_paddle()
        print(importlib.util.find_spec("paddle").name, "paddle" in sys.modules)
        import paddle.nn.functional as functional
        from paddle.fluid import core
        print(functional is umiak.nn.functional, core is umiak.fluid.core, core.__spec__.name)
    """
    assert python("-c", textwrap.dedent(code)) == "paddle False\nTrue True umiak.fluid.core"


def test_children_inherit_the_alias(python, tmp_path):
    (tmp_path / "job.py").write_text(
        textwrap.dedent("""
        import multiprocessing, subprocess, sys
        import paddle
        def work():
            print(paddle.ones([2]).sum().item())
        if __name__ == "__main__":
            subprocess.run([sys.executable, "-c", "import paddle; print(paddle.__name__)"])
            child = multiprocessing.get_context("spawn").Process(target=work)
            child.start()
            child.join()
        """)
    )
    assert python("-m", "umiak", "job.py") == "umiak\n2.0"


def test_a_real_paddle_is_shadowed_only_on_request(python, tmp_path):
    (tmp_path / "paddle.py").touch()
    code = "import umiak, paddle; print(paddle.__name__)"
    assert python("-c", code, UMIAK_AS_PADDLE="another environment") == "paddle"
    assert python("-m", "umiak", "-c", code) == "umiak"
    assert "imported already" in python("-c", f"{code}; umiak.install_as_paddle()", status=1)


def test_import_leaves_the_heavy_submodules_for_later(python):
    loaded = python("-c", "import sys, umiak; print(*sys.modules)").split()
    assert {"umiak.nn", "umiak.static", "umiak.optimizer", "umiak.fluid"}.isdisjoint(loaded)
