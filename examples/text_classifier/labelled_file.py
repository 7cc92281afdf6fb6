"""Reads labelled texts from a CSV or TSV file, as spreadsheets and Windows programs save them.

Where a file could be read in two ways, the error names the line and the option that settles it.
"""

from __future__ import annotations

import codecs
import csv
import io
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from . import Example
from .features import normalize

DELIMITERS = ("\t", ",", ";", "|")
HEADER_SEARCH_ROWS = 20  # a title and notes may stand above the header
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class FileError(ValueError):
    """The file cannot be read as it stands. The message says where, and what to do."""


@dataclass(frozen=True)
class Format:
    text: str = "text"  # a column's name or, without a header, its number from 1
    label: str = "label"
    header: bool = True
    delimiter: str | None = None
    encoding: str = "utf-8"
    quotes: bool = True


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without empty ones at the end


class Layout(NamedTuple):
    delimiter: str
    first: Row  # the header, or without one the first example
    text: int
    label: int


def read(path: Path, form: Format) -> list[Example]:
    content = decode(path.read_bytes(), form.encoding)
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    layout = find_header(content, form) if form.header else number_columns(content, form)
    rows = [row for row in parse(content, layout.delimiter, form) if row.line >= layout.first.line]
    if form.header:  # it comes again where files were joined
        rows = [row for row in rows if row.cells != layout.first.cells]
    examples = {row.line: to_example(row, layout) for row in rows}
    check_labels(examples)
    return list(examples.values())


def decode(data: bytes, encoding: str) -> str:
    if data.startswith(WORKBOOK_SIGNATURES):
        raise FileError("this is a workbook or an archive; save the sheet as CSV")
    if data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        content = data.decode(encoding)
    except LookupError:
        raise FileError(f"--encoding {encoding} is not a known text encoding") from None
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        raise FileError(
            f"line {line} is not {encoding} text; name the file's encoding, "
            "as in --encoding gbk or --encoding cp1252"
        ) from None
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise FileError(f"line {line} has a NUL character; for UTF-16, pass --encoding utf-16-le")
    # Joined files have byte-order marks inside, and DOS tools end a file with Ctrl-Z.
    return unicodedata.normalize("NFC", content.replace("\ufeff", "").rstrip("\x1a"))


def parse(content: str, delimiter: str, form: Format) -> Iterator[Row]:
    """Yields the rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(content, newline=None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if form.quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for fields in reader:
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise FileError(
            f"line {line} has a quote that does not close at the end of its cell; "
            "if quotes are ordinary characters in this file, pass --no-quotes"
        ) from None


def opening_rows(content: str, form: Format) -> Iterator[tuple[str, list[Row]]]:
    """Yields the first rows under each possible delimiter. A wrong one may trip over quotes."""
    for delimiter in [form.delimiter] if form.delimiter else DELIMITERS:
        rows: list[Row] = []
        with suppress(FileError):
            rows.extend(islice(parse(content, delimiter, form), HEADER_SEARCH_ROWS))
        yield delimiter, rows


def find_header(content: str, form: Format) -> Layout:
    """Finds the first row that names both columns, and with it the delimiter."""
    wanted = [name.strip().casefold() for name in (form.text, form.label)]
    if wanted[0] == wanted[1]:
        raise FileError("--text and --label name the same column")
    layouts = []
    for delimiter, rows in opening_rows(content, form):
        for row in rows:
            names = [cell.casefold() for cell in row.cells]
            if all(name in names for name in wanted):
                if repeated := [name for name in wanted if names.count(name) > 1]:
                    raise FileError(f"line {row.line} has two columns {repeated[0]!r}; rename one")
                layouts.append(Layout(delimiter, row, *map(names.index, wanted)))
                break
    if not layouts:
        raise FileError(
            f"no header has the columns {form.text!r} and {form.label!r} ({first_line(content)}); "
            "name yours with --text NAME --label NAME, "
            "or number them, as in --no-header --text 1 --label 2"
        )
    return min(layouts, key=lambda layout: layout.first.line)


def number_columns(content: str, form: Format) -> Layout:
    """Finds the one delimiter that gives both columns, for a file without a header."""
    text, label = (int(name) - 1 if name.isdecimal() else -1 for name in (form.text, form.label))
    if min(text, label) < 0 or text == label:
        raise FileError("--no-header needs two column numbers, as in --text 1 --label 2")
    width = max(text, label) + 1
    fitting = {
        d: rows for d, rows in opening_rows(content, form) if rows and len(rows[0].cells) >= width
    }
    if not fitting:
        raise FileError(
            f"{first_line(content)}, with no column {width}; pass --delimiter or --no-quotes"
        )
    regular = {d: rows for d, rows in fitting.items() if all(len(r.cells) >= width for r in rows)}
    (delimiter, rows), *others = (regular or fitting).items()
    if others:
        raise FileError(
            f"line {rows[0].line} splits at both {delimiter!r} and {others[0][0]!r}; "
            "choose one with --delimiter"
        )
    return Layout(delimiter, rows[0], text, label)


def first_line(content: str) -> str:
    for number, line in enumerate(content.splitlines(), 1):
        if line.strip():
            return f"line {number} is {line[:60]!r}"
    return "the file is empty"


def to_example(row: Row, layout: Layout) -> Example:
    width = len(layout.first.cells)
    if len(row.cells) > width:
        raise FileError(
            f"line {row.line} has {len(row.cells)} columns, but line {layout.first.line} has "
            f"{width}; put quotes around a text that contains {layout.delimiter!r}"
        )
    cells = row.cells + [""] * (width - len(row.cells))
    example = Example(cells[layout.text], cells[layout.label])
    for column, value in example._asdict().items():
        if not value:
            raise FileError(f"line {row.line} has no {column}; fill it in, or delete the row")
    return example


def check_labels(examples: dict[int, Example]) -> None:
    spellings: dict[str, tuple[int, str]] = {}
    for line, (_, label) in examples.items():
        first, spelling = spellings.setdefault(normalize(label).rstrip(".。"), (line, label))
        if label != spelling:
            raise FileError(
                f"line {line} has the label {label!r}, but line {first} has {spelling!r}; "
                "spell them alike, or give them distinct names"
            )
    if len(spellings) < 2:
        raise FileError(
            f"a classifier needs two labels or more, and this file has {len(spellings)}"
        )
