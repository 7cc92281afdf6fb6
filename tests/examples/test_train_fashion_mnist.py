import gzip
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

SCRIPT = Path(__file__).parents[2] / "examples" / "train_fashion_mnist.py"
DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")


def train(*arguments):
    command = [sys.executable, "-m", "umiak", SCRIPT, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=1800, check=False)


def accuracy(run):
    assert run.returncode == 0, run.stderr
    return float(re.search(r"^test accuracy: ([\d.]+)%$", run.stdout, re.M)[1])


def write_stripes(folder, prefix, count):
    """Noisy images, in each of which the label says which rows are bright."""
    labels = np.arange(count, dtype=np.uint8) % 3
    images = np.random.default_rng(count).integers(0, 60, (count, 28, 28), np.uint8)
    for image, label in zip(images, labels):
        image[9 * label : 9 * label + 9] = 255
    for kind, array in (("images-idx3", images), ("labels-idx1", labels)):
        header = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape)
        (folder / f"{prefix}-{kind}-ubyte.gz").write_bytes(gzip.compress(header + array.tobytes()))


def test_learns_made_up_images(tmp_path):
    write_stripes(tmp_path, "train", 24)
    write_stripes(tmp_path, "t10k", 12)
    assert accuracy(train(tmp_path, "--epochs", "12")) == 100


def test_names_a_missing_file(tmp_path):
    run = train(tmp_path)
    assert run.returncode == 1
    assert "train-images-idx3-ubyte.gz" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.slow
@pytest.mark.skipif(not DEBIAN_FOLDER.is_dir(), reason="needs Debian's dataset-fashion-mnist")
def test_reaches_ninety_percent():
    assert accuracy(train(DEBIAN_FOLDER)) >= 90
