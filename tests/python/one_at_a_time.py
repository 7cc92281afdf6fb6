"""Checks that an op on a ragged batch equals the same op run on one sequence at a time.

    check_one_at_a_time(
        lambda x, weight: sequence_pool(x @ weight, "sum"),           # on Tensors
        lambda batch: [batch.rows(3), batch.shared(3, 2)],            # its inputs
        lambda x, weight: (x @ weight).sum(0, keepdims=True),         # on one sequence's arrays
    )

The op gives one result or a list. Each must be the results for single sequences, joined along the
first axis, so it may be ragged or have one row a sequence. The NumPy formula gives the same rows,
and its finite differences check the gradients. The batches are seeded, and include empty sequences,
empty batches and two levels. Each is run eagerly, and by one program with unknown dims.
"""

from dataclasses import dataclass, replace

import numpy as np

import umiak
from umiak import ragged, static
from umiak.autograd import as_list


@dataclass
class Input:
    """Rows cut by `levels` of lengths; or else one row a sequence, or `shared` by all of them."""

    array: np.ndarray
    levels: tuple = ()
    shared: bool = False

    def of_sequence(self, index):
        if self.shared:
            return self
        if not self.levels:
            return Input(self.array[index : index + 1])
        first, length = sum(self.levels[-1][:index]), self.levels[-1][index]
        return Input(self.array[first : first + length], ([length],))

    @property
    def is_real(self):
        return self.array.dtype.kind == "f"

    def tensor(self):
        rows = umiak.to_tensor(self.array)
        result = ragged.from_lengths(rows, list(self.levels)) if self.levels else rows
        result.stop_gradient = not self.is_real
        return result


@dataclass
class Batch:
    """Draws the inputs for one batch. `lengths` is its innermost level, and `outer` the others."""

    lengths: list
    outer: tuple
    rng: np.random.Generator
    dtype: str

    def _normal(self, *shape):
        return self.rng.standard_normal(shape).astype(self.dtype)

    def cut(self, array):
        """These rows, with the batch's LoD."""
        return Input(np.asarray(array), (*self.outer, self.lengths))

    def rows(self, *shape):
        """Ragged reals. `shape` is that of a row."""
        return self.cut(self._normal(sum(self.lengths), *shape))

    def ids(self, limit, *shape, least=0):
        """Ragged integers in [least, limit)."""
        return self.cut(self.rng.integers(least, limit, (sum(self.lengths), *shape)))

    def each(self, *shape):
        """One row of reals for each sequence. `Input(array)` gives chosen values."""
        return Input(self._normal(len(self.lengths), *shape))

    def shared(self, *shape):
        """Reals that all sequences use, such as a weight."""
        return Input(self._normal(*shape), shared=True)

    def other(self, lengths=None):
        """A batch of as many sequences, of these or of random lengths."""
        lengths = self.rng.integers(0, 5, len(self.lengths)) if lengths is None else lengths
        return replace(self, lengths=[int(length) for length in lengths])


def batches(shortest=0, dtype="float64", nested=True, drawn=3):
    """Some chosen batches, then `drawn` random ones."""
    rng = np.random.default_rng(0)
    layouts = [[[3, 0, 1, 5, 0]], [[0, 0]], [[]], [[2, 0, 3], [2, 4, 0, 1, 3]], [[0], []]]
    layouts += [[rng.integers(0, 8, rng.integers(1, 6)).tolist()] for _ in range(drawn)]
    for *outer, lengths in layouts:
        if nested or not outer:
            yield Batch([max(length, shortest) for length in lengths], tuple(outer), rng, dtype)


def _with_gradients(results, inputs, seeds):
    """The results, then the gradient of each input, which is None where nothing reaches it."""
    pairs = [(y, seed) for y, seed in zip(results, seeds) if not y.stop_gradient]
    if not pairs or not inputs:
        return [*results, *[None] * len(inputs)]
    loss = sum((y * seed).sum() for y, seed in pairs)
    if umiak.in_dynamic_mode():
        return [*results, *umiak.grad(loss, inputs, allow_unused=True)]
    return [*results, *static.gradients(loss, inputs)]


def _eagerly(function, inputs, seeds, parameters):
    tensors = [item.tensor() for item in inputs]
    wanted = [x for x, item in zip(tensors, inputs) if item.is_real] + list(parameters)
    return _with_gradients(as_list(function(*tensors)), wanted, map(umiak.to_tensor, seeds))


def _as_program(function, examples, seed_examples):
    """What `_eagerly` does, from a program that knows neither rows nor lengths."""

    def declared(name, item):
        shape = item.array.shape if item.shared else (-1, *item.array.shape[1:])
        variable = static.data(name, shape, item.array.dtype, len(item.levels))
        variable.stop_gradient = not item.is_real
        return variable

    program = static.Program()
    with umiak.fluid.program_guard(program, static.Program()):
        variables = [declared(f"x{i}", item) for i, item in enumerate(examples)]
        seeds = [
            static.data(f"seed{i}", [-1] * seed.ndim, seed.dtype)
            for i, seed in enumerate(seed_examples)
        ]
        wanted = [x for x, item in zip(variables, examples) if item.is_real]
        outputs = _with_gradients(as_list(function(*variables)), wanted, seeds)

    def run(inputs, seeds):
        feed = {f"x{i}": item.tensor().detach() for i, item in enumerate(inputs)}
        feed.update({f"seed{i}": seed for i, seed in enumerate(seeds)})
        present = [y for y in outputs if y is not None]
        fetched = iter(static.Executor().run(program, feed, present, return_numpy=False))
        return [None if y is None else next(fetched) for y in outputs]

    return run


