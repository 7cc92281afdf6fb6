"""Finds a function's source, and makes a function of its rewritten form."""

from __future__ import annotations

import ast
import functools
import linecache
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from . import _flow
from ._rewriting import FLOW, can_rewrite, rewrite
from ._settings import is_ignored, is_library, log, settings


@functools.lru_cache(maxsize=32)
def _definitions(source: str) -> dict[tuple[str, int], Any]:
    """A file's functions by name and first line. Two lambdas on a line cannot be told apart."""
    found: dict[tuple[str, int], Any] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            found[node.name, first.lineno] = node
        elif isinstance(node, ast.Lambda):
            named: Any = ast.parse("def _lambda(): return").body[0]
            ast.increment_lineno(named, node.lineno - 1)
            named.args, named.body[0].value = node.args, node.body
            key = "<lambda>", node.lineno
            found[key] = None if key in found else named
    return found


def definition_of(code: CodeType) -> ast.FunctionDef | None:
    try:
        definitions = _definitions("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return None
    node = definitions.get((code.co_name, code.co_firstlineno))
    return node if node is not None and can_rewrite(node) else None


def _last_code(code: CodeType) -> CodeType:
    return [inner for inner in code.co_consts if isinstance(inner, CodeType)][-1]


@functools.lru_cache(maxsize=1024)
def _converted_code(code: CodeType, path: str, qualname: str) -> CodeType | None:
    node = definition_of(code)
    if node is None:
        return None
    node = rewrite(node)
    if settings.names_conversions:
        log(f"converting {qualname} at {path}:{code.co_firstlineno}", settings.names_on_stdout)
    if settings.shows_code:
        log(ast.unparse(node), settings.code_on_stdout)
    # The function supplies the closure. The class mangles private names as the real one did.
    scopes = qualname.split(".")
    owners = [name for name, inner in zip(scopes, scopes[1:]) if "<locals>" not in (name, inner)]
    free = ", ".join([FLOW, *code.co_freevars])
    module: Any = ast.parse(f"def closure({free}):\n class ___{''.join(owners[-1:])}: pass")
    module.body[0].body[0].body = [node]
    compiled = compile(module, path, "exec", dont_inherit=True)
    return _last_code(_last_code(_last_code(compiled)))


def _like(function: FunctionType, code: CodeType, cells: dict[str, CellType]) -> FunctionType:
    cells = {**dict(zip(function.__code__.co_freevars, function.__closure__ or ())), **cells}
    closure = tuple(cells.get(name, CellType()) for name in code.co_freevars)
    made = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    made.__kwdefaults__ = function.__kwdefaults__
    return made


def _convert_function(function: FunctionType) -> FunctionType:
    code = function.__code__
    is_marked = hasattr(function, "_is_not_to_static") or is_ignored(function.__module__)
    if is_marked or FLOW in code.co_freevars:
        return function
    if not is_library(code.co_filename):
        converted = _converted_code(code, code.co_filename, function.__qualname__)
        return _like(function, converted, {FLOW: CellType(_flow)}) if converted else function
    inner = getattr(function, "__wrapped__", None)  # under a decorator such as no_grad
    if inner is None or (replacement := convert(inner)) is inner:
        return function
    cells = zip(code.co_freevars, function.__closure__ or ())
    return _like(
        function,
        code,
        {name: CellType(replacement) for name, c in cells if c.cell_contents is inner},
    )


def convert(function: Any) -> Any:
    """A callable whose control flow takes tensors, or the same one if it is not the user's."""
    if isinstance(function, FunctionType):
        return _convert_function(function)
    if isinstance(function, MethodType):
        return MethodType(convert(function.__func__), function.__self__)
    if isinstance(function, functools.partial):
        return functools.partial(convert(function.func), *function.args, **function.keywords)
    method = type(function).__call__
    if isinstance(method, FunctionType) and (converted := convert(method)) is not method:
        return MethodType(converted, function)
    return function
