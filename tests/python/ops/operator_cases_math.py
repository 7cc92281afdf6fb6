"""Cases for Paddle's elementwise operators, activations, reductions, sorts and matrices."""

# Keywords read like Paddle's slots and attributes.
# ruff: noqa: C408

import numpy as np
from scipy import special

rng = np.random.default_rng(1)
X, Y = rng.uniform(-2, 2, [2, 2, 3, 4])
UNIT, MATRIX, SQUARE = abs(X) / 2.1, Y[0], X[0, :, :3]
DEFINITE = SQUARE @ SQUARE.T + np.eye(3)
ODD = np.array([np.nan, np.inf, -1.0, 0.0, 2.0])
BITS, MORE_BITS = np.int32([12, -7, 0]), np.int32([10, 3, 5])
REPEATS = np.array([7, 7, 2, 9, 2, 2, 7])
FP32, FP64, INT32, INT64 = 5, 6, 2, 3


def softplus(x):
    return np.log1p(np.exp(x))


def near(expected):
    """For a factor whose signs are free."""
    return lambda result: np.allclose(abs(result.numpy()), abs(expected))


# fmt: off
CASES = [(name, dict(X=UNIT), {}, function(UNIT)) for name, function in dict(
    acos=np.arccos, asin=np.arcsin, atan=np.arctan, atanh=np.arctanh, asinh=np.arcsinh,
    cosh=np.cosh, sinh=np.sinh, tan=np.tan, expm1=np.expm1, log2=np.log2, log10=np.log10,
    log1p=np.log1p, erfinv=special.erfinv, lgamma=special.gammaln).items()]
CASES += [(name, dict(x=X), {}, dict(out=getattr(special, name)(X)))
          for name in ["i0", "i0e", "i1", "i1e"]]
CASES += [(f"{name}_v2", dict(X=ODD), {}, getattr(np, name)(ODD))
          for name in ["isnan", "isinf", "isfinite"]]
CASES += [(f"bitwise_{name}", dict(X=BITS, Y=MORE_BITS), {},
           getattr(np, f"bitwise_{name}")(BITS, MORE_BITS)) for name in ["and", "or", "xor"]]
