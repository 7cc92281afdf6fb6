"""PyTorch, with each of its ways to handle ragged sequences."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from inputs import Array, averaging, padded
from networks import HEADS, HIDDEN, RATE, WIDTH, Block
from rows import MLP_RATE, TEXT_EPSILON, TEXT_RATE, TINY_LAYERS

from . import PLAIN, Call, Device, Workloads
from .operators import cast_matmul, operator_workloads, unary

Function = Callable[[Any], Any]


def describe() -> str:
    return f"PyTorch {torch.__version__}"


def set_threads(count: int) -> None:
    torch.set_num_threads(count)


def use_device(kind: str) -> Device | None:
    if kind == "opencl":  # which PyTorch lacks
        return Device()
    if not torch.cuda.is_available():
        return None
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    # A default device slows every call, so it holds only while a variant is set up.
    event, placing = partial(torch.cuda.Event, enable_timing=True), partial(torch.device, "cuda")
    return Device(torch.cuda.get_device_name(), event, placing)


def to_numpy(x: Any) -> Array:
    return np.asarray((x.float() if x.dtype == torch.bfloat16 else x).detach().cpu().numpy())


def tiny_backward(x: Array, scale: Array, shift: Array) -> Call:
    leaf = torch.tensor(x, requires_grad=True)
    factor, term = torch.tensor(scale), torch.tensor(shift)

    def call() -> Any:
        leaf.grad = None
        y = leaf
        for _ in range(TINY_LAYERS):
            y = y * factor + term
        y.sum().backward()
        return y, leaf.grad

    return call


def diagonal_fill(x: Array, fill: Array) -> Call:
    leaf, values = torch.tensor(x, requires_grad=True), torch.tensor(fill)

    def call() -> Any:
        leaf.grad = None
        y = leaf * 2.0
        y.diagonal(0, 1, 2).copy_(values)
        total = y.sum()
        total.backward()
        return total, leaf.grad

    return call


def embedding_bag(lengths: Array, tokens: Array | None = None, sparse: bool = False) -> Function:
    indices = torch.tensor(np.arange(lengths.sum()) if tokens is None else tokens)
    starts = torch.tensor(np.cumsum(lengths) - lengths)
    return lambda x: F.embedding_bag(indices, x, starts, mode="mean", sparse=sparse)


def segment_reduce(lengths: Array) -> Function:
    counts = torch.tensor(lengths)
    return lambda x: torch.segment_reduce(x, "mean", lengths=counts, unsafe=True)


def index_add(lengths: Array) -> Function:
    segments = torch.tensor(np.repeat(np.arange(len(lengths)), lengths))
    counts = torch.tensor(lengths[:, None], dtype=torch.float32)
    return lambda x: x.new_zeros(len(lengths), x.shape[1]).index_add_(0, segments, x) / counts


def sequence_pool_forward(pooling: Callable[[Array], Function], x: Array, lengths: Array) -> Call:
    return partial(pooling(lengths), torch.tensor(x))


def sequence_pool(
    pooling: Callable[[Array], Function], x: Array, lengths: Array, upstream: Array
) -> Call:
    leaf, gradient = torch.tensor(x, requires_grad=True), torch.tensor(upstream)
    average = pooling(lengths)

    def call() -> Any:
        leaf.grad = None
        pooled = average(leaf)
        pooled.backward(gradient)
        return pooled, leaf.grad

    return call


def linear(weight: Array, bias: Array) -> Any:
    layer = torch.nn.Linear(*weight.shape)
    layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
    return layer


def training_step(logits: Call, labels: Array, *optimizers: Any) -> Call:
    targets = torch.tensor(labels)

    def call() -> Any:
        loss = F.cross_entropy(logits(), targets)
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        return loss

    return call


def lookup_then(pooling: Callable[[Array], Function]) -> Callable[[Array, Array], Function]:
    def encoder(lengths: Array, tokens: Array) -> Function:
        average, indices = pooling(lengths), torch.tensor(tokens)
        return lambda table: average(F.embedding(indices, table))

    return encoder


def text_step(
    encoder: Callable[[Array, Array], Function],
    tokens: Array,
    lengths: Array,
    labels: Array,
    table: Array,
    head: tuple[Array, Array],
    sparse: bool = False,
) -> Call:
    encode, output = encoder(lengths, tokens), linear(*head)
    weight = torch.tensor(table, requires_grad=True)
    dense = [*output.parameters()] if sparse else [weight, *output.parameters()]
    optimizers = [torch.optim.Adam(dense, TEXT_RATE, eps=TEXT_EPSILON, fused=True)]
    if sparse:
        optimizers.append(torch.optim.SparseAdam([weight], TEXT_RATE, eps=TEXT_EPSILON))
    return training_step(lambda: output(encode(weight)), labels, *optimizers)


def mlp_step(x: Array, labels: Array, layers: list[tuple[Array, Array]]) -> Call:
    batch = torch.tensor(x)
    first, second, third = (linear(*layer) for layer in layers)
    model = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.ReLU(), third)
    optimizer = torch.optim.Adam(model.parameters(), MLP_RATE, fused=True)
    return training_step(lambda: model(batch), labels, optimizer)


def network_step(
    body: Any, features: Function, x: Any, labels: Array, head: tuple[Array, Array], **options: Any
) -> Call:
    """`options` go to the body with the batch."""
    batch, output = torch.tensor(x) if isinstance(x, np.ndarray) else x, linear(*head)
    optimizer = torch.optim.Adam([*body.parameters(), *output.parameters()], RATE, fused=True)
    return training_step(lambda: output(features(body(batch, **options))), labels, optimizer)


def assign(parameters: Any, values: list[Array]) -> None:
    for parameter, value in zip(parameters, values):
        parameter.data.copy_(torch.tensor(value))


def cnn_step(
    layout: Any, blocks: list[tuple[Block, Array]], averages: bool, x: Array, **batch: Any
) -> Call:
    nn, layers = torch.nn, []
    for (channels, kernel, stride, groups, pools), weight in blocks:
        conv = nn.Conv2d(
            weight.shape[1] * groups, channels, kernel, stride, kernel // 2, 1, groups, bias=False
        )
        assign(conv.parameters(), [weight])
        layers += [
            conv,
            nn.BatchNorm2d(channels),
            nn.ReLU(inplace=True),
            *[nn.MaxPool2d(2)] * pools,
        ]
    body = nn.Sequential(*layers, *[nn.AdaptiveAvgPool2d(1)] * averages).to(memory_format=layout)
    images = torch.tensor(x).to(memory_format=layout)
    return network_step(body, lambda y: y.flatten(1), images, **batch)


def lstm_step(weights: list[Array], **batch: Any) -> Call:
    body = torch.nn.LSTM(weights[0].shape[1], weights[1].shape[1], batch_first=True)
    assign(body.parameters(), weights)
    return network_step(body, lambda results: results[0].mean(1), **batch)


def average_over(real: Array) -> Function:
    shares = torch.tensor(averaging(real))
    return lambda y: (shares @ y).squeeze(1)


def gru(weights: list[Array], bidirectional: bool = False) -> Any:
    sizes = weights[0].shape[1], weights[1].shape[1]
    layer = torch.nn.GRU(*sizes, batch_first=True, bidirectional=bidirectional)
    assign(layer.parameters(), weights)
    return layer


def packed_gru_step(weights: list[Array], x: Array, lengths: Array, **batch: Any) -> Call:
    """The batch is packed once, outside the step, and is averaged without being unpacked."""
    x, real = padded(x, lengths)
    numbers = np.indices(real.shape)[0]
    packed, owners = (
        torch.nn.utils.rnn.pack_padded_sequence(torch.tensor(a), lengths, True, False)
        for a in (x, numbers)
    )
    counts = torch.tensor(lengths[:, None], dtype=torch.float32)

    def average(results: Any) -> Any:
        rows = results[0].data
        return rows.new_zeros(len(counts), rows.shape[1]).index_add_(0, owners.data, rows) / counts

    return network_step(gru(weights, bidirectional=True), average, packed, **batch)


class TwoWays(torch.nn.ModuleList):
    """A layer for each direction, since a bidirectional one would start in the padding."""

    def forward(self, batches: list[Any]) -> Any:
        return torch.cat([layer(x)[0] for layer, x in zip(self, batches)], -1)


def padded_gru_step(weights: list[Array], x: Array, lengths: Array, **batch: Any) -> Call:
    """The sequences are reversed once, outside the step. Their average needs no reversing back."""
    forwards, real = padded(x, lengths)
    backwards = padded(x[::-1], lengths[::-1])[0][::-1].copy()
    body = TwoWays([gru(weights[:4]), gru(weights[4:])])
    batches = [torch.tensor(forwards), torch.tensor(backwards)]
    return network_step(body, average_over(real), batches, **batch)


def encoder_step(
    average: Function,
    attention: list[tuple[Array, Array]],
    feed_forward: list[tuple[Array, Array]],
    **batch: Any,
) -> Call:
    body = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, HIDDEN, dropout=0.0, batch_first=True)
    joined = tuple(np.concatenate(parts, -1) for parts in zip(*attention[:3]))
    assign(
        body.parameters(),
        [part.T for layer in (joined, attention[3], *feed_forward) for part in layer],
    )
    return network_step(body, average, **batch)


def masked_encoder_step(x: Array, lengths: Array, **rest: Any) -> Call:
    x, real = padded(x, lengths)
    return encoder_step(average_over(real), x=x, src_key_padding_mask=torch.tensor(~real), **rest)


POOLINGS: tuple[Callable[[Array], Function], ...] = embedding_bag, segment_reduce, index_add
CNN_STEPS: dict[str, Callable[..., Call]] = {
    "channels first": partial(cnn_step, torch.contiguous_format),
    "channels last": partial(cnn_step, torch.channels_last),
}

WORKLOADS: Workloads = {
    **operator_workloads(torch.tensor),
    "tiny backward": {PLAIN: tiny_backward},
    "copy": {PLAIN: unary(torch.tensor, torch.clone)},
    "total": {PLAIN: unary(torch.tensor, torch.sum)},
    "row sum": {PLAIN: unary(torch.tensor, lambda x: x.sum(dim=1))},
    "bfloat16 matmul": {PLAIN: cast_matmul(torch.tensor, lambda x: x.bfloat16())},
    "tanh": {PLAIN: unary(torch.tensor, torch.tanh)},
    "column sum": {PLAIN: unary(torch.tensor, lambda x: x.sum(dim=0))},
    "softmax": {PLAIN: unary(torch.tensor, lambda x: x.softmax(dim=-1))},
    "transpose": {PLAIN: unary(torch.tensor, lambda x: x.t().contiguous())},
    "diagonal fill": {PLAIN: diagonal_fill},
    "sequence pool forward": {
        each.__name__: partial(sequence_pool_forward, each) for each in POOLINGS
    },
    "sequence pool": {each.__name__: partial(sequence_pool, each) for each in POOLINGS},
    "text classifier step": {
        "embedding_bag": partial(text_step, embedding_bag),
        "sparse": partial(text_step, partial(embedding_bag, sparse=True), sparse=True),
        "segment_reduce": partial(text_step, lookup_then(segment_reduce)),
        "index_add": partial(text_step, lookup_then(index_add)),
    },
    "MLP step": {PLAIN: mlp_step},
    "CNN step": CNN_STEPS,
    "mobile CNN step": CNN_STEPS,
    "LSTM step": {PLAIN: lstm_step},
    "Transformer step": {PLAIN: partial(encoder_step, lambda y: y.mean(1))},
    "ragged GRU step": {"packed": packed_gru_step, "padded": padded_gru_step},
    "ragged Transformer step": {PLAIN: masked_encoder_step},
}
