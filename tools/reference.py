"""Writes the API reference, docs/api/, from umiak's signatures and docstrings."""

from __future__ import annotations

import enum
import inspect
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1] / "docs/api"

# The modules, and the classes with a page of their own, by their paths under `paddle`.
PAGES = """
    . Tensor amp autograd callbacks dataset.cifar dataset.conll05 dataset.imdb dataset.imikolov
    dataset.mnist dataset.movielens dataset.uci_housing device distributed distributed.fleet fluid
    fluid.clip fluid.contrib.layers fluid.dygraph fluid.initializer fluid.io fluid.layers
    fluid.metrics fluid.nets fluid.optimizer fluid.regularizer geometric inference io jit linalg
    metric nn nn.functional nn.init nn.initializer nn.utils optimizer optimizer.lr profiler ragged
    reader regularizer runtime static static.nn text
    utils utils.dlpack utils.download utils.unique_name version vision.datasets
    vision.models vision.ops vision.transforms
""".split()  # noqa: SIM905

INTRODUCTION = """\
# API reference

Each name is under both `umiak` and, with the alias, `paddle`. `make docs` writes these pages from
the docstrings. [Coverage](../coverage.md) lists the names that umiak lacks.

| Page | Names | Subject |
| --- | ---: | --- |
"""


def title_of(page: str) -> str:
    return "paddle" if page == "." else f"paddle.{page}"


def namespace_of(page: str) -> Any:
    return pkgutil.resolve_name(title_of(page).replace("paddle", "umiak", 1))


def _is_own(value: Any, namespace: Any) -> bool:
    """A package exports all of umiak's that it imports, and a plain module what it defines."""
    home = getattr(value, "__module__", None) or ""
    if namespace.__spec__.submodule_search_locations is None:
        return home == namespace.__name__
    return home.partition(".")[0] == "umiak"


def members(namespace: Any) -> dict[str, Any]:
    """The public functions and classes of a module, or what a class adds to its public bases."""
    if inspect.isclass(namespace):
        bases = [base for base in namespace.__mro__[1:] if not base.__name__.startswith("_")]
        names = [name for name in dir(namespace) if not any(hasattr(b, name) for b in bases)]
    elif hasattr(namespace, "__all__"):
        names = namespace.__all__
    else:
        names = [name for name in dir(namespace) if _is_own(getattr(namespace, name), namespace)]
    found = {name: getattr(namespace, name) for name in sorted(names) if name[0] != "_"}
    return {
        name: value
        for name, value in found.items()
        if inspect.isroutine(value) or inspect.isclass(value) or inspect.isdatadescriptor(value)
    }


def description(value: Any) -> str:
    """Its own docstring: that of a base class would describe something else."""
    return inspect.cleandoc(value.__doc__ or "")


def _default(value: Any) -> str:
    text = repr(value)
    return getattr(value, "__name__", "...") if text.startswith("<") else text


def _is_static(value: Any, owner: Any) -> bool:
    found = inspect.getattr_static(owner, getattr(value, "__name__", ""), None)
    return isinstance(found, (staticmethod, classmethod))


def _signature(value: Any, owner: Any) -> str:
    """Without annotations, whose text depends on the version of Python."""
    has_self = inspect.isclass(value) or (inspect.isclass(owner) and not _is_static(value, owner))
    if isinstance(value, enum.EnumMeta):
        return ""
    if inspect.isclass(value):
        value = value.__init__ if inspect.isfunction(value.__init__) else None
    if not inspect.isfunction(value) and not inspect.ismethod(value):
        text = getattr(value, "__text_signature__", None) or "()"
        return re.sub(r"\$self(, /)?(, )?", "", text) if inspect.isroutine(value) else ""
    words: list[str] = []
    for p in inspect.signature(value).parameters.values():
        if p.kind is p.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        word = str(p.replace(annotation=p.empty, default=p.empty))
        words.append(word if p.default is p.empty else f"{word}={_default(p.default)}")
    return f"({', '.join(words[has_self:])})"


def _entry(name: str, value: Any, owner: Any = None) -> str:
    text = " ".join(description(value).split())
    return f"- **`{name}`**`{_signature(value, owner)}`: {text}".replace("**``", "**")


def _entries(namespace: Any) -> Iterator[str]:
    first_names: dict[int, str] = {}
    found = members(namespace)
    for name in sorted(found, key=lambda name: name != getattr(found[name], "__name__", name)):
        first_names.setdefault(id(found[name]), name)
    for name, value in found.items():
        if first_names[id(value)] != name:
            yield f"- **`{name}`**: the same as `{first_names[id(value)]}`."
            continue
        yield _entry(name, value)
        if inspect.isclass(value) and name not in PAGES:
            for key, member in members(value).items():
                if description(member) and not inspect.isclass(member):
                    yield "  " + _entry(key, member, value)


def _tensor_page() -> list[str]:
    """Most methods are functions too, and are only named."""
    tensor, functions = namespace_of("Tensor"), members(namespace_of("."))
    own = {name: m for name, m in members(tensor).items() if functions.get(name) is not m}
    shared = ", ".join(f"`{name}`" for name in members(tensor) if name not in own)
    entries = [_entry(name, member, tensor) for name, member in own.items()]
    return [*entries, f"\nThese [functions](paddle.md) are methods too: {shared}."]


def pages() -> dict[str, str]:
    """The text of each file, by its name."""
    files, rows = {}, []
    for page in PAGES:
        title, namespace = title_of(page), namespace_of(page)
        entries = _tensor_page() if page == "Tensor" else _entries(namespace)
        files[f"{title}.md"] = "\n".join([f"# {title}\n\n{description(namespace)}\n", *entries, ""])
        subject = " ".join(description(namespace).partition("\n\n")[0].split())
        rows.append(f"| [{title}]({title}.md) | {len(members(namespace))} | {subject} |\n")
    return {"README.md": INTRODUCTION + "".join(rows), **files}


if __name__ == "__main__":
    files = pages()
    FOLDER.mkdir(exist_ok=True)
    for stale in FOLDER.glob("*.md"):
        stale.unlink()
    for name, text in files.items():
        (FOLDER / name).write_text(text, encoding="utf-8")
