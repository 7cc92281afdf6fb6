"""The Transformer, and its stacks of layers."""

from __future__ import annotations

import math
from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import get_default_dtype
from ...tensor._arguments import Integer
from ...tensor._constants import arange
from .container import LayerList
from .layers import Layer
from .multi_head import MultiHeadAttention, additive_mask, need_positive
from .norm import LayerNorm
from .transformer_layers import (
    TransformerDecoderLayer,
    TransformerEncoderLayer,
    attr_for_each,
    if_set,
)

__all__ = [
    "MultiHeadAttention",
    "Transformer",
    "TransformerDecoder",
    "TransformerDecoderLayer",
    "TransformerEncoder",
    "TransformerEncoderLayer",
]

# Paddle's model libraries import these.
_convert_attention_mask, _convert_param_attr_to_list = additive_mask, attr_for_each


class _Stack(Layer):
    def __init__(self, first: Any, num_layers: int, norm: Layer | None) -> None:
        super().__init__()
        self.layers = LayerList(
            [type(first)(**first._config) if index else first for index in range(num_layers)]
        )
        self.num_layers, self.norm = num_layers, norm

    def _run(
        self, x: Tensor, cache: Any, flags: dict[str, bool], *memory: Tensor, **masks: Tensor | None
    ) -> Any:
        masks = {name: additive_mask(mask, x.dtype) for name, mask in masks.items()}
        caches = []
        for index, layer in enumerate(self.layers):
            if cache is None:
                x = layer(x, *memory, **masks, **flags)
            else:
                x, grown = layer(x, *memory, **masks, **flags, cache=cache[index])
                caches.append(grown)
        if self.norm is not None:
            x = self.norm(x)
        return x if cache is None else (x, caches)


class TransformerEncoder(_Stack):
    """`encoder_layer`, then more that are made as it was, and then `norm` if there is one."""

    def __init__(self, encoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        cache: Any = None,
        *,
        is_causal: bool = False,
    ) -> Any:
        """The result, and the layers' next caches if they are given."""
        return self._run(src, cache, if_set(is_causal=is_causal), src_mask=src_mask)

    def gen_cache(self, src: Tensor) -> list[Any]:
        """A cache for each layer."""
        return [layer.gen_cache(src) for layer in self.layers]


class TransformerDecoder(_Stack):
    """`decoder_layer`, then more that are made as it was, and then `norm` if there is one."""

    def __init__(self, decoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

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
        """The result, and the layers' next caches if they are given."""
        flags = if_set(tgt_is_causal=tgt_is_causal)
        return self._run(tgt, cache, flags, memory, tgt_mask=tgt_mask, memory_mask=memory_mask)

    def gen_cache(self, memory: Tensor, do_zip: bool = False) -> list[Any]:
        """A pair of caches for each layer; with `do_zip`, all first ones and all second ones."""
        caches = [layer.gen_cache(memory) for layer in self.layers]
        return list(zip(*caches)) if do_zip else caches


def _attrs_by_side(attr: Any) -> tuple[Any, Any]:
    """The attributes of an encoder layer's two blocks, and of a decoder layer's three."""
    if not isinstance(attr, (list, tuple)):
        return attr, attr
    if not 1 <= len(attr) <= 3:
        raise AssertionError(f"one, two or three attributes are needed, not {len(attr)}")
    return [attr[0], attr[-1]], [attr[0], attr[1 if len(attr) == 3 else 0], attr[-1]]


class Transformer(Layer):
    """An encoder and a decoder that attends to its result, each ending in a norm.

    A list of two attributes is for attention and the feed-forward block. With three, the middle
    one is for the decoder's attention to the encoder.
    """

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        custom_encoder: Layer | None = None,
        custom_decoder: Layer | None = None,
    ) -> None:
        super().__init__()
        need_positive(d_model=d_model, nhead=nhead, dim_feedforward=dim_feedforward)
        shared: list[Any] = [d_model, nhead, dim_feedforward, dropout, activation]
        shared += attn_dropout, act_dropout, normalize_before
        attrs = zip(_attrs_by_side(weight_attr), _attrs_by_side(bias_attr))
        encoding, decoding = ([*shared, *side] for side in attrs)
        if custom_encoder is None:
            layer: Layer = TransformerEncoderLayer(*encoding)
            custom_encoder = TransformerEncoder(layer, num_encoder_layers, LayerNorm(d_model))
        if custom_decoder is None:
            layer = TransformerDecoderLayer(*decoding)
            custom_decoder = TransformerDecoder(layer, num_decoder_layers, LayerNorm(d_model))
        self.encoder, self.decoder = custom_encoder, custom_decoder
        self.d_model, self.nhead = d_model, nhead

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        *,
        tgt_is_causal: bool = False,
    ) -> Tensor:
        """The decoder's result. `src` and `tgt` may be ragged batches of equally many sequences."""
        memory = self.encoder(src, src_mask=additive_mask(src_mask, src.dtype))
        tgt_mask, memory_mask = (additive_mask(mask, tgt.dtype) for mask in (tgt_mask, memory_mask))
        flags = if_set(tgt_is_causal=tgt_is_causal)
        return self.decoder(tgt, memory, tgt_mask=tgt_mask, memory_mask=memory_mask, **flags)

    def generate_square_subsequent_mask(self, length: Integer) -> Tensor:
        """A mask of [length, length] that is -inf above the diagonal, and otherwise 0."""
        steps = arange(length)
        is_later = steps > ops.unsqueeze(steps, 1)
        return ops.where(is_later, -math.inf, 0.0).astype(get_default_dtype())
