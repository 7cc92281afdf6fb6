"""umiak's own version, and that of the Paddle API which it follows."""

from . import _C

umiak: str = _C.version
full_version = "3.3.1"
major, minor, patch = full_version.split(".")
