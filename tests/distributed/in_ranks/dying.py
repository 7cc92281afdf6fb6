"""`dying.py FOLDER [HOW]` trains to step 6, from the folder's checkpoint if there is one."""

import os
import signal
import sys
import time
from pathlib import Path

import paddle
import paddle.distributed as dist

folder, how = Path(sys.argv[1]), "".join(sys.argv[2:])
DEATHS = {
    "an exception": lambda: 1 / 0,
    "a signal": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "an exit": sys.exit,
    "too early": lambda: sys.exit(3),
}


def die_if(is_due):
    if is_due and dist.get_rank() == 1:
        (folder / "death").write_text(str(time.time()))
        DEATHS[how]()


die_if(how == "too early")
dist.init_parallel_env()
paddle.seed(0)
model = paddle.DataParallel(paddle.nn.Linear(3, 1))
adam = paddle.optimizer.Adam(0.1, parameters=model.parameters())
state = paddle.load(folder / "state") if (folder / "state").exists() else {"step": 0}
if state["step"]:
    model.set_state_dict(state["model"])
    adam.set_state_dict(state["adam"])
for step in range(state["step"], 6):
    die_if(how and step == 3)
    model(paddle.arange(3.0) * step + dist.get_rank()).square().backward()
    adam.step()
    adam.clear_grad()
    if dist.get_rank() == 0:
        state = {"step": step + 1, "model": model.state_dict(), "adam": adam.state_dict()}
        paddle.save(state, folder / "state")
    dist.barrier()
