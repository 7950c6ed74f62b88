"""The steps of ``jounce measure``."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from sandbox.analysis.proving.catalogue import FIGURES, MANOEUVRES, manoeuvres_for
from sandbox.analysis.proving.limits import Limits, failures_of
from sandbox.analysis.proving.measuring import run_manoeuvre
from sandbox.analysis.proving.outcome import Outcome
from sandbox.analysis.proving.sheet import Sheet, distinct
from sandbox.cli.prepare import compile_engine, paired, tell, vehicle_to_measure, with_progress
from sandbox.documents.files import blaming
from sandbox.errors import InputError

JSON_VERSION = 1


def chosen_manoeuvres(
    only: list[str] | None, watch: str | None, limits: Mapping[str, Limits]
) -> list[str]:
    """Return all, or else those that are asked for and those that a check needs."""
    with blaming("--only"):
        chosen = manoeuvres_for(name for it in only or () for name in it.split(","))
    with blaming("--watch"):
        chosen += manoeuvres_for([] if watch is None else [watch])
    return manoeuvres_for([*chosen, *limits]) if chosen else list(MANOEUVRES)


def blank_sheets(names: Sequence[str], overrides: Sequence[str]) -> list[Sheet]:
    """Read the vehicles, and give each a name of its own."""
    groups = paired(names)
    vehicles = [vehicle_to_measure(it, overrides)[0] for it in groups]
    titles = [it.name for it in vehicles]
    labels = [
        title if title and titles.count(title) == 1 else Path(files[0]).stem
        for title, files in zip(titles, groups, strict=True)
    ]
    return [Sheet(*it, {}) for it in zip(distinct(labels), vehicles, strict=True)]


def watched_manoeuvre(name: str | None, sheets: Sequence[Sheet]) -> str:
    """Return the manoeuvre that ``--watch`` names, if any."""
    if name and len(sheets) > 1:
        raise InputError("--watch: give one vehicle; for several, use --record DIR")
    return manoeuvres_for([name])[0] if name else ""


def recording_paths(
    folder: Path | None, sheets: Sequence[Sheet], manoeuvres: Sequence[str]
) -> dict[Path, tuple[Sheet, str]]:
    """Name each recording after its manoeuvre and, if there are several, its vehicle."""
    if not folder:
        return {}
    if folder.suffix.lower() == ".mcap" or (folder.exists() and not folder.is_dir()):
        raise InputError(f"--record: {folder} is not a folder, and each manoeuvre gets a file")
    stems = distinct([re.sub(r"\W+", "_", it.name.lower())[:40] for it in sheets])
    return {
        folder / f"{f'{stem}-' * (len(sheets) > 1)}{it}.mcap".replace(" ", "-"): (sheet, it)
        for stem, sheet in zip(stems, sheets, strict=True)
        for it in manoeuvres
    }


def fill_in(sheets: Sequence[Sheet], manoeuvres: Sequence[str]) -> None:
    """Run each manoeuvre on each vehicle."""
    compile_engine()
    jobs = [(sheet, name) for sheet in sheets for name in manoeuvres]
    for sheet, name in with_progress(jobs, "Measuring", transient=True):
        with blaming(sheet.name):
            sheet.outcomes[name] = run_manoeuvre(sheet.vehicle, name)


def table_of(sheets: Sequence[Sheet]) -> str:
    """Return a column of figures for each vehicle, and then the remarks."""
    rows = [("", "", *(it.name for it in sheets))]
    rows += [
        (name, FIGURES[name].unit, *(it.shown(name) for it in sheets)) for name in sheets[0].figures
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            (str.ljust if i < 2 else str.rjust)(cell, widths[i]) for i, cell in enumerate(row)
        )
        for row in rows
    ]
    remarks = [line for it in sheets for line in _remarks_on(it)]
    return "\n".join([*lines, *[""] * bool(remarks), *remarks])


def _remarks_on(sheet: Sheet) -> list[str]:
    """Return a line for each remark, with all the figures that share it."""
    figures = defaultdict(list)
    for name in (it for it in sheet.figures if it in sheet.remarks):
        figures[sheet.remarks[name]].append(name)
    return [f"{sheet.name}, {', '.join(names)}: {text}" for text, names in figures.items()]


def json_of(sheets: Sequence[Sheet], limits: Mapping[str, Limits]) -> str:
    """Return the same for a program, with what has failed a check."""
    vehicles = [
        {
            "name": it.name,
            "rate": it.rate,
            "figures": it.figures,
            "remarks": it.remarks,
            "failures": failures_of(it, limits),
        }
        for it in sheets
    ]
    units = {name: FIGURES[name].unit for name in sheets[0].figures}
    return json.dumps({"version": JSON_VERSION, "vehicles": vehicles, "units": units})


def write_recordings(recordings: Mapping[Path, tuple[Sheet, str]]) -> None:
    """Write each in its place, and make the folder if need be."""
    for path in with_progress(list(recordings), "Recording", transient=True) if recordings else ():
        sheet, manoeuvre = recordings[path]
        with blaming(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        sheet.outcomes[manoeuvre].trial.record(path)


def passes(sheets: Sequence[Sheet], limits: Mapping[str, Limits]) -> bool:
    """Tell the user of each figure that is out of its range, and return whether none is."""
    failures = [f"{it.name}: {text}" for it in sheets for text in failures_of(it, limits).values()]
    if limits:
        count = len(limits) * len(sheets)
        tell("\n".join([*failures, f"Checks passed: {count - len(failures)} of {count}"]))
    return not failures


def watch(outcome: Outcome) -> None:
    """Play a manoeuvre in the window."""
    from sandbox.cli.screens import open_window

    source = outcome.trial.replay()
    if not open_window(None, lambda _: source):
        raise InputError("--watch: there is no display; --record DIR writes what it would play")
