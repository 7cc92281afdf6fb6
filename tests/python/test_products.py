"""Products, contractions, norms and distances."""

import numpy as np
import pytest
import scipy.spatial.distance as distance

import umiak
from checks import check, close, leaf, noise, run, variable
from umiak import linalg
from umiak.linalg._powers import cheapest_splits


def operands(*shapes):
    return [noise(*shape, seed=seed) for seed, shape in enumerate(shapes)]


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ij,jk", [(2, 3), (3, 4)]),
        ("ji", [(2, 3)]),
        ("iji->j", [(3, 2, 3)]),
        ("iijj->ji", [(2, 2, 3, 3)]),
        ("iii", [(3, 3, 3)]),
        (",i->i", [(), (3,)]),
        ("i, j -> j i", [(2,), (3,)]),
        ("b...i,...ij->...jb", [(2, 5, 1, 3), (4, 3, 2)]),
        ("ij,ij->", [(2, 1), (2, 3)]),
        ("ij,ij->ij", [(1, 1), (2, 1)]),
        ("ab,cd,bc,de,b->ea", [(2, 3), (4, 5), (3, 4), (5, 2), (3,)]),
        ("aA,Ab->ab", [(2, 3), (3, 4)]),
        ("ij,jk->ik", [(2, 0), (0, 3)]),
        (",".join("i" * 12), [(2,)] * 12),
    ],
)
def test_einsum(evaluate, equation, shapes):
    arrays = operands(*shapes)
    close(evaluate(lambda *xs: umiak.einsum(equation, *xs), *arrays), np.einsum(equation, *arrays))


def test_einsum_writes_a_diagonal_and_never_gives_a_view():
    x = umiak.to_tensor([1.0, 2.0])
    check(umiak.einsum("i->ii", x), [[1, 0], [0, 2]])
    umiak.einsum("i->i", x).zero_()
    check(x, [1, 2])


def test_einsum_avoids_a_huge_outer_product():
    long = umiak.ones([1 << 20])
    check(umiak.einsum("i,j,i,j", long, long, long, long), 2.0**40)


@pytest.mark.parametrize(
    ("equation", "problem"),
    [
        ("ij,jk", "'j' has two sizes"),
        ("ii,jk", "'i' has two sizes"),
        ("ij", "1 terms for 2 operands"),
        ("i,jk", "but 1 labels"),
        ("ij,ij->k", "no operand has the label 'k'"),
        ("ij,i1", "character 5"),
        ("ij->i,j", "character 3"),
        ("ij,ij->i->j", "character 9"),
        ("......,ij", "twice"),
    ],
)
def test_einsum_refuses(equation, problem):
    with pytest.raises(ValueError, match=problem):
        umiak.einsum(equation, umiak.ones([2, 3]), umiak.ones([2, 3]))


def renorm(x):
    norms = np.sqrt((x**2).sum((0, 2), keepdims=True))
    return x * np.minimum(1, 2.5 / norms)


CALLS = {
    "mv": (umiak.mv, np.matmul, (3, 4), (4,)),
    "dot": (umiak.dot, lambda x, y: (x * y).sum(-1), (3, 4), (3, 4)),
    "vecdot": (lambda x, y: umiak.vecdot(x, y, 0), lambda x, y: (x * y).sum(0), (3, 4), (4,)),
    "inner": (umiak.inner, np.inner, (2, 3, 4), (5, 4)),
    "outer": (umiak.outer, np.outer, (2, 3), (4,)),
    "kron": (umiak.kron, np.kron, (2, 1, 3, 2, 2), (3, 2)),
    "cross": (lambda x, y: umiak.cross(x, y, -1), np.cross, (4, 3), (4, 3)),
    "tensordot": (
        lambda x, y: umiak.tensordot(x, y, [[-1, 0], [0, 2]]),
        lambda x, y: np.tensordot(x, y, [[2, 0], [0, 2]]),
        (2, 3, 4),
        (4, 5, 2),
    ),
    "baddbmm": (
        lambda z, x, y: umiak.baddbmm(z, x, y, 2, 3),
        lambda z, x, y: 2 * z + 3 * x @ y,
        (3, 1),
        (2, 3, 4),
        (2, 4, 5),
    ),
    "multi_dot": (
        lambda *xs: linalg.multi_dot(xs),
        lambda *xs: np.linalg.multi_dot(xs),
        (3,),
        (3, 5),
        (5, 2),
        (2, 4),
    ),
    "dist": (lambda x, y: umiak.dist(x, y, 1), lambda x, y: abs(x - y).sum(), (3, 4), (4,)),
    "cdist": (umiak.cdist, distance.cdist, (3, 4), (5, 4)),
    "cdist by product": (umiak.cdist, distance.cdist, (30, 9), (5, 9)),
    "pdist": (lambda x: umiak.pdist(x, 1), lambda x: distance.pdist(x, "cityblock"), (5, 3)),
    "renorm": (lambda x: umiak.renorm(x, 2, -2, 2.5), renorm, (2, 6, 3)),
    "cov": (lambda x: linalg.cov(x, False, False), lambda x: np.cov(x.T, ddof=0), (7, 3)),
    "corrcoef": (linalg.corrcoef, np.corrcoef, (3, 7)),
}


