"""The proving ground's report: several vehicles side by side, in one HTML file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sandbox.analysis.page import Cell, gallery, heading, paragraph, section, table, write_page
from sandbox.analysis.proving.catalogue import FIGURES, MANOEUVRES
from sandbox.analysis.proving.limits import Limits, failures_of
from sandbox.analysis.proving.sheet import Sheet, plots_together


def write_report(path: Path, sheets: Sequence[Sheet], limits: Mapping[str, Limits]) -> None:
    """Write a table of all the figures, and then each manoeuvre's plots."""
    failures = [failures_of(it, limits) for it in sheets]
    parts = [
        paragraph(f"{sheet.name}: {text}.", bad=True)
        for sheet, failed in zip(sheets, failures, strict=True)
        for text in failed.values()
    ]
    if limits and not parts:
        parts.append(paragraph("Every figure that is checked is in its range."))
    rows: list[list[str | Cell]] = []
    for name, unit, meaning, *_ in (it for it in FIGURES.values() if _has(sheets, it.manoeuvre)):
        cells = (
            Cell(sheet.shown(name), sheet.remarks.get(name, ""), name in failed)
            for sheet, failed in zip(sheets, failures, strict=True)
        )
        allowed = [str(limits.get(name, ""))] if limits else []
        rows.append([Cell(name, meaning), unit, *cells, *allowed])
    names = (Cell(it.name, f"{it.vehicle.behaviour}, {it.rate:g} Hz") for it in sheets)
    parts.append(table(["Figure", "Unit", *names, *["Range"] * bool(limits)], rows))
    for manoeuvre in MANOEUVRES.values():
        if plots := plots_together(sheets, manoeuvre.name):
            shared = len(sheets) > 1 and manoeuvre.name == "lane_change"
            method = manoeuvre.method + f" Those drawn are for {sheets[0].name}." * shared
            parts.append(section(heading(manoeuvre.title), paragraph(method), gallery(plots)))
    write_page(path, f"Proving ground: {', '.join(it.name for it in sheets)}", parts)


def _has(sheets: Sequence[Sheet], manoeuvre: str) -> bool:
    return any(manoeuvre in it.outcomes for it in sheets)
