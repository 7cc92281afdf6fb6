import numpy as np
import pytest

import umiak
from checks import check, counting
from umiak import io


class Stream(io.IterableDataset):
    def __init__(self, count):
        self.count = count

    def __iter__(self):
        return iter(range(self.count))


def test_datasets_combine():
    pairs = io.TensorDataset([umiak.arange(3), umiak.to_tensor(counting(3, 2))])
    check(pairs[1][1], [2, 3])
    assert [len(io.ComposeDataset([pairs, "abc"])[2]), len(pairs)] == [3, 3]
    joined = io.ConcatDataset(["ab", "", "cde"])
    assert (list(joined), joined[-3]) == (list("abcde"), "c")
    assert list(io.ChainDataset([Stream(2), Stream(1)])) == [0, 1, 0]
    assert list(io.Subset("abc", [2, 0])) == ["c", "a"]
    with pytest.raises(AssertionError, match="one length"):
        io.ComposeDataset([pairs, "ab"])


def test_a_random_split_is_a_seeded_partition():
    def split(lengths):
        umiak.seed(3)
        return [list(part) for part in io.random_split(range(11), lengths)]

    assert split([0.5, 0.25, 0.25]) == split([6, 3, 2])
    assert sorted(split([11])[0]) == list(range(11)) != split([11])[0]
    for lengths in ([5, 5], [12, -1]):
        with pytest.raises(ValueError, match="cannot be split"):
            split(lengths)


def test_random_samplers():
    np.random.seed(0)
    assert list(io.RandomSampler(range(6))) == [5, 2, 1, 3, 0, 4]  # as in Paddle
    assert len(list(io.RandomSampler(range(2), True, 9))) == 9
    assert list(io.RandomSampler(range(2), generator=iter([1, 1, 0]))) == [1, 1]
    assert sorted(io.SubsetRandomSampler([7, 3, 5])) == [3, 5, 7]
    weighted = io.WeightedRandomSampler([0, 1, 0, 9], 2, replacement=False)
    assert (sorted(weighted), len(weighted)) == ([1, 3], 2)
    with pytest.raises(ValueError, match="3 samples"):
        io.RandomSampler(range(2), num_samples=3)
    with pytest.raises(AssertionError, match="finite"):
        list(io.WeightedRandomSampler([1, np.nan], 1))


@pytest.mark.parametrize(("drop_last", "count"), [(False, 3), (True, 2)])
def test_batching(drop_last, count):
    expected = [[0, 1], [2, 3], [4]][:count]
    sampler = io.BatchSampler(range(5), batch_size=2, drop_last=drop_last)
    assert (list(sampler), len(sampler)) == (expected, count)
    assert list(umiak.batch(lambda: range(5), 2, drop_last)()) == expected


def test_ranks_get_equal_shares():
    shares = [list(io.DistributedBatchSampler(range(9), 2, 2, rank)) for rank in range(2)]
    assert shares == [[[0, 1], [4, 5], [8]], [[2, 3], [6, 7], [0]]]
    sampler = io.DistributedBatchSampler(range(9), 4, shuffle=True, drop_last=True)
    first, second = list(sampler), list(sampler)
    sampler.set_epoch(0)
    assert list(sampler) == first != second and len(first) == len(sampler) == 2


def test_collation_names_what_cannot_be_batched():
    with pytest.raises(ValueError, match=r"\(1,\), \(2,\)"):
        io.default_collate_fn([np.zeros(2), np.zeros(1)])
    with pytest.raises(RuntimeError, match="fields"):
        io.default_collate_fn([(1, 2), (1,)])
    with pytest.raises(TypeError, match="NoneType"):
        io.default_collate_fn([None])
