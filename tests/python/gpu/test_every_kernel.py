"""A tour that launches every kernel function, at sizes that reach each one's harder paths, and
compares with the CPU. NVRTC, the stand-in for CUDA, Oclgrind and compute-sanitizer are given it."""

import re

import numpy as np
import pytest

import umiak
from devices import assert_agrees, no_fallbacks, normal
from umiak import _C, nn, ragged
from umiak._C import ops
from umiak.nn import functional as F

pytestmark = pytest.mark.slow

LENGTHS = [3, 0, 37, 1]
ROWS = sum(LENGTHS)


@pytest.fixture(autouse=True)
def nothing_is_reported(device, capfd):
    """Oclgrind reports on stderr, and carries on. It also counts warnings there, despite -w."""
    yield
    _C.synchronize(device)
    assert not re.sub(r"\d+ warnings? generated.\n", "", capfd.readouterr().err)


def cut(rows, lengths=LENGTHS):
    return ragged.from_lengths(rows, lengths)


def ids(count, below):
    return np.arange(count) ** 2 % below


def pooled(lengths, *kinds):
    return lambda x: [umiak.static.nn.sequence_pool(cut(x, lengths), kind) for kind in kinds]


def stepped(optimizer, sparse=False, **options):
    def step(table, rows):
        layer = nn.Embedding(*table.shape, sparse=sparse)
        layer.weight.set_value(table)
        solver = optimizer(0.1, parameters=layer.parameters(), **options)
        for _ in range(2):
            layer(rows).backward()
            solver.step()
        return [layer.weight.detach()]

    return step


def recurrent(x, w):
    return ops.recurrent(cut(x, [2, 0, 1]), w, 2**62, 0.0, 0.0, 2, False, False)[:2]


def crf(x, moves, path):
    return ops.linear_chain_crf(cut(x), moves, path), ops.crf_decoding(cut(x), moves, False)


def boxes(x, corners, counts):
    pools = umiak.vision.ops.roi_align, umiak.vision.ops.roi_pool
    return [pool(x, corners.astype("float32") + 0.3, counts, 2) for pool in pools]


def draws(x):
    chances = x.detach().abs().clip(0, 1)
    choices = (umiak.multinomial(chances, 3, replaces) for replaces in (False, True))
    return umiak.rand([300]), umiak.bernoulli(chances), F.dropout(x), *choices


TOUR = {
    "maps": (lambda x, y: [(x * y + 1).tanh()], normal(5, 131), normal(131)),
    "casts": (
        lambda x: [x.detach().astype(t).astype("float32") for t in ("float16", "int16")],
        normal(77),
    ),
    "complex": (lambda x, y: [x @ y, x * x], normal(3, 3) * 1j, normal(3, 2) + 1j),
    "transposes": (lambda x: [x.transpose([0, 2, 1]).clone()], normal(2, 35, 70)),
    "draws": (draws, normal(4, 13)),
    "sums": (lambda x: [x.sum(), x.sum(0), x.argmax(1)], normal(700, 41)),
    "softmax": (lambda x: [F.softmax(x)], normal(2, 20011)),
    "cross entropy": (lambda x, y: [F.cross_entropy(x, y)], normal(9, 37), ids(9, 37)),
    "scans": (lambda x: [x.cumsum(1), x[:, :50].cumsum(0)], normal(2, 11003)),
    "sorts": (lambda x: [x.argsort(), x.topk(7)[1], x[:, :5].argsort(0)], normal(2, 1300).round(1)),
    "searches": (lambda x, y: [umiak.searchsorted(x, y)], np.arange(9) * 3, ids(20, 29)),
    "layer norm": (
        lambda x, w, b: [F.layer_norm(x, 37, w, b)],
        normal(70, 37),
        normal(37),
        normal(1, 37)[0],
    ),
    "group norm": (
        lambda x, w: [F.group_norm(x, 2, weight=w, bias=w)],
        normal(2, 6, 9, 5),
        normal(6),
    ),
    "gathers": (lambda x, i: [x[i], x[i, i], x[:, :0][i]], normal(7, 8), ids(20, 7)),
    "scatters": (
        lambda x, i, y: [umiak.scatter(x, i, y)],
        normal(90, 4),
        ids(20, 90),
        normal(20, 4),
    ),
    "complex scatters": (
        lambda x, i: [x.detach().put_along_axis(i, 2j, 0, "mul")],
        normal(4) + 1j,
        ids(3, 4),
    ),
    "nonzero": (lambda x: [x.nonzero()], ids(2500, 3)),
    "short segments": (pooled(LENGTHS, "average", "max"), normal(ROWS, 12)),
    "a long segment": (pooled([2, 1300], "sum"), normal(1302, 32)),
    "segment ids": (
        lambda x, i: [umiak.geometric.segment_sum(x, i)],
        normal(9, 2),
        np.arange(9) // 4 * 2,
    ),
    "products": (
        lambda x, y: [F.linear(x, y, y[0]), x[:2] @ y[:, :3]],
        normal(70, 37),
        normal(37, 45),
    ),
    "convolution": (
        lambda x, w, b: [F.conv2d(x, w, b, stride=2, padding=1, groups=2)],
        normal(2, 6, 9, 8),
        normal(4, 3, 3, 3),
        normal(4),
    ),
    "depthwise": (
        lambda x, w: [F.conv2d(x, w, padding=1, groups=8)],
        normal(2, 8, 6, 7),
        normal(8, 1, 3, 3),
    ),
    "pools": (lambda x: [F.max_pool2d(x, 3, 2), F.avg_pool2d(x, 3, 2, 1)], normal(2, 4, 7, 6)),
    "unpooling twice": (
        lambda x: umiak.grad(F.max_pool2d(x * x, 2) ** 2, x, create_graph=True),
        normal(1, 2, 4, 4),
    ),
    "sampling": (lambda x, grid: [F.grid_sample(x, grid)], normal(2, 3, 5, 4), normal(2, 3, 3, 2)),
    "boxes": (boxes, normal(2, 3, 8, 9), np.array([[0, 1, 6, 5], [2, 2, 12, 4]]), np.array([1, 1])),
    "attention": (
        lambda q, v: [
            F.scaled_dot_product_attention(cut(q), cut(q), cut(v), dropout_p=0.2, is_causal=True)
        ],
        normal(ROWS, 2, 5),
        normal(ROWS, 2, 35),
    ),
    "a narrow GRU": (recurrent, normal(3, 3 * 9), normal(1, 3 * 9, 9) / 9),
    "a wide GRU": (recurrent, normal(3, 3 * 300), normal(1, 3 * 300, 300) / 300),
    "CRF": (crf, normal(ROWS, 5), normal(7, 5), ids(ROWS, 5)),
    "CTC": (
        lambda x, *rest: [F.ctc_loss(x, *rest)],
        normal(9, 2, 5),
        ids(6, 4).reshape(2, 3) + 1,
        np.array([9, 7]),
        np.array([3, 2]),
    ),
    "Adam": (stepped(umiak.optimizer.Adam), normal(150, 33), ids(40, 150)),
    "sparse SGD": (stepped(umiak.optimizer.SGD, sparse=True), normal(300, 6), ids(40, 300)),
}


@pytest.mark.parametrize("name", TOUR)
def test_it_agrees_with_the_cpu(name, device):
    with no_fallbacks():
        assert_agrees(device, *TOUR[name])


def test_a_map_so_large_that_a_thread_takes_two_packs(device):
    width = 5463 * umiak.device.get_device_properties(device).multi_processor_count
    assert_agrees(device, lambda x, y: [(x - y).detach()], normal(3, width), normal(width))
