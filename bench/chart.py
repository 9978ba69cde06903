"""The main table as a picture: for each row, how long wsfs and its peers take."""
from html import escape
from math import ceil, floor, log10

from report import FUSE_OVERLAY, KERNEL_OVERLAY, PLAIN, WORKTREE, WSFS, Row, Table

COLOURS = {PLAIN: "#8c959f", WORKTREE: "#bf8700", FUSE_OVERLAY: "#cf222e",
           KERNEL_OVERLAY: "#1a7f37", WSFS: "#0969da"}
LEFT, WIDTH, TOP, LINE = 330, 520, 56, 26


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def dot(x: float, y: float, column: str) -> str:
    return (f'<circle cx="{x:.1f}" cy="{y:.0f}" r="{6 if column == WSFS else 4}" '
            f'fill="{COLOURS[column]}"/>')


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.0f}L{x2:.1f} {y2:.0f}" stroke="{colour}"/>'


def draw(table: Table) -> str:
    """A dot is a median and its line the range of the samples, on a logarithmic axis."""
    rows = {row: cells for row, cells in table.samples.items()
            if not row.in_bytes and len(cells) > 1}
    times = [value for cells in rows.values() for values in cells.values() for value in values]
    low, high = floor(log10(min(times, default=1))), ceil(log10(max(times, default=10)))
    bottom = TOP + LINE * len(rows)

    def place(seconds: float) -> float:
        return LEFT + WIDTH * (log10(seconds) - low) / max(high - low, 1)

    parts, x = [], LEFT - 140.0
    for column in COLOURS:
        parts += [dot(x, 20, column), text(x + 10, 24, column)]
        x += 40 + 7 * len(column)
    for power in range(low, high + 1):
        x = place(10.0 ** power)
        parts += [line(x, TOP - 14, x, bottom - 8, "#d0d7de"),
                  text(x, bottom + 10, Row("").show(10.0 ** power), "middle")]
    for number, (row, cells) in enumerate(rows.items()):
        y = TOP + LINE * number
        parts.append(text(LEFT - 12, y + 4, row.title.replace("`", ""), "end"))
        for index, column in enumerate(COLOURS):
            if middle := table.median(row, column):
                at = y + 3 * (index - 2)
                parts += [line(place(min(cells[column])), at, place(max(cells[column])), at,
                               COLOURS[column]), dot(place(middle), at, column)]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 40}" '
        f'height="{bottom + 24}" font-family="sans-serif" font-size="13" fill="#1f2328">',
        "<title>Time for the same work in wsfs and its peers; further left is faster</title>",
        '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])
