"""The check of the folder order."""

import runpy
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
violations = runpy.run_path(str(ROOT / "tools/check_layers.py"))["violations"]


def test_the_source_keeps_the_order():
    assert list(violations(ROOT)) == []


def test_an_include_that_points_down_is_reported(tmp_path):
    sources = {
        "src/core/a.c": '#include "base/error.h"\n#include "umiak/op.h"\n#include "ops/ops.h"\n',
        "src/misc/b.c": "",
        "include/umiak/c.h": '#include "base/error.h"\n',
    }
    for name, text in sources.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert list(violations(tmp_path)) == [
        "include/umiak/c.h:1: umiak may not include base/error.h",
        "src/core/a.c:3: core may not include ops/ops.h",
        "src/misc/b.c: its folder has no place in the order",
    ]
