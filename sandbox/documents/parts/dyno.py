"""Reads an engine's curve from a dyno sheet or an Assetto Corsa ``.lut``."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.inputs_csv import names_time
from sandbox.documents.parts.headings import (
    NEWTON_METRE,
    RPM,
    UNITS,
    Heading,
    Unit,
    heading_of,
    names_torque,
    titled_speed,
    titled_torque,
)
from sandbox.documents.tables import Table, peek_table, read_table
from sandbox.errors import InputError

MAX_CURVE_BYTES, MAX_CURVE_ROWS, MAX_CURVE_COLUMNS = 8 * 2**20, 100_000, 200
_SUFFIXES = ".csv", ".tsv", ".txt", ".lut"
_TOP_RPM = 100.0, 200_000.0
_MOST_TORQUE = 1e7  # N m; a ship's.
_AGREEMENT = 0.006  # Half of what tells hp from PS.
_COLUMN, _UNIT, _SPEED = "--torque-column N", "--torque-unit UNIT", "--rpm-column N"
_USUAL_UNITS = tuple(it for it in UNITS if not it.is_rare)
_SUMMARY = re.compile(
    r"\W*(m(ax|in)(imum)?|peak|avg|ave(rage)?|mean|median|mittel(wert)?|totals?|sum|st\.?d\w*)\b",
    re.I,
)
_RULE = re.compile(r"[\W_]+")  # Such as a row of dashes.


class Choice(NamedTuple):
    """How to read a sheet. Columns count from 0, and None is whatever the sheet shows."""

    speed: int | None = None
    torque: int | None = None
    unit: Unit | None = None


class AmbiguousError(InputError):
    """A sheet can be read in several ways, of which ``guess`` is the likeliest."""

    def __init__(self, path: Path, reason: str, options: list[str], guess: Choice) -> None:
        units = f" ({', '.join(it.name for it in UNITS)})" * (_UNIT in options)
        super().__init__(f"{path}: {reason}. Settle it with {' and '.join(options)}{units}")
        self.reason, self.guess = reason, guess


class Curve(NamedTuple):
    """Torque in N m against speed in rad/s, row by row."""

    path: Path
    speeds: Numbers
    torques: Numbers
    choice: Choice  # With nothing left open.
    notes: list[str]  # How it was read.


def is_curve(path: Path) -> bool:
    """Tell whether a file could be an engine's curve, as most tables of numbers could."""
    if path.suffix.lower() not in _SUFFIXES:
        return False
    if not (table := peek_table(path)):
        return path.suffix.lower() == ".lut" or bool(peek_table(path, names_torque))
    return names_torque(table.header) or not names_time(table.header)


def _without_summaries(table: Table) -> tuple[Table, list[int]]:
    """Return a table less its rules and its rows such as MAX, and the lines of the latter."""
    lines, summaries, is_announced = list(table.lines), [], False
    for place, line in enumerate(lines[table.start :], table.start):
        if _RULE.fullmatch(line):
            lines[place] = ""
        elif (is_announced or _SUMMARY.match(line)) and table.holds_row(line):
            is_announced = not re.search(r"\d", line)  # The figures are under their label.
            lines[place] = ""
            summaries.append(place + 1)
    return table._replace(lines=lines), summaries


def _from_rest(speeds: Numbers, torques: Numbers) -> tuple[Numbers, Numbers]:
    """Return the part of a curve from 0 rpm up, beginning with its torque there."""
    order = np.argsort(speeds, kind="stable")
    at_rest, ahead = np.interp(0.0, speeds[order], torques[order]), speeds > 0.0
    return np.r_[0.0, speeds[ahead]], np.r_[at_rest, torques[ahead]]


