"""What test_ragged_properties.py leaves out: outer levels that change, edges, and refusals."""

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf
from umiak import ragged, static, to_tensor
from umiak._C import ops
from umiak.fluid import layers
from umiak.static import nn
from umiak.static.sequence import embedding_pool

HOW_TO_ATTACH = r".*ragged\.from_lengths.*create_lod_tensor"


def batch(*levels, width=1, dtype="float32"):
    return ragged.from_lengths(counting(sum(levels[-1]), width, dtype=dtype), list(levels))


def ids(*levels):
    return batch(*levels, dtype="int64")


def test_an_outer_level_counts_the_copies_that_expand_makes():
    result = nn.sequence_expand(batch([2, 0, 1], [1, 2, 1]), batch([2, 0, 3]))
    assert result.recursive_sequence_lengths() == [[2, 0, 3], [1, 1, 1, 1, 1]]
    check(result[:, 0], [0, 0, 3, 3, 3])


@pytest.mark.parametrize("level", [[0, 4, 6], [4, 2]], ids=["offsets", "lengths"])
def test_a_level_is_given_by_offsets_or_lengths(evaluate, level):
    def function(x, y):
        return [layers.lod_reset(x, y), layers.lod_reset(x, target_lod=level)]

    for result in evaluate(function, counting(6, 1), np.int32([level])):
        assert result.lod() == [[0, 4, 6]]


def test_an_appended_level_goes_inside_the_others():
    result = layers.lod_append(batch([2, 1]), [2, 0, 1])
    assert result.recursive_sequence_lengths() == [[2, 1], [2, 0, 1]]


def test_a_program_knows_the_depth_of_each_result(static_mode):
    x, dense = static.data("x", [-1, 4], lod_level=2), static.data("dense", [-1, 4])
    padded, lengths = nn.sequence_pad(x, 0, 5)
    results = [padded, nn.sequence_unpad(padded, lengths), nn.sequence_reshape(x, 2)]
    results += [nn.sequence_expand(dense, x), layers.lod_append(x, [1]), layers.lod_reset(dense, x)]
    assert [y.lod_level for y in results] == [1, 2, 2, 0, 3, 2]
    assert [y.shape[1:] for y in results] == [[5, 4], [4], [2], [4], [4], [4]]


def test_a_program_may_declare_no_lod_and_be_fed_one(static_mode):
    result = nn.sequence_reverse(nn.sequence_concat([static.data("x", [-1, 1])] * 2))
    check(
        static.Executor().run(feed={"x": batch([2, 1])}, fetch_list=result)[0].T,
        [[1, 0, 1, 0, 2, 2]],
    )
    with pytest.raises(ValueError, match="sequence_concat: part 0 .* no LoD" + HOW_TO_ATTACH):
        static.Executor().run(feed={"x": counting(3, 1)}, fetch_list=result)


def test_softmax_shifts_each_sequence_by_its_own_maximum():
    x = ragged.from_sequences([[1000.0, 1000.0], [-1000.0, -np.inf]])
    close(nn.sequence_softmax(x), [0.5, 0.5, 1, 0])


def test_a_window_reads_no_nan_of_the_next_sequence():
    x = ragged.from_sequences([[[1.0], [2.0]], [[np.nan]]])
    check(ops.row_conv(x, umiak.ones([3, 1]))[:2], [[3], [2]])
    check(ops.sequence_conv(x, umiak.ones([3, 1]), -1, 3)[:2], [[3], [3]])


def test_one_image_has_its_own_size_too():
    result = layers.im2sequence(umiak.ones([1, 1, 4, 4]), 2, input_image_size=to_tensor([[3, 2]]))
    assert result.lod() == [[0, 2]]


def test_a_sparse_gradient_has_only_the_rows_that_were_read():
    table = leaf(counting(5, 2))
    words = ragged.from_sequences([[3, 0], [], [3]])
    embedding_pool(words, table, "average", padding_idx=0, sparse=True).sum().backward()
    assert table.grad.is_selected_rows()
    check(table.grad.numpy()[:, 0], [0, 0, 0, 1.5, 0])


@pytest.mark.parametrize(
    "function",
    [nn.sequence_reverse, lambda x: nn.sequence_concat([x]), lambda x: nn.sequence_reshape(x, 1)],
)
def test_a_result_that_is_written_in_place_keeps_its_lod(function):
    x = leaf(counting(3, 1))
    result = function(ragged.from_lengths(x * 1, [2, 1])).scale_(2)
    nn.sequence_pool(result, "average").sum().backward()
    check(x.grad, [[1], [1], [2]])


# fmt: off
@pytest.mark.parametrize(("call", "role"), [
    (lambda x: nn.sequence_pool(x, "sum"), "sequence_pool: the input"),
    (nn.sequence_softmax, "sequence_softmax: the input"),
    (nn.sequence_reverse, "sequence_reverse: the input"),
    (lambda x: nn.sequence_conv(x, 2), "sequence_conv: the input"),
    (lambda x: nn.row_conv(x, 2), "row_conv: the input"),
    (lambda x: nn.sequence_pad(x, 0), "sequence_pad: the input"),
    (lambda x: nn.sequence_reshape(x, 1), "sequence_reshape: the input"),
    (lambda x: nn.sequence_slice(x, ids([1]), ids([1])), "sequence_slice: the input"),
    (lambda x: nn.sequence_concat([batch([3]), x]), "sequence_concat: part 1"),
    (lambda x: nn.sequence_expand(x, x), "sequence_expand: y"),
    (lambda x: nn.sequence_expand_as(x, x), "sequence_expand_as: y"),
    (lambda x: nn.sequence_scatter(x, ids([1, 1, 1]), x), "sequence_scatter: the updates"),
    (lambda x: nn.sequence_enumerate(x.long(), 2), "sequence_enumerate: the input"),
    (lambda x: layers.sequence_erase(x.long(), [1]), "sequence_erase: the input"),
    (lambda x: embedding_pool(x.long(), x), "embedding_pool: the ids"),
    (lambda x: layers.lod_reset(x, x), "y, which holds no integers,"),
])
def test_a_missing_lod_is_named(call, role):
    with pytest.raises(ValueError, match=rf"{role} of shape \[3, 1\] .* no LoD" + HOW_TO_ATTACH):
        call(umiak.ones([3, 1]))


