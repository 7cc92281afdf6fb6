"""Trains a text classifier on ragged batches: embedding, sequence_pool, linear. Nothing is padded.

python -m umiak examples/classify_text.py              name the language of a phrase
python -m umiak examples/classify_text.py reviews.csv  learn the labels of your own texts
"""

from __future__ import annotations

import argparse
import io
import math
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from numpy.typing import NDArray
from tqdm import tqdm

import umiak
from text_classifier import Example, features, labelled_file

WIDTH = 32
BATCH_SIZE = 128
LEARNING_RATE = 0.02
EPOCHS = 5
MIN_STEPS = 200  # a small file takes more epochs
SEED = 0
SHOWN = 8

Ids = NDArray[np.int64]


class Classifier(paddle.nn.Layer):
    def __init__(self, classes: int) -> None:
        super().__init__()
        # A sparse gradient holds only the rows that the batch looked up.
        self.embedding = paddle.nn.Embedding(features.BUCKETS, WIDTH, sparse=True)
        self.output = paddle.nn.Linear(WIDTH, classes)

    def forward(self, ngrams: Any) -> Any:
        return self.output(paddle.static.nn.sequence_pool(self.embedding(ngrams), "average"))


def encode(texts: Iterable[str]) -> list[Ids]:
    return [np.array(features.ngram_ids(text), np.int64) for text in texts]


def ragged_batch(sequences: Sequence[Ids]) -> Any:
    """The sequences end to end in one tensor, which knows where each one starts."""
    return umiak.ragged.from_lengths(np.concatenate(sequences), [len(ids) for ids in sequences])


def train(model: Classifier, sequences: Sequence[Ids], targets: Ids, epochs: int) -> None:
    optimizer = paddle.optimizer.Adam(LEARNING_RATE, parameters=model.parameters(), lazy_mode=True)
    rng = np.random.default_rng(SEED)
    with tqdm(total=epochs * len(sequences), desc="training", unit=" texts") as progress:
        for epoch in range(1, epochs + 1):
            order = rng.permutation(len(sequences))
            for start in range(0, len(order), BATCH_SIZE):
                batch = order[start : start + BATCH_SIZE]
                logits = model(ragged_batch([sequences[i] for i in batch]))
                loss = F.cross_entropy(logits, paddle.to_tensor(targets[batch]))
                loss.backward()
                optimizer.step()
                optimizer.clear_grad()
                progress.set_postfix(epoch=epoch, loss=float(loss), refresh=False)
                progress.update(len(batch))


def predict(model: Classifier, texts: Sequence[str]) -> NDArray[np.float32]:
    """Returns the probability of each class, a row for each text."""
    with paddle.no_grad():
        batches = (encode(texts[i : i + BATCH_SIZE]) for i in range(0, len(texts), BATCH_SIZE))
        return np.concatenate([F.softmax(model(ragged_batch(batch))).numpy() for batch in batches])


def evaluate(model: Classifier, labels: Sequence[str], held_out: Sequence[Example]) -> None:
    probabilities = predict(model, [example.text for example in held_out])
    guesses = [labels[index] for index in probabilities.argmax(axis=1)]
    correct = sum(guess == example.label for guess, example in zip(guesses, held_out))
    print(f"held-out accuracy: {correct / len(held_out):.1%}")
    print("predictions on held-out texts:")
    for i in np.random.default_rng(SEED).permutation(len(held_out))[:SHOWN]:
        text, label = held_out[i]
        verdict = "" if guesses[i] == label else f"  (wrong: it is {label})"
        print(f"  {guesses[i]:<12} {probabilities[i].max():4.0%}  {text[:60]!r}{verdict}")


def delimiter(text: str) -> str:
    character = "\t" if text in ("tab", "\\t") else text
    if len(character) != 1 or character in '" \r\n':
        raise argparse.ArgumentTypeError("give one character such as ';', or the word tab")
    return character


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path, help="CSV or TSV with a text and a label")
    parser.add_argument("--epochs", type=int, help=f"default: {EPOCHS}, or more for a small file")
    parser.add_argument("--device", default="cpu", help="such as gpu or opencl; default: cpu")
    add = parser.add_argument_group("reading the file").add_argument
    add("--text", default="text", metavar="COLUMN", help="default: %(default)s")
    add("--label", default="label", metavar="COLUMN", help="default: %(default)s")
    add("--no-header", action="store_true", help="the columns have numbers, from 1, not names")
    add("--delimiter", type=delimiter, help="default: whichever of tab , ; | the file uses")
    add("--encoding", default="utf-8", help="such as gbk or cp1252; a byte-order mark overrides it")
    add("--no-quotes", action="store_true", help='" is an ordinary character')
    options = parser.parse_args()
    if options.epochs is not None and options.epochs < 1:
        parser.error("--epochs must be 1 or more")
    try:
        paddle.set_device(options.device)
    except (ValueError, RuntimeError) as error:
        parser.error(f"--device: {error}")
    return options


def load_examples(options: argparse.Namespace) -> list[Example]:
    if options.file is None:
        from text_classifier import cldr  # only the default data needs Babel

        return cldr.load()
    form = labelled_file.Format(
        text=options.text,
        label=options.label,
        header=not options.no_header,
        delimiter=options.delimiter,
        encoding=options.encoding,
        quotes=not options.no_quotes,
    )
    try:
        return labelled_file.read(options.file, form)
    except OSError as error:
        sys.exit(f"{options.file}: {error.strerror}")
    except labelled_file.FileError as error:
        sys.exit(f"{options.file}: {error}")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every console can show every script
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parse_arguments()
    examples = load_examples(options)
    training, held_out = features.split(examples, SEED)
    if not training:
        sys.exit(f"{options.file}: every row has the same text; check --text")
    labels = sorted({example.label for example in examples})
    print(
        f"{options.file or 'CLDR names from Babel'}: {len(labels)} labels, "
        f"{len(training):,} texts to train on, {len(held_out):,} held out",
        flush=True,
    )

    classes = {label: index for index, label in enumerate(labels)}
    targets = np.array([classes[example.label] for example in training], np.int64)
    sequences = encode(example.text for example in training)
    epochs = options.epochs or max(EPOCHS, MIN_STEPS // math.ceil(len(training) / BATCH_SIZE))

    paddle.seed(SEED)
    model = Classifier(len(labels))
    start = time.perf_counter()
    train(model, sequences, targets, epochs)
    passes_per_second = epochs / (time.perf_counter() - start)

    print(
        f"throughput: {passes_per_second * len(sequences):,.0f} texts/s "
        f"({passes_per_second * sum(map(len, sequences)):,.0f} n-grams/s)"
    )
    print(
        f"umiak {umiak.version.umiak} on {paddle.get_device()}, "
        f"instruction set: {umiak.runtime.instruction_set()}, "
        f"threads: {umiak.runtime.num_threads()}"
    )
    evaluate(model, labels, held_out)


if __name__ == "__main__":
    main()
