"""Trains a part-of-speech tagger on ragged batches: embedding, BiGRU, CRF. Nothing is padded.

python -m umiak examples/tag_parts_of_speech.py train.conllu test.conllu --dev dev.conllu
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from tqdm import tqdm

import treebank
import umiak
from treebank import Sentence

WIDTH = 64
HIDDEN = 64
DROPOUT = 0.4
CLUE_DROPOUT = 0.05  # some clues are hidden in training, which teaches it about unknown words
BATCH_SIZE = 32
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.5
EPOCHS = 15
MIN_STEPS = 200  # a small file takes more epochs


def clues(word: str) -> list[str]:
    """What the tagger sees of a word. All but the first also serve for one it has never met."""
    lower = word.lower()
    shape = "capital" if word[0].isupper() else "digit" if word[0].isdigit() else "plain"
    return [f"word {lower}", f"ending {lower[-2:]}", f"suffix {lower[-3:]}", f"shape {shape}"]


def numbered(items: Iterable[str], first: int) -> dict[str, int]:
    return {item: index for index, item in enumerate(dict.fromkeys(items), first)}


class Tagger(paddle.nn.Layer):
    def __init__(self, training: Sequence[Sentence]) -> None:
        super().__init__()
        words = (word for sentence in training for word in sentence.words)
        self.clue_ids = numbered((clue for word in words for clue in clues(word)), first=1)
        self.tag_ids = numbered((tag for sentence in training for tag in sentence.tags), first=0)
        self.embedding = paddle.nn.Embedding(1 + len(self.clue_ids), WIDTH)
        self.dropout = paddle.nn.Dropout(DROPOUT)
        self.gru = paddle.nn.GRU(WIDTH, HIDDEN, direction="bidirect")
        self.output = paddle.nn.Linear(2 * HIDDEN, len(self.tag_ids))
        self.crf = umiak.ragged.CRF(len(self.tag_ids))

    def forward(self, clue_ids: Any) -> Any:
        """Scores each tag for each word. Every tensor here is ragged, with a row for each word."""
        if self.training:
            clue_ids = clue_ids * (paddle.rand(clue_ids.shape) > CLUE_DROPOUT)
        words = self.embedding(clue_ids).sum(axis=1)
        in_context, _ = self.gru(self.dropout(words))
        return self.output(self.dropout(in_context))

    def encode(self, sentence: Sentence) -> tuple[Any, Any]:
        """An unknown clue is 0. An unknown tag is -1, which no guess equals."""
        ids = [[self.clue_ids.get(clue, 0) for clue in clues(word)] for word in sentence.words]
        return np.array(ids), np.array([self.tag_ids.get(tag, -1) for tag in sentence.tags])

    def batches(self, sentences: Sequence[Sentence], shuffle: bool = False) -> Any:
        samples = [self.encode(sentence) for sentence in sentences]
        return paddle.io.DataLoader(
            samples, batch_size=BATCH_SIZE, shuffle=shuffle, collate_fn=umiak.ragged.collate
        )


def accuracy(model: Tagger, batches: Any) -> float:
    model.eval()
    with paddle.no_grad():
        right = [(model.crf.decode(model(ids)) == tags).numpy() for ids, tags in batches]
    return float(np.concatenate(right).mean())


def train(model: Tagger, batches: Any, dev_batches: Any, epochs: int) -> None:
    """Leaves the model as it was after its best epoch on the dev batches, or else its last."""
    rate = paddle.optimizer.lr.CosineAnnealingDecay(LEARNING_RATE, epochs * len(batches))
    optimizer = paddle.optimizer.AdamW(
        rate, parameters=model.parameters(), weight_decay=WEIGHT_DECAY
    )
    best_score, best_epoch, best_state = 0.0, 0, {}
    with tqdm(total=epochs * len(batches), desc="training", unit=" batches") as progress:
        for epoch in range(1, epochs + 1):
            model.train()
            for ids, tags in batches:
                model.crf.loss(model(ids), tags).mean().backward()
                optimizer.step()
                optimizer.clear_grad()
                rate.step()
                progress.update()
            if dev_batches and (score := accuracy(model, dev_batches)) >= best_score:
                best_score, best_epoch = score, epoch
                best_state = {name: value.numpy() for name, value in model.state_dict().items()}
                progress.set_postfix(dev=f"{score:.2%}")
    if best_state:
        model.set_state_dict(best_state)
        print(f"dev accuracy: {best_score:.2%}, after epoch {best_epoch} of {epochs}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("train", type=Path, help="a CoNLL-U file to learn from")
    parser.add_argument("test", type=Path, help="one to report the accuracy on")
    parser.add_argument("--dev", type=Path, help="one to choose the best epoch on")
    parser.add_argument("--epochs", type=int, help=f"default: {EPOCHS}, or more for a small file")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--device", default="cpu", help="such as gpu or opencl; default: cpu")
    options = parser.parse_args()
    if options.epochs is not None and options.epochs < 1:
        parser.error("--epochs must be 1 or more")
    if not 0 <= options.seed < 2**32:
        parser.error(f"--seed must be from 0 to {2**32 - 1}")
    try:
        paddle.set_device(options.device)
    except (ValueError, RuntimeError) as error:
        parser.error(f"--device: {error}")
    return options


def load(path: Path) -> list[Sentence]:
    try:
        sentences = treebank.read(path)
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")
    except treebank.FileError as error:
        sys.exit(f"{path}: {error}")
    words = sum(len(sentence.words) for sentence in sentences)
    print(f"{path}: {len(sentences):,} sentences, {words:,} words", flush=True)
    return sentences


def main() -> None:
    options = parse_arguments()
    training, test = load(options.train), load(options.test)
    dev = load(options.dev) if options.dev else []

    paddle.seed(options.seed)
    np.random.seed(options.seed)  # the DataLoader shuffles with NumPy
    model = Tagger(training)
    batches = model.batches(training, shuffle=True)
    epochs = options.epochs or max(EPOCHS, MIN_STEPS // len(batches))
    train(model, batches, model.batches(dev), epochs)
    print(f"test accuracy: {accuracy(model, model.batches(test)):.2%}")


if __name__ == "__main__":
    main()
