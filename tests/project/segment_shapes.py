"""Has PaddleSeg learn to find the discs and squares that this draws: `segment_shapes.py FOLDER`.

It trains, resumes, evaluates and exports, with what PaddleSeg's own tools call.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import paddle
from paddleseg import core, datasets, models, transforms
from paddleseg.deploy.export import WrappedModel

FOLDER, SIDE = Path(sys.argv[1]), 64
IS_FIRST = paddle.distributed.get_rank() == 0


def draw(name, count, seed):
    random, lines = np.random.RandomState(seed), []
    folder = FOLDER / f"{name}{paddle.distributed.get_rank()}"
    folder.mkdir()
    for i in range(count):
        image = random.randint(0, 80, (SIDE, SIDE, 3)).astype("uint8")
        label = np.zeros((SIDE, SIDE), "uint8")
        x, y, left, top = random.randint(12, 44, 4).tolist()
        for canvas, disc, square in (image, (40, 40, 230), (230, 160, 40)), (label, 1, 2):
            cv2.circle(canvas, (x, y), 14, disc, -1)
            cv2.rectangle(canvas, (left - 10, top - 10), (left + 12, top + 12), square, -1)
        cv2.imwrite(str(folder / f"{i}.png"), image)
        cv2.imwrite(str(folder / f"{i}_label.png"), label)
        lines.append(f"{i}.png {i}_label.png\n")
    (folder / "list").write_text("".join(lines))
    steps = [transforms.RandomHorizontalFlip()] * (name == "train") + [transforms.Normalize()]
    listed = {f"{name}_path": str(folder / "list")}
    return datasets.Dataset(name, str(folder), steps, num_classes=3, **listed)


def train(iters, resume_model=None):
    with paddle.utils.unique_name.guard():  # as in a new process
        model = models.FastSCNN(3, enable_auxiliary_loss=False)
        rate = paddle.optimizer.lr.PolynomialDecay(0.05, 60, 0, 0.9)
        optimizer = paddle.optimizer.Momentum(
            rate, parameters=model.parameters(), weight_decay=4e-5
        )
    losses = {"types": [models.CrossEntropyLoss()], "coef": [1]}
    core.train(model, TRAIN, VAL, optimizer, str(FOLDER), iters, 4, resume_model, 30, losses=losses)
    assert rate.last_epoch == iters
    return model


paddle.seed(0)
TRAIN, VAL = draw("train", 64, 0), draw("val", 8, 1)
train(30)
paddle.distributed.barrier()
model = train(60, str(FOLDER / "iter_30"))
mean_iou, *_ = core.evaluate(model, VAL)
assert mean_iou > 0.7, mean_iou
if IS_FIRST:
    exported = WrappedModel(model, "argmax")
    exported.eval()
    spec = paddle.static.InputSpec([None, 3, None, None], "float32")
    paddle.jit.save(paddle.jit.to_static(exported, input_spec=[spec]), str(FOLDER / "model"))
    files = (str(FOLDER / f"model.{suffix}") for suffix in ("pdmodel", "pdiparams"))
    predictor = paddle.inference.create_predictor(paddle.inference.Config(*files))
    image = paddle.to_tensor(VAL[0]["img"][None])
    assert (predictor.run([image])[0] == exported(image)[0]).numpy().mean() > 0.999
    print("exported", mean_iou)
