"""The units of a dyno sheet, and what its headings say."""

import math
import re
from typing import Literal, NamedTuple

from sandbox.documents.axes import Numbers
from sandbox.documents.units import (
    FOOT,
    HORSEPOWER,
    INCH,
    KILOGRAM_FORCE,
    METRIC_HORSEPOWER,
    POUND_FORCE,
)
from sim.parameters.paths import ParameterError, unknown_name

RPM = math.tau / 60  # In rad/s.

Quantity = Literal["speed", "torque", "power", "a road speed", "a percentage", ""]


class Unit(NamedTuple):
    """A unit of torque or of power."""

    name: str
    quantity: Quantity
    size: float  # In N m or W.
    spellings: str  # A pattern, for lower-case words with single spaces between them.
    is_rare: bool = False  # If so, it is never guessed.

    def torques(self, values: Numbers, speeds: Numbers) -> Numbers:
        """Return readings in this unit as N m, at speeds in rad/s."""
        return values * self.size / (speeds if self.quantity == "power" else 1.0)

    def times(self, factor: float) -> "Unit":
        """Return a multiple, such as 0.1 Nm."""
        return self._replace(name=f"{factor:g} {self.name}", size=factor * self.size)


def _product(force: str, length: str) -> str:
    return f"({force}) ?({length})|({length}) ?({force})"


_POUNDS, _NEWTON_METRES = "lb[sf]?|pounds?", "(n ?m|newton ?met(er|re)s?)"
UNITS = (
    Unit("Nm", "torque", 1.0, _NEWTON_METRES),
    Unit("lb-ft", "torque", POUND_FORCE * FOOT, _product(_POUNDS, "ft|f[oe]{2}t")),
    Unit("kgf-m", "torque", KILOGRAM_FORCE, _product("kgf?|kp", "m")),
    Unit("lb-in", "torque", POUND_FORCE * INCH, _product(_POUNDS, "in|inch(es)?"), is_rare=True),
    Unit("daNm", "torque", 10.0, f"(da|de[ck]a) ?{_NEWTON_METRES}|m ?da ?n", is_rare=True),
    Unit("kNm", "torque", 1000.0, f"k(ilo)? ?{_NEWTON_METRES}", is_rare=True),
    Unit(
        "PS",
        "power",
        METRIC_HORSEPOWER,
        r"ps|cv|ch(?! \d)|pk(?! power)|metric (hp|horse ?power)|hp metric",
    ),
    Unit("hp", "power", HORSEPOWER, r"(b|r?w)?hp|horse ?power"),
    Unit("kW", "power", 1000.0, r"k ?w|kilo ?watts?"),
    Unit("W", "power", 1.0, r"w|watts?"),
)
NEWTON_METRE, POUND_FOOT = UNITS[:2]

_TORQUE = r"torque|tor?q|trq|r?wtq|tq|(dreh)?moment|couple|coppia|par"
_POWER = r"power|pwr|leistung|puissance|potenza|potencia"
_TURNS = r"k?rpm|revs?|(1|r|u|tr) min|min 1|(motor)?drehzahl|engine ?speed|regime"
_TURNS_A_SECOND = r"rps|(?<!\d )hz|(revs?|r|1) s(ec)?"
_RADIANS = r"rad s(ec)?"
_ON_THE_ROAD = r"mph|km ?h|kph|km hr|m s"
_ENGINE = r"eng(ine)?|motor|crank"
_NO_UNIT = (  # Any other word beside "torque" may be one.
    rf"{_TORQUE}|{_POWER}|{_ENGINE}|(fly)?wheels?|shaft|output|brake|net|gross|max|peak|full|load|"
    r"wot|throttle|corr(ected)?|measured|sae|din|std|stock|run|curve|value|at|the|\d+"
)
_FACTOR = re.compile(
    r"(?:(?:\b|(?<=rpm)|(?<=nm)|(?<=hp)|(?<=kw))x ?|(?<![\w#.,])(?<!\d[-/])(?<!run ))"
    r"(?:(?:10 ?\^ ?|1e\+?|10(?=[²³]))(?P<power>-?[\d²³])|(?P<plain>1[,.' ]000|10+|0[.,]0*1))"
    r"(?![-/.,]?\d| ?(%|hz|ms))",
    re.I,
)


class Heading(NamedTuple):
    """What is known of a column from its heading."""

    quantity: Quantity = ""
    unit: Unit | None = None  # Of torque or power.
    doubt: str = ""  # Why what it says of its unit does not settle that.
    possible: tuple[Unit, ...] = ()  # What it may then mean, the likeliest first.
    speed_unit: tuple[str, float] = "rpm", RPM  # The name, and the size in rad/s.
    of_engine: bool = False


def unit_named(name: str) -> Unit:
    """Return the unit that a user means, which may be a multiple, as in ``0.1 Nm``."""
    multiple = re.match(r"\s*(\d*[.,]?\d+)\s*[x*]?", name)
    for unit in UNITS:
        if re.fullmatch(unit.spellings, _words(name[multiple.end() if multiple else 0 :])):
            return unit.times(float(multiple[1].replace(",", "."))) if multiple else unit
    raise ParameterError("", unknown_name(name, [it.name for it in UNITS], "unit"))


