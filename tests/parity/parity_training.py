"""Trains four networks on whatever `import paddle` gives: `parity_training.py OUT [START STEP]`.

Each starts from its checkpoint for that step in the folder START, or afresh. OUT gets checkpoints
for steps 0 and 10, and the losses up to step 20.
"""

import json
import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn, optimizer

STEPS, CLASSES = 20, 5


class OverTime(nn.Layer):
    def __init__(self, body, width):
        super().__init__()
        self.embedding = nn.Embedding(30, 12)
        self.body, self.head = body, nn.Linear(width, CLASSES)

    def forward(self, ids):
        states = self.body(self.embedding(ids))
        return self.head((states[0] if isinstance(states, tuple) else states).mean(1))


def mlp():
    net = nn.Sequential(nn.Linear(9, 20), nn.GELU(), nn.LayerNorm(20), nn.Linear(20, CLASSES))
    rate = optimizer.lr.LinearWarmup(optimizer.lr.CosineAnnealingDecay(0.02, 15), 4, 0.001, 0.02)
    return net, optimizer.Adam(rate, parameters=net.parameters()), (9,)


def cnn():
    net = nn.Sequential(
        *(nn.Conv2D(3, 10, 3, padding=1), nn.BatchNorm2D(10), nn.ReLU(), nn.MaxPool2D(2)),
        *(nn.Conv2D(10, 10, 3, stride=2, groups=10), nn.BatchNorm2D(10), nn.Hardswish()),
        *(nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(10, CLASSES)),
    )
    rate = optimizer.lr.StepDecay(0.05, 6, 0.5)
    return (
        net,
        optimizer.Momentum(rate, parameters=net.parameters(), weight_decay=1e-3),
        (3, 14, 12),
    )


def lstm():
    net = OverTime(nn.LSTM(12, 9, num_layers=2, direction="bidirect"), 18)
    clip = nn.ClipGradByGlobalNorm(0.1)
    return net, optimizer.Adam(0.01, parameters=net.parameters(), grad_clip=clip), (7,)


def transformer():
    net = OverTime(nn.TransformerEncoder(nn.TransformerEncoderLayer(12, 3, 20, 0.0), 2), 12)
    rate = optimizer.lr.NoamDecay(12, 5, 0.05)
    return net, optimizer.AdamW(rate, parameters=net.parameters(), weight_decay=0.1), (7,)


def batch(net, shape, step):
    rng = np.random.RandomState(step % 4)
    x = rng.randint(0, 30, (16, *shape))
    x = x if isinstance(net, OverTime) else rng.normal(size=x.shape).astype("float32")
    return paddle.to_tensor(x), paddle.to_tensor(rng.randint(0, CLASSES, 16))


def train(make, out, start, first_step):
    with paddle.utils.unique_name.guard():
        net, updater, shape = make()
        states = {"pdparams": net, "pdopt": updater}
        for suffix, owner in states.items() if start else ():
            owner.set_state_dict(paddle.load(f"{start}/{make.__name__}.{first_step}.{suffix}"))
        losses = []
        for step in range(first_step, STEPS):
            for suffix, owner in states.items() if step % 10 == 0 else ():
                paddle.save(owner.state_dict(), f"{out}/{make.__name__}.{step}.{suffix}")
            x, labels = batch(net, shape, step)
            loss = nn.functional.cross_entropy(net(x), labels)
            loss.backward()
            updater.step()
            updater.clear_grad()
            if isinstance(updater._learning_rate, optimizer.lr.LRScheduler):
                updater._learning_rate.step()
            losses.append(float(loss))
    net.eval()  # so that the last loss shows batch norm's running statistics
    return [*losses, float(nn.functional.cross_entropy(net(x), labels))]


def main(out, start=None, first_step=0):
    paddle.seed(1)
    losses = {
        m.__name__: train(m, out, start, int(first_step)) for m in (mlp, cnn, lstm, transformer)
    }
    Path(out, "losses.json").write_text(json.dumps({**losses, "umiak": "umiak" in sys.modules}))


if __name__ == "__main__":
    main(*sys.argv[1:])
