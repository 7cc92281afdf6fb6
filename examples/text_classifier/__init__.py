"""The data side of `classify_text.py`. Nothing here imports a framework."""

from typing import NamedTuple


class Example(NamedTuple):
    text: str
    label: str
