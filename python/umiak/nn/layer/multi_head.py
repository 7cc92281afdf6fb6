"""Attention with several heads."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..._C import Tensor, ops
from ...framework import dtypes
from ...tensor._arguments import dims_of
from ...tensor._constants import zeros
from ...tensor.views import unflatten
from ..functional.sdpa import attend
from .common import Linear
from .layers import Layer

__all__ = ["MultiHeadAttention"]


def additive_mask(attn_mask: Tensor | None, dtype: dtypes.dtype) -> Tensor | None:
    """A mask to add to scores. A bool or integer one is 0 where a query may not look."""
    if attn_mask is None or attn_mask.dtype == dtype:
        return attn_mask
    if attn_mask.dtype not in dtypes.FLOATS:
        # Finite, so that a row that is masked all over gives no NaN.
        attn_mask = ops.where(attn_mask, 0.0, -1e4 if dtype == dtypes.float16 else -1e9)
    return ops.cast(attn_mask, dtype)


def need_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size <= 0:
            raise AssertionError(f"{name} must be positive, not {size}")


def _swap_heads_and_time(x: Tensor) -> Tensor:
    """A ragged batch stays [rows, heads, width], since its LoD cuts the first axis."""
    return x if x.ndim == 3 else ops.transpose(x, (0, 2, 1, 3))


def _need_sequences(role: str, x: Tensor) -> None:
    """Rows that have lost their LoD would pass for one long sequence."""
    if x.ndim == 2 and not x.lod_level and x._value_index is None:
        raise ValueError(
            f"(InvalidArgument) MultiHeadAttention: {role} of shape {x.shape} has neither a time "
            "axis nor a LoD. Attach one with umiak.ragged.from_lengths(rows, lengths)"
        )


def _refuse_growing(x: Tensor) -> None:
    if x.ndim == 2:
        raise NotImplementedError(
            "MultiHeadAttention: a Cache grows along a time axis, which a ragged batch lacks; "
            "decode with [batch, time, width]"
        )


class MultiHeadAttention(Layer):
    """Projects queries, keys and values of [batch, time, width], attends, and projects back.

    They may instead be ragged batches of [rows, width] with equally many sequences. Those need no
    mask for their lengths, and can have a StaticCache, but no Cache and no `need_weights`.
    """

    class Cache(NamedTuple):
        """The keys and values of earlier steps, as [batch, heads, time, width]. It grows."""

        k: Tensor
        v: Tensor

    class StaticCache(NamedTuple):
        """Projected keys and values that take the place of those given."""

        k: Tensor
        v: Tensor

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        kdim: int | None = None,
        vdim: int | None = None,
        need_weights: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        need_positive(embed_dim=embed_dim, num_heads=num_heads)
        if embed_dim % num_heads:
            raise AssertionError(f"{num_heads} heads cannot share an embed_dim of {embed_dim}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self.dropout, self.need_weights = dropout, need_weights
        self.q_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)
        self.k_proj = Linear(self.kdim, embed_dim, weight_attr, bias_attr)
        self.v_proj = Linear(self.vdim, embed_dim, weight_attr, bias_attr)
        self.out_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)

    def _split_heads(self, x: Tensor) -> Tensor:
        return _swap_heads_and_time(unflatten(x, -1, (self.num_heads, self.head_dim)))

    def compute_kv(self, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """The projected keys and values, as [batch, heads, time, width]."""
        return self._split_heads(self.k_proj(key)), self._split_heads(self.v_proj(value))

    def gen_cache(self, key: Tensor, value: Tensor | None = None, type: Any = Cache) -> Any:
        """A StaticCache of the projected key and value, or a Cache.

        A Cache holds them as they are; without a value it is empty, and has the key's batch.
        """
        if type is self.StaticCache:
            return self.StaticCache(*self.compute_kv(key, key if value is None else value))
        _refuse_growing(key)
        if value is None:
            shape = [dims_of(key)[0], self.num_heads, 0, self.head_dim]
            return self.Cache(zeros(shape, key.dtype), zeros(shape, key.dtype))
        return self.Cache(key, value)

    def _prepare_qkv(self, query: Tensor, key: Tensor, value: Tensor, cache: Any = None) -> Any:
        """Model libraries call this by name: (q, k, v), and the next cache if there is one."""
        q = self._split_heads(self.q_proj(query))
        k, v = cache if isinstance(cache, self.StaticCache) else self.compute_kv(key, value)
        if isinstance(cache, self.Cache):
            _refuse_growing(query)
            k, v = cache = self.Cache(ops.concat(cache.k, k, 2), ops.concat(cache.v, v, 2))
        return (q, k, v) if cache is None else (q, k, v, cache)

    def forward(
        self,
        query: Tensor,
        key: Tensor | None = None,
        value: Tensor | None = None,
        attn_mask: Tensor | None = None,
        cache: Any = None,
        *,
        is_causal: bool = False,
    ) -> Any:
        """The result; then the weights if `need_weights`, and the next cache if one is given.

        The key and the value each default to the query. The mask broadcasts to [batch, heads, query
        time, key time]. A float one is added to the scores, and any other hides what is 0 in it.
        With `is_causal`, each query sees the keys up to its own place in the sequence.
        """
        key, value = (query if x is None else x for x in (key, value))
        _need_sequences("the query", query)
        if is_causal and isinstance(cache, self.Cache):
            raise NotImplementedError("MultiHeadAttention: with a Cache, give a mask for is_causal")
        q, k, v, *extras = self._prepare_qkv(query, key, value, cache)
        heads, weights = attend(
            _swap_heads_and_time(q),
            _swap_heads_and_time(k),
            _swap_heads_and_time(v),
            additive_mask(attn_mask, q.dtype),
            self.dropout,
            is_causal,
            training=self.training,
            need_weights=self.need_weights,
        )
        result = self.out_proj(ops.flatten(heads, (-2, -1)))
        if self.need_weights:
            extras.insert(0, weights)
        return (result, *extras) if extras else result