def units_in(text: str) -> list[Unit]:
    """Return the units that some text mentions. The hp of "metric hp" is not one."""
    words = _words(text)
    found = [(it, unit) for unit in UNITS for it in re.finditer(rf"\b({unit.spellings})\b", words)]
    units, end = [], 0
    for match, unit in sorted(found, key=lambda it: (it[0].start(), -it[0].end())):
        if match.start() >= end:
            units.append(unit)
            end = match.end()
    return list(dict.fromkeys(units))


def names_torque(header: list[str]) -> bool:
    """Tell whether some heading is of torque or power."""
    return any(heading_of(it).quantity in ("torque", "power") for it in header)


def heading_of(text: str) -> Heading:
    """Understand a heading such as ``Torque (lb-ft)``, ``power_kw`` or ``RPM x1000``."""
    if re.search(r"(?<!\d)(?<!\d )(%|per ?cent|\bpct\b)", text.replace("_", " "), re.I):
        doubt = "is a percentage, which needs the size of 1%, such as '3 Nm' if 100% is 300 N m"
        return Heading("a percentage", doubt=doubt)
    factor, rest = _without_factor(text)
    words = _words(rest)
    named: Quantity = "torque" if _has(words, _TORQUE) else "power" if _has(words, _POWER) else ""
    units = [it for it in units_in(rest) if named in ("", it.quantity)]
    if len(units) > 1:
        doubt = f"names both {units[0].name} and {units[1].name}"
        return Heading(units[0].quantity, doubt=doubt, possible=tuple(units))
    if units and factor == 1.0:
        return Heading(units[0].quantity, units[0])
    if units:
        larger, smaller = units[0].times(factor), units[0].times(1.0 / factor)
        doubt = f"has a factor, so its unit could be {larger.name!r} or {smaller.name!r}"
        return Heading(larger.quantity, doubt=doubt, possible=(larger, smaller))
    if named:
        return _without_unit(named, text, words, factor)
    if _has(words, _ON_THE_ROAD):
        return Heading("a road speed")
    if not _has(words, f"{_TURNS}|{_RADIANS}|rps"):
        return Heading()
    name, size = ("rev/s", math.tau) if _has(words, _TURNS_A_SECOND) else ("rpm", RPM)
    name, size = ("rad/s", 1.0) if _has(words, _RADIANS) else (name, size)
    factor *= 1000 if _has(words, "k ?rpm|rpm k|thousands?") else 1
    unit = name + f" x{factor:g}" * (factor != 1.0), size * factor
    return Heading("speed", speed_unit=unit, of_engine=_has(words, _ENGINE))


def titled_speed(title: str) -> Heading:
    """Return what a title such as ``Torque against rpm x10`` says of a bare column of speed."""
    times = r"[x\N{MULTIPLICATION SIGN}*] ?[\d,.^]+"
    match = re.search(rf"rpm\W{{0,3}}{times}|(?<!\w){times} ?rpm", title, re.I)
    return heading_of(match[0] if match else "")


def titled_torque(title: str, quantity: Quantity) -> Heading:
    """Return the doubt that a title casts on a column with no unit, of a quantity or of none."""
    title = re.sub(r"\d\s*(b?hp|whp|ps|cv|kw)\b", " ", title, flags=re.I)  # A figure of the car's.
    units = [it for it in units_in(title) if quantity in ("", it.quantity)]
    words = _words(title)
    if others := tuple(it for it in units if it is not NEWTON_METRE):
        mention = others[0].name
    elif strange := re.search(r"\bin (%|percent|lbs?\b|oz)|\(%\)|n.?m\W{0,3}x ?10+", title, re.I):
        mention = repr(strange[0])
    elif not (quantity or units or _has(words, _TORQUE)) and _has(words, _POWER):
        mention, others = "power", tuple(it for it in UNITS if it.quantity == "power")
    else:
        return Heading()
    return Heading(doubt=f"has no unit, and the text above it mentions {mention}", possible=others)


def _without_unit(quantity: Quantity, text: str, words: str, factor: float) -> Heading:
    bracketed = re.search(r"[\[(]([^\])]+)", text)
    strange = " ".join(it for it in words.split() if not re.fullmatch(_NO_UNIT, it))
    if bracketed or strange:
        doubt = f"has the unknown unit {(bracketed[1] if bracketed else strange)[:40]!r}"
        in_pounds = quantity == "torque" and _has(words, _POUNDS)
        return Heading(quantity, doubt=doubt, possible=(POUND_FOOT,) * in_pounds)
    return Heading(quantity, doubt="has a factor, and no unit" * (factor != 1.0))


def _without_factor(text: str) -> tuple[float, str]:
    """Return the power of ten in a heading, and the heading with 1 in its place."""
    text = text[:1000].replace("_", " ")
    if not (match := _FACTOR.search(text)):
        return 1.0, text
    if power := match["power"]:
        factor = 10.0 ** int(power.replace("²", "2").replace("³", "3"))
    else:
        factor = float(re.sub(r"^1\D", "1", match["plain"]).replace(",", "."))
    return factor, f"{text[: match.start()]} 1 {text[match.end() :]}"


def _words(text: str) -> str:
    apart = re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", text[:1000])  # As in EngineTorqueNm.
    # "w/" is not watts, and the "in" of "in lbs" is not inches.
    apart = re.sub(r"(?<![a-z])(w ?/|in[\s_]+(?=lb|pound))", " ", apart.lower())
    return " ".join(re.findall(r"[^\W\d_]+|\d+", apart))


def _has(words: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", words))
