"""`fluid.layers`. A call with no eager operand turns static mode on, and no result is 0-d."""

import importlib as _importlib
import pkgutil as _pkgutil
import typing as _typing

from .._conventions import adopt as _adopt

for _info in sorted(_pkgutil.iter_modules(__path__), key=lambda info: info.name != "tensor"):
    _module = _importlib.import_module(f"{__name__}.{_info.name}")
    globals().update({name: getattr(_module, name) for name in getattr(_module, "__all__", ())})

_adopt(globals())

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
