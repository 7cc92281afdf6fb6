"""The snippets that users will paste, and the links that they will follow."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from umiak import _C

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def snippets(language, pages=PAGES):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in pages
        for number, code in enumerate(
            re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))
        )
    ]


def output(*command, cwd):
    run = subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.mark.parametrize("code", snippets("python"))
def test_snippet_runs_and_its_assertions_hold(code, tmp_path):
    assert "assert " in code
    (tmp_path / "train.py").write_text(code, encoding="utf-8")
    ranks = ["-m", "umiak.distributed.launch", "--nproc_per_node=2"] * ("init_parallel_env" in code)
    output(sys.executable, "-m", "umiak", *ranks, "train.py", cwd=tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="it links with the extension")
@pytest.mark.parametrize("code", snippets("c", [ROOT / "docs/c-api.md"]))
def test_c_snippet_runs_and_prints_what_it_says(code, tmp_path):
    includes = "#include <stdio.h>\n#include <umiak/umiak.h>\n"
    (tmp_path / "snippet.c").write_text(f"{includes}void snippet(void) {{\n{code}}}")
    build = "-Wall", "-Werror", "-shared", "-fPIC", f"-I{ROOT}/include", "snippet.c", _C.__file__
    output(*shlex.split(os.environ.get("CC", "cc")), *build, "-o", "snippet.so", cwd=tmp_path)
    printed = output(
        sys.executable, "-c", "import ctypes; ctypes.CDLL('./snippet.so').snippet()", cwd=tmp_path
    )
    assert printed.splitlines() == re.findall(r"(?:puts|printf)\(.*/\* (.*) \*/", code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"(?m)(?:^|`)make ([\w-]+)", text)) <= set(targets)
