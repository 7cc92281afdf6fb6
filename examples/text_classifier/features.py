"""Turns texts into sequences of integers, and sets some aside for testing."""

from __future__ import annotations

import random
import unicodedata
import zlib
from collections.abc import Sequence

from . import Example

BUCKETS = 1 << 17
NGRAM_SIZES = (1, 2, 3, 4, 5)
HELD_OUT_SHARE = 0.1


def normalize(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def ngram_ids(text: str) -> list[int]:
    """Hashes each character n-gram. CRC-32 is the same in every process, as `hash` is not."""
    padded = f" {normalize(text)} "
    return [
        zlib.crc32(padded[start : start + size].encode()) % BUCKETS
        for size in NGRAM_SIZES
        for start in range(len(padded) - size + 1)
    ]


def split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Returns training and held-out examples. Texts that look alike to the model stay together."""
    keys = [normalize(example.text) for example in examples]
    distinct = sorted(set(keys))
    count = max(1, round(HELD_OUT_SHARE * len(distinct)))
    held_out = set(random.Random(seed).sample(distinct, count))
    return (
        [example for example, key in zip(examples, keys) if key not in held_out],
        [example for example, key in zip(examples, keys) if key in held_out],
    )
