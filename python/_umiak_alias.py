"""The import hook that makes `paddle` mean `umiak`.

It lies outside the package and imports only `sys`, because it is loaded as Python starts.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class PaddleAlias:
    """Finds `paddle.x` wherever there is an `umiak.x`, and loads it as that very module."""

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if name.partition(".")[0] != "paddle":
            return None
        from importlib import util

        real = util.find_spec(_real_name(name))
        if real is None:
            # An import gets the reason, while importlib.util.find_spec must get None.
            if sys._getframe(1).f_back.f_code.co_name == "_find_and_load_unlocked":  # type: ignore[union-attr]
                raise ModuleNotFoundError(f"umiak lacks '{name}'", name=name)
            return None
        spec = util.spec_from_loader(name, self, origin=real.origin)  # type: ignore[arg-type]
        assert spec is not None
        spec.submodule_search_locations = real.submodule_search_locations
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def get_code(self, name: str) -> object:
        """For `python -m paddle.x`."""
        from importlib import util

        return util.find_spec(_real_name(name)).loader.get_code(_real_name(name))  # type: ignore[union-attr]

    def exec_module(self, module: "ModuleType") -> None:
        from importlib import import_module

        real = _real_name(module.__name__)
        sys.modules[module.__name__] = import_module(real)
        # Importing a loaded submodule anew would bind it over a function of its name: `alexnet`.
        for name, loaded in list(sys.modules.items()):
            if name.startswith(real + "."):
                sys.modules.setdefault(module.__name__ + name[len(real) :], loaded)


def _real_name(name: str) -> str:
    return "umiak" + name[len("paddle") :]


def install() -> None:
    if not any(isinstance(finder, PaddleAlias) for finder in sys.meta_path):
        sys.meta_path.insert(0, PaddleAlias())
