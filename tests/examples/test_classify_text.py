import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "examples" / "classify_text.py"


def classify(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "umiak", SCRIPT, *arguments],
        env={**os.environ, "PYTHONIOENCODING": "ascii"},  # the poorest of consoles
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def accuracy(run):
    assert run.returncode == 0, run.stderr
    return float(re.search(r"^held-out accuracy: (\d+\.\d)%$", run.stdout, re.M)[1])


def test_demo_names_languages():
    run = classify()
    assert accuracy(run) >= 85
    assert re.search(r"^throughput: [\d,]+ texts/s", run.stdout, re.M)
    assert re.search(r"instruction set: \S+, threads: \d+$", run.stdout, re.M)
    assert "100%" in run.stderr


def test_a_file_from_a_chinese_spreadsheet(tmp_path):
    verdicts = {"很好": "好评", "真棒": "好评", "太差": "差评", "糟糕": "差评"}
    phrases = itertools.product(
        ["这家", "那个", "昨天的", "新的", "他们的"], "饭菜茶酒汤", verdicts
    )
    rows = ["评论;类别", *(f"{''.join(words)};{verdicts[words[-1]]}" for words in phrases)]
    path = tmp_path / "reviews.csv"
    path.write_bytes("\r\n".join(rows).encode("gbk"))

    run = classify(path, "--encoding", "gbk", "--text", "评论", "--label", "类别")
    assert accuracy(run) == 100
    assert "2 labels, 90 texts to train on, 10 held out" in run.stdout


def test_a_bad_file_gets_one_line_and_no_traceback(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text,label\nfine,\n")
    run = classify(path)
    assert run.returncode == 1
    assert run.stderr.endswith(f"{path}: line 2 has no label; fill it in, or delete the row\n")
    assert "Traceback" not in run.stderr
