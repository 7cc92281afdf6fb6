"""Decoding a step at a time, and beam search."""

from __future__ import annotations

import contextlib
import functools
import warnings
from typing import Any, Callable, NamedTuple

from .._C import Tensor, ops
from ..framework.dtypes import get_default_dtype
from ..tensor._arguments import Integer, dims_of, need_tensor
from ..tensor._constants import arange, full, zeros_like
from ..tensor.interop import real_tensor
from ..utils.structure import flatten, map_structure
from ._stepping import choose_rows, repeat, swap_batch_and_time

__all__ = ["BeamSearchDecoder", "dynamic_decode"]


class Decoder:
    """What `dynamic_decode` runs. Inputs, outputs and states may be nests of tensors."""

    def initialize(self, inits: Any) -> tuple[Any, Any, Tensor]:
        """The first inputs, the first states, and which sequences are finished."""
        raise NotImplementedError(f"{type(self).__name__} has no initialize method")

    def step(
        self, time: Tensor, inputs: Any, states: Any, **kwargs: Any
    ) -> tuple[Any, Any, Any, Tensor]:
        """This step's outputs, the next states and inputs, and which sequences are finished."""
        raise NotImplementedError(f"{type(self).__name__} has no step method")

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        """The results, from all steps' outputs as [time, batch, ...] and the last states."""
        raise NotImplementedError(f"{type(self).__name__} has no finalize method")

    @property
    def tracks_own_finished(self) -> bool:
        """Whether `step` reorders sequences, so that only it can tell which have finished."""
        return False


@functools.lru_cache(maxsize=8)
def _only(token: int, vocabulary: int) -> Tensor:
    """A mask of one token."""
    mask = [False] * vocabulary
    try:
        mask[token] = True
    except IndexError as error:
        raise IndexError(f"end_token {token} is not one of {vocabulary} tokens: {error}") from None
    return real_tensor(mask)


class BeamSearchDecoder(Decoder):
    """Keeps the `beam_size` likeliest continuations of each batch item.

    `embedding_fn` makes the cell's inputs of ids, and `output_fn` makes logits of its outputs. The
    cell sees batch * beam_size rows, so pass anything else that it reads through
    `tile_beam_merge_with_batch`.
    """

    kinf = 1e9  # stands for infinity in log probabilities

    class OutputWrapper(NamedTuple):
        scores: Tensor
        predicted_ids: Tensor
        parent_ids: Tensor

    class StateWrapper(NamedTuple):
        cell_states: Any
        log_probs: Tensor
        finished: Tensor
        lengths: Tensor

    def __init__(
        self,
        cell: Any,
        start_token: int,
        end_token: int,
        beam_size: int,
        embedding_fn: Callable[..., Any] | None = None,
        output_fn: Callable[..., Any] | None = None,
    ) -> None:
        if beam_size < 1:
            raise ValueError(f"BeamSearchDecoder: beam_size cannot be {beam_size}")
        self.cell, self.embedding_fn, self.output_fn = cell, embedding_fn, output_fn
        self.start_token, self.end_token = int(start_token), int(end_token)
        self.beam_size = beam_size

    @staticmethod
    def tile_beam_merge_with_batch(x: Tensor, beam_size: int) -> Tensor:
        """Repeats each row of [batch, ...] for its beams, which gives [batch * beam_size, ...]."""
        return ops.flatten(_for_each_beam(x, beam_size), (0, 1))

    # Subclasses in Paddle's model libraries call these methods by name.
    def _expand_to_beam_size(self, x: Tensor) -> Tensor:
        return _for_each_beam(x, self.beam_size)

    def _merge_batch_beams(self, x: Tensor) -> Tensor:
        return ops.flatten(x, (0, 1))

    def _split_batch_beams(self, x: Tensor) -> Tensor:
        return ops.reshape(ops.unsqueeze(x, 0), [-1, self.beam_size] + [0] * (x.ndim - 1))

    def _gather(self, x: Tensor, indices: Tensor, batch_size: Integer) -> Tensor:
        return x[ops.unsqueeze(arange(batch_size, dtype="int64"), 1), indices]

    def _beam_search_step(
        self, time: Tensor, logits: Tensor, next_cell_states: Any, beam_state: Any
    ) -> tuple[OutputWrapper, StateWrapper]:
        vocabulary = self.vocab_size = logits.shape[-1]
        if vocabulary < 0:
            raise ValueError("BeamSearchDecoder: the logits' width must be known in a program")
        # A finished beam goes on with the end token only, at no cost.
        ending = ops.where(_only(self.end_token, vocabulary), 0.0, -self.kinf).astype(logits.dtype)
        log_probs = choose_rows(~beam_state.finished, ops.log_softmax(logits, -1), ending)
        log_probs = log_probs + ops.unsqueeze(beam_state.log_probs, 2)
        scores, best = ops.flatten(log_probs, (1, 2)).topk(self.beam_size)
        parents, tokens = ops.floor_divide(best, vocabulary), ops.remainder(best, vocabulary)
        cell_states, finished, lengths = map_structure(
            lambda x: self._gather(x, parents, self.batch_size),
            (next_cell_states, beam_state.finished, beam_state.lengths),
        )
        state = self.StateWrapper(
            cell_states, scores, finished | ops.equal(tokens, self.end_token), lengths + ~finished
        )
        return self.OutputWrapper(scores, tokens, parents), state

    def _embed(self, ids: Tensor) -> Any:
        return ids if self.embedding_fn is None else self.embedding_fn(ids)

    def initialize(self, initial_cell_states: Any) -> tuple[Any, StateWrapper, Tensor]:
        first = need_tensor("BeamSearchDecoder", flatten(initial_cell_states)[0])
        self.batch_size = dims_of(first)[0]
        ids = full([self.batch_size, self.beam_size], self.start_token, "int64")
        # The beams start alike, so only the first takes part in the first step.
        is_spare = arange(self.beam_size) > zeros_like(ids)
        state = self.StateWrapper(
            map_structure(self._expand_to_beam_size, initial_cell_states),
            ops.where(is_spare, -self.kinf, 0.0).astype(get_default_dtype()),
            zeros_like(ids, "bool"),
            zeros_like(ids),
        )
        return self._embed(ids), state, state.finished

    def step(
        self, time: Tensor, inputs: Any, states: Any, **kwargs: Any
    ) -> tuple[OutputWrapper, StateWrapper, Any, Tensor]:
        merged = map_structure(self._merge_batch_beams, (inputs, states.cell_states))
        logits, cell_states = map_structure(self._split_batch_beams, self.cell(*merged, **kwargs))
        if self.output_fn is not None:
            logits = self.output_fn(logits)
        outputs, states = self._beam_search_step(time, logits, cell_states, states)
        return outputs, states, self._embed(outputs.predicted_ids), states.finished

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        """The ids of each last beam, as [time, batch, beam_size], and the last states."""
        return ops.gather_tree(outputs.predicted_ids, outputs.parent_ids), final_states

    @property
    def tracks_own_finished(self) -> bool:
        return True


