import pytest

from report import Report, Result, Table, markdown, milliseconds

SECONDS = {"umiak": {"": 0.002}, "paddle": {"": 0.010}, "torch": {"slow": 0.02, "fast": 0.003}}


def test_ratio_is_the_fastest_variant_of_the_fastest_peer_over_umiak():
    assert Result("row", "work", SECONDS).ratio() == pytest.approx(1.5)


def test_ratio_is_below_one_when_a_peer_wins():
    assert Result("row", "work", {"umiak": {"": 4.0}, "numpy": {"": 1.0}}).ratio() == 0.25


@pytest.mark.parametrize("framework", ["umiak", "torch"])
def test_ratio_needs_both_sides(framework):
    assert Result("row", "work", {framework: SECONDS[framework]}).ratio() is None


@pytest.mark.parametrize(
    ("seconds", "text"), [(5e-8, "0.0000500"), (0.009999, "10.0"), (0.181, "181"), (1.5, "1500")]
)
def test_milliseconds(seconds, text):
    assert milliseconds(seconds) == text


def test_markdown():
    report = Report(
        "A CPU",
        {"umiak": "umiak 1", "paddle": "Paddle 3", "torch": "PyTorch 2", "numpy": "NumPy 2"},
        [Table(2, 90e9, 25e9, [Result("large add", "work", SECONDS, limit_seconds=0.001)])],
        {"umiak": 0.06, "numpy": 0.05},
    )
    lines = markdown(report).splitlines()
    assert lines[0] == "A CPU; umiak 1; Paddle 3; PyTorch 2; NumPy 2."
    assert lines[2] == "2 threads: peak 90 GFLOP/s in float32, 25 GB/s from memory."
    assert lines[4] == "| Row | Work | umiak | Paddle | PyTorch | NumPy | Ratio | Limit | Share |"
    assert (
        lines[6] == "| large add \\* | work | 2.00 | 10.0 | 3.00 (fast) |  | 1.50x | 1.00 | 50% |"
    )
    assert "default allocator" in lines[-3]
    assert lines[-1].endswith("umiak 60.0 ms, NumPy 50.0 ms. umiak takes 1.20 times NumPy's.")
