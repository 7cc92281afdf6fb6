"""The best path of tags through a padded batch."""

from __future__ import annotations

from .._C import Tensor, ops
from ..nn.layer.layers import Layer
from ..tensor._arguments import deliver

__all__ = ["ViterbiDecoder", "viterbi_decode"]


def viterbi_decode(
    potentials: Tensor,
    transition_params: Tensor,
    lengths: Tensor,
    include_bos_eos_tag: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The best score of each sequence, and its path: [batch, greatest length], padded with 0.

    `potentials` [batch, steps, tags] scores each tag at each step, and `transition_params[i, j]`
    scores tag j after tag i. With `include_bos_eos_tag`, its last row also scores a path's first
    tag, and the row before that its last.
    """
    scores, paths = ops.viterbi_decode(potentials, transition_params, lengths, include_bos_eos_tag)
    return deliver(scores, name), deliver(paths, name)


class ViterbiDecoder(Layer):
    """`viterbi_decode` with these transitions."""

    def __init__(
        self, transitions: Tensor, include_bos_eos_tag: bool = True, name: str | None = None
    ) -> None:
        super().__init__()
        self.transitions = transitions
        self.include_bos_eos_tag = include_bos_eos_tag
        self.name = name

    def forward(self, potentials: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        return viterbi_decode(
            potentials, self.transitions, lengths, self.include_bos_eos_tag, self.name
        )
