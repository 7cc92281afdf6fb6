"""Each sampler against its distribution, and the generator's state."""

import collections

import numpy as np
import pytest
from scipy import stats

import umiak

COUNT = 20000


@pytest.fixture(autouse=True)
def _seeded():
    umiak.seed(5)


def full(value):
    return umiak.full([COUNT], value, "float64")


def assert_follows(draws, distribution):
    """Kolmogorov's distance, taken at the draws so that it suits counts too."""
    values, counts = np.unique(draws.numpy(), return_counts=True)
    assert abs(counts.cumsum() / COUNT - distribution.cdf(values)).max() < 1.9 / COUNT**0.5


@pytest.mark.parametrize("size", [0.3, 4, 17, 1000, 1e9])
def test_small_and_large_parameters(size):
    assert_follows(umiak.poisson(full(size)), stats.poisson(size))
    assert_follows(umiak.standard_gamma(full(size)), stats.gamma(size))
    assert_follows(umiak.binomial(full(size + 1), full(0.3)), stats.binom(int(size + 1), 0.3))


@pytest.mark.parametrize(
    ("name", "arguments", "distribution"),
    [
        ("uniform_", (-1, 3), stats.uniform(-1, 4)),
        ("normal_", (1, 2), stats.norm(1, 2)),
        ("log_normal_", (0, 0.5), stats.lognorm(0.5)),
        ("exponential_", (4,), stats.expon(0, 0.25)),
        ("cauchy_", (1, 2), stats.cauchy(1, 2)),
        ("geometric_", (0.3,), stats.expon(0, -1 / np.log(0.7))),
        ("bernoulli_", (0.2,), stats.bernoulli(0.2)),
        ("random_", (2, 9), stats.randint(2, 9)),
    ],
)
def test_fills_also_take_a_parameter(name, arguments, distribution):
    x = umiak.create_parameter([COUNT], "float32")
    assert getattr(x, name)(*arguments) is x
    assert x.is_leaf
    assert not x.stop_gradient
    assert_follows(x, distribution)


def test_a_complex_normal_has_variance_one():
    assert umiak.randn([COUNT], "complex64").numpy().var() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("replacement", [False, True])
def test_multinomial_pairs(replacement):
    weights = np.array([0, 0.5, 0.2, 0, 0.3, 0])
    pairs = umiak.multinomial(umiak.to_tensor(np.tile(weights, [COUNT, 1])), 2, replacement)
    expected = np.outer(weights, weights)
    if not replacement:
        expected *= (1 - np.eye(6)) / (1 - weights[:, None])
    seen = np.histogram2d(*pairs.numpy().T, [range(7)] * 2)[0] / COUNT
    np.testing.assert_allclose(seen, expected, 0.12)


def test_every_permutation_is_as_likely():
    seen = collections.Counter(tuple(umiak.randperm(3).tolist()) for _ in range(1200))
    assert len(seen) == 6
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_a_saved_state_repeats_the_draws(tmp_path):
    def draws():
        return [umiak.rand([3]).tolist(), umiak.randperm(9).tolist(), umiak.Generator().random()]

    draws()
    path = str(tmp_path / "state.pd")
    umiak.save({"rng": umiak.get_rng_state()}, path)
    expected = draws()
    assert umiak.seed(77).initial_seed() == 77
    umiak.set_rng_state(umiak.load(path)["rng"])
    assert draws() == expected != draws()


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("bernoulli", ([1.5],), IndexError, "probability cannot be 1.5"),
        ("poisson", ([np.nan],), ValueError, "rate cannot be nan"),
        ("standard_gamma", ([-1.0],), ValueError, "cannot be -1"),
        ("multinomial", ([0.0, 1.0], 2), ValueError, "1 weights above 0, but needs 2"),
        ("multinomial", ([1.0], 0), ValueError, "0 samples"),
        ("randperm", (-1,), ValueError, "randperm"),
    ],
)
def test_refusals(name, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(umiak, name)(*(umiak.to_tensor(a) if isinstance(a, list) else a for a in arguments))
