"""Collectives of Python objects, which go by pickle. Ranks trust one another."""

from __future__ import annotations

import pickle
from array import array
from typing import Any

from . import _mpi
from ._tasks import collective
from .groups import Group, get_group


def gathered(value: Any, group: Group, doing: str) -> list[Any]:
    """Each rank's value. `doing` names the occasion in errors."""
    if group.nranks == 1:
        return [value]
    own, in_place = pickle.dumps(value), _mpi.job().mpi.IN_PLACE
    sizes = array("q", [len(own)] * group.nranks)
    collective(group, doing, True, lambda c: [c.Iallgather(in_place, sizes)])
    whole = bytearray(sum(sizes))
    collective(group, doing, True, lambda c: [c.Iallgatherv(own, (whole, sizes.tolist()))])
    starts = [sum(sizes[:place]) for place in range(group.nranks)]
    return [pickle.loads(whole[start : start + size]) for start, size in zip(starts, sizes)]


def all_gather_object(object_list: list[Any], obj: Any, group: Group | None = None) -> None:
    """Appends each rank's object to the list."""
    if (group := group or get_group()).is_member():
        object_list.extend(gathered(obj, group, "all_gather_object"))


def _from(src: int, value: Any, group: Group, caller: str) -> Any:
    place = group._place_of(src)
    return gathered(value if place == group.rank else None, group, f"{caller} from {src}")[place]


def broadcast_object_list(object_list: list[Any], src: int, group: Group | None = None) -> None:
    """Makes the list hold what that of the rank `src` holds."""
    if (group := group or get_group()).is_member():
        object_list[:] = _from(src, object_list, group, "broadcast_object_list")


def scatter_object_list(
    out_object_list: list[Any],
    in_object_list: list[Any] | None = None,
    src: int = 0,
    group: Group | None = None,
) -> None:
    """Makes the first list hold this rank's item of the second list of the rank `src`."""
    if (group := group or get_group()).is_member():
        items = _from(src, in_object_list, group, "scatter_object_list") or ()
        if len(items) != group.nranks:
            raise ValueError(f"scatter_object_list: {len(items)} objects for {group.nranks} ranks")
        out_object_list[:] = [items[group.rank]]
