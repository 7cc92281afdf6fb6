"""One layer of a Transformer's encoder, and one of its decoder."""

from __future__ import annotations

import copy
from typing import Any

from ..._C import Tensor
from ...framework.parameter import ParamAttr
from .. import functional
from .common import Linear
from .dropout import Dropout
from .layers import Layer
from .multi_head import MultiHeadAttention, additive_mask, need_positive
from .norm import LayerNorm

__all__ = ["TransformerDecoderLayer", "TransformerEncoderLayer"]


def attr_for_each(param_attr: Any, n: int) -> list[Any]:
    """One attribute for each of n blocks. A name that they would share is numbered."""
    if isinstance(param_attr, (list, tuple)):
        if len(param_attr) != n:
            raise AssertionError(f"one attribute or {n} are needed, not {len(param_attr)}")
        return list(param_attr)
    attr: Any = ParamAttr(param_attr) if isinstance(param_attr, str) else param_attr
    if not getattr(attr, "name", None):
        return [attr] * n
    attrs = [copy.copy(attr) for _ in range(n)]
    for index, numbered in enumerate(attrs):
        numbered.name = f"{attr.name}_{index}"
    return attrs


def if_set(**flags: bool) -> dict[str, bool]:
    """Keywords that Paddle lacks go on only when set, since a user's own layer may lack them."""
    return {name: True for name, flag in flags.items() if flag}


class _TransformerLayer(Layer):
    """Attention blocks and a feed-forward block, each with a dropout, a residual and a norm.

    The norm comes after each block's sum, or with `normalize_before` at its input. `attn_dropout`
    and `act_dropout` default to `dropout`. An attribute may be a list, with one for each block.
    """

    _attentions: tuple[str, ...]
    self_attn: MultiHeadAttention
    cross_attn: MultiHeadAttention

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        layer_norm_eps: float = 1e-5,
    ) -> None:
        config = {key: value for key, value in locals().items() if key not in ("self", "__class__")}
        super().__init__()
        need_positive(d_model=d_model, nhead=nhead, dim_feedforward=dim_feedforward)
        self._config = config  # a stack makes its other layers from it
        self.normalize_before = normalize_before
        blocks = len(self._attentions) + 1
        attrs = list(zip(attr_for_each(weight_attr, blocks), attr_for_each(bias_attr, blocks)))
        rate = dropout if attn_dropout is None else attn_dropout
        for name, (weight, bias) in zip(self._attentions, attrs):
            attention = MultiHeadAttention(d_model, nhead, rate, weight_attr=weight, bias_attr=bias)
            setattr(self, name, attention)
        self.linear1 = Linear(d_model, dim_feedforward, *attrs[-1])
        self.dropout = Dropout(dropout if act_dropout is None else act_dropout)
        self.linear2 = Linear(dim_feedforward, d_model, *attrs[-1])
        for block in range(1, blocks + 1):
            setattr(self, f"norm{block}", LayerNorm(d_model, layer_norm_eps))
        for block in range(1, blocks + 1):
            setattr(self, f"dropout{block}", Dropout(dropout))
        self.activation = getattr(functional, activation)

    def _enter(self, block: int, x: Tensor) -> Tensor:
        return getattr(self, f"norm{block}")(x) if self.normalize_before else x

    def _leave(self, block: int, x: Tensor, change: Tensor) -> Tensor:
        x = x + getattr(self, f"dropout{block}")(change)
        return x if self.normalize_before else getattr(self, f"norm{block}")(x)

    def _attend(
        self,
        block: int,
        x: Tensor,
        memory: Tensor | None,
        mask: Tensor | None,
        cache: Any,
        is_causal: bool = False,
    ) -> tuple[Tensor, Any]:
        attention, query = getattr(self, self._attentions[block - 1]), self._enter(block, x)
        source, mask = query if memory is None else memory, additive_mask(mask, x.dtype)
        causal = if_set(is_causal=is_causal)
        if cache is None:
            return self._leave(block, x, attention(query, source, source, mask, **causal)), None
        change, cache = attention(query, source, source, mask, cache, **causal)
        return self._leave(block, x, change), cache

    def _feed_forward(self, block: int, x: Tensor) -> Tensor:
        hidden = self.activation(self.linear1(self._enter(block, x)))
        return self._leave(block, x, self.linear2(self.dropout(hidden)))


class TransformerEncoderLayer(_TransformerLayer):
    """Self-attention, then a feed-forward block, each with a dropout, a residual and a norm."""

    _attentions = ("self_attn",)

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        cache: Any = None,
        *,
        is_causal: bool = False,
    ) -> Any:
        """The result, and the next cache if one is given. `src` may be a ragged batch."""
        src, cache = self._attend(1, src, None, src_mask, cache, is_causal)
        src = self._feed_forward(2, src)
        return src if cache is None else (src, cache)

    def gen_cache(self, src: Tensor) -> Any:
        """An empty cache for src's batch."""
        return self.self_attn.gen_cache(src, type=self.self_attn.Cache)


class TransformerDecoderLayer(_TransformerLayer):
    """As `TransformerEncoderLayer`, with attention to the encoder's memory between its blocks."""

    _attentions = ("self_attn", "cross_attn")

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
        *,
        tgt_is_causal: bool = False,
    ) -> Any:
        """The result, and the next pair of caches if one is given. The batches may be ragged."""
        own, of_memory = (None, None) if cache is None else cache
        tgt, own = self._attend(1, tgt, None, tgt_mask, own, tgt_is_causal)
        tgt, of_memory = self._attend(2, tgt, memory, memory_mask, of_memory)
        tgt = self._feed_forward(3, tgt)
        return tgt if cache is None else (tgt, (own, of_memory))

    def gen_cache(self, memory: Tensor) -> tuple[Any, Any]:
        """An empty cache for self-attention, and the memory's keys and values."""
        return (
            self.self_attn.gen_cache(memory, type=self.self_attn.Cache),
            self.cross_attn.gen_cache(memory, memory, type=self.cross_attn.StaticCache),
        )
