"""Checks of the installation."""

from __future__ import annotations

import re

from .. import version


def version_numbers(text: str) -> list[int]:
    """The four numbers of a version such as "2.6", to compare."""
    if not isinstance(text, str):
        raise TypeError(f"a version must be a string, not {type(text).__name__}")
    if not re.fullmatch(r"\d+(\.\d+){0,3}", text):
        raise ValueError(f"a version is up to four numbers with dots between, not {text!r}")
    return [*map(int, text.split(".")), 0, 0, 0][:4]


def require_version(min_version: str, max_version: str | None = None) -> None:
    """Raises an error unless the version of the Paddle API is in this range, ends included."""
    current = version_numbers(version.full_version)
    lowest = version_numbers(min_version)
    highest = current if max_version is None else version_numbers(max_version)
    if not lowest <= current <= highest:
        wanted = f"{min_version} " + ("or later" if max_version is None else f"to {max_version}")
        raise RuntimeError(f"Paddle {wanted} is needed, but umiak follows {version.full_version}")


def run_check() -> None:
    """Checks a product and its gradient, eagerly and in a program, and prints the outcome."""
    from .. import autograd, static
    from ..framework.program import building
    from ..tensor.creation import full
    from ..tensor.linalg import matmul

    with building(None), autograd.enable_grad():
        x = full([2, 2], 3.0, "float32", requires_grad=True)
        found = [autograd.grad(matmul(x, x).sum(), x)[0]]
    program = static.Program()
    with building(program):
        x = full([2, 2], 3.0, "float32", requires_grad=True)
        fetches = static.gradients(matmul(x, x).sum(), x)
    found += static.Executor().run(program, fetch_list=fetches)
    if any(grad is None or grad.tolist() != [[12, 12], [12, 12]] for grad in found):
        raise RuntimeError(f"umiak is broken: gradients that should be all 12 are {found}")
    print(f"umiak {version.umiak} (Paddle API {version.full_version}) works on the CPU.")
