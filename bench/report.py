"""Samples, their medians against the targets, and the Markdown tables."""
from dataclasses import dataclass
from statistics import median

from system import MB, say

PLAIN = "plain directory"
WORKTREE = "git worktree"
FUSE_OVERLAY = "fuse-overlayfs"
KERNEL_OVERLAY = "kernel overlayfs"
WSFS = "wsfs"


@dataclass(frozen=True)
class Row:
    """With `against`, the limit is on the ratio of wsfs to that column; without, on wsfs itself."""
    title: str
    limit: float | None = None
    against: str | None = None
    of: "Row | None" = None  # the row in which that column is, if not this one
    in_bytes: bool = False
    is_count: bool = False

    def show(self, value: float) -> str:
        if self.is_count:
            return figure(value)
        if self.in_bytes:
            return f"{figure(value / MB)} MB"
        return f"{figure(value * 1000)} ms" if value < 1 else f"{figure(value)} s"


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def markdown(lines: list[list[str]]) -> str:
    head, *body = lines
    return "\n".join("| " + " | ".join(line) + " |" for line in [head, ["---"] * len(head), *body])


class Table:
    def __init__(self) -> None:
        self.samples: dict[Row, dict[str, list[float]]] = {}

    def add(self, row: Row, column: str, value: float) -> None:
        self.samples.setdefault(row, {}).setdefault(column, []).append(value)
        say(f"  {row.title}: {column} {row.show(value)}")

    def median(self, row: Row, column: str) -> float | None:
        values = self.samples.get(row, {}).get(column)
        return median(values) if values else None

    def cell(self, row: Row, column: str) -> str:
        """The median, and half the range of the samples as a share of it."""
        value = self.median(row, column)
        if value is None:
            return ""
        values = self.samples[row][column]
        spread = f" ±{(max(values) - min(values)) / 2 / value:.0%}" if value and values[1:] else ""
        return row.show(value) + spread

    def ratio_and_target(self, row: Row) -> list[str]:
        value = self.median(row, WSFS)
        reference = self.median(row.of or row, row.against) if row.against else None
        ratio = ""
        if value is not None and reference:
            what = "the row above" if row.against == WSFS else row.against
            ratio = f"{figure(value / reference)} × {what}"
        if row.limit is None:
            return [ratio, ""]
        return [ratio, f"{row.limit:g} ×" if row.against else row.show(row.limit)]

    def by_column(self, columns: list[str]) -> str:
        return markdown([["Work", *columns, "Ratio", "Target"]] + [
            [row.title, *(self.cell(row, column) for column in columns),
             *self.ratio_and_target(row)]
            for row in self.samples])

    def by_reference(self) -> str:
        """For rows that are each compared with something else."""
        return markdown([["Work", "Compared with", WSFS, "Ratio", "Target"]] + [
            [row.title,
             "; ".join(f"{column}: {self.cell(row, column)}" for column in cells if column != WSFS),
             self.cell(row, WSFS), *self.ratio_and_target(row)]
            for row, cells in self.samples.items()])
