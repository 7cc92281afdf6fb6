"""The names under which Paddle offers its fused attention kernels."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..._C import Tensor, ops
from ...tensor._arguments import deliver
from .sdpa import attend, scaled_dot_product_attention, share_heads

# As in Paddle, `functional.flash_attention` is this module rather than its function.
__all__ = ["flash_attn_qkvpacked", "scaled_dot_product_attention", "sdp_kernel"]


@contextlib.contextmanager
def sdp_kernel(
    enable_math: bool = False, enable_flash: bool = True, enable_mem_efficient: bool = True
) -> Iterator[None]:
    """A hint at which of Paddle's kernels to use. umiak has one."""
    yield


def flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
) -> tuple[Tensor, Tensor | None]:
    """`scaled_dot_product_attention` without a mask. Gives the result, and the weights or None."""
    if dropout and training and (fixed_seed_offset is not None or rng_name):
        raise NotImplementedError("flash_attention: dropout draws from the one seeded generator")
    key, value = share_heads(query, key), share_heads(query, value)
    result, weights = attend(
        query, key, value, None, dropout, causal, training, softmax_scale, return_softmax
    )
    return deliver(result, name), weights


def flash_attn_qkvpacked(
    qkv: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None]:
    """`flash_attention` on [batch, time, groups + 2, heads, width].

    That holds groups of queries, then the keys and the values that they share.
    """
    if qkv.ndim != 5 or qkv.shape[2] < 3:
        raise ValueError(
            f"(InvalidArgument) qkv {qkv.shape} is not [batch, time, groups + 2, heads, width]"
        )
    key, value = (ops.concat(*[qkv[:, :, place]] * (qkv.shape[2] - 2), 2) for place in (-2, -1))
    return flash_attention(
        ops.flatten(qkv[:, :, :-2], (2, 3)),
        key,
        value,
        dropout,
        causal,
        return_softmax,
        fixed_seed_offset=fixed_seed_offset,
        rng_name=rng_name,
        training=training,
        name=name,
    )
