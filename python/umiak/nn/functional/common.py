"""Linear maps and table look-ups. They keep a ragged batch's LoD."""

from __future__ import annotations

from ..._C import Tensor, ops
from ...autograd import no_grad
from ...framework import dtypes
from ...tensor._arguments import Integer, deliver
from ...tensor._shapes import counting, shapes_agree

__all__ = ["bilinear", "embedding", "embedding_renorm_", "linear", "one_hot"]


def linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None
) -> Tensor:
    """x @ weight + bias, with a weight of shape [in, out]."""
    if bias is not None and bias.ndim == 1 and weight.shape[1:] == bias.shape:
        return deliver(ops.linear(x, weight, bias), name)
    product = ops.matmul(x, weight, False, False)
    return deliver(product if bias is None else product + bias, name)


def bilinear(
    x1: Tensor, x2: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None
) -> Tensor:
    """x1[n] @ weight[k] @ x2[n] + bias[k], with a weight of shape [out, in1, in2]."""
    if (x1.ndim, x2.ndim, weight.ndim) != (2, 2, 3) or not shapes_agree(
        [x1.shape[1], *x2.shape], [weight.shape[1], x1.shape[0], weight.shape[2]]
    ):
        raise ValueError(
            "(InvalidArgument) bilinear: the shapes must be [n, in1], [n, in2] and "
            f"[out, in1, in2], not {x1.shape}, {x2.shape} and {weight.shape}"
        )
    products = ops.einsum(x1, weight, x2, b"ni,kij,nj->nk")
    return deliver(products if bias is None else products + bias, name)


def padding_row(padding_idx: int | None, height: int) -> int:
    """The row that `padding_idx` means, or -1."""
    if padding_idx is None:
        return -1
    if not -height <= padding_idx < height:
        raise ValueError(f"embedding: padding_idx {padding_idx} is not one of {height} rows")
    return padding_idx % height


def embedding_renorm_(x: Tensor, weight: Tensor, max_norm: float, norm_type: float = 2.0) -> Tensor:
    """Scales down to `max_norm` the longer ones of the rows that the ids in x name."""
    with no_grad():
        rows = ops.embedding(x, weight, -1, False)
        norms = ops.sum(ops.abs(rows) ** norm_type, -1, True) ** (1 / norm_type)
        rows = ops.where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
        weight._write(ops.scatter(weight, rows, x, 0, False))
    return weight


def _scale_grad_by_frequency(rows: Tensor, ids: Tensor, height: int) -> Tensor:
    counts = ops.scatter(ops.full(0, [height], rows.dtype), 1, ids, 0, True)
    fixed = rows.detach()
    return fixed + (rows - fixed) / ops.gather(counts, ids, 0)[..., None]


def embedding(
    x: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
) -> Tensor:
    """The rows of `weight` that the ids in x name.

    The row `padding_idx` reads as zeros and gets no gradient. Rows whose norm is above `max_norm`
    are first scaled down to it, in place. With `sparse`, the gradient holds only the rows read.
    """
    if isinstance(max_norm, bool):  # Paddle 2 has `sparse` in this place
        sparse, max_norm = max_norm, None
    padding = -1 if padding_idx is None else padding_row(padding_idx, len(weight))
    if max_norm is not None:
        embedding_renorm_(x, weight, max_norm, norm_type)
    rows = ops.embedding(x, weight, padding, sparse)
    if scale_grad_by_freq:
        rows = _scale_grad_by_frequency(rows, x, len(weight))
    return deliver(rows, name)


def one_hot(x: Tensor, num_classes: Integer = -1, name: str | None = None) -> Tensor:
    """float32 vectors that are 1 at each id. Without `num_classes`, the largest id sets it."""
    if not isinstance(num_classes, Tensor) and num_classes == -1:
        num_classes = ops.max(x, None, False) + 1
    classes = counting(num_classes)
    checked = ops.embedding(x, classes[:, None], -1, False)  # refuses an id that is no class
    return deliver(ops.cast(ops.equal(checked, classes), dtypes.float32), name)
