"""Reads the words of a CoNLL-U file, the format of Universal Dependencies, with their UPOS tags."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

FIELDS = 10
NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a range that spans several words, or an empty node


class FileError(ValueError):
    """The file cannot be read as it stands. The message says where, and what to do."""


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]


def read(path: Path) -> list[Sentence]:
    sentences = [Sentence([], [])]
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            text = unicodedata.normalize("NFC", line.decode("utf-8-sig")).strip()
            if not text:
                sentences.append(Sentence([], []))
            elif not text.startswith("#"):
                add_word(sentences[-1], [field.strip() for field in text.split("\t")])
        except UnicodeDecodeError:
            raise FileError(f"line {number} is not UTF-8; save the file as UTF-8") from None
        except FileError as error:
            raise FileError(f"line {number} {error}") from None
    if not any(sentence.words for sentence in sentences):
        raise FileError("it has no sentences")
    return [sentence for sentence in sentences if sentence.words]


def add_word(sentence: Sentence, fields: list[str]) -> None:
    if len(fields) != FIELDS:
        raise FileError(f"needs {FIELDS} fields with tabs between them, but has {len(fields)}")
    position, word, _, tag = fields[:4]
    if NOT_A_WORD.fullmatch(position):
        return
    if position != (expected := str(len(sentence.words) + 1)):
        hint = "; put an empty line before each sentence" if position == "1" else ""
        raise FileError(f"has the ID {position!r} where {expected} should be{hint}")
    if not word:
        raise FileError("has no word in its second field")
    if tag in ("", "_"):
        raise FileError(f"has no part of speech for {word!r} in its fourth field")
    sentence.words.append(word)
    sentence.tags.append(tag)