CASES += [(name, dict(X=X), attrs, result) for name, attrs, result in [
    ("trunc", {}, np.trunc(X)),
    ("silu", {}, X * special.expit(X)),
    ("softsign", {}, X / (1 + abs(X))),
    ("logsigmoid", {}, -softplus(-X)),
    ("tanh_shrink", {}, X - np.tanh(X)),
    ("brelu", dict(t_min=-1.0, t_max=0.5), X.clip(-1, 0.5)),
    ("celu", dict(alpha=2.0), np.where(X > 0, X, 2 * np.expm1(X / 2))),
    ("elu", dict(alpha=2.0), np.where(X > 0, X, 2 * np.expm1(X))),
    ("selu", dict(scale=1.5, alpha=2.0), 1.5 * np.where(X > 0, X, 2 * np.expm1(X))),
    ("gelu", {}, X * special.ndtr(X)),
    ("gelu", dict(approximate=True),
     X * (1 + np.tanh((2 / np.pi)**0.5 * (X + 0.044715 * X**3))) / 2),
    ("hard_shrink", {}, X * (abs(X) > 0.5)),
    ("hard_sigmoid", {}, (0.2 * X + 0.5).clip(0, 1)),
    ("hard_sigmoid", dict(slope=0.5, offset=0.25), (0.5 * X + 0.25).clip(0, 1)),
    ("hard_swish", {}, X * (X + 3) / 6),
    ("hard_swish", dict(threshold=2.0, scale=4.0, offset=1.0), X * (X + 1).clip(0, 2) / 4),
    ("leaky_relu", {}, np.maximum(X, 0.02 * X)),
    ("mish", {}, X * np.tanh(softplus(X))),
    ("mish", dict(threshold=1.0), X * np.tanh(np.where(X > 1, X, softplus(X)))),
    ("relu6", {}, X.clip(0)),
    ("relu6", dict(threshold=1.0), X.clip(0, 1)),
    ("rrelu", dict(lower=0.25, upper=0.75, is_test=True), np.maximum(X, X / 2)),
    ("soft_relu", dict(threshold=1.0), softplus(X.clip(-1, 1))),
    ("softplus", dict(beta=2.0, threshold=3.0), np.where(X > 1.5, X, softplus(2 * X) / 2)),
    ("softshrink", {"lambda": 1.0}, X - X.clip(-1, 1)),
    ("stanh", dict(scale_a=0.5, scale_b=3.0), 3 * np.tanh(X / 2)),
    ("swish", {}, X * special.expit(X)),
    ("swish", dict(beta=2.0), X * special.expit(2 * X)),
    ("thresholded_relu", {}, X * (X > 1)),
    ("pow", dict(factor=3.0), X**3),
    ("clip", dict(min=-1.0, max=0.5), X.clip(-1, 0.5)),
    ("round", dict(decimals=1), X.round(1)),

    ("reduce_amax", dict(dim=[1]), X.max(1)),
    ("reduce_amin", dict(dim=[]), X.min()),
    ("reduce_sum", dict(dim=[2], in_dtype=FP64, out_dtype=INT32), np.int32(np.int32(X).sum(2))),
    ("logsumexp", dict(axis=[0, 2], keepdim=True), special.logsumexp(X, (0, 2), keepdims=True)),
    ("arg_max", dict(axis=-1, dtype=-1), X.argmax(-1)),
    ("arg_max", dict(axis=0, flatten=True), np.array(X.argmax())),
    ("arg_min", dict(axis=1, keepdims=True, dtype=INT32), np.int32(X.argmin(1)[:, None])),
    ("p_norm", dict(porder=3.0, axis=1, epsilon=1e-12), np.linalg.norm(X, 3, 1)),
    ("p_norm", dict(porder=np.inf, asvector=True, keepdim=True), abs(X).max(keepdims=True)),
    ("frobenius_norm", dict(dim=[1, 2]), np.linalg.norm(X, axis=(1, 2))),
    ("l1_norm", {}, abs(X).sum()),
    ("squared_l2_norm", {}, (X * X).sum()[None]),
    ("norm", dict(axis=1, epsilon=0.5),
     dict(Out=X / np.sqrt((X * X).sum(1, keepdims=True) + 0.5),
          Norm=np.sqrt((X * X).sum(1, keepdims=True) + 0.5))),
    ("clip_by_norm", dict(max_norm=2.0), 2 * X / np.linalg.norm(X)),
    ("clip_by_norm", dict(max_norm=99.0), X),

    ("cumsum", dict(axis=1), X.cumsum(1)),
    ("cumsum", dict(flatten=True), X.cumsum()),
    ("cumsum", dict(exclusive=True, reverse=True), X.sum(-1, keepdims=True) - X.cumsum(-1)),
    ("cumprod", dict(dim=1), X.cumprod(1)),
    ("logcumsumexp", dict(axis=0), np.logaddexp.accumulate(X, 0)),
    ("argsort", dict(axis=1, descending=True), dict(Out=-np.sort(-X, 1), Indices=(-X).argsort(1))),
    ("top_k", dict(k=2), dict(Out=-np.sort(-X)[..., :2], Indices=(-X).argsort()[..., :2])),
    ("top_k_v2", dict(k=2, axis=1, largest=False, sorted=True),
     dict(Out=np.sort(X, 1)[:, :2], Indices=X.argsort(1)[:, :2])),
    ("median", dict(axis=[0, 2], keepdim=False), np.median(X, (0, 2))),
    ("median", dict(axis=[-1], mode="min"), np.sort(X)[..., 1:2]),
    ("kthvalue", dict(k=2, axis=1), dict(Out=np.sort(X, 1)[:, 1], Indices=X.argsort(1)[:, 1])),
]]
CASES += [
    ("acosh", dict(X=UNIT + 1), {}, np.arccosh(UNIT + 1)),
    ("conj", dict(X=X + 1j * Y), {}, X - 1j * Y),
    ("logit", dict(X=UNIT), dict(eps=0.25), special.logit(UNIT.clip(0.25, 0.75))),
    ("digamma", dict(X=UNIT), {}, special.digamma(UNIT)),
    ("polygamma", dict(x=UNIT), dict(n=2), dict(out=special.polygamma(2, UNIT))),
    ("nextafter", dict(x=X * 0, y=Y), {}, dict(out=np.nextafter(0, Y))),
    ("real", dict(X=X + 1j * Y), {}, X),
    ("imag", dict(X=X + 1j * Y), {}, Y),
    ("angle", dict(X=X + 1j * Y), {}, np.arctan2(Y, X)),
    ("angle", dict(X=X), {}, np.angle(X)),
    ("complex", dict(X=X, Y=MATRIX), {}, X + 1j * MATRIX),
    ("as_real", dict(X=X + 1j * Y), {}, np.stack([X, Y], -1)),
    ("as_complex", dict(X=np.stack([X, Y], -1)), {}, X + 1j * Y),
    ("renorm", dict(X=X), dict(p=1.0, axis=1, max_norm=8.0),
     X * np.minimum(8 / abs(X).sum((0, 2), keepdims=True), 1)),
    ("bitwise_not", dict(X=BITS), {}, ~BITS),
    ("round", dict(X=np.float32([0.5, -2.5, 1.5, 0.49999997])), {}, np.float32([1, -3, 2, 0])),
    ("round", dict(X=np.float32([0.5, -2.5, 1.5])), dict(decimals=0), np.float32([0, -2, 2])),
    ("increment", dict(X=np.array([2**53])), dict(step=1.0), np.array([2**53 + 1])),
    ("pow", dict(X=BITS), dict(factor=2.0), BITS**2),
    ("clip", dict(X=BITS), dict(min=-2.0, max=3.4e38), BITS.clip(-2)),
    ("minus", dict(X=X, Y=Y), {}, X - Y),
    ("atan2", dict(X1=X, X2=Y), {}, np.arctan2(X, Y)),
    ("lerp", dict(X=X, Y=Y, Weight=UNIT[0]), {}, X + UNIT[0] * (Y - X)),
    ("elementwise_add", dict(X=X, Y=MATRIX[..., None]), dict(axis=1), X + MATRIX),
    ("elementwise_mul", dict(X=X[..., None], Y=Y[..., 0]), dict(axis=0),
     (X * Y[..., :1])[..., None]),
    ("elementwise_fmax", dict(X=ODD, Y=ODD[::-1]), {}, np.fmax(ODD, ODD[::-1])),
    ("elementwise_fmin", dict(X=ODD, Y=ODD[::-1]), {}, np.fmin(ODD, ODD[::-1])),
    ("elementwise_heaviside", dict(X=ODD[1:], Y=X[0, 0]), {}, np.heaviside(ODD[1:], X[0, 0])),
    ("isclose", dict(Input=ODD, Other=ODD + 0.25), dict(rtol="0.2", atol="1e-8", equal_nan=True),
     np.array([True, True, False, False, True])),
    ("allclose", dict(Input=X, Other=X + 1e-9), {}, np.array(True)),
    ("equal_all", dict(X=X, Y=X), {}, np.array(True)),
    ("equal_all", dict(X=X, Y=MATRIX), {}, np.array(False)),
    ("isnan", dict(X=ODD), {}, np.array([True])),
    ("isinf", dict(X=X), {}, np.array([False])),
    ("isfinite", dict(X=ODD), {}, np.array([False])),
    ("dist", dict(X=X, Y=MATRIX), dict(p=1.0), abs(X - MATRIX).sum()),

    ("cumsum", dict(X=BITS), {}, np.int32([12, 5, 5])),
    ("cummax", dict(x=BITS[::-1]), {}, dict(out=np.int32([0, 0, 12]), indices=np.array([0, 0, 2]))),
    ("cummin", dict(x=BITS), dict(dtype=INT32),
     dict(out=np.int32([12, -7, -7]), indices=np.int32([0, 1, 1]))),
    ("searchsorted", dict(SortedSequence=np.array([2, 7, 8]), Values=REPEATS),
     dict(right=True, out_int32=True), np.int32([2, 2, 1, 3, 1, 1, 2])),
    ("mode", dict(X=REPEATS[:, None]), dict(axis=0),
     dict(Out=np.array([2]), Indices=np.array([5]))),
    ("median", dict(X=ODD), {}, lambda result: np.isnan(result.numpy()).all()),
    ("nanmedian", dict(X=ODD), dict(keepdim=False), np.array(1.0)),
    ("histogram", dict(X=X), dict(bins=5), np.histogram(X, 5)[0]),
    ("histogram", dict(X=REPEATS), dict(bins=2, min=3, max=9), np.array([0, 4])),
    ("bincount", dict(X=REPEATS), dict(minlength=12), np.bincount(REPEATS, minlength=12)),
    ("bincount", dict(X=REPEATS, Weights=REPEATS / 2), {}, np.bincount(REPEATS, REPEATS / 2)),
    ("unique", dict(X=REPEATS),
     dict(is_sorted=True, return_index=True, return_inverse=True, return_counts=True),
     dict(zip(["Out", "Indices", "Index", "Counts"], np.unique(REPEATS, True, True, True)))),
    ("unique", dict(X=REPEATS[:6].reshape(2, 3) > 8), dict(is_sorted=True, axis=[1]),
     np.array([[False, False], [False, True]])),
    ("unique", dict(X=REPEATS[:0]), dict(is_sorted=True), REPEATS[:0]),
    ("unique", dict(X=REPEATS), dict(dtype=INT32),
     dict(Out=np.array([7, 2, 9]), Index=np.int32([0, 0, 1, 2, 1, 1, 0]))),
    ("unique_with_counts", dict(X=REPEATS), dict(dtype=INT64),
     dict(Out=np.array([7, 2, 9]), Count=np.array([3, 3, 1]))),
    ("unique_consecutive", dict(X=REPEATS), dict(return_counts=True, dtype=INT64),
     dict(Out=np.array([7, 2, 9, 2, 7]), Counts=np.array([2, 1, 1, 2, 1]))),

    ("matmul", dict(X=X, Y=MATRIX), dict(transpose_Y=True, alpha=0.5), X @ MATRIX.T / 2),
    ("matmul", dict(X=X, Y=Y), dict(transpose_X=True), X.swapaxes(1, 2) @ Y),
    ("bmm", dict(X=X, Y=Y.swapaxes(1, 2)), {}, X @ Y.swapaxes(1, 2)),
    ("mv", dict(X=MATRIX, Vec=X[0, 0]), {}, MATRIX @ X[0, 0]),
    ("addmm", dict(Input=X[0, :1], X=SQUARE, Y=MATRIX), dict(Alpha=2.0, Beta=0.5),
     X[0, :1] / 2 + 2 * SQUARE @ MATRIX),
    ("dot", dict(X=X[0], Y=MATRIX), {}, (X[0] * MATRIX).sum(1)),
    ("multi_dot", dict(X=[SQUARE, MATRIX, X[1].T]), {}, SQUARE @ MATRIX @ X[1].T),
    ("einsum", dict(Operands=[X, Y]), dict(equation="bij,bkj->ik"), np.einsum("bij,bkj->ik", X, Y)),
    ("kron", dict(X=X, Y=SQUARE), {}, np.kron(X, SQUARE)),
    ("kron", dict(X=ODD[2:], Y=MATRIX), {}, np.kron(ODD[2:], MATRIX)),
    *[("matrix_power", dict(X=SQUARE), dict(n=n), np.linalg.matrix_power(SQUARE, n))
      for n in [-3, 0, 6]],
    ("cross", dict(X=X, Y=Y), {}, np.cross(X, Y, axis=1)),
    ("trace", dict(Input=X), dict(dim1=-2, dim2=-1), X.trace(0, 1, 2)),
    ("inverse", dict(Input=SQUARE), {}, dict(Output=np.linalg.inv(SQUARE))),
    ("determinant", dict(Input=SQUARE), {}, np.linalg.det(SQUARE)),
    ("slogdeterminant", dict(Input=SQUARE), {}, np.array(np.linalg.slogdet(SQUARE))),
    ("cholesky", dict(X=DEFINITE), dict(upper=True), np.linalg.cholesky(DEFINITE).T),
    ("solve", dict(X=DEFINITE, Y=MATRIX), {}, np.linalg.solve(DEFINITE, MATRIX)),
    ("solve", dict(X=DEFINITE, Y=MATRIX[:, 0]), {}, np.linalg.solve(DEFINITE, MATRIX[:, 0])),
    ("triangular_solve", dict(X=DEFINITE, Y=MATRIX), dict(transpose=True),
     np.linalg.solve(np.tril(DEFINITE), MATRIX)),
    ("svd", dict(X=MATRIX), {},
     dict(zip(["U", "S", "VH"], map(near, np.linalg.svd(MATRIX, False))))),
    ("qr", dict(X=MATRIX.T), dict(mode="complete"),
     dict(zip("QR", map(near, np.linalg.qr(MATRIX.T, "complete"))))),
    ("eigh", dict(X=SQUARE), dict(UPLO="U"),
     dict(zip(["Eigenvalues", "Eigenvectors"], map(near, np.linalg.eigh(SQUARE, "U"))))),
    ("eigvalsh", dict(X=SQUARE), {}, dict(Eigenvalues=np.linalg.eigvalsh(SQUARE))),
]

