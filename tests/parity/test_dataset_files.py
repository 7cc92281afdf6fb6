"""What old/cases_datasets.py leaves out: damaged files, images, and `paddle.text`."""

import json
import os
import pickle
import re

import numpy as np
import pytest
from old import archives
from PIL import Image

from umiak import dataset, text


@pytest.fixture
def write(tmp_path):
    def as_file(content):
        path = tmp_path / f"file{len(os.listdir(tmp_path))}"
        path.write_bytes(content)
        return path

    return as_file


def listed(sample):
    return [field.tolist() for field in sample]


def conll(write, data, verbs=archives.CONLL_VERBS):
    files = data, archives.CONLL_WORDS, verbs, archives.CONLL_LABELS, b""
    return text.Conll05st(*map(write, files))


def test_the_classes_give_arrays(write):
    housing = text.UCIHousing(write(archives.housing()), "test")
    assert len(housing) == 2
    assert [(x.shape, x.dtype) for x in housing[1]] == [((13,), "float32"), ((1,), "float32")]

    reviews = text.datasets.Imdb(write(archives.imdb()), cutoff=100)
    assert [label.tolist() for _, label in reviews] == [[0], [0], [1], [1]]
    assert set(reviews[0][0]) == set(reviews.word_idx.values())

    path = write(archives.imikolov())
    pairs, sentences = text.Imikolov(path, "NGRAM", 2, "test", 1), text.Imikolov(path, "seq")
    assert listed(pairs[0]) == [pairs.word_idx["<s>"], pairs.word_idx["<e>"]]
    assert [len(words) for words, _ in sentences] == [1, 2, 3, 4, 5, 6, 7]

    ratings = text.Movielens(write(archives.movielens()))
    assert listed(ratings[0]) == [[1], [1], [0], [10], [4], [2], [2, 1, 0], [-3.0]]

    roles = conll(write, archives.conll())
    assert (len(roles), listed(roles[2])) == (3, [[0], [1], [1], [0], [2], [2], [2], [1], [4]])


def test_housing_takes_any_spacing(write):
    plain = archives.housing()
    saved_on_windows = b"\xef\xbb\xbf" + re.sub(b" +", b"\t", plain).replace(b"\n", b"\r\n\r\n")
    assert np.array_equal(*(text.UCIHousing(write(x)).data for x in (plain, saved_on_windows)))


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (text.UCIHousing, b"CRIM ZN\n", "line 1 is not numbers"),
        (text.UCIHousing, (b"1 " * 15 + b"\n") * 14, "line 1 runs past"),
        (text.UCIHousing, archives.housing()[:-9], "139 numbers"),
        (text.Imdb, archives.imdb()[:-99], ""),
        (text.Imdb, archives.imikolov(), "no reviews"),
        (text.Imikolov, archives.imdb(), "lacks 'simple-examples/data/ptb.train.txt'"),
        (text.Movielens, b"<html>", "not a zip"),
        (
            text.Movielens,
            archives.movielens(ratings="1::1::5::0\n1::2::5::0"),
            "line 2 of .*ratings",
        ),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_file_is_named(write, read, content, cause):
    with pytest.raises(ValueError, match=f"cannot read .*file0: .*{cause}"):
        read(write(content))


def test_roles_must_fit_their_words_and_dictionaries(write):
    with pytest.raises(ValueError, match="lines of words"):
        conll(write, archives.conll("-\n"))
    with pytest.raises(ValueError, match=r"dictionaries lack \['sit'\]"):
        conll(write, archives.conll(), verbs=b"eat\n")


def test_no_pickle_runs_code(write):
    hostile = pickle.dumps(os.getcwd)[:-1] + b")R."
    readers = [
        dataset.cifar.reader_creator(write(archives.tar({"train": hostile})), "train"),
        dataset.common.cluster_files_reader(str(write(hostile)), 1, 0, pickle.load),
    ]
    for samples in readers:
        with pytest.raises(ValueError, match="getcwd"):
            list(samples())


@pytest.mark.parametrize("codec", [pickle, json])
def test_split_files_are_shared_among_trainers(tmp_path, codec):
    dataset.common.split(lambda: range(10), 4, str(tmp_path / "%d"), codec.dump)
    shares = (
        dataset.common.cluster_files_reader(f"{tmp_path}/*", 2, i, codec.load) for i in (0, 1)
    )
    assert [list(samples()) for samples in shares] == [[0, 1, 2, 3, 8, 9], [4, 5, 6, 7]]


def test_images_are_blue_green_red(tmp_path, write):
    image, path = dataset.image, tmp_path / "image.png"
    Image.new("RGB", (12, 8), (30, 20, 10)).save(path)
    assert image.resize_short(image.load_image(path, False), 4).shape == (4, 6)
    for is_train in (False, True):
        planes = image.load_and_transform(path, 4, 3, is_train, mean=[1, 2, 3])
        assert planes.dtype == "float32"
        assert planes.tolist() == [[[value] * 3] * 3 for value in (9, 18, 27)]
    with pytest.raises(ValueError, match="does not fit"):
        image.center_crop(image.load_image(path), 9)
    with pytest.raises(ValueError, match=r"file1: .*not an image"):
        image.load_image(write(b"text"))
