"""Training beside real Paddle: the same losses from the same weights, and checkpoints both ways.

REAL_PADDLE names a Python that has Paddle. Without it, the one that `make bench` installs serves.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PADDLE = os.environ.get("REAL_PADDLE") or HERE.parents[1] / "build/peers/paddle/bin/python"
COMMANDS = {"paddle": [PADDLE], "umiak": [sys.executable, "-m", "umiak"]}
NETWORKS = pytest.mark.parametrize("network", ["mlp", "cnn", "lstm", "transformer"])
needs_paddle = pytest.mark.skipif(not Path(PADDLE).exists(), reason="real Paddle is not installed")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Trains in a framework, perhaps from a step of another run. Each run is made once."""
    folders = {}

    def folder_of(framework, step=None, *source):
        key = (framework, step, *source)
        if key not in folders:
            folders[key] = tmp_path_factory.mktemp(framework)
            start = [folder_of(*source), str(step)] if source else []
            script = [HERE / "parity_training.py", folders[key], *start]
            subprocess.run([*COMMANDS[framework], *script], check=True, timeout=300)
        return folders[key]

    def losses(*key):
        found = json.loads((folder_of(*key) / "losses.json").read_text())
        assert found.pop("umiak") == (key[0] == "umiak")
        return found

    return losses


@NETWORKS
def test_a_resumed_run_continues_bit_for_bit(run, network):
    whole = run("umiak")[network]
    assert whole[19] < whole[3]
    assert run("umiak", 10, "umiak")[network] == whole[10:]


@needs_paddle
@NETWORKS
def test_losses_agree_from_the_same_weights(run, network):
    assert run("umiak", 0, "paddle")[network] == pytest.approx(run("paddle")[network], 2e-4)


@needs_paddle
@NETWORKS
@pytest.mark.parametrize(("writer", "reader"), [("paddle", "umiak"), ("umiak", "paddle")])
def test_each_resumes_the_others_checkpoint(run, network, writer, reader):
    assert run(reader, 10, writer)[network] == pytest.approx(run(writer)[network][10:], 2e-4)
