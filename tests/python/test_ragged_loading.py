import functools

import numpy as np
import pytest

import umiak
from checks import check
from umiak import io, ragged

SAMPLES = [([1, 2, 3], np.float32([[1, 2]]), 0), ([], np.float32([[3, 4], [5, 6]]), 1)]


def check_batch(batch, rows, lengths):
    check(batch, rows)
    assert batch.recursive_sequence_lengths() == lengths


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("record", [tuple, list])
def test_a_loader_gives_ragged_batches(workers, record):
    samples = [record(sample) for sample in SAMPLES]
    loader = io.DataLoader(samples, batch_size=2, collate_fn=ragged.collate, num_workers=workers)
    [(ids, frames, labels)] = loader
    check_batch(ids, [1, 2, 3], [[3, 0]])
    check_batch(frames, [[1, 2], [3, 4], [5, 6]], [[1, 2]])
    check_batch(labels, [0, 1], [])
    assert [x.dtype for x in (ids, frames, labels)] == [umiak.int64, umiak.float32, umiak.int64]


def test_a_large_batch_keeps_its_lod_through_shared_memory():
    samples = [np.full((length, 64), length, "float32") for length in (70, 0, 30)]
    [batch] = io.DataLoader(samples, batch_size=3, collate_fn=ragged.collate, num_workers=1)
    check_batch(batch, np.concatenate(samples), [[70, 0, 30]])


def test_fields_may_be_dense_nested_or_text():
    samples = [
        {"text": [[1], [2, 3]], "pair": ([1.0, 2.0], [7]), "name": "a", "words": []},
        {"text": [[4]], "pair": ([3.0, 4.0], [8, 9]), "name": "b", "words": ["c"]},
    ]
    batch = functools.partial(ragged.collate, dense=[("pair", 0)], levels={"text": 2})(samples)
    check_batch(batch["text"], [1, 2, 3, 4], [[2, 1], [1, 2, 1]])
    check_batch(batch["pair"][0], [[1, 2], [3, 4]], [])
    check_batch(batch["pair"][1], [7, 8, 9], [[1, 2]])
    assert (batch["name"], batch["words"]) == (["a", "b"], [[], ["c"]])


def test_a_sample_may_be_one_sequence(static_mode):
    check_batch(ragged.collate([[1, 2], [3]]), [1, 2, 3], [[2, 1]])


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        ([], {}, "no samples"),
        (SAMPLES, {"dense": [0]}, "field 0 .* shapes"),
        (SAMPLES, {"dense": ["label"]}, "no fields .'label'."),
        ([(1, 2), (3,)], {}, "number of fields"),
        ([([[1], [2, 3]],)], {}, "field 0 .* uneven"),
    ],
)
def test_refusals(samples, options, message):
    with pytest.raises(ValueError, match=message):
        ragged.collate(samples, **options)
