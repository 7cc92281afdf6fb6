"""The layers of `fluid.dygraph`: their state, results and gradients."""

import numpy as np
from paddle import fluid
from paddle.fluid import dygraph, layers
from paddle.fluid.dygraph import nn, to_variable
from record import drawn


def real(*shape):
    x = to_variable(drawn("input", *shape))
    x.stop_gradient = False
    return x


def ids(*values):
    return to_variable(np.array(values, "int64"))


def redrawn(layer):
    for key, parameter in layer.state_dict().items():
        if not parameter.stop_gradient:
            parameter.set_value(drawn(key, *parameter.shape))
    return layer


def checked(layer, *inputs):
    state = layer.state_dict()
    names = " ".join(f"{key}:{p.name}{list(p.shape)}" for key, p in state.items())
    y = redrawn(layer)(*inputs)
    layers.reduce_sum(layers.sin(y + 1)).backward()
    learned = [x for x in (*inputs, *state.values()) if not x.stop_gradient]
    return names, y, [x.gradient() for x in learned]


def case_convolutions():
    with dygraph.guard():
        return [
            checked(nn.Conv2D(4, 6, [3, 2], 2, 1, groups=2, act="relu"), real(2, 4, 5, 6)),
            checked(nn.Conv2D(2, 2, 2, dilation=2, bias_attr=False), real(1, 2, 5, 4)),
            checked(nn.Conv3D(2, 3, 2, padding=1), real(1, 2, 3, 2, 3)),
            checked(nn.Conv2DTranspose(2, 3, 3, [6, 7], 1, 2, act="tanh"), real(1, 2, 3, 4)),
            checked(nn.Conv3DTranspose(2, 2, 2, 1, 2, bias_attr="shift"), real(1, 2, 3, 2, 3)),
            checked(nn.Pool2D(3, "avg", 2, 1, ceil_mode=True), real(1, 2, 6, 5)),
            checked(nn.Pool2D(global_pooling=True), real(2, 2, 3, 3)),
        ]


def case_dense():
    with dygraph.guard():
        noise = nn.NCE(2, 3, bias_attr=True, num_neg_samples=2, sampler="log_uniform")
        return [
            checked(nn.Linear(3, 2, act="sigmoid"), real(2, 4, 3)),
            checked(nn.Embedding([5, 2], padding_idx=-1), ids([1], [4], [1])),
            checked(nn.BilinearTensorProduct(3, 2, 4, act="tanh"), real(2, 3), real(2, 2)),
            checked(noise, real(2, 3), ids([1], [0])),
        ]


def case_norms():
    with dygraph.guard():
        starts = [nn.PRelu("all").weight, nn.InstanceNorm(2).scale, *nn.BatchNorm(2).parameters()]
        return [
            starts,
            checked(nn.BatchNorm(3, "relu"), real(2, 3, 2, 2)),
            checked(nn.InstanceNorm(3), real(2, 3, 2, 2)),
            checked(nn.LayerNorm([3, 2], act="tanh"), real(2, 3, 2)),
            checked(nn.LayerNorm(4, scale=False), real(2, 4)),
            checked(nn.GroupNorm(4, 2), real(2, 4, 2, 2))[:2],  # 1.8.5's gradient is wrong
            checked(nn.GroupNorm(4, 2, 1e-3, "scale", "shift"), real(2, 4, 2, 2)),
            checked(nn.PRelu("channel", 3), real(2, 3, 2, 2)),
            checked(nn.PRelu("element", input_shape=[2, 3, 2]), real(2, 3, 2)),
            nn.SpectralNorm([2, 3, 2], 1, 100)(weight=real(2, 3, 2)),
        ]


def case_losses():
    with dygraph.guard():
        target, weight = to_variable(drawn("t", 3, 2) + 0.5), to_variable(drawn("w", 2) + 1)
        chances = to_variable(drawn("p", 3, 2) + 0.5)
        return [
            [
                checked(nn.MSELoss(reduction), real(3, 2), target),
                checked(nn.L1Loss(reduction), real(3, 2), target),
                checked(nn.NLLLoss(weight, reduction), real(3, 2), ids(1, -100, 0)),
                nn.BCELoss(weight, reduction)(chances, target),
            ]
            for reduction in ("mean", "sum", "none")
        ]


class Classifier(dygraph.Layer):
    def __init__(self, rate):
        super().__init__()
        self.conv, self.norm = nn.Conv2D(1, 4, 3, bias_attr=False), nn.BatchNorm(4, "relu")
        self.pool, self.drop = nn.Pool2D(2, pool_stride=2), nn.Dropout(rate)
        self.linear, self.rate = nn.Linear(36, 3, act="softmax"), rate

    def forward(self, x):
        x = self.drop(self.pool(self.norm(self.conv(x))))
        return self.linear(layers.dropout(layers.reshape(x, [-1, 36]), self.rate))


def case_cnn():
    with dygraph.guard():
        model, images = redrawn(Classifier(0.0)), to_variable(drawn("images", 4, 1, 8, 8))
        optimizer = fluid.optimizer.Adam(0.01, parameter_list=model.parameters())
        label, found = ids([0], [2], [1], [2]), []
        for _ in range(5):
            chances = model(images)
            loss = layers.mean(layers.cross_entropy(chances, label))
            loss.backward()
            optimizer.minimize(loss)
            model.clear_gradients()
            found += [loss.numpy(), layers.accuracy(chances, label).numpy()]
        model.eval()
        return found, model(images)


def case_eval_stops_both_dropouts():
    with dygraph.guard():
        model = redrawn(Classifier(0.25))
        model.eval()
        return model(real(2, 1, 8, 8)), model.forward(real(1, 1, 8, 8))
