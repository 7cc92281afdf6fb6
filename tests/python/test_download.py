import io
import multiprocessing
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from loopback import server as server
from umiak.utils.download import get_path_from_url, get_weights_path_from_url

BODY = bytes(range(256)) * 40


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, body in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(body)
            tar.addfile(info, io.BytesIO(body))
        for name in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, ".."
            tar.addfile(info)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return buffer.getvalue()


def test_a_file_is_fetched_once_and_again_if_it_is_damaged(server, tmp_path):
    url, md5 = server.offer("w.pdparams", BODY)
    path = Path(get_weights_path_from_url(url, md5))
    assert path == tmp_path / "weights" / "w.pdparams" == Path(get_weights_path_from_url(url))
    assert server.requests["w.pdparams"] == 1
    path.write_bytes(b"damaged")
    assert Path(get_weights_path_from_url(url, md5)).read_bytes() == BODY
    get_path_from_url(url, path.parent, check_exist=False)
    assert server.requests["w.pdparams"] == 3


@pytest.mark.parametrize("fault", ["busy", "cut", "garbled"])
def test_a_failed_transfer_is_retried_and_leaves_no_file(server, tmp_path, fault):
    url, md5 = server.offer("w", BODY)
    md5 = md5 if fault == "garbled" else None
    server.faults = [fault] * 5
    with pytest.raises(RuntimeError, match="in 3 attempts"):
        get_path_from_url(url, tmp_path, md5)
    assert os.listdir(tmp_path) == []
    assert Path(get_path_from_url(url, tmp_path, md5)).read_bytes() == BODY


def test_a_wrong_address_fails_at_once(server, tmp_path):
    with pytest.raises(RuntimeError, match="404"):
        get_path_from_url(f"{server.url}absent", tmp_path)
    with pytest.raises(ValueError, match="name"):
        get_path_from_url(f"{server.url}..", tmp_path)
    with pytest.raises(AssertionError, match="http"):
        get_path_from_url(str(tmp_path), tmp_path)
    assert server.requests == {"absent": 1}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_two_processes_share_one_transfer(server, tmp_path):
    url, md5 = server.offer("pack.tgz", tarred({"pack/a": BODY}))
    server.faults = ["slow"]
    context = multiprocessing.get_context("fork")
    pair = [context.Process(target=get_path_from_url, args=(url, tmp_path, md5)) for _ in range(2)]
    for process in pair:
        process.start()
    for process in pair:
        process.join(30)
    assert [process.exitcode for process in pair] == [0, 0]
    assert server.requests == {"pack.tgz": 1}
    assert sorted(os.listdir(tmp_path)) == ["pack", "pack.tgz"]
    assert (tmp_path / "pack" / "a").read_bytes() == BODY


@pytest.mark.parametrize("pack", [tarred, zipped])
@pytest.mark.parametrize(
    ("names", "result", "last"),
    [(["a"], "a", "a"), (["d/a", "d/e/b"], "d", "d/e/b"), (["a", "b"], "pack", "pack/b")],
)
def test_an_archive_is_unpacked_and_mended(server, tmp_path, pack, names, result, last):
    url, md5 = server.offer("pack.bin", pack(dict.fromkeys(names, BODY)))
    for _ in range(2):
        assert get_path_from_url(url, tmp_path, md5) == str(tmp_path / result)
        assert (tmp_path / last).read_bytes() == BODY
        (tmp_path / last).unlink()
    assert get_path_from_url(url, tmp_path, decompress=False) == str(tmp_path / "pack.bin")


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_an_archive_cannot_leave_its_folder(server, tmp_path, pack):
    for name in ("d/../../out", str(tmp_path / "out")):
        url, md5 = server.offer("pack", pack({"d/a": BODY, name: BODY}))
        with pytest.raises(ValueError, match="leave the folder"):
            get_path_from_url(url, tmp_path / "cache", md5)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["cache", "pack"]


def test_links_are_left_out_and_zeros_are_no_archive(server, tmp_path):
    with pytest.warns(UserWarning, match="link"):
        folder = get_path_from_url(server.offer("t", tarred({"d/a": b""}, ["d/up"]))[0], tmp_path)
    assert os.listdir(folder) == ["a"]
    assert get_path_from_url(server.offer("z", bytes(4096))[0], tmp_path) == str(tmp_path / "z")
