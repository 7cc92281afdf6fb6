"""Events and streams. A device has one queue, so every stream of it is that queue.

Work that a script spreads over streams thus runs in the order in which it was asked for, which is
one of those that the script allows.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from .. import _C
from .places import PlaceLike, accelerator, device_guard, place_named, set_device


class Event:
    """A point in a device's queue. A thread that waits for a `blocking` one sleeps meanwhile."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            raise NotImplementedError("umiak's events cannot be shared between processes")
        self.enable_timing, self._blocking = enable_timing, blocking
        self._point: object = None
        self._device = ""

    def record(self, stream: Stream | None = None) -> None:
        """Moves it to after all the work that has been asked for so far."""
        self._device = (stream or Stream()).device._device
        self._point = _C.record_event(self._device, self._blocking)

    def query(self) -> bool:
        """Whether the device has come that far."""
        return self._point is None or _C.query_event(self._point)

    def synchronize(self) -> None:
        """Waits until it has."""
        if self._point is not None:
            _C.wait_for_event(self._point)

    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this event to a later one, by the device's clock."""
        if not all(event.enable_timing and event._point for event in (self, end_event)):
            raise ValueError("(InvalidArgument) both events need enable_timing, and a record()")
        return _C.time_events(self._point, end_event._point)


class Stream:
    """A device's queue. The priority is a hint."""

    def __init__(
        self, device: PlaceLike = None, priority: int | None = 2, stream_base: object = None
    ) -> None:
        if stream_base is not None:
            raise NotImplementedError("Stream: umiak cannot take on another library's stream")
        self.device = self.place = place_named(accelerator(device))

    def record_event(self, event: Event | None = None) -> Event:
        """Records an event, or a new one, and returns it."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Keeps later work after the event. Only another device's makes the host wait."""
        if event._device != self.device._device:
            event.synchronize()

    def wait_stream(self, stream: Stream) -> None:
        """Keeps later work after all that the other stream has now."""
        self.wait_event(stream.record_event())

    def query(self) -> bool:
        """Whether a point at its end is reached at once."""
        return self.record_event().query()

    def synchronize(self) -> None:
        """Waits for all its work."""
        _C.synchronize(self.device._device)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self.device == other.device

    def __hash__(self) -> int:
        return hash(self.device)


def current_stream(device: PlaceLike = None) -> Stream:
    """The device's stream."""
    return Stream(device)


def set_stream(stream: Stream) -> Stream:
    """Chooses the stream's device, and returns the stream that was current."""
    before = stream if _C.current_device() == "cpu" else Stream()
    set_device(stream.device)
    return before


@contextlib.contextmanager
def stream_guard(stream: Stream | None = None) -> Iterator[None]:
    """Chooses the stream's device inside the block."""
    with device_guard(stream.device if stream else None):
        yield
