"""The units of a dyno sheet, and what its headings say."""

import math
import re
from typing import Literal, NamedTuple

from sandbox.documents.axes import Numbers
from sim.parameters.paths import ParameterError, unknown_name

RPM = math.tau / 60  # In rad/s.
POUND_FORCE, KILOGRAM_FORCE, FOOT = 4.4482216152605, 9.80665, 0.3048

Quantity = Literal["speed", "torque", "power", ""]


class Unit(NamedTuple):
    """A unit of torque or of power."""

    name: str
    quantity: Quantity
    size: float  # In N m or W.
    spellings: str  # A pattern, for lower-case words with single spaces between them.

    def torques(self, values: Numbers, speeds: Numbers) -> Numbers:
        """Return readings in this unit as N m, at speeds in rad/s."""
        return values * self.size / (speeds if self.quantity == "power" else 1.0)


UNITS = (
    Unit("Nm", "torque", 1.0, r"n ?m|newton ?met(er|re)s?"),
    Unit(
        "lb-ft",
        "torque",
        POUND_FORCE * FOOT,
        r"(lb[sf]?|pounds?) ?(ft|f[oe]{2}t)|(ft|f[oe]{2}t) ?(lb[sf]?|pounds?)",
    ),
    Unit("kgf-m", "torque", KILOGRAM_FORCE, r"(kgf?|kp) ?m|m ?(kgf?|kp)"),
    Unit("PS", "power", 75 * KILOGRAM_FORCE, r"ps|cv|ch|pk|metric (hp|horse ?power)|hp metric"),
    Unit("hp", "power", 550 * POUND_FORCE * FOOT, r"(b|r?w)?hp|horse ?power"),
    Unit("kW", "power", 1000.0, r"kw|kilowatts?"),
    Unit("W", "power", 1.0, r"w|watts?"),
)
NEWTON_METRE = UNITS[0]

_TORQUE = r"torque|tor?q|trq|r?wtq|tq|(dreh)?moment|couple|coppia|par"
_POWER = r"power|pwr|leistung|puissance|potenza|potencia"
_TURNS = r"k?rpm|revs?|(1|r|u|tr) min|min 1|(motor)?drehzahl|engine ?speed|regime"
_RADIANS = r"rad s(ec)?"
_ON_THE_ROAD = r"mph|km ?h|kph|m s"


class Heading(NamedTuple):
    """What is known of a column from its heading."""

    quantity: Quantity = ""
    unit: Unit | None = None  # Of torque or power.
    strange_unit: str = ""  # One that it gives, and that is none of ``UNITS``.
    speed_size: float = RPM  # In rad/s.
    of_engine: bool = False


def unit_named(name: str) -> Unit:
    """Return the unit that a user means."""
    for unit in UNITS:
        if re.fullmatch(unit.spellings, _words(name)):
            return unit
    raise ParameterError("", unknown_name(name, [it.name for it in UNITS], "unit"))


def units_in(text: str) -> list[Unit]:
    """Return the units that some text mentions."""
    return [it for it in UNITS if _has(_words(text), it.spellings)]


def heading_of(text: str) -> Heading:
    """Understand a heading such as ``Torque (lb-ft)``, ``power_kw`` or ``RPM x1000``."""
    words = _words(text)
    named: Quantity = "torque" if _has(words, _TORQUE) else "power" if _has(words, _POWER) else ""
    units = [it for it in units_in(text) if named in ("", it.quantity)]
    if units:
        return Heading(units[0].quantity, units[0])
    if named:
        bracketed = re.search(r"[\[(]([^\])]+)", text)
        return Heading(named, strange_unit=bracketed[1] if bracketed else "")
    if not _has(words, f"{_TURNS}|{_RADIANS}") or _has(words, _ON_THE_ROAD):
        return Heading()
    factor = re.search(r"\b(1000?)\b", words)
    size = 1.0 if _has(words, _RADIANS) else RPM
    size *= int(factor[1]) if factor else 1000 if _has(words, "krpm") else 1
    return Heading("speed", speed_size=size, of_engine=_has(words, "eng(ine)?|motor|crank"))


def _words(text: str) -> str:
    apart = re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", text[:1000])  # As in EngineTorqueNm.
    return " ".join(re.findall(r"[^\W\d_]+|\d+", apart.lower()))


def _has(words: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", words))
