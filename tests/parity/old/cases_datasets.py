"""`paddle.dataset` on small archives, and the decorators of `paddle.reader`."""

import atexit
import hashlib
import pathlib
import random
import re
import shutil
import tempfile
import zlib

import archives
import numpy as np
import paddle
from paddle import dataset, fluid, reader

dataset.common.DATA_HOME = tempfile.mkdtemp()
atexit.register(shutil.rmtree, dataset.common.DATA_HOME)


def cache(module, folder, **files):
    """Puts files in the cache, under their own checksums and with no address to download from."""
    for prefix, content in files.items():
        prefix = "" if prefix == "only" else f"{prefix}_"
        name = getattr(module, f"{prefix}URL").split("/")[-1]
        path = pathlib.Path(dataset.common.DATA_HOME, folder, name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        setattr(module, f"{prefix}URL", name)
        setattr(module, f"{prefix}MD5", hashlib.md5(content).hexdigest())


def digest(samples):
    """The count, the first and a checksum of samples of plain values."""
    listed = list(samples)
    return [len(listed), repr(listed[0])[:80], zlib.crc32(repr(listed).encode())]


def columns(samples):
    return [np.array(column) for column in zip(*samples())]


def case_uci_housing():
    housing = dataset.uci_housing
    housing.feature_range = lambda *ranges: None  # Paddle would draw a chart
    cache(housing, "uci_housing", only=archives.housing())
    return [columns(housing.train()), columns(housing.test()), housing.predict_reader()]


def case_mnist():
    train = {"TRAIN_IMAGE": archives.idx(200, 28, 28), "TRAIN_LABEL": archives.idx(200)}
    test = {"TEST_IMAGE": archives.idx(100, 28, 28), "TEST_LABEL": archives.idx(100)}
    cache(dataset.mnist, "mnist", **train, **test)
    return [columns(dataset.mnist.train()), columns(dataset.mnist.test())]


def case_cifar():
    cifar = dataset.cifar
    ten = archives.cifar("cifar-10", b"labels", "data_batch_4", "test_batch", "data_batch_1")
    hundred = archives.cifar("cifar-100-python", b"fine_labels", "test", "train")
    cache(cifar, "cifar", CIFAR10=ten, CIFAR100=hundred)
    cycled = reader.firstn(cifar.test10(cycle=True), 5)
    return [columns(r) for r in (cifar.train10(), cycled, cifar.train100(), cifar.test100())]


def case_imdb():
    imdb = dataset.imdb
    cache(imdb, "imdb", only=archives.imdb())
    common, more = imdb.word_dict(), imdb.build_dict(re.compile(".*/train/.*"), 20)
    return [repr(common), repr(more), digest(imdb.train(more)()), digest(imdb.test(common)())]


def case_wmt16():
    wmt = dataset.wmt16
    wmt.DATA_URL = "wmt16.tar.gz"
    cache(wmt, "wmt16", DATA=archives.wmt16())
    readers = wmt.train(8, 6), wmt.test(8, 6), wmt.validation(6, 8, "de")
    digests = [digest(samples()) for samples in readers]
    return [digests, repr(wmt.get_dict("en", 8)), repr(wmt.get_dict("de", 6, reverse=True))]


def case_imikolov():
    ptb = dataset.imikolov
    cache(ptb, "imikolov", only=archives.imikolov())
    ids = ptb.build_dict(1)
    readers = ptb.train(ids, 3), ptb.test(ids, 5), ptb.train(ids, 4, ptb.DataType.SEQ)
    return [repr(ids), *(digest(r()) for r in readers), digest(ptb.test(ids, -1, 2)())]


def named(ids, numbers):
    """Paddle numbers some dictionaries in the order of a set, which differs from run to run."""
    names = {number: name for name, number in ids.items()}
    return [names[number] for number in numbers]


def case_movielens():
    films = dataset.movielens
    cache(films, "movielens", only=archives.movielens())
    categories, words = films.movie_categories(), films.get_movie_title_dict()
    parts = [
        digest([*s[:5], named(categories, s[5]), named(words, s[6]), s[7]] for s in samples())
        for samples in (films.train(), films.test(), films.test(rand_seed=3, test_ratio=0.5))
    ]
    largest = films.max_movie_id(), films.max_user_id(), films.max_job_id()
    return [parts, largest, repr([films.movie_info(), films.user_info()]), sorted(words)]


def case_conll05():
    conll = dataset.conll05
    lists = {"WORDDICT": archives.CONLL_WORDS, "VERBDICT": archives.CONLL_VERBS}
    cache(conll, "conll05st", DATA=archives.conll(), TRGDICT=archives.CONLL_LABELS, **lists)
    words, verbs, labels = conll.get_dict()
    samples = [repr([*sample[:8], named(labels, sample[8])]) for sample in conll.test()()]
    return [samples, repr([words, verbs]), labels["O"], labels["I-V"] - labels["B-V"]]


def case_image_crops():
    image, pixels = dataset.image, np.arange(5 * 8 * 3).reshape(5, 8, 3)
    np.random.seed(0)
    crops = image.center_crop(pixels, 2), image.random_crop(pixels, 2)
    return [*crops, image.to_chw(pixels), image.left_right_flip(pixels[..., 0], False)]


def counting(start, stop):
    return lambda: iter(range(start, stop))


def case_decorators():
    five, pairs = counting(0, 5), reader.compose(counting(0, 3), counting(3, 6))
    random.seed(0)
    readers = [
        reader.cache(five),
        reader.map_readers(lambda a, b: a * b, five, counting(2, 5)),
        reader.shuffle(counting(0, 11), 4),
        reader.decorator.chain(five, pairs),
        reader.compose(pairs, five, check_alignment=False),
        fluid.io.buffered(five, 2),
        fluid.io.firstn(five, 3),
        fluid.io.xmap_readers(lambda x: -x, five, 3, 2, order=True),
        reader.multiprocess_reader([five, counting(7, 9)]),
        paddle.batch(five, 2),
        fluid.io.batch(five, 2, drop_last=True),
    ]
    unordered = sorted(reader.multiprocess_reader([five, five], False, 2)())
    return [[repr([list(r()), list(r())]) for r in readers], unordered]