@pytest.mark.parametrize(("call", "message"), [
    (lambda x: ragged.from_lengths(x, [1, 1]), "cover 2 items, but there are 3.*Level 0 .* rows"),
    (lambda x: ragged.from_lengths(x, [[1], [2, 1]]), "cover 1 .* are 2.*Level 0 .* next level"),
    (lambda x: ragged.from_lengths(x, [[2], [2, 2]]), "cover 4 .* are 3.*Level 1 .* rows"),
    (lambda x: layers.lod_reset(x, target_lod=[0, 4]), "cover 4 .* are 3.*Level 0"),
    (lambda x: layers.lod_reset(x, batch([2], [2, 2])), "level 1 .* covers 4 rows, but x has 3"),
    (lambda x: layers.lod_append(x, [0, 3]), "cover 3 .* are 1.*Level 0 .* next level"),
    (lambda x: nn.sequence_concat([x, batch([3])]), "part 1 has 1 sequences, .* part 0 has 2"),
    (lambda x: nn.sequence_expand(x, batch([3], [1, 1, 1]), 0), "2 sequences, but level 0 .* 1"),
    (lambda x: nn.sequence_expand_as(x, x), "3 rows, but level 0 .* has 2"),
    (lambda x: nn.sequence_scatter(x, ids([1, 2]), x), r"\[0, 2, 3\], but .* \[0, 1, 3\]"),
    (lambda x: nn.sequence_scatter(x, ids([2, 1]), x), "3 rows, but .* has 2 sequences"),
])
def test_a_lod_that_does_not_fit_is_named(call, message):
    with pytest.raises(ValueError, match=message + HOW_TO_ATTACH):
        call(batch([2, 1]))


MOST, IMAGES = 2**63 - 1, np.ones([2, 1, 3, 3], "float32")


@pytest.mark.parametrize(("call", "message"), [
    (lambda x: nn.sequence_conv(x, 2, filter_stride=2), "filter_stride must be 1, not 2"),
    (lambda x: nn.sequence_conv(x, 2, padding_start=-MOST), f"start {-MOST} rows away"),
    (lambda x: ops.sequence_conv(x, umiak.ones([2, 1]), 0, 3), r"\[2, 1\] does not fit .*\[3, 1\]"),
    (lambda x: nn.row_conv(x, -1), r"\[0, 1\] is not one or more rows"),
    (lambda x: nn.sequence_enumerate(x.long(), 0), "window cannot have 0 rows"),
    (lambda x: nn.sequence_enumerate(batch([2], width=2).long(), 2), "one integer a row"),
    (lambda x: nn.sequence_pad(x, 0, 1), "1 steps cannot hold .* of 2 rows"),
    (lambda x: nn.sequence_pad(x, 0, MOST), str(MOST)),
    (lambda x: nn.sequence_pad(x, umiak.ones([2])), "one element or one row"),
    (lambda x: nn.sequence_unpad(x, to_tensor([1, 2, 0])), "sequence 1 .* length 2"),
    (lambda x: nn.sequence_unpad(x, to_tensor([1, -1, 0])), "sequence 1 .* length -1"),
    (lambda x: nn.sequence_unpad(x, to_tensor([1, 1])), "each of 3 sequences"),
    (lambda x: nn.sequence_reshape(x, 2), "sequence 1 has 1 elements"),
    (lambda x: nn.sequence_reshape(x, 0), "cannot have 0 elements"),
    (lambda x: nn.sequence_slice(x, ids([2]), to_tensor([2, 1])), "sequence 1 has 1 rows"),
    (lambda x: nn.sequence_slice(x, to_tensor([MOST, 0]), to_tensor([MOST, 0])), "sequence 0"),
    (lambda x: nn.sequence_slice(x, ids([3]), ids([2])), "offsets .* each of 2 sequences"),
    (lambda x: nn.sequence_expand(x, x, 1), "no level 1"),
    (lambda x: nn.sequence_concat([x, batch([2, 1], width=2)]), r"\[3, 1\] and \[3, 2\]"),
    (lambda x: embedding_pool(x.long(), x[:2]), "the id 2 is not a row"),
    (lambda x: embedding_pool(x.long() - 1, x), "the id -1 is not a row"),
    (lambda x: embedding_pool(x.long(), x, "median"), "median"),
    (lambda x: layers.lod_reset(x), "either y or target_lod"),
    (lambda x: layers.lod_append(x, 3), "a list or a Tensor"),
    (lambda x: layers.im2sequence(to_tensor(IMAGES), 4), "no patch"),
    (lambda x: layers.im2sequence(to_tensor(IMAGES), 2, 1, 0, x), r"shape \[2, 2\], not \[3, 1\]"),
    (lambda x: layers.im2sequence(to_tensor(IMAGES), 2, 1, 0, umiak.full([2, 2], 7), 2), "7 / 2"),
    (lambda x: layers.im2sequence(to_tensor(IMAGES), 2, 1, 0, umiak.ones([2, 2]), 0), r"\[0, 0\]"),
])
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(batch([2, 1]))
# fmt: on
