"""The tools that write the API reference and compare umiak's names with Paddle's."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PADDLE = os.environ.get("REAL_PADDLE") or ROOT / "build/peers/paddle/bin/python"


def test_every_public_name_has_a_docstring(tool):
    reference = tool("reference")
    bare = [
        f"{page}.{name}"
        for page in reference["PAGES"]
        for name, value in reference["members"](reference["namespace_of"](page)).items()
        if not reference["description"](value)
    ]
    assert bare == []


def test_the_reference_shows_a_call_as_it_is_written(tool):
    pages = tool("reference")["pages"]()
    assert "- **`tanh`**`(x, name=None, *, out=None)`: " in pages["paddle.md"]
    assert "- **`fill_`**`(value)`: " in pages["paddle.Tensor.md"]
    assert "- **`Conv2d`**: the same as `Conv2D`." in pages["paddle.nn.md"]
    assert not any(" at 0x" in text for text in pages.values())


def test_signatures_may_only_be_more_generous_than_paddles(tool):
    coverage = tool("coverage")

    def faults(ours):
        theirs = coverage["parameters"](lambda x, axis=0, *, out=None: None)
        return list(coverage["mismatches"](theirs, coverage["parameters"](ours)))

    assert faults(lambda x=None, axis=0, more=1, out=None: None) == []
    assert faults(lambda x, axis=1: None) == ["axis defaults to 1.0, not 0.0", "lacks out"]
    assert faults(lambda x, out=None, axis=0: None) == ["axis is not at position 1"]


@pytest.mark.slow
@pytest.mark.skipif(not Path(PADDLE).exists(), reason="real Paddle is not installed")
def test_signatures_agree_with_real_paddles(tool):
    coverage = tool("coverage")
    assert list(coverage["signature_report"](coverage["ask_paddle"](str(PADDLE))[1])) == []


def test_the_chart_is_drawn_from_the_tables_as_they_stand(tool):
    chart = tool("chart")
    assert chart["CHART"].read_text(encoding="utf-8") == chart["chart"]()
    table = "| Row | Ratio | Limit |\n| --- | --- | --- |\n| add \\* | {}x | |\n\n"
    assert chart["ratios"](table.format(0.9) + table.format(2)) == {"add": [0.9, 2]}
