"""The parts of a report, which is one HTML file. Whatever is passed as text stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from sandbox.analysis.plots import Plot
from sandbox.analysis.svg import WIDTH, svg_of
from sandbox.documents.files import replacing

_STYLE = f"""
body {{ font: 15px/1.45 system-ui, sans-serif; color: #1d2229; background: #fff;
  max-width: {2 * WIDTH + 50}px; margin: 2em auto; padding: 0 1em }}
h2 {{ margin-top: 1.8em; border-bottom: 1px solid #d5d9df }}
.table {{ overflow-x: auto }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: .3em .8em; border-bottom: 1px solid #e6e8ec; text-align: right;
  vertical-align: top; white-space: nowrap }}
tr > :first-child {{ text-align: left; padding-left: 0 }}
small {{ display: block; color: #68707c; font-weight: normal; white-space: normal }}
td:first-child small {{ min-width: 16em }}
section {{ display: inline-block; vertical-align: top; max-width: 100% }}
section p {{ max-width: {WIDTH}px }}
.bad {{ color: #b3261e; font-weight: 600 }}
.plots svg {{ width: {WIDTH}px; max-width: 100%; margin: 1em 1em 0 0; vertical-align: top }}
"""


class Cell(NamedTuple):
    """A cell of a table, with small print under it."""

    text: str
    note: str = ""
    bad: bool = False


def heading(text: str) -> str:
    """Return the heading of a section."""
    return f"<h2>{escape(text)}</h2>"


def section(*parts: str) -> str:
    """Return some parts as a block, which stands beside the next if both are narrow."""
    return f"<section>{''.join(parts)}</section>"


def paragraph(text: str, bad: bool = False) -> str:
    """Return a paragraph."""
    return _element("p", Cell(text, bad=bad))


def table(headings: Sequence[str | Cell], rows: Iterable[Sequence[str | Cell]]) -> str:
    """Return a table, whose first column is set to the left and the others to the right."""
    lines = [_row("th", headings), *(_row("td", it) for it in rows)]
    return f'<div class="table"><table>{"".join(lines)}</table></div>'


def gallery(plots: Iterable[Plot]) -> str:
    """Return some plots, side by side as far as they fit."""
    return f'<div class="plots">{"".join(map(svg_of, plots))}</div>'


def write_page(path: Path, title: str, parts: Iterable[str]) -> None:
    """Write a page of what the functions above have returned."""
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>",
        *parts,
        "</html>\n",
    ]
    with replacing(path) as partial:
        partial.write_text("\n".join(lines), encoding="utf-8", errors="replace")


def _row(tag: str, cells: Sequence[str | Cell]) -> str:
    elements = (_element(tag, Cell(it) if isinstance(it, str) else it) for it in cells)
    return f"<tr>{''.join(elements)}</tr>\n"


def _element(tag: str, cell: Cell) -> str:
    note = f"<small>{escape(cell.note)}</small>" if cell.note else ""
    style = ' class="bad"' if cell.bad else ""
    return f"<{tag}{style}>{escape(cell.text)}{note}</{tag}>"
