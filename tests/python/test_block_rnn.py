"""StaticRNN, DynamicRNN and beam search, against one sequence at a time."""

import numpy as np
import pytest

import umiak
from checks import check, close, leaf, noise, run, variable
from umiak import fluid, static
from umiak.fluid import layers


def ragged(rows, *lengths):
    return fluid.create_lod_tensor(rows, list(lengths), fluid.CPUPlace())


def cell(item, state, context):
    return umiak.tanh(item + state * context)


def one_at_a_time(x, first, lod):
    """Each step's item is the sum of an inner sequence."""
    x, first = leaf(x), leaf(first)
    outputs = [x[:0] + first[:0]]
    for index, (start, stop) in enumerate(zip(lod[0], lod[0][1:])):
        state = first[index : index + 1]
        for item in range(start, stop):
            total = x[lod[1][item] : lod[1][item + 1]].sum(0, keepdim=True)
            state = cell(total, state, first[index])
            outputs.append(state)
    out = umiak.concat(outputs)
    return [each.numpy() for each in [out, *umiak.grad(out * out, [x, first])]]


@pytest.mark.parametrize("outer", [[2, 0, 3, 1, 3], [0, 0], [1], [], [4, 4]])
def test_dynamic_rnn_equals_one_sequence_at_a_time(outer):
    inner = np.random.default_rng(len(outer)).integers(0, 3, sum(outer)).tolist()
    rows, starts = noise(sum(inner), 2), noise(len(outer), 2, seed=1)
    batch = ragged(rows, outer, inner)
    expected = one_at_a_time(rows, starts, batch.lod())
    umiak.enable_static()
    x, first, rnn = variable("x", [-1, 2], lod_level=2), variable("h", [-1, 2]), layers.DynamicRNN()
    with rnn.block():
        sequence, state = rnn.step_input(x), rnn.memory(first, need_reorder=True)
        new = cell(layers.sequence_pool(sequence, "sum"), state, rnn.static_input(first))
        rnn.update_memory(state, new)
        rnn.output(new, sequence)
    out, same = rnn()
    fetches = [same, out, *fluid.gradients(out * out, [x, first])]
    found = static.Executor().run(None, {"x": batch, "h": starts}, fetches, return_numpy=False)
    assert (found[0].lod(), found[1].lod()) == (batch.lod(), batch.lod()[:1])
    for result, wanted in zip(found, [rows, *expected]):
        close(result.numpy().ravel(), wanted.ravel())
        assert result.shape == list(wanted.shape)


def test_static_rnn_takes_any_length_and_its_memories_trade_places(static_mode):
    x, rnn = variable("x", [-1, 1]), layers.StaticRNN()
    zero = layers.zeros([1], "float32")
    with rnn.step():
        a, b = rnn.memory(zero), rnn.memory(zero)
        rnn.update_memory(a, b + rnn.step_input(x))
        rnn.update_memory(b, a)
        rnn.output(a)
    out, slope = run([rnn(), fluid.gradients(rnn(), x)], x=[[1], [2], [4], [8]])
    check(out, [[0], [1], [2], [5]])
    check(slope, [[2], [1], [1], [0]])
    with pytest.raises(ValueError, match="no steps"):
        run(rnn(), x=noise(0, 1))


@pytest.mark.parametrize(
    ("feed", "message"),
    [
        ({"x": noise(3, 1)}, "create_lod_tensor"),
        ({"y": ragged(noise(3, 1), [2, 1])}, "share their LoD"),
        ({"h": noise(1, 1)}, "a memory has 1 rows"),
        ({"c": noise(3, 1)}, "2 sequences were ranked"),
    ],
)
def test_dynamic_rnn_says_what_does_not_fit(static_mode, feed, message):
    x, y, h, c = (static.data(name, [-1, 1]) for name in "xyhc")
    rnn, batch = layers.DynamicRNN(), ragged(noise(3, 1), [1, 2])
    with rnn.block():
        rnn.output(rnn.step_input(x) + rnn.step_input(y) + rnn.memory(h) + rnn.static_input(c))
    with pytest.raises(ValueError, match=message):
        run(rnn(), **{"x": batch, "y": batch, "h": noise(2, 1), "c": noise(2, 1), **feed})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda rnn, x: None, "no step_input"),
        (lambda rnn, x: rnn.memory(x), "must follow"),
        (lambda rnn, x: rnn.memory(rnn.step_input(x)), "before its block"),
        (lambda rnn, x: rnn.update_memory(rnn.step_input(x), x), "what its memory"),
        (lambda rnn, x: rnn(), "only after"),
    ],
)
def test_a_misused_block_leaves_the_program_usable(static_mode, body, message):
    x, rnn = static.data("x", [-1], lod_level=1), layers.DynamicRNN()
    with pytest.raises(ValueError, match=message), rnn.block():
        body(rnn, x)
    with pytest.raises(ValueError, match="inside its block"):
        rnn.step_input(x)
    assert run(x + 1, x=[1]) == [2]


@pytest.mark.parametrize("table", [[[0, 1], [0, 1]], [[2, 1], [1, 1]], [[0, 1], [1, 2]]])
def test_a_rank_table_is_checked(table):
    with pytest.raises(ValueError, match="rank table"):
        layers.reorder_lod_tensor_by_rank(umiak.ones([2]), umiak.to_tensor(table))


def searched_alone(start, chances, size, steps):
    """The end id is 0."""
    beam = [(0.0, [start])]
    for _ in range(steps):
        grown = [each for each in beam if each[1][-1] == 0]
        for score, words in beam:
            if words[-1] != 0:
                grown += [
                    (score + np.log(p), [*words, k]) for k, p in enumerate(chances[words[-1]])
                ]
        beam = sorted(grown, reverse=True)[:size]
    return beam


@pytest.mark.parametrize(("size", "steps"), [(1, 4), (3, 1), (3, 12), (9, 1), (9, 3)])
def test_beam_search_equals_one_source_at_a_time(size, steps):
    chances, starts = np.random.default_rng(size).dirichlet([1] * 5, 5), [1, 2, 3, 4]
    lod = [[1] * 4] * 2
    ids, scores = [ragged(np.c_[starts], *lod)], [ragged(np.zeros((4, 1)), *lod)]
    for _ in range(steps):
        offered = umiak.to_tensor(chances[ids[-1].numpy().ravel()])
        offered.set_lod(ids[-1].lod())
        chosen = layers.beam_search(ids[-1], scores[-1], None, offered, size, 0, 0, False)
        ids.append(chosen[0])
        scores.append(chosen[1])
    words, totals = layers.beam_search_decode(ids, scores, size, 0)
    beams = [searched_alone(start, chances, size, steps) for start in starts]
    sentences = [sentence for beam in beams for _, sentence in beam]
    assert words.tolist() == [word for sentence in sentences for word in sentence]
    assert words.recursive_sequence_lengths() == [list(map(len, x)) for x in (beams, sentences)]
    last = np.subtract(totals.lod()[1][1:], 1)
    close(totals.numpy()[last], [score for beam in beams for score, _ in beam])
