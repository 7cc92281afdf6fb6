"""Reviews of films. A sample is a list of word ids, and 0 if it is positive or 1 if negative."""

from __future__ import annotations

import collections
import re
import string
from collections.abc import Iterator, Mapping
from typing import Union

from ..framework.records import Path
from ..reader.decorator import Reader
from . import common
from ._parsing import UNKNOWN, Word, files_in, reading, vocabulary

__all__ = ["build_dict", "test", "train", "word_dict"]

URL = "https://dataset.bj.bcebos.com/imdb%2FaclImdb_v1.tar.gz"
MD5 = "7c2ac02c03563afcf9b574c7e56c153a"

_Pattern = Union[str, re.Pattern[str]]

_PUNCTUATION = string.punctuation.encode()


def _reviews(path: Path, pattern: _Pattern) -> Iterator[tuple[str, list[bytes]]]:
    with reading(path):
        for name, text in files_in(path, re.compile(pattern).match):
            yield name, text.translate(None, _PUNCTUATION).lower().split()


def _labelled(part: str) -> str:
    return rf"aclImdb/({part})/(pos|neg)/.*\.txt$"


def parse_dict(path: Path, cutoff: int, pattern: _Pattern | None = None) -> dict[Word, int]:
    counts: collections.Counter[bytes] = collections.Counter()
    for _, words in _reviews(path, pattern or _labelled("train|test")):
        counts.update(words)
    return vocabulary(counts, cutoff)


def parse(path: Path, part: str, ids: Mapping[Word, int]) -> list[tuple[list[int], int]]:
    """The samples of "train" or "test", the positive ones first."""
    unknown = ids[UNKNOWN]
    samples = [
        ([ids.get(word, unknown) for word in words], int(name.split("/")[2] == "neg"))
        for name, words in _reviews(path, _labelled(part))
    ]
    if not samples:
        raise ValueError(f"cannot read {path}: it has no reviews under aclImdb/{part}")
    return sorted(samples, key=lambda sample: sample[1])


def fetch() -> str:
    """Downloads the file."""
    return common.download(URL, "imdb", MD5)


def tokenize(pattern: _Pattern) -> Iterator[list[bytes]]:
    """The words of each file whose name matches, in lower case and without punctuation."""
    return (words for _, words in _reviews(fetch(), pattern))


def build_dict(pattern: _Pattern, cutoff: int) -> dict[Word, int]:
    """Ids for the words, as bytes, that the matching files use over `cutoff` times, and "<unk>"."""
    return parse_dict(fetch(), cutoff, pattern)


def word_dict() -> dict[Word, int]:
    """`build_dict` for all the labelled reviews, with a cutoff of 150."""
    return parse_dict(fetch(), 150)


def train(word_idx: Mapping[Word, int]) -> Reader:
    """The 25,000 samples to train on, the positive ones first."""
    return parse(fetch(), "train", word_idx).__iter__


def test(word_idx: Mapping[Word, int]) -> Reader:
    """The 25,000 samples to test on, the positive ones first."""
    return parse(fetch(), "test", word_idx).__iter__
