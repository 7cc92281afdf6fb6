"""What `dynamic_decode` runs: beam search, and a cell that a helper feeds."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

from ..._C import Tensor, ops
from ...nn import decode
from ...nn.decode import Decoder, dynamic_decode
from ...tensor._arguments import dims_of
from ...tensor.creation import zeros_like
from ...utils.structure import map_structure
from .draws import sampling_id

__all__ = [
    "BasicDecoder",
    "BeamSearchDecoder",
    "DecodeHelper",
    "Decoder",
    "GreedyEmbeddingHelper",
    "SampleEmbeddingHelper",
    "TrainingHelper",
    "dynamic_decode",
]


class BeamSearchDecoder(decode.BeamSearchDecoder):
    """`nn.BeamSearchDecoder`, but as in 1.8 a place in the beam stays finished once it has been.

    That decides when `dynamic_decode` stops, and its lengths. The beams' own are in the states.
    """

    @property
    def tracks_own_finished(self) -> bool:
        return False


class DecodeHelper:
    """Chooses the ids and the next inputs of a `BasicDecoder`."""

    def initialize(self) -> Any:
        """The first inputs, and which sequences are finished."""

    def sample(self, time: Tensor, outputs: Any, states: Any) -> Any:
        """An id for each sequence, from this step's outputs."""

    def next_inputs(self, time: Tensor, outputs: Any, states: Any, sample_ids: Tensor) -> Any:
        """Which sequences are finished, the next inputs, and the next states."""


class _Greedy(DecodeHelper):
    def sample(self, time: Tensor, outputs: Any, states: Any) -> Tensor:
        return outputs.argmax(-1)


class TrainingHelper(_Greedy):
    """Feeds the steps of `inputs` in turn, whatever the cell gives. The ids are the likeliest."""

    def __init__(self, inputs: Any, sequence_length: Tensor, time_major: bool = False) -> None:
        self.inputs, self.sequence_length, self.time_major = inputs, sequence_length, time_major

    def _at(self, time: Tensor | int) -> Any:
        """The last step asks for inputs too, which nothing reads."""

        def step_of(x: Tensor) -> Tensor:
            index = ops.minimum(time, dims_of(x)[int(not self.time_major)] - 1)
            return x[index] if self.time_major else x[:, index]

        return map_structure(step_of, self.inputs)

    def initialize(self) -> tuple[Any, Tensor]:
        return self._at(0), ops.equal(self.sequence_length, 0)

    def next_inputs(
        self, time: Tensor, outputs: Any, states: Any, sample_ids: Tensor
    ) -> tuple[Tensor, Any, Any]:
        following = ops.reshape(time, []) + 1
        return self.sequence_length <= following, self._at(following), states


class GreedyEmbeddingHelper(_Greedy):
    """Feeds the embedding of the likeliest id, from `start_tokens` until `end_token`."""

    def __init__(
        self, embedding_fn: Callable[[Tensor], Any], start_tokens: Tensor, end_token: int
    ) -> None:
        self.embedding_fn, self.start_tokens, self.end_token = embedding_fn, start_tokens, end_token

    def initialize(self) -> tuple[Any, Tensor]:
        finished = zeros_like(ops.flatten(self.start_tokens, (0, -1)), "bool")
        return self.embedding_fn(self.start_tokens), finished

    def next_inputs(
        self, time: Tensor, outputs: Any, states: Any, sample_ids: Tensor
    ) -> tuple[Tensor, Any, Any]:
        return ops.equal(sample_ids, self.end_token), self.embedding_fn(sample_ids), states


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Draws each id from the softmax of the outputs, which `softmax_temperature` divides."""

    def __init__(
        self,
        embedding_fn: Callable[[Tensor], Any],
        start_tokens: Tensor,
        end_token: int,
        softmax_temperature: float | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(embedding_fn, start_tokens, end_token)
        if softmax_temperature is not None and not softmax_temperature > 0:
            raise ValueError(f"softmax_temperature must be above 0, not {softmax_temperature}")
        self.softmax_temperature, self.seed = softmax_temperature, seed

    def sample(self, time: Tensor, outputs: Any, states: Any) -> Tensor:
        probabilities = ops.softmax(outputs.detach() / (self.softmax_temperature or 1), -1)
        return sampling_id(probabilities, seed=self.seed or 0, dtype=self.start_tokens.dtype)


class BasicDecoder(Decoder):
    """Steps a cell on the inputs that `helper` chooses. `output_fn` makes logits of its outputs."""

    class OutputWrapper(NamedTuple):
        cell_outputs: Any
        sample_ids: Tensor

    def __init__(
        self, cell: Any, helper: DecodeHelper, output_fn: Callable[..., Any] | None = None
    ) -> None:
        self.cell, self.helper, self.output_fn = cell, helper, output_fn

    def initialize(self, initial_cell_states: Any) -> tuple[Any, Any, Tensor]:
        inputs, finished = self.helper.initialize()
        return inputs, initial_cell_states, finished

    def step(
        self, time: Tensor, inputs: Any, states: Any, **kwargs: Any
    ) -> tuple[OutputWrapper, Any, Any, Tensor]:
        outputs, states = self.cell(inputs, states, **kwargs)
        if self.output_fn is not None:
            outputs = self.output_fn(outputs)
        ids = self.helper.sample(time=time, outputs=outputs, states=states)
        ids.stop_gradient = True
        finished, inputs, states = self.helper.next_inputs(
            time=time, outputs=outputs, states=states, sample_ids=ids
        )
        return self.OutputWrapper(outputs, ids), states, inputs, finished
