"""The public names that releases have promised, in tests/project/surface.txt.

As a script it adds what is new, and keeps any line whose promise is broken. With `--check` it only
prints both kinds.
"""

from __future__ import annotations

import ctypes
import enum
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from public_api import NO_DEFAULT, parameters
from reference import PAGES, members, namespace_of, title_of

from umiak import _C

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "tests/project/surface.txt"

Surface = dict[str, list[str]]  # for a function, how it is called
UNTOLD = ["..."]  # the parameters of what is not written in Python
_MARKS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": ":"}


def _words(value: Any) -> list[str]:
    """`*` and `**` stand for the rest, `:name` is keyword-only, and `name?` has a default."""
    function = value.__init__ if inspect.isclass(value) else value
    if not (inspect.isfunction(function) or isinstance(function, _C.Relay)) or isinstance(
        value, enum.EnumMeta
    ):
        return UNTOLD
    return [
        _MARKS.get(kind, "") + (name + "?" * (default != NO_DEFAULT)) * ("VAR" not in kind)
        for name, kind, default in parameters(value) or ()
    ]


def _python() -> Iterator[tuple[str, list[str]]]:
    for page in PAGES:
        for name, value in members(namespace_of(page)).items():
            yield f"{title_of(page)}.{name}", _words(value)
            owns = inspect.isclass(value) and value.__module__.startswith("umiak")
            for member, method in members(value).items() if owns and name != "Tensor" else ():
                if inspect.isfunction(method) and method.__module__.startswith("umiak"):
                    yield f"{title_of(page)}.{name}.{member}", _words(method)


def _c() -> Iterator[tuple[str, list[str]]]:
    """What the headers declare, if the library has it: each symbol, with its parameters' types."""
    library = ctypes.CDLL(_C.__file__)
    for header in sorted((ROOT / "include/umiak").glob("*.h")):
        code = re.sub(r"(?s)/\*.*?\*/", "", header.read_text(encoding="utf-8"))
        for name, listed in re.findall(r"(?m)^UM_API [^(;]*?(\w+)\(([^;]*)\);", code):
            types = [re.sub(r"(?<=[ *])\w+$", "", part.strip()) for part in listed.split(",")]
            if hasattr(library, name):
                yield name, ["".join(each.split()) for each in types]


def current() -> Surface:
    return dict([*_python(), *_c()])


def recorded() -> Surface:
    lines = RECORD.read_text(encoding="utf-8").splitlines() if RECORD.exists() else []
    return {name: words for name, *words in map(str.split, lines)}


def takes_all(new: list[str], old: list[str]) -> bool:
    """Whether each call that suited a Python function's old parameters suits its new ones."""
    if UNTOLD in (new, old):
        return True
    bare = {word.strip(":?"): word for word in new}
    added = bare.keys() - {word.strip(":?") for word in old}
    for place, word in enumerate(old):
        now = bare.get(word.strip(":?"), "")
        if not now or (word.endswith("?") and not now.endswith("?")):
            return False
        if word[0] not in ":*" and (now[0] == ":" or new.index(now) != place):
            return False
    return all(bare[name].endswith(("?", "*")) for name in added)


def broken(new: Surface, old: Surface) -> list[str]:
    return [
        name
        for name, words in old.items()
        if name not in new
        or not (takes_all(new[name], words) if "." in name else new[name] == words)
    ]


def main(checks: bool) -> None:
    new, old = current(), recorded()
    gone = broken(new, old)
    for name in gone:
        print(f"{name} has gone, or no longer takes: {' '.join(old[name])}")
    if checks:
        for name in sorted(new.keys() - old.keys()):
            print(f"{name} is new; `make docs` records it")
        return
    surface = {**new, **{name: old[name] for name in gone}}
    lines = (" ".join([name, *surface[name]]) + "\n" for name in sorted(surface))
    RECORD.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:] == ["--check"])
