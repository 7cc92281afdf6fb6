"""What a module does about a name that it does not define.

Paddle cuts its packages into other files than umiak does, and scripts import from those files. So
each of them can be imported, and offers all the names of its package. Any other name gets an error
that says umiak lacks it.
"""

from __future__ import annotations

import importlib
import opcode
import sys
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any

_PADDLE_FILES = {
    "amp": "grad_scaler",
    "autograd": "autograd backward_mode py_layer",
    "device": "",
    "fluid.dataloader": "batch_sampler collate dataloader_iter dataset sampler worker",
    "fluid.dygraph": "backward_strategy container layers nn",
    "fluid.layers": """control_flow io learning_rate_scheduler loss metric_op nn ops rnn
        sequence_lod tensor""",
    "hapi": "dynamic_flops model model_summary",
    "io": "reader",
    "io.dataloader": "batch_sampler collate dataset sampler worker",
    "jit": "api",
    "metric": "metrics",
    "nn.functional": "activation common conv distance extension input loss norm pooling vision",
    "nn.initializer": """assign bilinear constant dirac initializer kaiming normal orthogonal
        uniform xavier""",
    "nn.layer": """activation common container conv distance layers loss norm pooling rnn
        transformer vision""",
    "nn.utils": "spectral_norm_hook transform_parameters weight_norm_hook",
    "optimizer": """adadelta adagrad adam adamax adamw asgd lamb momentum nadam radam rmsprop
        rprop sgd""",
    "profiler": "profiler_statistic utils",
    "static.nn": "common control_flow sequence_lod",
    "tensor": """array attribute creation linalg logic manipulation math ops random search stat
        tensor to_string""",
    "utils": "layers_utils",
}

_ALSO_EXPORTED_BY = {
    "umiak.static.nn.control_flow": ["umiak.static.blocks", "umiak.static.callbacks"],
    "umiak.tensor.linalg": ["umiak.linalg"],
}

# Names that are imported on first use: for each package, the module that is or has each name.
_deferred: dict[str, dict[str, str]] = {}


def defer(package: str, modules: Sequence[str], **homes: str) -> None:
    """Has a package import these modules, and these names from their homes, on first use."""
    _deferred[package] = {**{name: name for name in modules}, **homes}
    namespace = vars(sys.modules[package])
    namespace["__dir__"] = lambda: sorted({*namespace, *_deferred[package]})


def _is_paddle_file(module: str) -> bool:
    package, _, name = module.partition(".")[2].rpartition(".")
    return name in _PADDLE_FILES.get(package, "").split()


def _lack(module: str, name: str, asker: FrameType) -> Exception:
    message = f"umiak lacks 'paddle{module.removeprefix('umiak')}.{name}'"
    # `from module import name` would put words of its own in place of an AttributeError's.
    imports = asker.f_code.co_code[asker.f_lasti] == opcode.opmap["IMPORT_FROM"]
    if imports and f"{module}.{name}" not in sys.modules:  # else a cycle, which Python resolves
        return ImportError(message, name=module)
    return AttributeError(message)


def _find(module: str, name: str) -> Any:
    """A module's `__getattr__`."""
    if name.startswith("__"):
        raise AttributeError(f"module '{module}' has no attribute '{name}'")
    home = _deferred.get(module, {}).get(name)
    if home is not None:
        found = importlib.import_module(f"{module}.{home}")
        return found if home == name else getattr(found, name)
    if _is_paddle_file(f"{module}.{name}"):
        return importlib.import_module(f"{module}.{name}")
    if _is_paddle_file(module):
        packages = [module.rpartition(".")[0], *_ALSO_EXPORTED_BY.get(module, ())]
        for exports in (vars(importlib.import_module(package)) for package in packages):
            if name in exports:
                return exports[name]
    raise _lack(module, name, sys._getframe(1))


def _equip(module: ModuleType) -> ModuleType:
    vars(module)["__getattr__"] = partial(_find, module.__name__)
    if module.__name__.partition(".")[2] in _PADDLE_FILES:
        module.__path__ = []  # it is a package in Paddle; where it is one here, this is replaced
    return module


class _SourceLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = _equip(ModuleType(spec.name))
        if spec.submodule_search_locations is not None:
            module.__path__ = spec.submodule_search_locations
        return module


class _Importer:
    """Finds umiak's modules, and makes up those that only Paddle has as files."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if not name.startswith("umiak.") or "._" in name:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return ModuleSpec(name, self) if _is_paddle_file(name) else None  # type: ignore[arg-type]
        if type(spec.loader) is SourceFileLoader:
            spec.loader = _SourceLoader(name, spec.loader.path)
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _equip(ModuleType(spec.name))

    def exec_module(self, module: ModuleType) -> None:
        pass


_equip(sys.modules["umiak"])
sys.meta_path.insert(0, _Importer())
