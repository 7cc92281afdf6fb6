"""A conditional random field over the tags of a ragged batch."""

from __future__ import annotations

from typing import Any

from ..._C import Tensor, ops
from ...framework.dtypes import get_default_dtype
from .layers import Layer, list_options

__all__ = ["CRF"]


class CRF(Layer):
    """A linear-chain CRF, which learns how well each tag follows each other.

    Emissions are a ragged batch [rows, num_tags] that scores each tag at each step. In the
    parameter `transitions`, row 0 scores a sequence's first tag, row 1 its last, and row 2 + i each
    tag that follows tag i. A score of -inf forbids a choice. Calling the layer gives its `loss`.
    """

    def __init__(self, num_tags: int, weight_attr: Any = None) -> None:
        super().__init__(dtype=get_default_dtype())
        if num_tags < 1:
            raise ValueError(f"CRF: there must be at least one tag, not {num_tags}")
        self.transitions = self.create_parameter([num_tags + 2, num_tags], weight_attr)

    def loss(self, emissions: Tensor, tags: Tensor) -> Tensor:
        """The negative log-likelihood of each sequence's tags. There is one tag for each row."""
        return ops.flatten(ops.linear_chain_crf(emissions, self.transitions, tags), (0, 1))

    def decode(self, emissions: Tensor) -> Tensor:
        """The likeliest tags of each sequence, as a ragged batch of int64 with one for each row."""
        return ops.flatten(ops.crf_decoding(emissions, self.transitions, False), (0, 1))

    def forward(self, emissions: Tensor, tags: Tensor) -> Tensor:
        return self.loss(emissions, tags)

    def extra_repr(self) -> str:
        return list_options(num_tags=self.transitions.shape[1])
