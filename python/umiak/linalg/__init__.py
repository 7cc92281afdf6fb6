"""Linear algebra. The last two axes of a tensor hold matrices, and the others are a batch."""

from .. import _synonyms
from ..tensor.diagonals import diagonal
from ..tensor.linalg import cholesky, cross, eigvalsh, matmul, matrix_transpose, vecdot
from ..tensor.linalg import inverse as inv
from ..tensor.norms import matrix_norm, norm, vector_norm
from ._covariance import corrcoef, cov
from ._factors import det, householder_product, lu, lu_unpack, ormqr, qr, slogdet
from ._low_rank import pca_lowrank, svd_lowrank
from ._powers import matrix_exp, matrix_power, multi_dot
from ._solvers import (
    cholesky_inverse,
    cholesky_solve,
    lstsq,
    lu_solve,
    pinv,
    solve,
    triangular_solve,
)
from ._spectra import cond, eig, eigh, eigvals, matrix_rank, svd, svdvals

__all__ = [
    "cholesky",
    "cholesky_inverse",
    "cholesky_solve",
    "cond",
    "corrcoef",
    "cov",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "householder_product",
    "inv",
    "lstsq",
    "lu",
    "lu_solve",
    "lu_unpack",
    "matmul",
    "matrix_exp",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "ormqr",
    "pca_lowrank",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svd_lowrank",
    "svdvals",
    "triangular_solve",
    "vecdot",
    "vector_norm",
]

_synonyms.accept_synonyms(globals())
