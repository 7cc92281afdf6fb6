"""MovieLens 1M.

A sample is a list: the user's id, gender, age group and job; the movie's id, its categories' ids
and the ids of its title's words; and a list of the rating, scaled to run from -3 to 5.
"""

from __future__ import annotations

import functools
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, Callable, TypeVar

import numpy as np

from ..framework.records import Path
from ..reader.decorator import Reader
from . import common
from ._parsing import reading

__all__ = [
    "age_table",
    "get_movie_title_dict",
    "max_job_id",
    "max_movie_id",
    "max_user_id",
    "movie_categories",
    "movie_info",
    "test",
    "train",
    "user_info",
]

URL = "https://dataset.bj.bcebos.com/movielens%2Fml-1m.zip"
MD5 = "c4d9eecfca2ab87c1945afe126590906"

age_table = [1, 18, 25, 35, 45, 50, 56]

_Row = TypeVar("_Row")


class MovieInfo:
    """A movie's id, its title without the year, and the names of its categories."""

    def __init__(self, index: int | str, categories: list[str], title: str) -> None:
        self.index, self.categories, self.title = int(index), categories, title

    def value(self, catalogue: Catalogue | None = None) -> list[Any]:
        """Its fields in a sample."""
        catalogue = catalogue or _catalogue()
        categories = [catalogue.categories[name] for name in self.categories]
        return [self.index, categories, [catalogue.words[w] for w in self.title.lower().split()]]

    def __repr__(self) -> str:
        return f"<MovieInfo id({self.index}), title({self.title}), categories({self.categories})>"


class UserInfo:
    """A user's id, gender, job, and age as an index of `age_table`."""

    def __init__(self, index: int | str, gender: str, age: int | str, job_id: int | str) -> None:
        self.index, self.job_id = int(index), int(job_id)
        self.is_male, self.age = gender == "M", age_table.index(int(age))

    def value(self) -> list[int]:
        """Their fields in a sample."""
        return [self.index, int(not self.is_male), self.age, self.job_id]

    def __repr__(self) -> str:
        gender, age = "M" if self.is_male else "F", age_table[self.age]
        return f"<UserInfo id({self.index}), gender({gender}), age({age}), job({self.job_id})>"


def _rows(path: Path, table: str, parse: Callable[..., _Row]) -> Iterator[_Row]:
    name = f"ml-1m/{table}.dat"
    with reading(path):
        with zipfile.ZipFile(path) as archive:
            if name not in archive.namelist():
                raise KeyError(name)
            lines = archive.read(name).splitlines()
        for number, line in enumerate(lines, 1):
            try:
                if text := line.decode("latin-1").strip():
                    yield parse(*text.split("::"))
            except (KeyError, TypeError, ValueError) as error:
                raise ValueError(f"line {number} of {name} does not fit: {line!r}") from error


def _movie(index: str, title: str, categories: str) -> MovieInfo:
    return MovieInfo(index, categories.split("|"), re.sub(r"\(\d+\)$", "", title))


def _user(index: str, gender: str, age: str, job: str, postcode: str) -> UserInfo:
    return UserInfo(index, gender, age, job)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(names)))}


class Catalogue:
    """An archive's movies and users by id, and the ids of categories and of the titles' words."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.movies = {movie.index: movie for movie in _rows(path, "movies", _movie)}
        self.users = {user.index: user for user in _rows(path, "users", _user)}
        movies = self.movies.values()
        self.categories = _numbered(name for movie in movies for name in movie.categories)
        self.words = _numbered(word for movie in movies for word in movie.title.lower().split())

    def samples(self, is_test: bool, test_ratio: float, seed: int) -> Iterator[list[Any]]:
        """The ratings that a seeded draw for each puts in one part or the other."""

        def rating(user: str, movie: str, stars: str, time: str) -> tuple[Any, Any, float]:
            return self.users[int(user)], self.movies[int(movie)], float(stars) * 2 - 5

        draw = np.random.RandomState(seed).random_sample
        for user, movie, score in _rows(self._path, "ratings", rating):
            if (draw() < test_ratio) == is_test:
                yield [*user.value(), *movie.value(self), [score]]


def fetch() -> str:
    """Downloads the file."""
    return common.download(URL, "movielens", MD5)


@functools.cache
def _catalogue() -> Catalogue:
    return Catalogue(fetch())


def train(rand_seed: int = 0, test_ratio: float = 0.1) -> Reader:
    """The ratings that `test` leaves out."""
    return lambda: _catalogue().samples(False, test_ratio, rand_seed)


def test(rand_seed: int = 0, test_ratio: float = 0.1) -> Reader:
    """About `test_ratio` of the ratings."""
    return lambda: _catalogue().samples(True, test_ratio, rand_seed)


def get_movie_title_dict() -> dict[str, int]:
    """The ids of the titles' words, which are in lower case and in alphabetical order."""
    return _catalogue().words


def movie_categories() -> dict[str, int]:
    """The ids of the categories, which are in alphabetical order."""
    return _catalogue().categories


def movie_info() -> dict[int, MovieInfo]:
    """The movies, by id."""
    return _catalogue().movies


def user_info() -> dict[int, UserInfo]:
    """The users, by id."""
    return _catalogue().users


def max_movie_id() -> int:
    """The largest id of a movie."""
    return max(movie_info())


def max_user_id() -> int:
    """The largest id of a user."""
    return max(user_info())


def max_job_id() -> int:
    """The largest id of a job."""
    return max(user.job_id for user in user_info().values())
