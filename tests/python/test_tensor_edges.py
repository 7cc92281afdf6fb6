"""The tensor functions with wrong arguments, shared memory, ties and programs."""

import math

import numpy as np
import pytest

import umiak
from checks import check, close, counting, leaf, noise, run, variable
from umiak import static

FIRST_IS_A_TENSOR = """clip deg2rad diff empty_like frexp histogram mode multinomial nan_to_num
    nanmean normal_ ones_like pdist rand_like rank scale signbit sinc squeeze_ std t tolist unbind
    unstack vander var zeros_like""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", FIRST_IS_A_TENSOR)
def test_a_number_in_place_of_a_tensor_is_named(name):
    with pytest.raises(TypeError, match=f"{name}: a Tensor is needed, not int"):
        getattr(umiak, name)(3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.var(0.5), "var: an axis must be an integer, not 0.5"),
        (lambda x: x.unbind(None), "unbind: an axis must be an integer, not None"),
        (lambda x: x.rot90(1.0), "rot90: k must be an integer"),
        (lambda x: x.split(None), "split: the number of parts must be an integer"),
        (lambda x: x.scale(None), "scale: scale must be a number"),
        (lambda x: x.renorm("2", 0, 1), "renorm: p must be a number"),
        (lambda x: x.gather(None), "gather: a Tensor is needed, not NoneType"),
        (lambda x: x.masked_select(1), "masked_select: a Tensor is needed"),
        (lambda x: umiak.concat(None), "concat: x must be a list"),
        (lambda x: umiak.slice(x, [0], 0, [1]), "slice: each bound must be a list"),
    ],
)
def test_an_argument_of_the_wrong_class_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call(umiak.ones([2, 2]))


@pytest.mark.parametrize(
    "call",
    [
        lambda x, n: x.var(n),
        lambda x, n: x.median(n, mode="min")[1],
        lambda x, n: x.quantile(0.5, n),
        lambda x, n: x.moveaxis(n, 0),
        lambda x, n: x.tensor_split(n + 1)[1],
        lambda x, n: x.histogram(n + 2),
        lambda x, n: x[0].combinations(n + 1),
        lambda x, n: x.gather(n, x.argsort()),
        lambda x, n: x.scatter(n, x.argsort(), x),
        lambda x, n: umiak.tril_indices(n + 1, n + 2),
    ],
)
def test_numpy_integers_are_integers(call):
    x = umiak.to_tensor(noise(3, 4))
    check(call(x, np.int64(1)), call(x, 1).numpy())


def test_a_whole_float_is_a_count():
    check(umiak.linspace(0, 1, 6 / 2), [0, 0.5, 1])
    check(umiak.arange(4).topk(4 / 2).values, [3, 2])
    with pytest.raises(TypeError, match="an integer is needed"):
        umiak.linspace(0, 1, 2.5)


def test_a_tensor_can_be_walked_backwards():
    assert [row.tolist() for row in reversed(umiak.eye(2))] == [[0, 1], [1, 0]]


def test_a_linalg_method_takes_its_tensor_by_keyword():
    check(umiak.Tensor.cholesky_solve(x=umiak.ones([2, 1]), y=umiak.eye(2) * 2), [[0.25], [0.25]])


def test_fill_constant():
    check(umiak.tensor.fill_constant([2], "int32", 3), [3, 3], "int32")


def test_a_huge_count_ends_at_once():
    x = umiak.ones([3])
    assert x.diff(2**40).shape == [0]
    assert x.combinations(2**20).shape == [0, 2**20]
    with pytest.raises(ValueError, match="does not have"):
        x.unstack(0, 2**40)


def test_an_empty_broadcast_can_be_written():
    target = umiak._C.ops.expand(umiak.ones([1, 1]), [0, 4])
    assert target.fill_(2).shape == [0, 4]


def test_a_stored_gradient_never_keeps_borrowed_memory():
    array = np.ones(3, "float32")
    x = leaf([1, 2, 3])
    x.register_hook(lambda grad: umiak.from_numpy(array))
    for _ in range(2):
        x.sum().backward()
    check(x.grad, [2, 2, 2])
    check(array, [1, 1, 1])


def test_a_write_reads_first_from_another_loan_of_the_same_memory():
    array = counting(300)
    umiak.from_numpy(array[1:]).add_(umiak.from_numpy(array[:-1]))
    check(array[1:], counting(299) * 2 + 1)
    array = counting(300)
    umiak.from_numpy(array).copy_(umiak.from_numpy(array[::-1]))
    check(array, counting(300)[::-1])


def test_a_write_from_the_same_bytes_as_another_dtype_converts():
    x = umiak.to_tensor([1, 2, 3], "int32")
    check(x.view("float32").copy_(x), [1, 2, 3], "float32")


def test_each_tie_for_an_infinite_norm_gets_the_whole_gradient():
    x = leaf([3, -3, 1])
    x.norm(math.inf).backward()
    check(x.grad, [1, -1, 0])


def test_rows_that_tie_for_a_matrix_norm_share_the_gradient():
    x = leaf([[1, 2], [-2, 1]])
    umiak.linalg.matrix_norm(x, math.inf).backward()
    check(x.grad, [[0.5, 0.5], [-0.5, 0.5]])


@pytest.mark.usefixtures("static_mode")
def test_an_unknown_dim_is_squeezed_if_it_is_named():
    x = variable("x", [-1, 3, -1])
    assert x.squeeze().shape == [-1, 3, -1]
    y = x.squeeze(0)
    assert y.shape == [3, -1]
    check(run([y.t()], x=counting(1, 3, 2))[0], counting(3, 2).T)


def test_squeeze_keeps_a_named_axis_that_is_longer(evaluate):
    assert evaluate(lambda x: x.squeeze([0, -1]), counting(2, 1, 1)).shape == [2, 1]


@pytest.mark.usefixtures("static_mode")
def test_a_program_knows_the_size_of_a_histogram():
    assert variable("x", [-1]).histogram(4).shape == [4]


def test_reduce_as_keeps_the_dtype():
    check(umiak.ones([2, 3], "int32").reduce_as(umiak.ones([3], "int32")), [2, 2, 2], "int32")


@pytest.mark.usefixtures("static_mode")
def test_a_result_in_a_program_changes_shape_and_dtype_in_place():
    x = variable("x", [-1, 2])
    y = x * 3
    y.unsqueeze_(0).cast_("float64")
    value, grad = run([y, *static.gradients([y.sum()], [x])], x=counting(2, 2))
    check(value, counting(1, 2, 2) * 3, "float64")
    check(grad, np.full([2, 2], 3))


@pytest.mark.usefixtures("static_mode")
def test_a_tensor_array_is_joined_like_a_list():
    x = variable("x", [2, 3])
    array = umiak.tensor.create_array("float32", [x, x * 2])
    values = counting(2, 3)
    joined, stacked = run([umiak.concat(array, 1), umiak.stack(array)], x=values)
    check(joined, np.concatenate([values, values * 2], 1))
    check(stacked, np.stack([values, values * 2]))


def test_a_created_tensor_takes_what_is_assigned(evaluate):
    def assigned(x):
        result = umiak.tensor.create_tensor("float32")
        umiak.assign(x, result)
        return result

    check(evaluate(assigned, counting(2, 3)), counting(2, 3))


def test_check_shape():
    umiak.check_shape([2, 0, umiak.to_tensor(3)])
    with pytest.raises(ValueError, match="check_shape: a dim cannot be -1"):
        umiak.check_shape([2, -1])
    for shape in ([1.5], umiak.ones([2]), [umiak.ones([])]):
        with pytest.raises(TypeError, match="check_shape: "):
            umiak.check_shape(shape)


def test_type_tells_a_row_sparse_gradient():
    kinds = umiak.base.core.VarDesc.VarType
    table = umiak.nn.Embedding(4, 2, sparse=True)
    table(umiak.to_tensor([1])).sum().backward()
    assert table.weight.type == kinds.DENSE_TENSOR == kinds.LOD_TENSOR
    assert table.weight.grad.type == kinds.SELECTED_ROWS


PROBABILITIES = np.tile(np.float32([0.125, 0.5, 0.125, 0.25]), [4000, 1])


@pytest.mark.parametrize(
    ("p", "options", "shares"),
    [
        (0.75, {}, [0, 2 / 3, 0, 1 / 3]),
        (0.0, {}, [0, 1, 0, 0]),
        (0.1, {"mode": "non-truncated"}, PROBABILITIES[0]),
        (1.0, {"threshold": 0.3}, [0, 1, 0, 0]),
    ],
)
def test_top_p_sampling_draws_from_the_nucleus(evaluate, p, options, shares):
    def draw(x):
        given = {k: v if k == "mode" else umiak.full([4000], v) for k, v in options.items()}
        return list(x.top_p_sampling(umiak.full([4000], p), **given))

    values, ids = (result.numpy() for result in evaluate(draw, PROBABILITIES))
    check(values, PROBABILITIES[0][ids])
    check(np.bincount(ids[:, 0], minlength=4) / 4000, shares, tolerance=0.03)


def test_top_p_sampling_with_seeds_and_the_top():
    x, ps = umiak.to_tensor(PROBABILITIES[:40]), umiak.ones([40])
    check(x.top_p_sampling(ps, seed=0)[1], x.top_p_sampling(ps, seed=0)[1].numpy())
    _, ids, top, top_ids = x.top_p_sampling(ps, None, umiak.arange(40) % 20, k=2, return_top=True)
    check(ids[:20], ids[20:].numpy())
    assert len(ids.unique()) > 1
    close(top[0], [0.5, 0.25])
    check(top_ids[0], [1, 3])


@pytest.mark.parametrize("width", [1, 3, 16, 50, 511, 700])
@pytest.mark.parametrize("dtype", ["float32", "float16", "int64"])
def test_a_short_row_is_broadcast_down_many(width, dtype):
    x = (np.arange(3 * 401 * width) % 97).reshape(3, 401, width).astype(dtype)
    rows = (np.arange(3 * 2 * width) % 13).reshape(3, 1, 2 * width).astype("int32")
    for part in np.s_[..., :width], np.s_[0, 0, ::2], np.s_[..., :1]:
        product = umiak.to_tensor(rows)[part] * umiak.to_tensor(x)
        np.testing.assert_array_equal(product.numpy(), (rows[part] * x).astype(dtype))


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize("orders", ["LLL", "LFL", "FFF"])
def test_images_are_joined_in_either_order(axis, orders):
    parts, tensors = [], []
    for size, order in zip([3, 0, 1], orders):
        shape = [2, 5, 60, 70]
        shape[axis] = size
        parts.append(np.random.RandomState(size).rand(*shape))
        last = umiak.to_tensor(np.moveaxis(parts[-1], 1, -1).copy()).transpose([0, 3, 1, 2])
        tensors.append(last if order == "L" else last.contiguous())
    joined = umiak.concat(tensors, axis)
    assert joined.is_contiguous()
    np.testing.assert_array_equal(joined, np.concatenate(parts, axis))


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "complex128"])
def test_a_large_array_goes_in_and_out_whole(dtype):
    array = (np.arange(300_007) % 101).astype(dtype)
    x = umiak.to_tensor(array)
    assert x[-5:].tolist() == array[-5:].tolist()
    np.testing.assert_array_equal(x.numpy(), array, strict=True)