class Sheet:
    """A file's columns, and what their headings say."""

    def __init__(self, path: Path) -> None:
        lacking = "there is no table of rpm and torque in it"
        table = read_table(path, None, lacking, MAX_CURVE_BYTES, MAX_CURVE_ROWS)
        if table.width > MAX_CURVE_COLUMNS:
            raise InputError(f"{path}: it has more than the limit of {MAX_CURVE_COLUMNS} columns")
        self.path, self._above = path, " ".join(table.lines[: table.start])
        self._table, self._summaries = _without_summaries(table)
        self._headings = [heading_of(it) for it in table.header] or [Heading()] * table.width
        self._columns: dict[int, Numbers] = {}
        self.titles = [
            f"column {place + 1}" + (f", {name[:40]!r}" if name else "")
            for place, name in enumerate(table.header or [""] * table.width)
        ]

    def curve(self, choice: Choice) -> Curve:
        """Return the curve, or raise ``AmbiguousError`` for what the choice leaves open."""
        for place in (choice.speed, choice.torque):
            if place is not None and not 0 <= place < len(self.titles):
                there = f"its columns are 1 to {len(self.titles)}"
                raise InputError(f"{self.path}: there is no column {place + 1}; {there}")
        speed = self._speed_column(choice) if choice.speed is None else choice.speed
        if (quantity := self._headings[speed].quantity) in ("a road speed", "a percentage"):
            raise InputError(
                f"{self.path}: {self.titles[speed]}, is {quantity}, which does not tell the "
                "engine's speed; export the run against rpm, or add a column of rpm"
            )
        torque = self._torque_column(speed, choice.unit) if choice.torque is None else choice.torque
        if speed == torque:
            raise InputError(f"{self.path}: {self.titles[speed]} cannot be both speed and torque")
        unit, why = (choice.unit, "") if choice.unit else self._unit(speed, torque)
        speeds, torques = self._readings(speed, torque, unit)
        unit_name = "N m" if unit is NEWTON_METRE else unit.name
        notes = [
            f"Read {self.titles[speed]} as {self._speed_unit(speed)[0]}, and {self.titles[torque]} "
            f"as {unit.quantity} in {unit_name}{why}."
        ]
        if lines := self._summaries:
            notes.append(f"Rows of summary left out: {len(lines)}, from line {lines[0]}.")
        whole = ~np.isnan(speeds + torques)
        if not whole.all():
            notes.append(f"Rows with a gap, or with power at no speed, left out: {(~whole).sum()}.")
        speeds, torques = speeds[whole], torques[whole]
        is_lut = self._table.separator == "|" or self.path.suffix.lower() == ".lut"
        if is_lut and (backwards := (speeds < 0.0).sum()):
            notes.append(f"Rows below 0 rpm left out: {backwards}.")
            speeds, torques = _from_rest(speeds, torques)
        curve = Curve(self.path, speeds, torques, Choice(speed, torque, unit), notes)
        self._check(curve, speed, torque)
        return curve

    def units_for(self, place: int) -> tuple[Unit, ...]:
        """Return the units to offer for a column, with any multiples that its heading suggests."""
        return *UNITS, *self._headings[place].possible

    def _speed_unit(self, place: int) -> tuple[str, float]:
        return (
            self._headings[place] if self._table.header else titled_speed(self._above)
        ).speed_unit

    def _column(self, place: int) -> Numbers:
        if place not in self._columns:
            self._columns[place] = self._table.numbers([place], gaps=True)[0][:, 0]
        return self._columns[place]

    def _readings(self, speed: int, place: int, unit: Unit) -> tuple[Numbers, Numbers]:
        speeds = self._column(speed) * self._speed_unit(speed)[1]
        with np.errstate(over="ignore"):
            return speeds, unit.torques(self._column(place), np.where(speeds, speeds, np.nan))

    def _holding(self, quantity: str, *taken: int | None) -> list[int]:
        places = (i for i, it in enumerate(self._headings) if it.quantity == quantity)
        return [it for it in places if it not in taken]

    def _list(self, places: list[int]) -> str:
        return "; ".join(self.titles[it] for it in places[:6]) + "; ..." * (len(places) > 6)

    def _speed_column(self, choice: Choice) -> int:
        places = self._holding("speed")
        places = [it for it in places if self._headings[it].of_engine] or places
        if len(places) == 1:
            return places[0]
        unnamed, on_road = self._holding("", choice.torque), self._holding("a road speed")
        first = (places or unnamed or on_road or [0])[0]
        if on_road and not (places or unnamed):
            return first  # To be refused, since no choice of column would help.
        if places:
            reason = f"several columns could be the engine's speed: {self._list(places)}"
        elif self._table.header:
            reason = f"no heading says rpm: {self._list([*range(len(self.titles))])}"
            reason += ". A road speed will not do" * bool(on_road)
        elif choice.torque is not None or not self._looks_swapped():
            return first
        else:
            first, reason = 1, "it has no header, and its second column looks more like the rpm"
        raise AmbiguousError(self.path, reason, [_SPEED], choice._replace(speed=first))

    def _looks_swapped(self) -> bool:
        first, second = (self._column(it) for it in (0, 1))
        rises = [bool((np.diff(it) >= 0).all()) for it in (first, second)]
        return rises == [False, True] and bool(second[-1] > np.nanmax(first, initial=0.0))

    def _torque_column(self, speed: int, unit: Unit | None) -> int:
        kinds = (unit.quantity,) if unit else ("torque", "power")
        named = next(filter(None, (self._holding(it, speed) for it in kinds)), [])
        others = [it for it in range(len(self.titles)) if it != speed]
        places = [it for it in named if unit and self._headings[it].unit is unit] or named or others
        if all(self._repeats(speed, places[0], it) for it in places[1:]):
            return places[0]
        if named:
            reason = f"several columns give {self._headings[named[0]].quantity}"
            guess = Choice(speed, places[0], unit or self._headings[places[0]].unit)
            raise AmbiguousError(self.path, f"{reason}: {self._list(places)}", [_COLUMN], guess)
        lacks = "no heading says" if self._table.header else "it has no header to say"
        reason = f"{lacks} which of its {len(self.titles)} columns is torque or power"
        for place in others[:4]:
            if len(found := {it for it, _ in self._proofs(speed, place, "torque")}) == 1:
                guess = Choice(speed, place, proven := found.pop())
                reason += f"; the numbers suggest torque in {proven.name} in {self.titles[place]}"
                break
        else:
            guess = Choice(speed, places[0], unit)
        raise AmbiguousError(self.path, reason, [_COLUMN, _UNIT], guess)

    def _repeats(self, speed: int, first: int, second: int) -> bool:
        """Tell whether two columns are one curve in two units."""
        one, other = (self._headings[it].unit for it in (first, second))
        if not (one and other) or one is other:
            return False
        return self._agree(speed, (first, one), (second, other))

    def _agree(self, speed: int, *columns: tuple[int, Unit]) -> bool:
        with contextlib.suppress(InputError), np.errstate(all="ignore"):  # It may hold words.
            first, second = (self._readings(speed, *it)[1] for it in columns)
            ratios = (ratios := first / second)[np.isfinite(ratios)]
            close = np.abs(ratios - 1.0) < 5 * _AGREEMENT
            if len(ratios) > 2 and close.mean() > 0.8:
                return bool(abs(np.median(ratios) - 1.0) < _AGREEMENT)
        return False

    def _proofs(self, speed: int, place: int, quantity: str) -> Iterator[tuple[Unit, int]]:
        """Yield each unit in which a column agrees with another, as power is torque times speed."""
        others = [*self._holding("power" if quantity == "torque" else "torque"), *self._holding("")]
        ours = [
            it for it in (*_USUAL_UNITS, *self._headings[place].possible) if it.quantity == quantity
        ]
        for other in [it for it in others if it not in (speed, place)][:4]:
            said = self._headings[other].unit
            for theirs in (
                [said] if said else [it for it in _USUAL_UNITS if it.quantity != quantity]
            ):
                for unit in ours:
                    if self._agree(speed, (place, unit), (other, theirs)):
                        yield unit, other

    def _unit(self, speed: int, place: int) -> tuple[Unit, str]:
        """Return a column's unit and, unless its heading gives that, the reason for it."""
        heading, table, title = self._headings[place], self._table, self.titles[place]
        if heading.unit:
            return heading.unit, ""
        if table.separator == "|" and not heading.quantity:
            return NEWTON_METRE, ", as in any .lut"
        quantity = heading.quantity if heading.quantity == "power" else "torque"
        if len(proofs := dict(self._proofs(speed, place, quantity))) == 1:
            unit, other = proofs.popitem()
            return unit, f", the one unit in which it agrees with {self.titles[other]}"
        said = heading if heading.doubt else titled_torque(self._above, heading.quantity)
        bare = not table.header or (len(self.titles) == 2 and heading.quantity == "torque")
        if bare and not said.doubt:
            return NEWTON_METRE, ". The file gives no unit, so that is assumed"
        reason = f"{title} {said.doubt or 'does not give its unit'}"
        likeliest = (said.possible or [it for it in UNITS if it.quantity == quantity])[0]
        raise AmbiguousError(self.path, reason, [_UNIT], Choice(speed, place, likeliest))

    def _check(self, curve: Curve, speed: int, torque: int) -> None:
        if len(np.unique(curve.speeds)) < 2:
            raise InputError(f"{self.path}: a curve needs at least two rows, at different speeds")
        least, top = float(curve.speeds.min()) / RPM, float(curve.speeds.max()) / RPM
        peak = curve.torques.max()
        place, problem = speed, ""
        if least < 0.0:
            problem = f"{least:g} is outside 0 to {_TOP_RPM[1]:,.0f} rpm"
        elif not _TOP_RPM[0] <= top <= _TOP_RPM[1]:
            problem = f"its highest, {top:g}, is outside {_TOP_RPM[0]:g} to {_TOP_RPM[1]:,.0f} rpm"
            if (name := self._speed_unit(speed)[0]) != "rpm":
                problem += f", when it is read as {name}"
            elif top < _TOP_RPM[0]:
                problem += "; if it is in thousands, head it RPM x1000"
        elif not 1e-3 <= peak <= _MOST_TORQUE:
            place, problem = torque, f"its peak, {peak:g}, is outside 0.001 to {_MOST_TORQUE:g} N m"
        if problem:
            raise InputError(f"{self.path}: {self.titles[place]}: {problem}")
