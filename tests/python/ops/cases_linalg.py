"""Norms, einsum and the factorisations."""

from functools import partial

import numpy as np
import scipy.linalg
from op_calls import LARGE, Input, data
from op_table import case, floating, magnitude
from op_values import COMPLEX, dtype_of

import umiak
from umiak._C import ops
from umiak.autograd import as_list
from umiak.tensor._arguments import dims_of

# ---- Norms and einsum ----


def p_norm(x, p, axes, keepdim):
    sizes, where = np.abs(x).astype(float), {"axis": tuple(axes) or None, "keepdims": keepdim}
    if x.ndim == 0 and axes not in ([], [0], [-1]):
        raise ValueError("no such axis")
    where = where if x.ndim else {}
    if p == 0:
        return (sizes != 0).sum(**where)
    if np.isinf(p):
        return sizes.max(initial=0, **where) if p > 0 else sizes.min(initial=np.inf, **where)
    return (sizes**p).sum(**where) ** (1 / p)


norm = partial(case, "p_norm", p_norm, gives=lambda dtype: magnitude(floating(dtype)), slack=4)
norm(data("nm"), 2.0, [], False, lod=False)
norm(data("nbm", gap=0.2), 2.0, [1, 2], True)
for order in (0.0, 1.0, 3.0, -1.5, np.inf, -np.inf):
    norm(data("nm", gap=0.2), order, [-1], False, large=())


def einsum(*arguments):
    *operands, equation = arguments
    return np.einsum(bytes(equation).decode(), *operands)


def contraction(equation, *shapes, lod=False, **properties):
    operands = (data(shape) for shape in shapes)
    case("einsum", einsum, *operands, list(equation.encode()), lod=lod, slack=8, **properties)


contraction("bij,bkj->ibk", "bnm", "bkm")
contraction("...i,...i", "n1m", "km", lod=True, large=())
contraction("iij,jk,kl->l", "nnm", "mk", "kb", large=())

# ---- Factorisations ----

INEXACT = ["float32", "float64", *COMPLEX]
MODERATE = {**LARGE, "b": 3, "n": 37, "m": 29, "k": 11}


def adjoint(x):
    return np.conj(np.swapaxes(x, -1, -2))


def ramp(letters):
    """Added to small noise, it makes a matrix regular and keeps its eigenvalues apart."""

    def make(draw):
        rows, columns = draw.dims(letters)
        return Input((np.eye(rows, columns) * np.arange(3, 3 + columns)).astype(int), "int32")

    return make


def conditioned(name, reference, shape, *others, unique=None, hermitian=False, **properties):
    """A case whose first operand is well conditioned, and whose results are made unique.

    Half types are widened first, since the gradients of a factorisation magnify their rounding.
    """

    def expect(noise, diagonal, *rest):
        if noise.ndim < 2:
            raise ValueError("not a matrix")
        x = noise / 16 + diagonal
        return reference((x + adjoint(x)) / 2 if hermitian else x, *rest)

    def through(noise, diagonal, *rest):
        noise, *rest = (widened(argument) for argument in (noise, *rest))
        x = noise / 16 + diagonal if noise.ndim else noise
        if hermitian and x.ndim:
            x = (x + ops.conj(umiak.matrix_transpose(x))) / 2
        results = getattr(ops, name)(x, *rest)
        return unique(*as_list(results)) if unique else results

    defaults = {"tried": INEXACT, "lod": len(shape) > 2, "large": (MODERATE,), "slack": 64}
    arguments = data(shape), ramp(shape[-2:]), *others
    case(name, expect, *arguments, through=through, **{**defaults, **properties})


def widened(x):
    return x.astype("float32") if isinstance(x, umiak.Tensor) and "16" in dtype_of(x) else x


def triangular_solve(a, b, upper, unit):
    a = np.triu(a) if upper else np.tril(a)
    return np.linalg.solve(np.where(np.eye(a.shape[-1]) * unit, 1, a), b)


def cholesky(x, upper):
    return adjoint(np.linalg.cholesky(x)) if upper else np.linalg.cholesky(x)


