"""Scaled dot-product attention.

Its operands are [batch, time, heads, width], or ragged batches of [rows, heads, width].
"""

from __future__ import annotations

import math

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import deliver, dims_of, need_tensors
from ...tensor._constants import arange
from .dropout import dropout as drop

__all__ = ["scaled_dot_product_attention"]


def attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    dropout: float = 0.0,
    causal: bool = False,
    training: bool = True,
    scale: float | Tensor | None = None,
    need_weights: bool = False,
) -> tuple[Tensor, Tensor | None]:
    """The result, and if needed the weights as [batch, heads, query time, key time].

    The mask is added to the scores.
    """
    if scale is None:
        width = dims_of(query)[-1]
        scale = width**-0.5 if isinstance(width, Tensor) or width else 1.0
    if not need_weights:
        masks = () if mask is None else (mask,)
        return ops.attention(query, key, value, *masks, scale, dropout, causal, training), None
    if query.ndim == 3:
        raise NotImplementedError(
            "attention: the weights of a ragged batch would need padding; "
            "pad it with umiak.ragged.to_padded and give a mask"
        )
    query, key, value = (ops.transpose(x, (0, 2, 1, 3)) for x in (query, key, value))
    scores = ops.matmul(query * scale, key, False, True)
    if mask is not None:
        scores = scores + mask
    if causal:
        rows, columns = dims_of(scores)[2:]
        scores = ops.where(arange(columns) > ops.unsqueeze(arange(rows), 1), -math.inf, scores)
    weights = ops.softmax(scores, -1)
    if dropout:
        weights = drop(weights, dropout, training=training)
    return ops.transpose(ops.matmul(weights, value, False, False), (0, 2, 1, 3)), weights


def share_heads(query: Tensor, x: Tensor) -> Tensor:
    """Repeats each head of the keys or values for its run of the query's heads."""
    if query.ndim not in (3, 4) or x.ndim != query.ndim:
        raise ValueError(
            "(InvalidArgument) attention needs [batch, time, heads, width] or [rows, heads, "
            f"width], not the shapes {query.shape} and {x.shape}"
        )
    heads, own = query.shape[-2], x.shape[-2]
    if heads == own or min(heads, own) < 0:
        return x
    if own == 0 or heads % own:
        raise AssertionError(f"{heads} heads of queries cannot share {own} of keys and values")
    return ops.flatten(ops.stack(*[x] * (heads // own), -2), (-3, -2))


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    training: bool = True,
    backend: str | None = None,
    scale: float | None = None,
    enable_gqa: bool = True,
    name: str | None = None,
) -> Tensor:
    """softmax(query key^T * scale + mask) value, for each head. The batch axis may be left out.

    The mask broadcasts to [batch, heads, query time, key time]; a bool one is True where a query
    may look. With `enable_gqa`, keys and values may have fewer heads. `backend` is a hint.

    In ragged batches of [rows, heads, width], each sequence of queries attends to its own keys.
    They need no mask for their lengths; any other is the one that they would take if padded.
    """
    need_tensors("scaled_dot_product_attention", query, key, value)
    shared = share_heads(query, key), share_heads(query, value)
    if not enable_gqa and (shared[0] is not key or shared[1] is not value):
        raise AssertionError("without enable_gqa, queries, keys and values need as many heads")
    if attn_mask is not None and attn_mask.dtype == dtypes.bool_:
        attn_mask = ops.where(attn_mask, 0.0, -math.inf).astype(query.dtype)
    result, _ = attend(query, *shared, attn_mask, dropout_p, is_causal, training, scale)
    return deliver(result, name)