def _for_each_beam(x: Tensor, beam_size: int) -> Tensor:
    return ops.stack(*[x] * beam_size, 1)


def dynamic_decode(
    decoder: Decoder,
    inits: Any = None,
    max_step_num: Integer | None = None,
    output_time_major: bool = False,
    impute_finished: bool = False,
    is_test: bool = False,
    return_length: bool = False,
    **kwargs: Any,
) -> tuple[Any, ...]:
    """Steps the decoder until all sequences finish, or through step number `max_step_num` from 0.

    Returns the outputs, the last states and, if asked, the lengths. With `impute_finished` a
    finished sequence keeps its states. `is_test` is a hint, and `kwargs` go to each step.
    """

    def step(count: Integer, carried: Any) -> tuple[Any, Any]:
        inputs, states, finished, lengths = carried
        outputs, next_states, inputs, next_finished = decoder.step(
            full([1], count, "int64"), inputs, states, **kwargs
        )
        if not decoder.tracks_own_finished:
            next_finished = next_finished | finished
            # In Paddle, the step that finishes a sequence counts in a program but not eagerly.
            idle = next_finished if next_finished._value_index is None else finished
            lengths = lengths + ~idle
            if impute_finished:
                keep = functools.partial(choose_rows, ~idle)
                next_states = map_structure(keep, next_states, states)
        elif hasattr(next_states, "lengths"):
            lengths = next_states.lengths
        elif return_length:
            warnings.warn("the decoder's states have no `lengths`, so all are 0", stacklevel=4)
        return outputs, (inputs, next_states, next_finished, lengths)

    def proceeds(count: Integer, carried: Any) -> Tensor:
        is_open = ~ops.all(carried[2], None, False)
        return is_open if max_step_num is None else is_open & ops.less_equal(count, max_step_num)

    inputs, states, finished = decoder.initialize(inits)
    start = inputs, states, finished, zeros_like(finished, "int64")
    outputs, (_, states, _, lengths) = repeat(proceeds, step, start)
    with contextlib.suppress(NotImplementedError):
        outputs, states = decoder.finalize(outputs, states, lengths)
    if not output_time_major:
        outputs = map_structure(swap_batch_and_time, outputs)
    return (outputs, states, lengths) if return_length else (outputs, states)
