"""What the datasets that come in a few packed files share."""

from __future__ import annotations

import os
from typing import Any, Callable, Optional, Union

from numpy.typing import NDArray

from ...framework.dtypes import get_default_dtype
from ...io import Dataset
from ...utils._checks import insist
from ..image import choose_backend, pillow

Path = Union[str, "os.PathLike[str]"]
Transform = Optional[Callable[[Any], Any]]


def locate(given: Path | None, may_download: bool, url: str, md5: str, folder: str) -> str:
    """The path that was given, or that of a copy in Paddle's cache."""
    if given is not None:
        return os.path.expanduser(given)
    insist(may_download, f"give the path of {os.path.basename(url)}, or download=True")
    from ...utils import download

    cache = os.path.join(download.DATA_HOME, folder)
    return download.get_path_from_url(url, cache, md5, decompress=False)


class PackedImages(Dataset[tuple[Any, Any]]):
    """Labelled images, held in memory."""

    def __init__(self, mode: str, transform: Transform, backend: str | None) -> None:
        self.mode = mode.lower()
        insist(self.mode in ("train", "test"), f"the mode is 'train' or 'test', not {mode!r}")
        self.transform = transform
        self.backend = choose_backend(backend, ("pil", "cv2"))
        self.dtype = get_default_dtype()

    def _prepared(self, pixels: NDArray[Any], array_dtype: str) -> Any:
        is_pillow = self.backend == "pil"
        pixels = pixels.astype("uint8" if is_pillow else array_dtype, order="C")
        image = pillow().fromarray(pixels) if is_pillow else pixels
        if self.transform is not None:
            image = self.transform(image)
        return image if is_pillow else image.astype(self.dtype)
