"""The texts and tables of `paddle.dataset`, as Datasets of arrays.

A file whose path is not given is downloaded.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dataset import conll05, imdb, imikolov, movielens, uci_housing
from ..framework.dtypes import get_default_dtype
from ..framework.records import Path
from ..io import Dataset
from ..utils._checks import insist
from ..vision.datasets._packed import locate

__all__ = ["Conll05st", "Imdb", "Imikolov", "Movielens", "UCIHousing"]


def _as_mode(mode: str) -> str:
    insist(mode.lower() in ("train", "test"), f"the mode is 'train' or 'test', not {mode!r}")
    return mode.lower()


class _Listed(Dataset[tuple[Any, ...]]):
    """Samples held in memory, whose fields become arrays as they are asked for."""

    data: Any

    def _fields(self, idx: int) -> Sequence[Any]:
        return self.data[idx]

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        return tuple(map(np.array, self._fields(idx)))

    def __len__(self) -> int:
        return len(self.data)


class UCIHousing(_Listed):
    """Boston's houses: 13 scaled features, and the price in an array of one."""

    def __init__(
        self, data_file: Path | None = None, mode: str = "train", download: bool = True
    ) -> None:
        self.mode, self.dtype = _as_mode(mode), get_default_dtype()
        url, md5 = uci_housing.URL, uci_housing.MD5
        self.data_file = locate(data_file, download, url, md5, "uci_housing")
        self.data = uci_housing.parse(self.data_file)[self.mode == "test"]

    def _fields(self, idx: int) -> Sequence[Any]:
        return np.split(self.data[idx].astype(self.dtype), [-1])


class Imdb(_Listed):
    """Reviews of films: the ids of the words, and [0] if it is positive or [1] if negative.

    `word_idx` has the words, as bytes, that are used over `cutoff` times, and "<unk>".
    """

    def __init__(
        self,
        data_file: Path | None = None,
        mode: str = "train",
        cutoff: int = 150,
        download: bool = True,
    ) -> None:
        self.mode = _as_mode(mode)
        self.data_file = locate(data_file, download, imdb.URL, imdb.MD5, "imdb")
        self.word_idx = imdb.parse_dict(self.data_file, cutoff)
        self.docs, self.labels = map(
            list, zip(*imdb.parse(self.data_file, self.mode, self.word_idx))
        )
        self.data = self.docs

    def _fields(self, idx: int) -> Sequence[Any]:
        return np.array(self.docs[idx], np.int64), [self.labels[idx]]


class Imikolov(_Listed):
    """The Penn Treebank: `window_size` ids ("NGRAM"), or a sentence and its next words ("SEQ")."""

    def __init__(
        self,
        data_file: Path | None = None,
        data_type: str = "NGRAM",
        window_size: int = -1,
        mode: str = "train",
        min_word_freq: int = 50,
        download: bool = True,
    ) -> None:
        self.mode, self.data_type = _as_mode(mode), data_type.upper()
        insist(self.data_type in ("NGRAM", "SEQ"), f"{data_type!r} is not 'NGRAM' or 'SEQ'")
        self.window_size, self.min_word_freq = window_size, min_word_freq
        self.data_file = locate(data_file, download, imikolov.URL, imikolov.MD5, "imikolov")
        self.word_idx = imikolov.parse_dict(self.data_file, min_word_freq)
        kind = imikolov.DataType[self.data_type]
        self.data = list(
            imikolov.parse(self.data_file, self.mode, self.word_idx, window_size, kind)
        )


class Movielens(_Listed):
    """MovieLens 1M: the eight fields of `paddle.dataset.movielens`."""

    def __init__(
        self,
        data_file: Path | None = None,
        mode: str = "train",
        test_ratio: float = 0.1,
        rand_seed: int = 0,
        download: bool = True,
    ) -> None:
        self.mode, self.test_ratio, self.rand_seed = _as_mode(mode), test_ratio, rand_seed
        # That is where Paddle's class keeps it.
        self.data_file = locate(data_file, download, movielens.URL, movielens.MD5, "sentiment")
        catalogue = movielens.Catalogue(self.data_file)
        self.movie_info, self.user_info = catalogue.movies, catalogue.users
        self.categories_dict, self.movie_title_dict = catalogue.categories, catalogue.words
        self.data = list(catalogue.samples(self.mode == "test", test_ratio, rand_seed))

    def _fields(self, idx: int) -> Sequence[Any]:
        return list(map(np.atleast_1d, self.data[idx]))


class Conll05st(_Listed):
    """Semantic roles: the nine fields of `paddle.dataset.conll05`."""

    def __init__(
        self,
        data_file: Path | None = None,
        word_dict_file: Path | None = None,
        verb_dict_file: Path | None = None,
        target_dict_file: Path | None = None,
        emb_file: Path | None = None,
        download: bool = True,
    ) -> None:
        def located(given: Path | None, role: str) -> str:
            url, md5 = (getattr(conll05, f"{role}_{part}") for part in ("URL", "MD5"))
            return locate(given, download, url, md5, "conll05st")

        self.data_file, self.emb_file = located(data_file, "DATA"), located(emb_file, "EMB")
        self.word_dict = conll05.load_dict(located(word_dict_file, "WORDDICT"))
        self.predicate_dict = conll05.load_dict(located(verb_dict_file, "VERBDICT"))
        self.label_dict = conll05.load_label_dict(located(target_dict_file, "TRGDICT"))
        self.data = list(conll05.parse(self.data_file, *self.get_dict()))

    def get_dict(self) -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
        """The ids of the words, the predicates and the labels."""
        return self.word_dict, self.predicate_dict, self.label_dict

    def get_embedding(self) -> str:
        """The path of a file of trained vectors for the words."""
        return self.emb_file
