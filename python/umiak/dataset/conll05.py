"""Semantic roles, from the test set of CoNLL 2005, which is the only part that is public.

A sample is one predicate of one sentence, in nine lists with an item for each word: the words' ids;
five that each repeat the id of one of the words around the predicate; the predicate's id; marks on
those five words; and the labels' ids.
"""

from __future__ import annotations

import gzip
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from ..framework.records import Path
from ..reader.decorator import Reader
from . import common
from ._parsing import files_in, reading

__all__ = ["get_dict", "get_embedding", "test"]

_SITE = "http://paddlemodels.bj.bcebos.com/conll05st"
DATA_URL, DATA_MD5 = f"{_SITE}/conll05st-tests.tar.gz", "387719152ae52d60422c016e92a742fc"
WORDDICT_URL, WORDDICT_MD5 = f"{_SITE}%2FwordDict.txt", "ea7fb7d4c75cc6254716f0177a506baa"
VERBDICT_URL, VERBDICT_MD5 = f"{_SITE}%2FverbDict.txt", "0d2977293bbb6cbefab5b0f97db1e77c"
TRGDICT_URL, TRGDICT_MD5 = f"{_SITE}%2FtargetDict.txt", "d8c7f03ceb5fc2e5a0fa7503a4353751"
EMB_URL, EMB_MD5 = f"{_SITE}%2Femb", "bf436eb0faa1f6f9103017f8be57cdb7"

UNK_IDX = 0

_Ids = Mapping[str, int]


def load_dict(filename: Path) -> dict[str, int]:
    """The number of each line, by its text."""
    with reading(filename), open(filename, encoding="utf-8-sig") as file:
        return {line.strip(): number for number, line in enumerate(file)}


def load_label_dict(filename: Path) -> dict[str, int]:
    """Ids as `chunk_eval` takes them: "B-" and "I-" for each role in sorted order, then "O"."""
    roles = sorted({label[2:] for label in load_dict(filename) if label.startswith(("B-", "I-"))})
    labels = [f"{place}-{role}" for role in roles for place in "BI"]
    return {label: number for number, label in enumerate([*labels, "O"])}


def _labels(brackets: Sequence[str]) -> Iterator[str]:
    """From "(A0*", "*", "*)" to "B-A0", "I-A0", "I-A0"."""
    role = None
    for bracket in brackets:
        parts = re.fullmatch(r"(?:\(([^*]+))?\*(\)?)", bracket)
        if parts is None:
            raise ValueError(f"{bracket!r} is not a mark of a role")
        role = parts[1] or role
        yield f"B-{role}" if parts[1] else f"I-{role}" if role else "O"
        role = None if parts[2] else role


def _propositions(path: Path) -> Iterator[tuple[list[str], str, list[str]]]:
    """For each predicate: its sentence, its lemma and the words' labels."""
    names = [f"conll05st-release/test.wsj/{kind}/test.wsj.{kind}.gz" for kind in ("words", "props")]
    files = dict(files_in(path, names.__contains__))
    words, props = (gzip.decompress(files[name]).decode().rstrip().splitlines() for name in names)
    if len(words) != len(props):
        raise ValueError(f"it has {len(words)} lines of words, but {len(props)} of their roles")
    lines = ([word.strip(), *columns.split()] for word, columns in zip(words, props))
    for is_sentence, group in itertools.groupby(lines, lambda line: len(line) > 1):
        if is_sentence:
            rows = list(group)
            sentence, lemmas, *columns = map(list, zip(*rows))
            predicates = [lemma for lemma in lemmas if lemma != "-"]
            if {len(row) for row in rows} != {2 + len(predicates)}:
                raise ValueError(f"{' '.join(sentence)!r} lacks a column for each predicate")
            for predicate, brackets in zip(predicates, columns):
                yield sentence, predicate, list(_labels(brackets))


def parse(path: Path, words: _Ids, verbs: _Ids, roles: _Ids) -> Iterator[tuple[list[int], ...]]:
    with reading(path):
        for sentence, predicate, labels in _propositions(path):
            at, length = labels.index("B-V"), len(sentence)
            around = ["bos", "bos", *sentence, "eos", "eos"][at : at + 5]
            if unlisted := sorted({predicate} - verbs.keys() | set(labels) - roles.keys()):
                raise ValueError(f"the dictionaries lack {unlisted}")
            yield (
                [words.get(word, UNK_IDX) for word in sentence],
                *([words.get(word, UNK_IDX)] * length for word in around),
                [verbs[predicate]] * length,
                [int(abs(place - at) <= 2) for place in range(length)],
                [roles[label] for label in labels],
            )


def get_dict() -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
    """The ids of the words, the predicates and the labels."""
    return (
        load_dict(common.download(WORDDICT_URL, "conll05st", WORDDICT_MD5)),
        load_dict(common.download(VERBDICT_URL, "conll05st", VERBDICT_MD5)),
        load_label_dict(common.download(TRGDICT_URL, "conll05st", TRGDICT_MD5)),
    )


def get_embedding() -> str:
    """The path of a file of trained vectors for the words."""
    return common.download(EMB_URL, "conll05st", EMB_MD5)


def test() -> Reader:
    """The samples."""
    ids, path = get_dict(), common.download(DATA_URL, "conll05st", DATA_MD5)
    return lambda: parse(path, *ids)


def fetch() -> None:
    """Downloads the files."""
    test()
    get_embedding()
