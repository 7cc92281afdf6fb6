"""Cases for the Fourier transforms."""

# ruff: noqa: C408

import numpy as np
from scipy import fft

X = np.random.default_rng(0).standard_normal((2, 5, 4), np.float32)
Z = X + 1j * X[::-1]


def options(*axes, normalization="backward", forward=True, **more):
    return dict(axes=axes, normalization=normalization, forward=forward, **more)


CASES = [
    ("fft_c2c", dict(X=Z), options(0, 1), fft.fftn(Z, axes=(0, 1))),
    ("fft_c2c", dict(X=Z), options(2, forward=False), fft.ifft(Z)),
    ("fft_r2c", dict(X=X), options(2, onesided=False), fft.fft(X)),
    ("fft_r2c", dict(X=X), options(1, 2, normalization="ortho"), fft.rfft2(X, norm="ortho")),
    ("fft_r2c", dict(X=np.float64(X)), options(1, forward=False), fft.ihfft(np.float64(X), axis=1)),
    ("fft_c2r", dict(X=Z), options(1, 2, forward=False), fft.irfft2(Z)),
    ("fft_c2r", dict(X=Z), options(1, last_dim_size=7), fft.hfft(Z, 7, axis=1)),
    ("fft_c2r", dict(X=Z), options(2, normalization="forward"), fft.hfft(Z, norm="forward")),
]

REFUSALS = [
    (NotImplementedError, "fft_r2c", dict(X=np.ones(5000, "float32")), options(0), "not 5000"),
    (NotImplementedError, "fft_c2r", dict(X=Z), options(0, last_dim_size=-3), "not -3"),
    (ValueError, "fft_c2c", dict(X=Z), options(0, 1, 2, 0), "do not fit"),
]
