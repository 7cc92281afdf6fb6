"""The results of a run, and their form as Markdown."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field

from predictors import ONEDNN, OPENERS

SUBJECT = "umiak"
TITLES = {
    "umiak": "umiak",
    "paddle": "Paddle",
    "torch": "PyTorch",
    "numpy": "NumPy",
    "fluid": "Paddle 1.8",
    "paddle32": "Paddle 3.2",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
}

LEGEND = (
    "Times are in ms: the best median of any round, for each framework's fastest variant (named in "
    "brackets). Ratio is the fastest peer's time over umiak's. Limit is the row's arithmetic at "
    "the peak rate, or its least memory traffic at the rate of a bare loop over that many bytes, "
    "and share is that time over umiak's."
)
DEVICE_LEGEND = (
    "Times are in ms between events, with TF32 off. Ratio is PyTorch's time over umiak's. Limit is "
    "the row's least memory traffic at the rate of the faster copy, and share is that time over "
    "umiak's."
)
ONEDNN_LEGEND = "To oneDNN is the time of Paddle with oneDNN over umiak's."
ALLOCATOR_ROWS = {"large add", "diagonal fill"}
ALLOCATOR_NOTE = (
    "\\* The peers run with the default allocator, as their users do. On these rows much of their "
    "time goes to page faults in fresh memory, which umiak avoids by keeping freed blocks."
)


def takes_part(framework: str, inference: bool) -> bool:
    """The inference rows have their peers, and the other rows theirs."""
    return framework == SUBJECT or (framework in OPENERS) == inference


@dataclass
class Result:
    """One row at one thread count."""

    row: str
    work: str
    seconds: dict[str, dict[str, float]]  # by framework, then variant
    limit_seconds: float | None = None

    def best(self, framework: str) -> float | None:
        return min(self.seconds.get(framework, {}).values(), default=None)

    def ratio(self) -> float | None:
        """The fastest peer's time over umiak's: above 1, umiak is faster."""
        own = self.best(SUBJECT)
        peers = [time for name in self.seconds if name != SUBJECT and (time := self.best(name))]
        return min(peers) / own if own and peers else None

    def ratio_to_onednn(self) -> float | None:
        own, paddle = self.best(SUBJECT), self.seconds.get("paddle32", {}).get(ONEDNN)
        return paddle / own if own and paddle else None

    def share_of_limit(self) -> float | None:
        own = self.best(SUBJECT)
        return self.limit_seconds / own if own and self.limit_seconds else None

    def summary(self) -> str:
        times = (f"{name} {fastest(variants)}" for name, variants in self.seconds.items())
        return f"{self.row}: {', '.join(times)}"


@dataclass
class DeviceTable:
    devices: dict[str, str] = field(default_factory=dict)  # by framework: what ran, and where
    bytes_per_second: float | None = None  # read and written, by a copy within the device
    results: list[Result] = field(default_factory=list)


@dataclass
class Table:
    threads: int
    flops_per_second: float
    bytes_per_second: float
    results: list[Result] = field(default_factory=list)
    inference: bool = False


@dataclass
class ColdStart:
    """The least that any new process took to give its first result."""

    framework: str
    variant: str
    seconds: float = math.inf
    peak_bytes: float = math.inf

    def add(self, seconds: float, peak_bytes: int) -> None:
        self.seconds, self.peak_bytes = min(self.seconds, seconds), min(self.peak_bytes, peak_bytes)

    def title(self) -> str:
        return TITLES[self.framework] + (f" ({self.variant})" if self.variant else "")


@dataclass
class Growth:
    """One case at its usual size, and at ten times that."""

    case: str
    grows: str
    work: float
    seconds: list[float]
    peak_bytes: list[float]


@dataclass
class Report:
    machine: str
    versions: dict[str, str] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    import_seconds: dict[str, float] = field(default_factory=dict)
    cold_starts: list[ColdStart] = field(default_factory=list)
    growths: list[Growth] = field(default_factory=list)
    rank_seconds: list[float] = field(default_factory=list)  # what ranks.py prints
    device_table: DeviceTable | None = None
    failures: list[str] = field(default_factory=list)  # of the rows that it lacks
    absences: list[str] = field(default_factory=list)  # what could not take part, and why


def markdown(report: Report) -> str:
    parts = ["; ".join([report.machine, *report.versions.values()]) + "."]
    for table in report.tables:
        parts.append(
            "Inference, "
            * table.inference
            + f"{table.threads} thread{'s' * (table.threads > 1)}: peak "
            f"{table.flops_per_second / 1e9:.0f} GFLOP/s in float32, "
            f"{table.bytes_per_second / 1e9:.0f} GB/s from memory."
        )
        frameworks = [name for name in report.versions if takes_part(name, table.inference)]
        ratios = {"To oneDNN": Result.ratio_to_onednn} if table.inference else {}
        parts.append(table_markdown(table.results, frameworks, ratios, ALLOCATOR_ROWS))
    if report.tables:
        parts.append(LEGEND + f" {ONEDNN_LEGEND}" * any(table.inference for table in report.tables))
    if any(result.row in ALLOCATOR_ROWS for table in report.tables for result in table.results):
        parts.append(ALLOCATOR_NOTE)
    if report.import_seconds:
        parts.append(import_sentence(report.import_seconds))
    if report.cold_starts:
        parts.append("Cold start: from launching Python on one core to the OCR detector's result.")
        parts.append(cold_start_markdown(report.cold_starts))
    if report.growths:
        parts.append("At ten times the usual size, on one thread. Memory is the rise in the peak.")
        parts.append(growth_markdown(report.growths))
    if report.rank_seconds:
        alone, together, side_by_side = report.rank_seconds
        parts.append(
            f"A CNN step on 64 images takes one rank of one thread {milliseconds(alone)} ms. Two "
            f"such ranks, with 64 each, take {milliseconds(together)} ms: "
            f"{2 * alone / together:.2f} times the rate. If they exchange nothing and only wait "
            f"for each other, they take {milliseconds(side_by_side)} ms: "
            f"{2 * alone / side_by_side:.2f} times."
        )
    if report.device_table:
        parts += device_markdown(report.device_table)
    return "\n\n".join(parts + report.absences)


def device_markdown(table: DeviceTable) -> list[str]:
    heading = "; ".join(table.devices.values()) + "."
    if table.bytes_per_second:
        heading += f" A copy moves {table.bytes_per_second / 1e9:,.0f} GB/s."
    return [heading, table_markdown(table.results, list(table.devices), {}), DEVICE_LEGEND]


def table_markdown(
    results: list[Result],
    frameworks: list[str],
    other_ratios: Mapping[str, Callable[[Result], float | None]],
    starred: Container[str] = (),
) -> str:
    ratios = {**other_ratios, "Ratio": Result.ratio}
    titles = ["Row", "Work", *(TITLES[name] for name in frameworks), *ratios, "Limit", "Share"]
    lines = [line(titles), line(["---"] * 2 + ["---:"] * (len(titles) - 2))]
    for result in results:
        limit, share = result.limit_seconds, result.share_of_limit()
        cells = [
            result.row + " \\*" * (result.row in starred),
            result.work,
            *(fastest(result.seconds.get(name, {})) for name in frameworks),
            *(multiple(ratio(result)) for ratio in ratios.values()),
            milliseconds(limit) if limit else "",
            f"{share:.0%}" if share else "",
        ]
        lines.append(line(cells))
    return "\n".join(lines)


def cold_start_markdown(starts: list[ColdStart]) -> str:
    titles = ["Framework", "Time, ms", "Over umiak's", "Peak memory, MB", "Over umiak's"]
    lines = [line(titles), line(["---"] + ["---:"] * 4)]
    own = next((start for start in starts if start.framework == SUBJECT), None)
    for start in starts:
        cells = [
            start.title(),
            milliseconds(start.seconds),
            multiple(start.seconds / own.seconds if own else None),
            f"{start.peak_bytes / 1e6:.0f}",
            multiple(start.peak_bytes / own.peak_bytes if own else None),
        ]
        lines.append(line(cells))
    return "\n".join(lines)


def growth_markdown(growths: list[Growth]) -> str:
    titles = ["Case", "What grows", "Work", "Time, ms", "Growth", "Memory, MB", "Growth"]
    lines = [line(titles), line(["---"] * 2 + ["---:"] * 5)]
    for each in growths:
        cells = [
            each.case,
            each.grows,
            f"{each.work:.1f}x",
            " to ".join(map(milliseconds, each.seconds)),
            f"{each.seconds[1] / each.seconds[0]:.1f}x",
            " to ".join(f"{size / 1e6:.0f}" for size in each.peak_bytes),
            f"{each.peak_bytes[1] / max(each.peak_bytes[0], 1):.1f}x",
        ]
        lines.append(line(cells))
    return "\n".join(lines)


def import_sentence(seconds: dict[str, float]) -> str:
    times = ", ".join(f"{TITLES[name]} {milliseconds(time)} ms" for name, time in seconds.items())
    sentence = f"Import in a new process: {times}."
    if SUBJECT in seconds and "numpy" in seconds:
        sentence += f" umiak takes {seconds[SUBJECT] / seconds['numpy']:.2f} times NumPy's."
    return sentence


def fastest(variants: dict[str, float]) -> str:
    if not variants:
        return ""
    name = min(variants, key=variants.__getitem__)
    return milliseconds(variants[name]) + (f" ({name})" if name else "")


def multiple(ratio: float | None) -> str:
    return f"{ratio:.2f}x" if ratio else ""


def milliseconds(seconds: float) -> str:
    """Three significant digits, and never an exponent."""
    exponent = int(f"{seconds * 1e3:.2e}".partition("e")[2])
    return f"{seconds * 1e3:.{max(0, 2 - exponent)}f}"


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
