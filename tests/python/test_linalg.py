"""What `linalg` composes from the factorisations, and the search for a LAPACK."""

import ctypes.util
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg

import umiak
from checks import check, leaf, run, variable
from umiak import _lapack, linalg


def matrices(dtype, *shapes):
    rng = np.random.default_rng(0)
    parts = [rng.standard_normal((2, *shape)) for shape in shapes]
    return [real + 1j * imag if dtype == "complex128" else real for real, imag in parts]


def adjoint(x):
    return np.conj(np.swapaxes(x, -1, -2))


def product(first, *others):
    return first @ product(*others) if others else first


def low_rank_product(x):
    u, s, v = linalg.svd_lowrank(x, 3)
    return (u * s[..., None, :]) @ linalg.matrix_transpose(umiak.conj(v))


def reflections(x, tau):
    rows = x.shape[0]
    vectors = (np.tril(x, -1) + np.eye(*x.shape)).T
    return product(*(np.eye(rows) - t * np.outer(v, v.conj()) for v, t in zip(vectors, tau)))


def cholesky_solve(b, factor):
    return np.linalg.solve(adjoint(np.triu(factor)) @ np.triu(factor), b)


solve, inv, pinv = np.linalg.solve, np.linalg.inv, np.linalg.pinv
CALLS = {
    "solve a vector": (linalg.solve, solve, (3, 3), (3,)),
    "solve vectors": (linalg.solve, lambda a, b: solve(a, b[..., None])[..., 0], (2, 3, 3), (2, 3)),
    "solve right": (
        lambda a, b: linalg.solve(a, b, False),
        lambda a, b: b @ inv(a),
        (3, 3),
        (2, 3),
    ),
    "triangular_solve": (
        lambda a, b: linalg.triangular_solve(a, b, transpose=True),
        lambda a, b: solve(np.triu(a).T, b),
        (3, 3),
        (2, 3, 4),
    ),
    "cholesky_solve": (
        lambda b, u: linalg.cholesky_solve(b, u, True),
        cholesky_solve,
        (3, 2),
        (3, 3),
    ),
    "cholesky_inverse": (linalg.cholesky_inverse, lambda x: inv(x @ adjoint(x)), (3, 3)),
    "lu_solve": (lambda a, b: linalg.lu_solve(b, *linalg.lu(a)), solve, (2, 4, 4), (1, 4, 2)),
    "lu_solve adjoint": (
        lambda a, b: linalg.lu_solve(b, *linalg.lu(a), "C"),
        lambda a, b: solve(adjoint(a), b),
        (4, 4),
        (4, 2),
    ),
    "lu_unpack tall": (lambda x: product(*linalg.lu_unpack(*linalg.lu(x))), np.copy, (2, 5, 3)),
    "lu_unpack wide": (lambda x: product(*linalg.lu_unpack(*linalg.lu(x))), np.copy, (3, 5)),
    "qr": (lambda x: linalg.qr(x, "r"), lambda x: np.linalg.qr(x, "r"), (5, 3)),
    "pinv": (lambda x: linalg.pinv(x, 0.5), lambda x: pinv(x, 0.5), (2, 3, 5)),
    "lstsq": (lambda a, b: linalg.lstsq(a, b)[0], lambda a, b: pinv(a) @ b, (2, 3, 5), (2, 3, 2)),
    "residuals": (
        lambda a, b: linalg.lstsq(a, b, driver="gelsd")[1],
        lambda a, b: np.linalg.lstsq(a, b, None)[1],
        (5, 3),
        (5, 2),
    ),
    "power": (
        lambda x: linalg.matrix_power(x, -5),
        lambda x: np.linalg.matrix_power(x, -5),
        (3, 3),
    ),
    "power 0": (lambda x: linalg.matrix_power(x, 0), lambda x: x @ inv(x), (2, 3, 3)),
    "matrix_exp": (lambda x: linalg.matrix_exp(4 * x), lambda x: scipy.linalg.expm(4 * x), (3, 3)),
    "cond": (linalg.cond, np.linalg.cond, (2, 3, 4)),
    "cond nuc": (lambda x: linalg.cond(x, "nuc"), lambda x: np.linalg.cond(x, "nuc"), (3, 3)),
    "svd_lowrank": (low_rank_product, np.copy, (2, 3, 7)),
    "householder": (
        linalg.householder_product,
        lambda x, tau: reflections(x, tau)[:, :3],
        (5, 3),
        (2,),
    ),
    "ormqr": (linalg.ormqr, lambda x, tau, y: reflections(x, tau) @ y, (4, 4), (4,), (4, 2)),
    "ormqr right": (
        lambda *xs: linalg.ormqr(*xs, False, True),
        lambda x, tau, y: y @ adjoint(reflections(x, tau)),
        (4, 3),
        (3,),
        (2, 4),
    ),
}


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("name", CALLS)
def test_values_and_gradients_in_both_modes(name, dtype):
    function, reference, *shapes = CALLS[name]
    arrays = matrices(dtype, *shapes)
    inputs = [leaf(array, dtype) for array in arrays]
    result = function(*inputs)
    check(result, reference(*arrays), tolerance=1e-9)

    def loss(step):
        return (abs(reference(*(x + step * x[::-1] for x in arrays))) ** 2).sum()

    grads = umiak.grad(result.abs().square().sum(), inputs)
    slope = sum(np.vdot(grad.numpy(), x[::-1]).real for grad, x in zip(grads, arrays))
    np.testing.assert_allclose(slope, (loss(1e-6) - loss(-1e-6)) / 2e-6, 1e-5, 1e-6)

    umiak.enable_static()
    feed = {f"x{i}": array for i, array in enumerate(arrays)}
    unknown = [variable(key, [-1] * x.ndim, dtype) for key, x in feed.items()]
    check(run(function(*unknown), **feed)[0], reference(*arrays), tolerance=1e-9)