def _values(tensor, like):
    return np.zeros(like.shape) if tensor is None else tensor.numpy()


def _check_lod(result, singles, batch, keeps_outer):
    levels = result.recursive_sequence_lengths()
    if singles:
        own = [y.recursive_sequence_lengths() for y in singles]
        inner = [[n for lengths in level for n in lengths] for level in zip(*own)]
        outer = [list(batch.outer)] if keeps_outer else [[], list(batch.outer)]
        assert levels in [[*around, *inner] for around in outer]


def _slope(formula, parts, seeds, directions):
    """The finite difference of one sequence's share of the loss."""
    step, losses = 1e-6, []
    for sign in (1, -1):
        moved = [
            part.array if direction is None else part.array + sign * step * direction.array
            for part, direction in zip(parts, directions)
        ]
        results = _listed(formula(*moved))
        losses.append(sum((np.reshape(y, s.shape) * s).sum() for y, s in zip(results, seeds)))
    return (losses[0] - losses[1]) / (2 * step)


def _listed(results):
    return list(results) if isinstance(results, (list, tuple)) else [results]


def _check_batch(function, formula, batch, inputs, parameters, keeps_outer, close):
    """Gives the seeds of the gradients, and all that the eager run gave for them."""
    each = [[item.of_sequence(i) for item in inputs] for i in range(len(batch.lengths))]
    results = as_list(function(*(item.tensor() for item in inputs)))
    seeds = [batch._normal(*y.shape) * y.is_floating_point() for y in results]
    whole = _eagerly(function, inputs, seeds, parameters)
    directions = [
        replace(item, array=batch.rng.standard_normal(item.array.shape)) if item.is_real else None
        for item in inputs
    ]

    singles, slope, taken = [], 0.0, [0] * len(results)
    for i, parts in enumerate(each):
        expected = _listed(formula(*(part.array for part in parts)))
        assert len(expected) == len(results)
        own_seeds = [seed[at : at + len(y)] for seed, at, y in zip(seeds, taken, expected)]
        taken = [at + len(y) for at, y in zip(taken, expected)]
        singles.append(_eagerly(function, parts, own_seeds, parameters))
        for y, rows in zip(singles[-1], expected):
            close(y.numpy(), rows)
        slope += _slope(formula, parts, own_seeds, [d and d.of_sequence(i) for d in directions])

    for k, y in enumerate(results):
        close(y.numpy(), np.concatenate([y.numpy()[:0], *(own[k].numpy() for own in singles)]))
        _check_lod(y, [own[k] for own in singles], batch, keeps_outer)

    real = [j for j, item in enumerate(inputs) if item.is_real]
    for k, j in enumerate(real, len(results)):
        item = inputs[j]
        grad = _values(whole[k], item.array)
        grads = [_values(own[k], parts[j].array) for own, parts in zip(singles, each)]
        close(grad, sum(grads, 0 * grad) if item.shared else np.concatenate([grad[:0], *grads]))
        slope -= (grad * directions[j].array).sum()
    close(np.float64(slope), 0, scale=100)

    for k, parameter in enumerate(parameters, len(results) + len(real)):
        grad = _values(whole[k], parameter)
        close(grad, sum((_values(own[k], parameter) for own in singles), 0 * grad))
    return seeds, whole[: len(results) + len(real)]


def check_one_at_a_time(
    function, draw, formula, *, parameters=(), keeps_outer=False, in_programs=True, **options
):
    """`function(*tensors)` is the op, `draw(batch)` its inputs, `formula(*arrays)` its meaning.

    `parameters` are eager tensors that the function uses besides, whose gradients are compared too.
    With `keeps_outer` each result must keep the outer levels. `options` go to `batches`.
    """
    tolerance = 1e-8 if options.get("dtype", "float64") == "float64" else 1e-4

    def close(actual, expected, scale=1):
        assert actual.shape == np.shape(expected)
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * scale)

    programs = {}
    for batch in batches(**options):
        inputs, depth = draw(batch), len(batch.outer)
        seeds, eager = _check_batch(
            function, formula, batch, inputs, parameters, keeps_outer, close
        )
        if not in_programs:
            continue
        if depth not in programs:
            programs[depth] = _as_program(function, inputs, seeds)
        for fetched, expected in zip(programs[depth](inputs, seeds), eager):
            if expected is not None:
                close(_values(fetched, expected), expected.numpy())
                assert fetched is None or fetched.lod() == expected.lod()
