"""`fluid.unique_name`."""

from ..utils.unique_name import UniqueNameGenerator, generate, guard, switch

__all__ = ["UniqueNameGenerator", "generate", "generate_with_ignorable_key", "guard", "switch"]

generate_with_ignorable_key = generate
