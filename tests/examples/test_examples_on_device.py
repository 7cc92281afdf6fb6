"""The examples with --device: they learn as they do on the CPU, and nothing falls back to it."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import pytest
from test_tag_parts_of_speech import ambiguous_sentences, write

EXAMPLES = Path(__file__).parents[2] / "examples"

COUNTED = """
import sys
from umiak import _C, __main__
__main__.main(sys.argv[1:])
launches, _, _, fallbacks, op = _C.device_counts()
assert launches, "nothing was launched"
assert not fallbacks, f"{op} ran on the CPU"
"""


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=900)


def accuracy(device, script, *arguments):
    done = run("-c", COUNTED, EXAMPLES / script, *arguments, "--device", device)
    assert done.returncode == 0, done.stderr
    return float(re.search(r"^(?:held-out|test) accuracy: ([\d.]+)%", done.stdout, re.M)[1])


@pytest.mark.slow
def test_the_demo(device):
    pytest.importorskip("babel")
    assert accuracy(device, "classify_text.py", "--epochs", "1") >= 80


@pytest.mark.slow
def test_the_classifier_on_a_file(device, tmp_path):
    verdicts = {"tasty": "good", "fresh": "good", "burnt": "bad", "soggy": "bad"}
    phrases = itertools.product(
        ["my", "our", "the", "his", "her"], ["pie", "bun", "cod", "ham", "tea"], verdicts
    )
    rows = [f"{' '.join(words)},{verdicts[words[-1]]}" for words in phrases]
    path = tmp_path / "reviews.csv"
    path.write_text("\n".join(["text,label", *rows]))
    assert accuracy(device, "classify_text.py", path, "--epochs", "30") == 100


@pytest.mark.slow
def test_the_tagger(device, tmp_path):
    sentences = ambiguous_sentences()
    training, test = write(tmp_path / "a", sentences[8:]), write(tmp_path / "b", sentences[:8])
    arguments = training, test, "--dev", training, "--epochs", "40"
    assert accuracy(device, "tag_parts_of_speech.py", *arguments) == 100


@pytest.mark.parametrize("command", [["classify_text.py"], ["tag_parts_of_speech.py", "a", "b"]])
def test_an_absent_device_gets_one_line_and_no_traceback(command):
    done = run("-m", "umiak", EXAMPLES / command[0], *command[1:], "--device", "gpu:63")
    assert done.returncode == 2
    assert re.search(r"error: --device: .*gpu:63", done.stderr)
    assert "Traceback" not in done.stderr