# An input overrides the attribute, or stands for it under its name.
EAGER_CASES = [
    ("scale", dict(X=X, ScaleTensor=np.float32([3])), dict(scale=9.0, bias=1.0), 3 * X + 1),
    ("pow", dict(X=X, FactorTensor=np.float32([2])), dict(factor=9.0), X * X),
    ("clip", dict(X=X, Min=np.array([0.5])), dict(min=0.0, max=1.0), X.clip(0.5, 1)),
    ("top_k_v2", dict(X=X, K=np.int32([1])), dict(k=3), X.max(-1, keepdims=True)),
    ("reduce_sum", dict(X=X, dim=np.array([0, 2])), {}, X.sum((0, 2))),
    ("reduce_sum", dict(X=X, dim=[np.array([0]), np.array(2)]), {}, X.sum((0, 2))),
    ("reduce_any", dict(X=X > 1, AxisTensor=np.array([1])), dict(dim=[0]), (X > 1).any(1)),
    ("arg_max", dict(X=X, axis=np.array([1])), {}, X.argmax(1)),
]

REFUSALS = [
    (ValueError, "elementwise_add", dict(X=X, Y=MATRIX), dict(axis=2), "axis 2"),
    (ValueError, "elementwise_add", dict(X=X, Y=MATRIX), dict(axis=-2), "axis -2"),
    (ValueError, "cumsum", dict(X=X), dict(axis=2**32), "axis 4294967296"),
    (ValueError, "allclose", dict(Input=X, Other=X), dict(rtol="1,5"), "'1,5'"),
    (ValueError, "cross", dict(X=X, Y=Y), dict(dim=0), "vectors of 3"),
    (NotImplementedError, "matmul", dict(X=SQUARE, Y=SQUARE), dict(head_number=3), "'head_number'"),
]
# fmt: on
