"""What all initializers share."""

from __future__ import annotations

from ..._C import Tensor
from ...autograd import no_grad
from ...framework.program import Block, building, default_main_program, default_startup_program


class Initializer:
    """The base class. A subclass gives `values`, or a `forward` that writes to the parameter."""

    _seed = 0

    def _seed_for(self, like: Tensor) -> int:
        """As in Paddle, a program's `random_seed` seeds every draw anew. 0 means no such seed."""
        is_real = like._value_index is None
        program = default_main_program() if is_real else default_startup_program()
        return self._seed or program.random_seed

    def values(self, like: Tensor) -> Tensor:
        """A tensor of the same shape and dtype."""
        raise NotImplementedError

    def __call__(self, param: Tensor, block: Block | None = None) -> None:
        self.forward(param, block)

    def forward(self, param: Tensor, block: Block | None = None) -> None:
        """Fills the parameter."""
        startup = default_startup_program() if block is None else block.program
        with no_grad(), building(None if param._value_index is None else startup):
            param._write(self.values(param))
