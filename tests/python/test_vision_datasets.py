import gzip
import io
import pickle
import struct
import tarfile

import numpy as np
import pytest
from PIL import Image

from checks import check, counting
from loopback import server as server
from umiak import vision
from umiak.vision import datasets

DIGITS = counting(3, 28, 28, dtype="uint8")
PHOTOS = np.random.default_rng(0).integers(0, 256, (2, 3072), np.uint8)


def idx(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


class AsPython2(pickle._Pickler):
    """The published files hold their keys and pixels in Python 2's strings."""

    def save(self, obj, save_persistent_id=True):
        if isinstance(obj, bytes):
            self.write(pickle.BINSTRING + struct.pack("<i", len(obj)) + obj)
        else:
            super().save(obj, save_persistent_id)


def pickled(batch):
    buffer = io.BytesIO()
    AsPython2(buffer, 2, fix_imports=False).dump(batch)
    return buffer.getvalue()


def cifar_archive(batches):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, batch in batches.items():
            body, info = pickled(batch), tarfile.TarInfo(f"cifar/{name}")
            info.size = len(body)
            tar.addfile(info, io.BytesIO(body))
    return buffer.getvalue()


@pytest.mark.parametrize("kind", [datasets.MNIST, datasets.FashionMNIST])
def test_mnist_is_downloaded_into_paddles_cache(server, monkeypatch, tmp_path, kind):
    monkeypatch.setattr(kind, "URL_PREFIX", server.url)
    labels = np.array([7, 0, 9], np.uint8)
    for role, stem, array in (("IMAGE", "images-idx3", DIGITS), ("LABEL", "labels-idx1", labels)):
        _, md5 = server.offer(f"t10k-{stem}-ubyte.gz", gzip.compress(idx(array)))
        monkeypatch.setattr(kind, f"TEST_{role}_MD5", md5)
    image, label = kind(mode="test")[2]
    assert image.mode == "L" and np.array_equal(image, DIGITS[2])
    check(label, [9], "int64")
    check(kind(mode="test").images[2], DIGITS[2].ravel(), "float32")
    check(
        kind(mode="test", transform=np.negative, backend="cv2")[1][0], -1.0 * DIGITS[1], "float32"
    )
    assert (
        len(list((tmp_path / "dataset" / kind.NAME).iterdir()))
        == sum(server.requests.values())
        == 2
    )
    with pytest.raises(AssertionError, match="download=True"):
        kind(download=False)


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (idx(DIGITS)[:-1], "damaged"),
        (gzip.compress(idx(DIGITS))[:-9], "damaged"),
        (b"", "damaged"),
        (idx(DIGITS.ravel()), "not an IDX file of images"),
        (idx(DIGITS[:2]), "2 images, but 3 labels"),
    ],
    ids=["short", "cut", "empty", "swapped", "uneven"],
)
def test_bad_mnist_files_are_named(tmp_path, images, message):
    (tmp_path / "images").write_bytes(images)
    (tmp_path / "labels").write_bytes(idx(np.zeros(3, np.uint8)))
    with pytest.raises(ValueError, match=message):
        datasets.MNIST(tmp_path / "images", tmp_path / "labels")


def test_cifar(server, monkeypatch):
    batches = {f"data_batch_{i}": {b"data": PHOTOS, b"labels": [i, 0]} for i in (2, 1)}
    batches["test"] = {b"data": PHOTOS, b"fine_labels": [98, 99]}
    url, md5 = server.offer("cifar.tar.gz", cifar_archive(batches))
    monkeypatch.setattr(datasets.Cifar10, "data_url", url)
    monkeypatch.setattr(datasets.Cifar10, "data_md5", md5)
    ten = datasets.Cifar10()
    assert [label.tolist() for _, label in ten] == [1, 0, 2, 0]
    image, label = datasets.Cifar100(ten.data_file, "test", backend="cv2")[1]
    check(image, PHOTOS[1].reshape(3, 32, 32).transpose(1, 2, 0), "float32")
    assert label == 99 and np.array_equal(ten[1][0], image)
    with pytest.raises(ValueError, match="no file named test_batch"):
        datasets.Cifar10(ten.data_file, "test")


def test_a_cifar_file_runs_no_code(tmp_path):
    (tmp_path / "cifar").write_bytes(cifar_archive({"data_batch_1": print}))
    with pytest.raises(ValueError, match=r"builtins\.print"):
        datasets.Cifar10(tmp_path / "cifar")


@pytest.fixture
def pets(tmp_path):
    for name in ("dog/b.png", "dog/more/a.PNG", "cat/c.bmp"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (3, 2), (len(name), 0, 200)).save(tmp_path / name)
    (tmp_path / "cat" / "notes.txt").write_text("purrs")
    (tmp_path / "dog" / "again").symlink_to(tmp_path / "dog")
    yield tmp_path
    vision.set_image_backend("pil")


def test_folders(pets):
    labelled = datasets.DatasetFolder(pets, transform=np.asarray)
    assert labelled.classes == ["cat", "dog"]
    assert [(image[0, 0, 0], label) for image, label in labelled] == [(9, 0), (9, 1), (14, 1)]
    notes = datasets.ImageFolder(pets, loader=str, is_valid_file=lambda path: "notes" in path[-9:])
    assert list(notes) == [[str(pets / "cat" / "notes.txt")]]
    with pytest.raises(RuntimeError, match="gif"):
        datasets.ImageFolder(pets, extensions=[".gif"])


def test_backends(pets):
    assert vision.image_load(pets / "cat/c.bmp").size == (3, 2)
    check(vision.image_load(pets / "cat/c.bmp", "tensor")[:, 0, 0], [9, 0, 200], "uint8")
    vision.set_image_backend("cv2")
    check(vision.image_load(pets / "cat/c.bmp")[0, 0], [200, 0, 9])
    check(datasets.ImageFolder(pets)[0][0][0, 0], [9, 0, 200])
    with pytest.raises(ValueError, match="gif"):
        vision.set_image_backend("gif")


def test_a_cifar_batch_needs_a_label_for_each_image(tmp_path):
    (tmp_path / "cifar").write_bytes(
        cifar_archive({"data_batch_1": {b"data": PHOTOS, b"labels": [1]}})
    )
    with pytest.raises(ValueError, match="one image for each label"):
        datasets.Cifar10(tmp_path / "cifar")