@pytest.mark.parametrize("name", CALLS)
def test_against_numpy(name):
    function, reference, *shapes = CALLS[name]
    arrays = operands(*shapes)
    close(function(*map(umiak.to_tensor, arrays)), reference(*arrays))
    umiak.enable_static()
    feed = {f"x{i}": array for i, array in enumerate(arrays)}
    unknown = [variable(key, [-1 if dim > 1 else 1 for dim in x.shape]) for key, x in feed.items()]
    close(run(function(*unknown), **feed)[0], reference(*arrays))


def test_multi_dot_finds_the_cheapest_order():
    splits = cheapest_splits([30, 35, 15, 5, 10, 20, 25])
    assert (splits[0, 6], splits[0, 3], splits[3, 6]) == (3, 1, 5)


def test_addmm_leaves_out_an_input_that_counts_for_nothing():
    ones = umiak.ones([1, 1])
    check(umiak.addmm(ones * np.nan, ones, ones, beta=0), [[1]])


@pytest.mark.parametrize("p", [None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf])
def test_matrix_norms(evaluate, p):
    x = noise(3, 2, 4)
    for keepdim in (False, True):
        result = evaluate(lambda x, keepdim=keepdim: umiak.norm(x, p, [2, 0], keepdim), x)
        close(result, np.linalg.norm(x, p, (2, 0), keepdim))


def test_a_distance_of_zero_has_a_gradient_of_zero():
    for function in (
        umiak.norm,
        lambda x: umiak.norm(x, 0.5),
        lambda x: umiak.cdist(x, x, compute_mode="use_mm_for_euclid_dist"),
    ):
        x = leaf(np.zeros((2, 2)))
        function(x).sum().backward()
        check(x.grad, np.zeros((2, 2)))


def test_a_half_norm_does_not_overflow():
    check(umiak.norm(umiak.to_tensor([3000, 4000], "float16")), 5000, "float16")


def test_weighted_covariance():
    x, counts, weights = noise(2, 4), [1, 3, 0, 2], [0.5, 1, 2, 4]
    tensors = [umiak.to_tensor(values) for values in (x, counts, weights)]
    close(
        linalg.cov(tensors[0], True, True, *tensors[1:]),
        np.cov(x, fweights=counts, aweights=weights),
    )
    with pytest.raises(ValueError, match="whole numbers"):
        linalg.cov(tensors[0], fweights=tensors[2])


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda x: umiak.bmm(x[None], umiak.ones([2, 4, 2])), "as many matrices"),
        (lambda x: umiak.addmm(umiak.ones([2, 2]), x[:1], x.T), "broadcasts to"),
        (lambda x: umiak.cross(x, x), "an axis of size 3"),
        (lambda x: umiak.inner(x, x.T), "last axes of one size"),
        (lambda x: umiak.tensordot(x, x, [0, 0]), "not different axes"),
        (lambda x: umiak.tensordot(x, x, 3), "cannot give 3"),
        (lambda x: umiak.norm(x, "one"), "p is one of"),
        (lambda x: linalg.matrix_norm(x, 1, [0, -2]), "not two different axes"),
        (lambda x: umiak.cdist(x, x, -1), "p cannot be -1"),
        (lambda x: umiak.cdist(x, x.T), "one width"),
        (lambda x: linalg.multi_dot([x, x[0], x]), "only at the ends"),
    ],
)
def test_refusals(call, problem):
    with pytest.raises(ValueError, match=problem):
        call(umiak.ones([2, 4]))
