"""Which results are ragged. Every dim is 4, so equal counts of rows settle nothing."""

import pytest

import umiak
import umiak.nn.functional as F
from checks import noise
from umiak import linalg, nn, ragged

LOD = [[0, 1, 4]]

# x and cube are ragged reals, and ids ragged integers. d and order are dense.
KEEP_ROWS = """
    d + x; umiak.where(d > 0, d, x); x.clip(0, 1); x.astype("int32"); umiak.add_n([d, x])
    ragged.from_lengths(d[:1], [1]) * x; x + ragged.from_lengths(d, [2, 2])
    umiak.concat([d, x], 1); umiak.stack([d, x], 1); x.split(2, 1)[1]; x.unbind(1)[0]
    x[:, 1:]; x[..., None]; x[:, order]; d[ids]; d[ids, order]; x.flip(1); x.roll(1, 1)
    x.reshape([-1, 2, 2]); cube.flatten(1); x[:, :1].squeeze(1); cube.transpose([0, 2, 1])
    x.tile([1, 2]); F.pad(x, [0, 0, 1, 1]); d.take_along_axis(ids[:, None], 1)
    x @ d; d @ cube; umiak.dot(d, x); umiak.tensordot(x, d, 1); umiak.einsum("jk,ij->ik", d, x)
    F.bilinear(d, x, d.expand([3, 4, 4])); linalg.det(cube); linalg.inv(cube)
    x.sum(1); x.var(1); x.norm(2, 1); x.median(1); x.argmax(1); x.topk(2)[1]; x.sort(); x.cumsum(1)
    F.softmax(x); F.one_hot(ids, 4); F.dropout(x); F.normalize(x); F.sequence_mask(ids, 3)
    nn.BatchNorm1D(4)(x); nn.GroupNorm(2, 4)(cube); nn.Conv1D(4, 2, 2)(cube)
    F.cross_entropy(x, order, reduction="none"); F.l1_loss(d, x, "none")
    umiak.zeros_like(x); umiak.empty_like(x); umiak.randn_like(x); umiak.randint_like(ids, 2)
"""
RUN_ACROSS = "x.roll(1, 0); x.roll(1); x.sort(0); x.argsort(0); x.cumsum(0); x.cummax(0)[0]"
MOVE_ROWS = """
    x.T; x[0]; x[::-1]; x[order]; x[None][0]; x.flip(0); x.rot90()
    x.topk(4, 0)[0]; x.sum(0)
    d @ x; d[0] @ cube; umiak.matmul(x, d, True); umiak.einsum("ij->ji", x); linalg.inv(x)
    x[:, 0] + d; umiak.stack([x] * 4); F.pad(x, [1, -1, 0, 0]); umiak.scatter(d, ids, x)
    umiak.unique(ids); cube.expand([4] * 4)
"""


def cases(text, lod):
    return [(call.strip(), lod) for line in text.strip().splitlines() for call in line.split(";")]


@pytest.mark.parametrize(("call", "lod"), cases(KEEP_ROWS + RUN_ACROSS, LOD) + cases(MOVE_ROWS, []))
def test_lod(evaluate, call, lod):
    def function(x, cube, ids, d, order):
        x, cube, ids = (ragged.from_offsets(rows, LOD) for rows in (x, cube, ids))
        modules = {"umiak": umiak, "F": F, "linalg": linalg, "nn": nn, "ragged": ragged}
        return eval(call, modules, locals())

    order = [1, 0, 3, 2]
    assert (
        evaluate(function, noise(4, 4), noise(4, 4, 4), order, noise(4, 4, seed=1), order).lod()
        == lod
    )
