"""Small files in the formats of the public datasets. Each function gives one file's bytes."""

import gzip
import io
import pickle
import struct
import tarfile
import zipfile

import numpy as np

WORDS = ["the", "film", "Was", "not", "good,", "bad!", "it's", "<br", "/>", "caf\xe9", "<unk>"]


def _text(seed, count):
    return " ".join(np.random.RandomState(seed).choice(WORDS, count, p=np.arange(11, 0, -1) / 66))


def tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def housing():
    rows = np.random.RandomState(0).uniform(0, 99, (10, 14))
    return "".join("".join(f"{x:8.3f}" for x in row) + "\n" for row in rows).encode()


def idx(*shape):
    values = np.random.RandomState(1).randint(0, 256 if shape[1:] else 10, shape).astype("uint8")
    header = struct.pack(f">{1 + len(shape)}I", 0x800 + len(shape), *shape)
    return gzip.compress(header + values.tobytes())


def cifar(folder, labels, *names):
    def batch(seed):
        images = np.random.RandomState(seed).randint(0, 256, (2, 3072)).astype("uint8")
        return pickle.dumps({b"data": images, labels: [seed, seed + 1]}, 2)

    return tar({f"{folder}/{name}": batch(seed) for seed, name in enumerate(names)})


def imdb():
    places = ["test/neg", "test/pos", "train/neg", "train/unsup", "train/pos"] * 2
    reviews = {f"aclImdb/{at}/{9 - i}_7.txt": _text(i, 130) for i, at in enumerate(places)}
    return tar({name: text.encode() for name, text in reviews.items()})


def imikolov():
    def lines(seed):
        return "".join(f" {_text(seed + i, i)} \n" for i in range(7)).encode()

    parts = {"train": 0, "valid": 7, "test": 14}
    return tar({f"./simple-examples/data/ptb.{k}.txt": lines(seed) for k, seed in parts.items()})


def wmt16():
    def lines(seed):
        pairs = (f"{_text(seed + i, i + 1)}\t{_text(seed + i + 50, 4).upper()}\n" for i in range(7))
        return "".join([*pairs, "no tab\n"]).encode()

    return tar(
        {f"wmt16/{k}": lines(seed) for k, seed in {"train": 0, "test": 7, "val": 14}.items()}
    )


def movielens(**tables):
    tables = {
        "movies": "1::Toy Story (1995)::Animation|Comedy\n"
        "4::Mis\xe9rables, Les (2) (1998)::Drama\n",
        "users": "1::F::1::10::48067\n3::M::56::16::70072\n",
        "ratings": "".join(
            f"{1 + i % 2 * 2}::{4 - i % 3 // 2 * 3}::{1 + i % 5}::9\n" for i in range(20)
        ),
        **tables,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in tables.items():
            archive.writestr(f"ml-1m/{name}.dat", text.encode("latin-1"))
    return buffer.getvalue()


CONLL_WORDS = b"<unk>\nbos\neos\nThe\ncat\nsat\nand\nate\n"
CONLL_VERBS = b"eat\nsit\ngo\n"
CONLL_LABELS = b"B-V\nI-A0\nB-A0\nB-A1\nO\n"
_ROLES = """- (A0* (A0*
- *) *)
sit (V*) *
- * *
eat * (V*)
- * (A1*
- * *
- * *)

-

go (V*)

"""


def conll(roles=_ROLES):
    words = "The\ncat\nsat\nand\nate\nthe\nbig\nfish\n\nHello\n\nGo\n\n"
    texts = {"words": words, "props": roles}
    name = "conll05st-release/test.wsj/{0}/test.wsj.{0}.gz".format
    return tar({name(kind): gzip.compress(text.encode()) for kind, text in texts.items()})
