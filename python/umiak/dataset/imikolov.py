"""The Penn Treebank's text, for language models."""

from __future__ import annotations

import collections
import enum
from collections.abc import Iterator, Mapping
from typing import Any

from ..framework.records import Path
from ..reader.decorator import Reader
from ..utils._checks import insist
from . import common
from ._parsing import UNKNOWN, Word, files_in, reading, vocabulary

__all__ = ["DataType", "build_dict", "test", "train"]

URL = "https://dataset.bj.bcebos.com/imikolov%2Fsimple-examples.tgz"
MD5 = "30177ea32e27c525793142b6bf2c8e2d"


class DataType(enum.IntEnum):
    """A sample is a tuple of `n` ids, or a sentence's ids and the ids that follow each."""

    NGRAM = 1
    SEQ = 2


def _sentences(path: Path, *parts: str) -> Iterator[list[Word]]:
    names = [f"simple-examples/data/ptb.{part}.txt" for part in parts]
    with reading(path):
        texts = dict(files_in(path, names.__contains__))
        lines = [line for name in names for line in texts[name].splitlines()]
    return (["<s>", *line.split(), "<e>"] for line in lines)


def parse_dict(path: Path, cutoff: int) -> dict[Word, int]:
    words = (word for sentence in _sentences(path, "train", "valid") for word in sentence)
    return vocabulary(collections.Counter(words), cutoff)


def parse(path: Path, part: str, ids: Mapping[Word, int], n: int, data_type: int) -> Iterator[Any]:
    """The samples of "train", "valid" or "test"."""
    insist(data_type in list(DataType), f"the data type is NGRAM or SEQ, not {data_type!r}")
    insist(data_type == DataType.SEQ or n > 0, f"an n-gram cannot have {n} words")
    unknown = ids[UNKNOWN]
    for sentence in _sentences(path, part):
        numbers = [ids.get(word, unknown) for word in sentence]
        if data_type == DataType.NGRAM:
            yield from zip(*(numbers[start:] for start in range(n)))
        elif not 0 < n < len(numbers) - 1:
            yield numbers[:-1], numbers[1:]


def fetch() -> str:
    """Downloads the file."""
    return common.download(URL, "imikolov", MD5)


def build_dict(min_word_freq: int = 50) -> dict[Word, int]:
    """Ids for the words, as bytes, seen over `min_word_freq` times; and "<s>", "<e>", "<unk>"."""
    return parse_dict(fetch(), min_word_freq)


def train(word_idx: Mapping[Word, int], n: int, data_type: int = DataType.NGRAM) -> Reader:
    """The samples to train on. Sentences of over `n` ids are left out, if that is positive."""
    path = fetch()
    return lambda: parse(path, "train", word_idx, n, data_type)


def test(word_idx: Mapping[Word, int], n: int, data_type: int = DataType.NGRAM) -> Reader:
    """As `train`, for the text that the corpus calls "valid"."""
    path = fetch()
    return lambda: parse(path, "valid", word_idx, n, data_type)
