"""Making `import paddle` mean umiak: in this process and its children, or in an environment."""

from __future__ import annotations

import os
import sys

import _umiak_alias

# umiak.pth compares it with sys.prefix, so a child in another environment keeps its own Paddle.
_VARIABLE = "UMIAK_AS_PADDLE"

# It stays harmless if umiak is uninstalled first.
_SWITCH = (
    "import importlib.machinery as m; "
    'm.PathFinder.find_spec("_umiak_alias") and __import__("_umiak_alias").install()\n'
)


def install_as_paddle(era: str | None = None) -> None:
    """Makes `paddle` and its submodules mean umiak's, here and in this environment's children.

    `era` is the Paddle release that the code was written for, as for `python -m umiak --era`.
    """
    loaded = sys.modules.get("paddle")
    if loaded is not None and loaded is not sys.modules["umiak"]:
        raise RuntimeError("Paddle is imported already; call install_as_paddle() before that")
    if era is not None:
        from ._eras import choose

        choose(era)
    _umiak_alias.install()
    os.environ[_VARIABLE] = sys.prefix


def _switch_file() -> str:
    return os.path.join(os.path.dirname(_umiak_alias.__file__), "umiak_enabled.pth")


def enable() -> str:
    """Makes the alias permanent in this environment. Returns the file that does it."""
    path = _switch_file()
    partial = f"{path}.partial"
    with open(partial, "w", encoding="ascii") as file:
        file.write(_SWITCH)
    os.replace(partial, path)
    return path


def disable() -> None:
    if os.path.exists(_switch_file()):
        os.remove(_switch_file())
