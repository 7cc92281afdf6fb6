"""`paddle.vision.ops` beside real Paddle, where there is one."""

import subprocess

import numpy as np
from test_parity import COMMANDS, HERE, needs_paddle


@needs_paddle
def test_results_and_gradients_agree(tmp_path):
    for name, command in COMMANDS.items():
        script = [HERE / "parity_detection.py", tmp_path / name]
        subprocess.run([*command, *script], check=True, timeout=300)
    with np.load(tmp_path / "paddle.npz") as theirs, np.load(tmp_path / "umiak.npz") as ours:
        assert list(ours) == list(theirs)
        for key, expected in theirs.items():
            assert (ours[key].dtype, ours[key].shape) == (expected.dtype, expected.shape), key
            np.testing.assert_allclose(ours[key], expected, 1e-4, 1e-4, err_msg=key)
