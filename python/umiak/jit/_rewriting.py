"""Rewrites a function's control flow as calls of `_flow`, which can take a tensor for a test.

    if x > 0:              def _jit_body():
        y = x                  nonlocal y
    else:           ->         y = x
        y = -x             def _jit_else(): ...
                           _jit.if_(x > 0, _jit_body, _jit_else, ("y",), ())

A block cannot jump out of its function, so `return`, `break` and `continue` first become flags.
Every new node keeps the line of the one that it came from.
"""

from __future__ import annotations

import ast
import collections
import copy
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

FLOW, RESULT, RETURNED = "_jit", "_jit_result", "_jit_returned"

Block = list[Any]

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.While)
_JUMPS = (ast.Return, ast.Break, ast.Continue)


def _code(template: str, at: Any, **parts: Any) -> Block:
    """The template's statements, with these expressions or blocks in place of their names."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> Any:
            part = parts.get(getattr(node.value, "id", ""))
            return (
                (part or _code("pass", at)) if isinstance(part, list) else self.generic_visit(node)
            )

    module = ast.parse(template)
    for node in ast.walk(module):
        if "lineno" in node._attributes:
            vars(node).update(
                lineno=at.lineno, end_lineno=at.lineno, col_offset=0, end_col_offset=0
            )
    return Filler().visit(module).body


def _expression(template: str, at: Any, **parts: Any) -> Any:
    return _code(template, at, **parts)[0].value


def _walk(nodes: Iterable[Any], closed: Any = _DEFINITIONS) -> Iterator[Any]:
    """The nodes and their descendants, but for what lies inside those of the kinds `closed`."""
    for node in nodes:
        yield node
        if not isinstance(node, closed):
            yield from _walk(ast.iter_child_nodes(node), closed)


def _has(nodes: Iterable[Any], kinds: Any) -> bool:
    return any(isinstance(node, kinds) for node in _walk(nodes))


def _breaks(loop: Any) -> bool:
    def found(block: Block) -> bool:
        nodes = _walk(block, _DEFINITIONS + _LOOPS)
        return any(
            isinstance(n, ast.Break) or (isinstance(n, _LOOPS) and found(n.orelse)) for n in nodes
        )

    return found(loop.body)


def _never_ends(block: Block) -> bool:
    """Whether no path goes on to what follows the block."""
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _never_ends(last.body) and _never_ends(last.orelse)
    if isinstance(last, ast.While):
        return bool(isinstance(last.test, ast.Constant) and last.test.value) and not _breaks(last)
    return isinstance(last, (*_JUMPS, ast.Raise))


def _assigned(block: Block) -> set[str]:
    names = set()
    for node in _walk(block, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None), str):  # def, class, except and case
            names.add(name)
    return names


def _reads(block: Block) -> collections.Counter[str]:
    nodes = list(_walk(block, ()))
    names = [n for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Store)]
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    return collections.Counter(getattr(node, "id", "") for node in names + updated)


class _Flags(NamedTuple):
    """The variables that say that a loop is over, and that the rest of a block is skipped."""

    stop: str
    skip: str


class _Jumps:
    """Replaces each jump by flags, and puts what it would skip under a test of those."""

    def __init__(self) -> None:
        self._numbers = itertools.count()

    def function(self, node: ast.FunctionDef) -> Block:
        body = node.body
        if not any(_has([s], ast.Return) for s in body if not isinstance(s, ast.Return)):
            return self._block(body, [], is_outermost=True)
        if not _never_ends(body):
            body = body + _code("return None", body[-1])
        template = f"{RETURNED} = False\nBODY\nreturn {RESULT}"
        return _code(template, node, BODY=self._block(body, []))

    def _block(self, block: Block, loops: list[_Flags], is_outermost: bool = False) -> Block:
        lowered: Block = []
        for at, node in enumerate(block):
            rest = block[at + 1 :]
            if isinstance(node, _JUMPS):
                return lowered + ([node] if is_outermost else self._jump(node, loops))
            if isinstance(node, ast.If) and _has([node], _JUMPS):
                for ended, other in ((node.body, node.orelse), (node.orelse, node.body)):
                    if _never_ends(ended) and not is_outermost:  # so the rest needs no flag
                        other += rest
                        return lowered + self._statement(node, loops)
            jumps = _has([node], ast.Return) or (bool(loops) and _has([node], _JUMPS))
            lowered += self._statement(node, loops)
            if jumps and rest:
                return lowered + self._unless_skipped(rest, loops)
        return lowered

    def _unless_skipped(self, block: Block, loops: list[_Flags]) -> Block:
        flag = loops[-1].skip if loops else RETURNED
        # Setting it again lets the flag become a plain True if the block sets it too.
        template = f"if not {flag}:\n BODY\nelse:\n {flag} = True"
        return _code(template, block[0], BODY=self._block(block, loops))

    def _jump(self, node: Any, loops: list[_Flags]) -> Block:
        if isinstance(node, ast.Return):
            flags = " = ".join([RETURNED, *itertools.chain(*loops)])
            value = node.value or _expression("None", node)
            return _code(f"{RESULT} = VALUE\n{flags} = True", node, VALUE=value)
        flags = " = ".join(loops[-1]) if isinstance(node, ast.Break) else loops[-1].skip
        return _code(f"{flags} = True", node)

    def _loop(self, node: Any, loops: list[_Flags]) -> Block:
        number, orelse = next(self._numbers), node.orelse
        flags = _Flags(f"_jit_stop{number}", f"_jit_skip{number}")
        stops, skips = _breaks(node) or _has(node.body, ast.Return), _has(node.body, _JUMPS)
        body = self._block(node.body, [*loops, flags])
        node.body = _code(f"{flags.skip} = False", node) + body if skips else body
        node.orelse, orelse = [], self._block(orelse, loops)
        node.stopped = _expression(flags.stop if stops else "False", node)
        if not stops:
            return [node, *orelse]
        if orelse:
            orelse = _code(f"if not {flags.stop}:\n BODY", node, BODY=orelse)
        return [*_code(f"{flags.stop} = False", node), node, *orelse]

    def _statement(self, node: Any, loops: list[_Flags]) -> Block:
        if isinstance(node, _LOOPS):
            return self._loop(node, loops)
        if isinstance(node, _DEFINITIONS):
            return [node]
        is_try = hasattr(node, "handlers")
        skips_else = is_try and _has(node.body, _JUMPS if loops else ast.Return)
        for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                if block := getattr(part, field, None):
                    lower = (
                        self._unless_skipped if skips_else and field == "orelse" else self._block
                    )
                    setattr(part, field, lower(block, loops))
        return [node]


class _Calls(ast.NodeTransformer):
    """Makes functions of the blocks and the lazy operands of a function without jumps."""

    def __init__(self, body: Block, first_argument: str | None, outer: dict[str, str]) -> None:
        self._first_argument, self._outer = first_argument, outer
        self._reads = _reads(body)

    def _unchanged(self, node: Any) -> Any:
        return node  # a nested function is converted when it is called

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = _unchanged

    def _moved_to_the_top(self, node: Any) -> Any:
        return _code("pass", node)

    visit_Nonlocal = visit_Global = _moved_to_the_top

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return _code("pass", node)
        parts = {"TARGET": self.visit(node.target), "VALUE": self.visit(node.value)}
        return _code("TARGET = VALUE", node, **parts)

    def visit_Call(self, node: Any) -> Any:
        if getattr(node.func, "id", "") == "super" and not node.args and self._first_argument:
            return _expression(f"super(__class__, {self._first_argument})", node)
        self.generic_visit(node)
        node.func = _expression(f"{FLOW}.call(FUNCTION)", node, FUNCTION=node.func)
        return node

    def _test(self, node: Any) -> Any:
        """An expression of which only the truth matters, so its operands need not be alike."""
        if isinstance(node, ast.BoolOp) and not _has(node.values[1:], ast.NamedExpr):
            return self._chain(node, list(map(self._test, node.values)))
        return _expression(f"{FLOW}.truth(TEST)", node, TEST=self.visit(node))

    def _chain(self, node: ast.BoolOp, operands: list[Any]) -> Any:
        name, result = "and_" if isinstance(node.op, ast.And) else "or_", operands.pop()
        for left in reversed(operands):
            result = _expression(f"{FLOW}.{name}(A, lambda: B)", node, A=left, B=result)
        return result

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        self.generic_visit(node)
        return node if _has(node.values[1:], ast.NamedExpr) else self._chain(node, node.values)

    def visit_Compare(self, node: ast.Compare) -> Any:
        """In a chain, the middle operand becomes an argument, so that it is worked out once."""
        if len(node.ops) == 1 or _has([node], ast.NamedExpr):
            return self.generic_visit(node)
        template = "(lambda _jit_a, _jit_b: _jit_a < _jit_b and _jit_b < _jit_c)(A, B)"
        call = _expression(template, node, A=node.left, B=node.comparators[0])
        first, rest = call.func.body.values
        first.ops, rest.ops, rest.comparators = node.ops[:1], node.ops[1:], node.comparators[1:]
        return self.generic_visit(call)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if not isinstance(node.op, ast.Not):
            return self.generic_visit(node)
        return _expression(f"{FLOW}.not_(TEST)", node, TEST=self._test(node.operand))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        if _has([node.body, node.orelse], ast.NamedExpr):
            return self.generic_visit(node)
        parts = {
            "T": self._test(node.test),
            "A": self.visit(node.body),
            "B": self.visit(node.orelse),
        }
        return _expression(f"{FLOW}.choose(T, lambda: A, lambda: B)", node, **parts)

    def visit_Return(self, node: Any) -> Any:
        if not hasattr(node, "is_test"):
            return self.generic_visit(node)
        return _code("return TEST", node, TEST=self._test(node.value))

    def visit_Assert(self, node: ast.Assert) -> Any:
        node.test = _expression(f"{FLOW}.asserted(TEST)", node, TEST=self._test(node.test))
        return node

    def _region(self, node: Any, call: str, functions: dict[str, Block], **parts: Any) -> Block:
        inner = list(itertools.chain(*functions.values()))
        names, reads = _assigned(inner), _reads(inner)
        local = sorted(
            name for name in names - self._outer.keys() if name not in (RESULT, RETURNED)
        )
        assigned = tuple(name for name in local if not name.startswith(FLOW))
        private = tuple(name for name in local if reads[name] >= self._reads[name])
        scopes = {**dict.fromkeys(sorted(names), "nonlocal"), **self._outer}
        shared = "; ".join(f"{scope} {name}" for name, scope in scopes.items())
        code: Block = []
        for signature, block in functions.items():
            block = self.generic_visit(ast.Module(block, [])).body  # type: ignore[attr-defined]
            code += _code(f"def {signature}:\n {shared}\n BODY", node, BODY=block)
        return code + _code(f"{FLOW}.{call}, {assigned}, {private})", node, **parts)

    def visit_If(self, node: ast.If) -> Block:
        functions = {"_jit_body()": node.body, "_jit_else()": node.orelse}
        return self._region(node, "if_(T, _jit_body, _jit_else", functions, T=self._test(node.test))

    def visit_While(self, node: Any) -> Block:
        test = _code("return TEST", node, TEST=node.test)
        test[0].is_test = True
        functions = {"_jit_test()": test, "_jit_body()": node.body}
        return self._region(
            node, "while_(_jit_test, _jit_body, lambda: STOPPED", functions, STOPPED=node.stopped
        )

    def visit_For(self, node: Any) -> Block:
        body = _code("TARGET = _jit_item", node, TARGET=node.target) + node.body
        parts = {"ITEMS": self.visit(node.iter), "STOPPED": node.stopped}
        call = "for_(ITEMS, _jit_body, lambda: STOPPED"
        return self._region(node, call, {"_jit_body(_jit_item)": body}, **parts)


def rewrite(node: ast.FunctionDef) -> ast.FunctionDef:
    """The converted definition, without the decorators and defaults that were applied already."""
    node = copy.deepcopy(node)
    arguments = node.args
    positional = [argument.arg for argument in arguments.posonlyargs + arguments.args]
    declared = [n for n in _walk(node.body) if isinstance(n, (ast.Nonlocal, ast.Global))]
    outer = {name: type(n).__name__.lower() for n in declared for name in n.names}
    body = _Jumps().function(node)
    declarations = [f"{name}: object" for name in sorted(_assigned(body) - outer.keys())]
    declarations += [f"{scope} {name}" for name, scope in outer.items()]
    calls = _Calls(body, positional[0] if positional else None, outer)
    node.body = _code("\n".join(declarations), node) + calls.visit(ast.Module(body, [])).body
    node.decorator_list, arguments.defaults = [], []
    arguments.kw_defaults = [None] * len(arguments.kwonlyargs)
    return node


def can_rewrite(node: ast.FunctionDef) -> bool:
    """Generators cannot be cut into functions, nor can code that looks at its own scope."""
    names = {n.func.id for n in _walk(node.body) if isinstance(getattr(n, "func", 0), ast.Name)}
    return not _has(node.body, (ast.Yield, ast.YieldFrom)) and not names & {
        "locals",
        "eval",
        "exec",
    }
