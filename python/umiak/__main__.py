"""Runs Python code in which `import paddle` means umiak.

usage: python -m umiak [--era RELEASE] script.py [arguments]
       python -m umiak [--era RELEASE] -m module [arguments]
       python -m umiak [--era RELEASE] -c code [arguments]
       python -m umiak --enable     make the alias permanent in this environment
       python -m umiak --disable    undo that
       python -m umiak --version

--era, or the variable UMIAK_ERA, names the Paddle release that the code was written for, such as
1.8, 2.4 or 2.6. Up to 2.4 a single value had the shape [1], as in `loss.numpy()[0]`.
"""

from __future__ import annotations

import os
import runpy
import sys
import types
from typing import Any

from . import _alias, _eras, version


def _run_as_main(source: str | bytes, filename: str, **attributes: object) -> None:
    """Unlike runpy, it leaves the module in place, for threads and exit handlers that pickle."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(attributes)
    exec(compile(source, filename, "exec", dont_inherit=True), vars(main))


def _search_first(folder: str) -> None:
    """Puts the folder where `python -m` put the working directory, if it did."""
    if not getattr(sys.flags, "safe_path", False) and not sys.flags.isolated:
        sys.path[0] = folder


def _run_script(path: str) -> None:
    path = os.path.abspath(path)
    if os.path.isdir(path) or path.endswith((".pyc", ".pyz", ".zip")):
        _search_first(path)
        runpy.run_path(path, run_name="__main__")
        return
    _search_first(os.path.dirname(os.path.realpath(path)))
    with open(path, "rb") as file:
        source = file.read()
    _run_as_main(source, path, __file__=path)


def _manage(option: str) -> int:
    try:
        if option == "--enable":
            print(f"`import paddle` now means umiak in {sys.prefix} ({_alias.enable()})")
        elif option == "--disable":
            _alias.disable()
            print(f"`import paddle` no longer means umiak in {sys.prefix}")
        elif option == "--version":
            print(f"umiak {version.umiak} (Paddle API {version.full_version})")
        else:
            print(__doc__, end="")
    except OSError as error:
        return _refuse(f"cannot change this environment: {error}")
    return 0


def _refuse(reason: str) -> int:
    print(f"umiak: {reason}; see python -m umiak --help", file=sys.stderr)
    return 2


def _suggest_era_on_failure() -> None:
    report = sys.excepthook

    def report_and_suggest(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        report(kind, error, trace)
        if _eras.might_mend(error):
            print(
                "umiak: if this code is for Paddle 2.4 or earlier, where a single value had the "
                "shape [1], run it with python -m umiak --era 2.4",
                file=sys.stderr,
            )

    sys.excepthook = report_and_suggest


def main(arguments: list[str]) -> int:
    if arguments and arguments[0].partition("=")[0] == "--era":
        era, *arguments = [*arguments[0].split("=", 1)[1:], *arguments[1:]] or [""]
        try:
            _eras.choose(era)
        except (ValueError, RuntimeError) as error:
            return _refuse(str(error))
    if not arguments:
        return _refuse("a script is needed")
    first, *rest = arguments
    if first in ("--enable", "--disable", "--version", "--help", "-h"):
        return _refuse(f"{first} takes no arguments") if rest else _manage(first)
    if first in ("-m", "-c") and not rest:
        return _refuse(f"{first} needs an argument")
    if first not in ("-m", "-c") and not os.path.exists(first):
        return _refuse(f"there is no {'option' if first.startswith('-') else 'file'} {first}")
    _alias.install_as_paddle()
    _suggest_era_on_failure()
    sys.argv = [first, *rest[1:]] if first in ("-m", "-c") else arguments
    if first == "-m":
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    elif first == "-c":
        _search_first("")
        _run_as_main(rest[0], "<string>")
    else:
        _run_script(first)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