def test_a_singular_matrix_has_its_cofactors_as_the_gradient_of_det():
    x = leaf([[[1, 2], [2, 4]], [[1, 2], [3, 4]]], "float64")
    linalg.det(x).sum().backward()
    check(x.grad, [[[4, -2], [-2, 1]], [[4, -3], [-2, 1]]], tolerance=1e-12)


def test_equal_values_do_not_spoil_their_own_gradient():
    for function in (linalg.svdvals, linalg.eigvalsh, lambda x: linalg.svd(x)[1]):
        x = leaf(np.eye(3))
        function(x).sum().backward()
        check(x.grad, np.eye(3), tolerance=1e-6)


def test_the_columns_that_complete_a_basis_pass_on_their_gradient():
    (values,) = matrices("float64", (4, 2))
    weights = umiak.arange(4.0, dtype="float64")[:, None]
    for basis in (lambda x: linalg.qr(x, "complete")[0], lambda x: linalg.svd(x, True)[0]):
        x = leaf(values, "float64")
        inside, outside = (
            umiak.grad((basis(x)[:, part].square() * weights).sum(), x)[0]
            for part in (slice(2), slice(2, 4))
        )
        check(outside, -inside.numpy(), tolerance=1e-12)


def test_complex_eigenvalues_of_a_real_matrix():
    (x,) = matrices("float64", (3, 6, 6))
    values, vectors = (part.numpy() for part in linalg.eig(umiak.to_tensor(x)))
    assert abs(values.imag).max() > 0.1
    check(x @ vectors, vectors * values[:, None], tolerance=1e-12)


def test_matrix_rank(evaluate):
    x = np.diag(np.float32([4, -1, 1e-9]))
    for options, rank in [
        ({}, 2),
        ({"hermitian": True}, 2),
        ({"tol": 2}, 1),
        ({"atol": 1e-12}, 3),
        ({"atol": 0.0}, 2),
        ({"atol": 1e-12, "rtol": 0.5}, 1),
    ]:
        check(evaluate(lambda x, o=options: linalg.matrix_rank(x, **o), x), rank, "int64")


def test_the_driver_chooses_what_lstsq_gives(evaluate):
    full, y = matrices("float64", (5, 3), (5, 2))
    for x, driver, shapes in [
        (full, None, [(0,), (), (0,)]),
        (full, "gels", [(2,), (0,), (0,)]),
        (np.ones((5, 3)), "gelss", [(0,), (), (3,)]),
    ]:
        results = evaluate(lambda x, y, d=driver: linalg.lstsq(x, y, driver=d), x, y)
        assert [tuple(result.shape) for result in results[1:]] == shapes


def test_pca_centres_the_rows():
    (x,) = matrices("float64", (9, 3))
    expected = np.linalg.svd(x - x.mean(0), compute_uv=False)
    check(linalg.pca_lowrank(umiak.to_tensor(x + 50))[1], expected, tolerance=1e-9)


def test_lu_reports_a_singular_matrix():
    _, pivots, infos = linalg.lu(leaf([[1, 1], [2, 2]]), get_infos=True)
    check(pivots, [2, 2], "int32")
    check(infos, 2, "int32")
    assert pivots.stop_gradient


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (linalg.inv, "the matrix is singular"),
        (linalg.cholesky, "not positive definite"),
        (lambda x: linalg.det(x[:1]), "not square"),
        (lambda x: linalg.svd(x[0]), "at least 2 dims"),
        (lambda x: linalg.eig(x * np.nan), "NaN"),
        (lambda x: linalg.eigh(x, "X"), "UPLO"),
        (lambda x: linalg.qr(x, "raw"), "mode"),
        (lambda x: linalg.lu(x, False), "pivoting"),
        (lambda x: linalg.lu_unpack(x, umiak.to_tensor([0, 1])), "the pivot 0"),
        (lambda x: linalg.solve(x, x[:1]), "do not fit"),
        (lambda x: linalg.lstsq(x, x, driver="best"), "driver"),
        (lambda x: linalg.matrix_rank(x, 1.0, atol=1.0), "tol cannot"),
        (lambda x: linalg.svd_lowrank(x, 3), "the rank 3"),
        (lambda x: linalg.householder_product(x, umiak.ones([3])), "at most as many"),
    ],
)
def test_refusals(call, problem):
    with pytest.raises(ValueError, match=problem):
        call(umiak.ones([2, 2]))


def test_paddles_other_home_for_these_functions():
    from umiak.tensor.linalg import svd

    assert svd is linalg.svd


REPORT = """
import ctypes, umiak
in_use = ctypes.CDLL(umiak._C.__file__).um_lapack
in_use.restype = ctypes.c_char_p
print(umiak.linalg.det(umiak.to_tensor([[1.0, 2.0], [3.0, 4.0]])).item(), in_use().decode())
"""


@pytest.mark.parametrize(
    "chosen", ["", ctypes.util.find_library("lapack")], ids=["wheel", "system"]
)
def test_the_search_for_a_library(chosen):
    expected = chosen if chosen != "" else next(_lapack.bundled_libraries(), None)
    if expected is None:
        pytest.skip("that LAPACK is not installed")
    environment = {**os.environ, "UMIAK_LAPACK": chosen}
    printed = subprocess.check_output([sys.executable, "-c", REPORT], env=environment, text=True)
    assert printed == f"-2.0 {expected}\n"
