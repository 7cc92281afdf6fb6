"""The English and German captions of WMT 2016's multimodal task, for translation."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

from ..framework.records import Path
from ..reader.decorator import Reader
from . import common
from ._parsing import UNKNOWN, files_in, reading

__all__ = ["fetch", "get_dict", "test", "train", "validation"]

DATA_URL = "http://paddlemodels.bj.bcebos.com/wmt/wmt16.tar.gz"
DATA_MD5 = "0c38be43600334966403524a40dcd81e"

_MOST_WORDS = {"en": 11250, "de": 19220}  # in the order of the files' columns
_MARKS = ("<s>", "<e>", UNKNOWN)
_START, _END, _UNKNOWN = range(3)


def _column(lang: str) -> int:
    if lang not in _MOST_WORDS:
        raise ValueError(f"the language is 'en' or 'de', not {lang!r}")
    return list(_MOST_WORDS).index(lang)


def _pairs(path: Path, part: str) -> list[list[str]]:
    name = f"wmt16/{part}"
    with reading(path):
        lines = dict(files_in(path, name.__eq__))[name].decode().split("\n")
    return [pair for line in lines if len(pair := line.strip().split("\t")) == 2]


def _words(path: Path, lang: str, size: int) -> list[str]:
    column = _column(lang)
    counts = collections.Counter(w for pair in _pairs(path, "train") for w in pair[column].split())
    commonest = counts.most_common(min(size, _MOST_WORDS[lang]) - len(_MARKS))
    return [*_MARKS, *(word for word, _ in commonest)]


def _reader(part: str, src_dict_size: int, trg_dict_size: int, src_lang: str) -> Reader:
    column, path = _column(src_lang), fetch()
    sources = get_dict(src_lang, src_dict_size)
    targets = get_dict(list(_MOST_WORDS)[1 - column], trg_dict_size)

    def samples() -> Iterator[tuple[list[int], ...]]:
        for pair in _pairs(path, part):
            source = [sources.get(word, _UNKNOWN) for word in pair[column].split()]
            target = [targets.get(word, _UNKNOWN) for word in pair[1 - column].split()]
            yield [_START, *source, _END], [_START, *target], [*target, _END]

    return samples


def fetch() -> str:
    """Downloads the file."""
    return common.download(DATA_URL, "wmt16", DATA_MD5, "wmt16.tar.gz")


def get_dict(lang: str, dict_size: int, reverse: bool = False) -> dict[Any, Any]:
    """Ids for "<s>", "<e>", "<unk>" and the commonest words; with `reverse`, the words by id."""
    words = dict(enumerate(_words(fetch(), lang, dict_size)))
    return words if reverse else {word: number for number, word in words.items()}


def train(src_dict_size: int, trg_dict_size: int, src_lang: str = "en") -> Reader:
    """The samples to train on: a source's ids, its target's, and the ids that follow those."""
    return _reader("train", src_dict_size, trg_dict_size, src_lang)


def test(src_dict_size: int, trg_dict_size: int, src_lang: str = "en") -> Reader:
    """As `train`, for testing."""
    return _reader("test", src_dict_size, trg_dict_size, src_lang)


def validation(src_dict_size: int, trg_dict_size: int, src_lang: str = "en") -> Reader:
    """As `train`, for validation."""
    return _reader("val", src_dict_size, trg_dict_size, src_lang)
