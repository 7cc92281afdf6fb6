"""The workloads in Paddle's API. Paddle and umiak both run this code, and supply the pooling."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import paddle
import paddle.nn.functional as F

from rows import MLP_RATE, TEXT_EPSILON, TEXT_RATE, TINY_LAYERS, Array

from . import PLAIN, Call, Workloads
from .operators import operator_workloads, unary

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


def workloads(ragged: Ragged) -> Workloads:
    tensor = paddle.to_tensor
    return {
        **operator_workloads(tensor),
        "tiny backward": {PLAIN: tiny_backward},
        "tanh": {PLAIN: unary(tensor, paddle.tanh)},
        "column sum": {PLAIN: unary(tensor, lambda x: x.sum(axis=0))},
        "softmax": {PLAIN: unary(tensor, F.softmax)},
        "transpose": {PLAIN: unary(tensor, lambda x: x.t().contiguous())},
        "diagonal fill": {PLAIN: diagonal_fill},
        "sequence pool": {PLAIN: partial(sequence_pool, ragged)},
        "text classifier step": {
            "dense": partial(text_step, ragged),
            "sparse": partial(text_step, ragged, sparse=True),
        },
        "MLP step": {PLAIN: mlp_step},
    }
