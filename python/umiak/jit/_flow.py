"""What converted code calls in place of Python's control flow.

Each function does as Python would, unless it is given a tensor.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any, Callable

from .. import _C
from .._C import Tensor, ops
from ..framework import dtypes
from ..framework.program import as_callback, default_main_program, mode, user_line
from ._merging import GrowingList
from ._regions import Region, as_predicate
from ._symbolic import ConversionError, current, dims, has_unknown_length, is_symbolic, refuse

Thunk = Callable[[], Any]
Names = Sequence[str]

_MOST_UNROLLED = 1000


def call(function: Any) -> Any:
    """What is called in place of a function."""
    if not mode.is_tracing:  # a callback that converted code made, which a run now calls
        return function
    for builtin, stand_in in _BUILTINS:
        if function is builtin:
            return stand_in
    return current.attempt.convert(function)


def truth(value: Any) -> Any:
    if isinstance(value, GrowingList):
        value = value.length()
    return as_predicate(value) if isinstance(value, Tensor) and mode.is_tracing else bool(value)


def not_(value: Any) -> Any:
    holds = truth(value)
    return ops.logical_not(holds) if isinstance(holds, Tensor) else not holds


def choose(test: Any, if_true: Thunk, if_false: Thunk) -> Any:
    if not isinstance(holds := truth(test), Tensor):
        return if_true() if holds else if_false()
    result: dict[None, Any] = {None: None}
    Region([if_true, if_false, result]).branch(
        holds, lambda: result.update({None: if_true()}), lambda: result.update({None: if_false()})
    )
    return result[None]


def and_(left: Any, right: Thunk) -> Any:
    return choose(left, right, lambda: left)


def or_(left: Any, right: Thunk) -> Any:
    return choose(left, lambda: left, right)


def asserted(test: Any) -> Any:
    if not (isinstance(test, Tensor) and mode.is_tracing):
        return test
    line = user_line()

    def check(holds: Tensor) -> list[Tensor]:
        if not holds:
            raise AssertionError(f"the assert at {line} failed")
        return []

    _C.program_assert(default_main_program()._handle, as_callback(check), as_predicate(test))
    return True


def if_(test: Any, body: Thunk, orelse: Thunk, assigned: Names, private: Names) -> None:
    if isinstance(holds := truth(test), Tensor):
        Region([body, orelse], assigned, private).branch(holds, body, orelse)
    else:
        (body if holds else orelse)()


def while_(test: Thunk, body: Thunk, stopped: Thunk, assigned: Names, private: Names) -> None:
    def round() -> Any:
        body()
        return and_(not_(stopped()), test)

    holds = test()
    while holds is True:
        holds = round()
    if holds is not False:
        Region([test, body, stopped], assigned, private).loop(holds, round)


class _Indexed:
    """A sequence whose items can be had by a symbolic index."""

    def __init__(self, length: Any, item: Callable[[Tensor], Any]) -> None:
        self.length, self.item = length, item

    def __iter__(self) -> Any:
        raise refuse("only a `for` statement can go over a length that depends on a tensor")


def _is_open_ended(items: object) -> bool:
    return isinstance(items, (_Indexed, GrowingList)) or has_unknown_length(items)


def _counted(start: Any, stop: Any, step: Any) -> _Indexed:
    is_plain = not any(isinstance(bound, Tensor) for bound in (start, step))
    if is_plain and (start, step) == (0, 1):
        return _Indexed(stop, lambda index: index)
    return _Indexed(-((start - stop) // step), lambda index: start + index * step)


def _indexed(items: Any) -> _Indexed:
    if isinstance(items, _Indexed):
        return items
    if isinstance(items, range):
        return _counted(items.start, items.stop, items.step)
    if not isinstance(items, (Tensor, GrowingList)):
        raise refuse(f"a {type(items).__name__} cannot keep step with a loop over a tensor")
    return _Indexed(_len(items), items.__getitem__)


def _loop_over(
    items: _Indexed, body: Callable[[Any], None], stopped: Thunk, assigned: Names, private: Names
) -> None:
    counter = {None: ops.full(0, [], dtypes.int64)}

    def goes_on() -> Any:
        is_inside, stops = counter[None] < items.length, stopped()
        return is_inside if stops is False else is_inside & as_predicate(not_(stops))

    def round() -> Any:
        body(items.item(counter[None]))
        counter[None] = counter[None] + 1
        return goes_on()

    Region([body, stopped, counter], assigned, private).loop(goes_on(), round)


def _loops_over_rest(rest: range, *loop: Any) -> bool:
    """False if the body needs its index to be a Python int, as for choosing a layer."""
    refusal = current.attempt.refusal
    try:
        _loop_over(_indexed(rest), *loop)
    except ConversionError:
        current.attempt.refusal = refusal
        return False
    return True


def for_(
    items: Iterable[Any],
    body: Callable[[Any], None],
    stopped: Thunk,
    assigned: Names,
    private: Names,
) -> None:
    """Rounds of a Python iterable are laid out one by one; after a `break` on a tensor, each in a
    conditional."""
    loop = body, stopped, assigned, private
    if _is_open_ended(items):
        return _loop_over(_indexed(items), *loop)
    guarded = 0
    for count, item in enumerate(items):
        if (stops := stopped()) is False:
            body(item)
        elif not guarded and isinstance(items, range) and _loops_over_rest(items[count:], *loop):
            break
        elif (guarded := guarded + 1) > _MOST_UNROLLED:
            raise refuse(f"a loop that a tensor ends has over {_MOST_UNROLLED} rounds; use `while`")
        else:
            region = Region([body, stopped, item], assigned, private)
            region.branch(not_(stops), functools.partial(body, item), lambda: None)
        if stopped() is True:
            break


def _len(items: Any) -> Any:
    if isinstance(items, GrowingList):
        return items.length()
    return dims(items)[0] if has_unknown_length(items) else len(items)


def _range(*bounds: Any) -> Any:
    if not any(map(is_symbolic, bounds)):
        return range(*bounds)
    if any(isinstance(x, Tensor) and x.dtype not in dtypes.INTEGRAL for x in bounds):
        raise refuse("range needs integers")
    given = [_int(bound) for bound in bounds]
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    return _counted(start, stop, step)


def _enumerate(iterable: Any, start: Any = 0) -> Any:
    if not _is_open_ended(iterable):
        return enumerate(iterable, start)
    items = _indexed(iterable)
    return _Indexed(items.length, lambda index: (index + start, items.item(index)))


def _zip(*iterables: Any, **options: Any) -> Any:
    if options or not any(map(_is_open_ended, iterables)):
        return zip(*iterables, **options)
    parts = list(map(_indexed, iterables))
    length = functools.reduce(ops.minimum, [part.length for part in parts])
    return _Indexed(length, lambda index: tuple(part.item(index) for part in parts))


def _reversed(sequence: Any) -> Any:
    if not _is_open_ended(sequence):
        return reversed(sequence)
    items = _indexed(sequence)
    return _Indexed(items.length, lambda index: items.item(items.length - 1 - index))


def _bool(value: Any = False) -> Any:
    return truth(value)


def _casting(builtin: Any, dtype: dtypes.DTypeLike) -> Callable[..., Any]:
    def cast(*args: Any, **keywords: Any) -> Any:
        if len(args) != 1 or not is_symbolic(args[0]):
            return builtin(*args, **keywords)
        return ops.cast(ops.reshape(args[0], []), dtypes.as_dtype(dtype))

    return cast


def _comparing(builtin: Any, op: Any) -> Callable[..., Any]:
    def extreme(*args: Any, **keywords: Any) -> Any:
        if keywords or len(args) < 2 or not any(map(is_symbolic, args)):
            return builtin(*args, **keywords)
        return functools.reduce(op, sorted(args, key=is_symbolic, reverse=True))

    return extreme


_int = _casting(int, dtypes.int64)

_BUILTINS: list[tuple[Any, Any]] = [
    (len, _len),
    (range, _range),
    (enumerate, _enumerate),
    (zip, _zip),
    (reversed, _reversed),
    (int, _int),
    (float, _casting(float, None)),
    (bool, _bool),
    (min, _comparing(min, ops.minimum)),
    (max, _comparing(max, ops.maximum)),
]