def each_matrix(function, x):
    result = x.copy()
    for place in np.ndindex(x.shape[:-2] if x.size else 0):
        result[place] = function(x[place])
    return result


def lu(x, _):
    def packed(matrix):
        (getrf,) = scipy.linalg.get_lapack_funcs(["getrf"], [matrix])
        return getrf(matrix)[0]

    return each_matrix(packed, x)


def qr(x, complete):
    q, r = np.linalg.qr(x, "complete" if complete else "reduced")
    return [q[..., : x.shape[-1]], r]


def sizes(x):
    """Unlike a vector, the sizes of its elements do not depend on the LAPACK."""
    return ops.square(ops.abs(x))


def svd(x, _):
    u, s, vh = np.linalg.svd(x, full_matrices=False)
    return [(u * np.sqrt(s)[..., None, :]) @ vh, s, np.abs(u) ** 2, np.abs(vh) ** 2]


def unique_svd(u, s, vh):
    k = dims_of(s)[-1]
    u, vh = u[..., :k], vh[..., :k, :]
    return [(u * ops.sqrt(s)[..., None, :]) @ vh, s, sizes(u), sizes(vh)]


def unique_eigen(values, vectors):
    """Sums over the eigenvalues, so that their order does not matter."""
    return [(sizes(vectors) * values[..., None, :]).sum(-1), (values * values).sum(-1)]


def eigen(decompose):
    def reference(x, *_):
        values, vectors = decompose(x)
        return [(np.abs(vectors) ** 2 * values[..., None, :]).sum(-1), (values * values).sum(-1)]

    return reference


def as_complex(dtype):
    return "complex64" if dtype in ("float32", "complex64") else "complex128"


def swap_rows(x, pivots, backwards):
    if x.ndim < 2:
        raise ValueError("not a matrix")
    order = list(range(x.shape[-2]))
    for row in range(len(pivots))[:: -1 if backwards else 1]:
        other = pivots[row] - 1
        order[row], order[other] = order[other], order[row]
    return x[..., order, :]


def pivots(draw):
    (rows,) = draw.dims("n")
    return Input(draw.rng.integers(1, rows + 1, rows), "int32")


# fmt: off
SMALL_ONLY = {"large": ()}  # the results would overflow, or swamp their rounding
for flag in (False, True):
    case("swap_rows", swap_rows, data("bnm"), pivots, flag, lod=False)
    conditioned("triangular_solve", triangular_solve, "nn", data("bnm"), flag, flag)
    conditioned("triangular_solve", triangular_solve, "bnn", data("nm"), flag, not flag)
    conditioned("cholesky", cholesky, "bnn", flag, hermitian=True)
    conditioned("eigvalsh", lambda x, _: np.linalg.eigvalsh(x), "bnn", flag, hermitian=True,
                gives=magnitude)
    conditioned("eigh", eigen(np.linalg.eigh), "bnn", flag, hermitian=True, gives=magnitude,
                unique=unique_eigen)
    for shape in ("bnm", "bmn"):
        conditioned("lu", lu, shape, flag, unique=lambda packed, *_: packed)
        conditioned("qr", qr, shape, flag,
                    unique=lambda q, r: [q[..., : dims_of(r)[-1]], r])
        conditioned("svd", svd, shape, flag, unique=unique_svd)
conditioned("solve", np.linalg.solve, "bnn", data("1nm"))
conditioned("inverse", np.linalg.inv, "bnn")
conditioned("det", np.linalg.det, "bmm", **SMALL_ONLY)
conditioned("slogdet", lambda x: np.array(np.linalg.slogdet(x)), "bnn", lod=False)
conditioned("matrix_exp", partial(each_matrix, scipy.linalg.expm), "bmm", **SMALL_ONLY)
conditioned("svdvals", partial(np.linalg.svd, compute_uv=False), "bnm", gives=magnitude)
conditioned("eig", eigen(np.linalg.eig), "bnn", unique=unique_eigen, gives=as_complex)
conditioned("eigvals", lambda x: (np.linalg.eigvals(x) ** 3).sum(-1), "bnn", gives=as_complex,
            unique=lambda values: (values * values * values).sum(-1))
# fmt: on
