"""A linear-chain CRF as two functions that share a parameter by name."""

from __future__ import annotations

from typing import Any

from .._C import Tensor, ops
from ..framework.parameter import ParamAttr, make_parameter
from ..framework.program import default_main_program
from ..tensor._arguments import present
from ..utils import unique_name


def linear_chain_crf(
    input: Tensor, label: Tensor, param_attr: Any = None, length: Tensor | None = None
) -> Tensor:
    """The negative log-likelihood of each sequence's tags under a new CRF, as [batch, 1].

    `input` scores each tag at each step. It is ragged, [rows, tags], or with `length` it is padded,
    [batch, steps, tags]. The transitions are [tags + 2, tags]: a row for starting, one for ending,
    and then one for following each tag.
    """
    tags = input.shape[-1]
    owner = unique_name.generate("linear_chain_crf")
    transitions = make_parameter(owner, [tags + 2, tags], input.dtype, param_attr, False, None)
    return ops.linear_chain_crf(input, transitions, label, *present(length))


def crf_decoding(
    input: Tensor, param_attr: Any, label: Tensor | None = None, length: Tensor | None = None
) -> Tensor:
    """The best tags under the transitions that `param_attr` names, or that it is.

    They are ragged, [rows, 1], or with `length` they are [batch, steps] and padded with 0. With
    `label`, the result is 1 where the best tag is the label, and 0 elsewhere.
    """
    transitions = param_attr if isinstance(param_attr, Tensor) else _named_by(param_attr)
    return ops.crf_decoding(input, transitions, *present(label, length), length is not None)


def _named_by(attr: Any) -> Tensor:
    name, block = ParamAttr._to_attr(attr).name, default_main_program().global_block()
    if name is None or not block.has_var(name):
        raise ValueError(
            f"crf_decoding: the program has no parameter named {name!r}; give it the name in the "
            "param_attr of linear_chain_crf or create_parameter"
        )
    return block.var(name)
