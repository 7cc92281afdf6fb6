"""The workloads in Paddle's API. Paddle and umiak both run this code, and supply the pooling."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import paddle
import paddle.nn.functional as F

from inputs import Array
from networks import HEADS, HIDDEN, RATE, WIDTH, Block
from rows import MLP_RATE, TEXT_EPSILON, TEXT_RATE, TINY_LAYERS

from . import PLAIN, Call, Workloads
from .operators import cast_matmul, operator_workloads, unary

# Given rows and sequence lengths: the batch as a tensor, and the function that averages it.
Ragged = Callable[[Array, Array], tuple[Any, Callable[[Any], Any]]]


def tiny_backward(x: Array, scale: Array, shift: Array) -> Call:
    leaf = paddle.to_tensor(x, stop_gradient=False)
    factor, term = paddle.to_tensor(scale), paddle.to_tensor(shift)

    def call() -> Any:
        leaf.clear_gradient(False)
        y = leaf
        for _ in range(TINY_LAYERS):
            y = y * factor + term
        y.sum().backward()
        return y, leaf.grad

    return call


def diagonal_fill(x: Array, fill: Array) -> Call:
    leaf, values = paddle.to_tensor(x, stop_gradient=False), paddle.to_tensor(fill)

    def call() -> Any:
        leaf.clear_gradient(False)
        y = leaf * 2.0
        y.fill_diagonal_tensor_(values, offset=0, dim1=1, dim2=2)
        total = y.sum()
        total.backward()
        return total, leaf.grad

    return call


def sequence_pool_forward(ragged: Ragged, x: Array, lengths: Array) -> Call:
    batch, average = ragged(x, lengths)
    return lambda: average(batch)


def sequence_pool(ragged: Ragged, x: Array, lengths: Array, upstream: Array) -> Call:
    leaf, average = ragged(x, lengths)
    leaf.stop_gradient = False
    gradient = paddle.to_tensor(upstream)

    def call() -> Any:
        leaf.clear_gradient(False)
        pooled = average(leaf)
        pooled.backward(gradient)
        return pooled, leaf.grad

    return call


def linear(weight: Array, bias: Array) -> Any:
    layer = paddle.nn.Linear(*weight.shape)
    layer.weight.set_value(weight)
    layer.bias.set_value(bias)
    return layer


def training_step(logits: Call, labels: Array, optimizer: Any) -> Call:
    targets = paddle.to_tensor(labels)

    def call() -> Any:
        loss = F.cross_entropy(logits(), targets)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad(set_to_zero=False)
        return loss

    return call


def text_step(
    ragged: Ragged,
    tokens: Array,
    lengths: Array,
    labels: Array,
    table: Array,
    head: tuple[Array, Array],
    sparse: bool = False,
    **adam: bool,
) -> Call:
    batch, average = ragged(tokens, lengths)
    embedding, output = paddle.nn.Embedding(*table.shape, sparse=sparse), linear(*head)
    embedding.weight.set_value(table)
    parameters = [*embedding.parameters(), *output.parameters()]
    optimizer = paddle.optimizer.Adam(
        TEXT_RATE, epsilon=TEXT_EPSILON, parameters=parameters, lazy_mode=sparse, **adam
    )
    return training_step(lambda: output(average(embedding(batch))), labels, optimizer)


def mlp_step(x: Array, labels: Array, layers: list[tuple[Array, Array]], **adam: bool) -> Call:
    batch = paddle.to_tensor(x)
    first, second, third = (linear(*layer) for layer in layers)
    model = paddle.nn.Sequential(first, paddle.nn.ReLU(), second, paddle.nn.ReLU(), third)
    optimizer = paddle.optimizer.Adam(MLP_RATE, parameters=model.parameters(), **adam)
    return training_step(lambda: model(batch), labels, optimizer)


def network_step(
    body: Any,
    features: Callable[[Any], Any],
    x: Any,
    labels: Array,
    head: tuple[Array, Array],
    **options: Any,
) -> Call:
    """`options` go to the body with the batch."""
    batch, output = paddle.to_tensor(x), linear(*head)
    optimizer = paddle.optimizer.Adam(RATE, parameters=[*body.parameters(), *output.parameters()])
    return training_step(lambda: output(features(body(batch, **options))), labels, optimizer)


def cnn_step(blocks: list[tuple[Block, Array]], averages: bool, **batch: Any) -> Call:
    nn, layers = paddle.nn, []
    for (channels, kernel, stride, groups, pools), weight in blocks:
        conv = nn.Conv2D(
            weight.shape[1] * groups,
            channels,
            kernel,
            stride,
            kernel // 2,
            1,
            groups,
            bias_attr=False,
        )
        conv.weight.set_value(weight)
        layers += [conv, nn.BatchNorm2D(channels), nn.ReLU(), *[nn.MaxPool2D(2)] * pools]
    body = nn.Sequential(*layers, *[nn.AdaptiveAvgPool2D(1)] * averages)
    return network_step(body, lambda y: y.flatten(1), **batch)


def recurrent(kind: Any, weights: list[Array], direction: str = "forward") -> Any:
    body = kind(weights[0].shape[1], weights[1].shape[1], direction=direction)
    for parameter, value in zip(body.parameters(), weights):
        parameter.set_value(value)
    return body


def lstm_step(weights: list[Array], **batch: Any) -> Call:
    body = recurrent(paddle.nn.LSTM, weights)
    return network_step(body, lambda results: results[0].mean(1), **batch)


def gru_step(average: Callable[[Any], Any], weights: list[Array], **batch: Any) -> Call:
    body = recurrent(paddle.nn.GRU, weights, "bidirect")
    return network_step(body, lambda results: average(results[0]), **batch)


def encoder_step(
    average: Callable[[Any], Any],
    attention: list[tuple[Array, Array]],
    feed_forward: list[tuple[Array, Array]],
    **batch: Any,
) -> Call:
    body = paddle.nn.TransformerEncoderLayer(WIDTH, HEADS, HIDDEN, dropout=0.0)
    heads = body.self_attn
    layers = heads.q_proj, heads.k_proj, heads.v_proj, heads.out_proj, body.linear1, body.linear2
    for layer, (weight, bias) in zip(layers, attention + feed_forward):
        layer.weight.set_value(weight)
        layer.bias.set_value(bias)
    return network_step(body, average, **batch)


def workloads(ragged: Ragged) -> Workloads:
    tensor = paddle.to_tensor
    return {
        **operator_workloads(tensor),
        "tiny backward": {PLAIN: tiny_backward},
        "copy": {PLAIN: unary(tensor, paddle.clone)},
        "total": {PLAIN: unary(tensor, paddle.sum)},
        "row sum": {PLAIN: unary(tensor, lambda x: x.sum(axis=1))},
        "bfloat16 matmul": {PLAIN: cast_matmul(tensor, lambda x: x.astype("bfloat16"))},
        "tanh": {PLAIN: unary(tensor, paddle.tanh)},
        "column sum": {PLAIN: unary(tensor, lambda x: x.sum(axis=0))},
        "softmax": {PLAIN: unary(tensor, F.softmax)},
        "transpose": {PLAIN: unary(tensor, lambda x: x.t().contiguous())},
        "diagonal fill": {PLAIN: diagonal_fill},
        "sequence pool forward": {PLAIN: partial(sequence_pool_forward, ragged)},
        "sequence pool": {PLAIN: partial(sequence_pool, ragged)},
        "text classifier step": {
            "dense": partial(text_step, ragged),
            "sparse": partial(text_step, ragged, sparse=True),
        },
        "MLP step": {PLAIN: mlp_step},
        "CNN step": {PLAIN: cnn_step},
        "mobile CNN step": {PLAIN: cnn_step},
        "LSTM step": {PLAIN: lstm_step},
        "Transformer step": {PLAIN: partial(encoder_step, lambda y: y.mean(1))},
    }
