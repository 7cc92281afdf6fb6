"""Boston's house prices. A sample is 13 scaled features and an array of the price, in float64."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..framework.records import Path
from ..reader.decorator import Reader
from . import common
from ._parsing import reading

__all__ = ["test", "train"]

URL = "http://paddlemodels.bj.bcebos.com/uci_housing/housing.data"
MD5 = "d4accdce7a25600298819f8e28e8d593"

feature_names = "CRIM ZN INDUS CHAS NOX RM AGE DIS RAD TAX PTRATIO B LSTAT".split()  # noqa: SIM905

UCI_TRAIN_DATA: Any = None
UCI_TEST_DATA: Any = None


def _read_table(path: Path, width: int) -> NDArray[np.float64]:
    values: list[float] = []
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            try:
                found = list(map(float, line.split()))
            except ValueError as error:
                raise ValueError(f"line {number} is not numbers and spaces: {error}") from None
            if len(values) % width + len(found) > width:  # a row may be wrapped, but not run on
                raise ValueError(f"line {number} runs past the end of a row of {width} numbers")
            values += found
    if not values or len(values) % width:
        raise ValueError(f"its {len(values)} numbers do not make rows of {width}")
    return np.reshape(values, (-1, width))


def parse(path: Path, width: int = 14, ratio: float = 0.8) -> list[NDArray[np.float64]]:
    """The rows to train and to test on. Each feature is centred, and divided by its range."""
    with reading(path):
        table = _read_table(path, width)
    means, ranges = table.sum(0) / len(table), np.ptp(table, 0)
    table[:, :-1] = ((table - means) / np.where(ranges, ranges, 1))[:, :-1]
    return np.split(table, [int(len(table) * ratio)])


def load_data(filename: Path, feature_num: int = 14, ratio: float = 0.8) -> None:
    """Makes this the file that `train` and `test` read, unless they have one already."""
    global UCI_TRAIN_DATA, UCI_TEST_DATA
    if UCI_TRAIN_DATA is None or UCI_TEST_DATA is None:
        UCI_TRAIN_DATA, UCI_TEST_DATA = parse(filename, feature_num, ratio)


def fetch() -> str:
    """Downloads the file."""
    return common.download(URL, "uci_housing", MD5)


def _reader(is_test: bool) -> Reader:
    if UCI_TRAIN_DATA is None or UCI_TEST_DATA is None:
        load_data(fetch())
    rows = UCI_TEST_DATA if is_test else UCI_TRAIN_DATA
    return lambda: ((row[:-1], row[-1:]) for row in rows)


def train() -> Reader:
    """The first four fifths of the rows."""
    return _reader(is_test=False)


def test() -> Reader:
    """The last fifth of the rows."""
    return _reader(is_test=True)


def predict_reader() -> tuple[Any]:
    """A sample of only the features of the first row for testing."""
    return (next(iter(test()()))[0],)
