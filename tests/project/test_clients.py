"""Libraries that were written for Paddle run unmodified, and give what they gave on it."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
CHECK = SHARED / "clients" / "check.py"
MODELS_CHECK = SHARED / "models" / "check.py"

# What jieba 0.42.1 gives on Paddle 1.8.5. Only the model has the tags in capitals.
TAGGED = [
    "明天上午/TIME 我们/r 从/p 青岛/LOC 坐船/v 去/v 大连/LOC",
    "这/r 条/q 小船/n 是/v 用/p 海豹皮/nz 和/c 浮木/n 做成/v 的/u",
    "清华大学/ORG 的/u 图书馆/n 在/p 2019年/TIME 收到/v 了/u 三千本/m 旧书/n",
    "雨/n",
]

JIEBA = """
import sys, jieba, jieba.posseg
jieba.enable_paddle()
for text in sys.argv[1:]:
    print(*jieba.posseg.cut(text, use_paddle=True))
    print(*jieba.cut(text, use_paddle=True))
"""


def run(*arguments):
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "umiak", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def test_jieba_segments_and_tags_in_paddle_mode():
    words = [[pair.rpartition("/")[0] for pair in line.split()] for line in TAGGED]
    lines = run("-c", JIEBA, *map("".join, words), " ")
    assert lines[0::2] == [*TAGGED, ""]
    assert [line.split() for line in lines[1::2]] == [*words, []]


@pytest.mark.skipif(not CHECK.exists(), reason="the clients' recordings are not there")
def test_jieba_gives_every_recorded_result():
    assert run(CHECK, "jieba")[-1] == "jieba: 78 of 78 match"


@pytest.mark.skipif(not CHECK.exists(), reason="the clients' recordings are not there")
@pytest.mark.parametrize(
    ("name", "package", "cases"),
    [("lac", "LAC", 123), ("lac-train", "LAC", 16), ("rapidocr", "rapidocr_paddle", 3)],
)
def test_a_client_gives_every_recorded_result(name, package, cases):
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")
    assert run(CHECK, name)[-1] == f"{name}: {cases} of {cases} match"


@pytest.mark.skipif(not MODELS_CHECK.exists(), reason="the recorded models are not there")
def test_models_of_every_era_give_paddles_outputs():
    assert run(MODELS_CHECK)[-1] == "models: 12 of 12 match"
