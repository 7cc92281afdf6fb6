"""jieba's paddle mode, on whatever `import paddle` gives."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from importlib import import_module

import numpy as np

from inputs import Array

from . import Call


def segment(sentences: Sequence[str]) -> Call:
    """The call gives the length of each word, which over the same text settles the words."""
    import_module("jieba.lac_small.predict")  # jieba would hide its errors, or run pip for Paddle
    jieba = import_module("jieba")
    jieba.setLogLevel(logging.WARNING)
    logging.getLogger("jieba._compat").setLevel(logging.WARNING)
    jieba.enable_paddle()

    def call() -> Array:
        words = [word for text in sentences for word in jieba.cut(text, use_paddle=True)]
        if jieba.dt.initialized:
            raise RuntimeError("jieba loaded its dictionary, so the model did not do the work")
        if "".join(words) != "".join(sentences):
            raise RuntimeError(f"jieba's words are not the text: {words}")
        return np.array([len(word) for word in words])

    return call
