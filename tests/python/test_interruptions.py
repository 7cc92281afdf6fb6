"""Ctrl-C stops a long run promptly, whatever is running, and the process can go on."""

import signal
import subprocess
import sys
import time

import pytest

SETUP = """
import paddle, numpy as np, sys
from paddle import nn, static
x = paddle.randn([700, 700]) / 26
def chain(x, steps=4000):
    for _ in range(steps):
        x = x @ x.t().tanh()
    return x
"""
# Each defines `run`, which takes far longer than the test waits.
RUNS = {
    "eager ops": "run = lambda: chain(x)",
    "a program": """
with paddle.fluid.program_guard(main := static.Program()):
    y = chain(static.data("x", x.shape))
run = lambda: static.Executor().run(main, {"x": x}, y)
""",
    "a backward pass": """
y = small = paddle.ones([1, 1])
small.stop_gradient = False
for _ in range(3000):
    y = y.expand([4000, 4000])[:1, :1]
run = y.backward
""",
    "a predictor": """
net = nn.Sequential(*[nn.Conv2D(1, 1, 31, padding=15)] * 600)
paddle.jit.save(net, sys.argv[1] + "/m", [static.InputSpec([1, 1, 700, 700])])
predictor = paddle.inference.create_predictor(paddle.inference.Config(sys.argv[1], "m"))
run = lambda: predictor.run([x[None, None]])
""",
}
INTERRUPTED = """
try:
    print("running", flush=True)
    run()
except KeyboardInterrupt:
    print(int((paddle.ones([300, 300]) @ paddle.ones([300, 1])).mean()), flush=True)
"""


@pytest.mark.parametrize("name", RUNS)
def test_ctrl_c(name, tmp_path):
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-m", "umiak", "-c", handler + SETUP + RUNS[name] + INTERRUPTED]
    with subprocess.Popen([*command, tmp_path], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "running\n"
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=3)[0] == "300\n"
        finally:
            process.kill()
