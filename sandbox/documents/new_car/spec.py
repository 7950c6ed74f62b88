"""``Spec``: the few figures that a brochure gives of a car."""

import re
from typing import Annotated, Literal, NamedTuple

from sandbox.documents.toml_files import Colour, Name
from sim import ParameterError
from sim.parameters.declare import Params, about, quantity

_TIRE = re.compile(r"(?:P|LT)? ?(\d{3}) ?/ ?(\d{2})[ /-]*Z?[RBD]? ?(\d{2}(?:\.\d)?)(?!\d).*", re.I)
_TIRE_RANGES = ("width", 115, 355, "mm"), ("profile", 25, 85, "%"), ("rim", 10, 24, "inches")
_LEAST_DIAMETERS = 2.6, 1.6  # In the wheelbase, and in the track.
_LEAST_TRACKS = 1.25  # In the wheelbase.
_POWER_PER_TONNE = 15.0, 800.0  # kW


class TireSize(NamedTuple):
    """In metres."""

    width: float
    sidewall: float
    radius: float


def tire_size(code: str) -> TireSize:
    """Read a tire's marking, such as 205/55R16. A load and speed index may follow."""
    if not (match := _TIRE.fullmatch(code.strip())):
        raise ParameterError("tire", f"write it as on the tire, such as 205/55R16, not {code!r}")
    width, profile, rim = parts = [float(it) for it in match.groups()]
    for value, (name, low, high, unit) in zip(parts, _TIRE_RANGES, strict=True):
        if not low <= value <= high:
            raise ParameterError("tire", f"a {name} of {value:g} is outside {low} to {high} {unit}")
    sidewall = width * profile * 1e-5
    return TireSize(width * 1e-3, sidewall, rim * 0.0127 + sidewall)


class Spec(Params, frozen=True, kw_only=True):
    """A car of four wheels. The defaults are those of a family saloon."""

    mass: Annotated[float, quantity("kg", "With its driver.", 400, 4500)] = 1400.0
    front_weight: Annotated[float, quantity("%", "The front axle's share.", 35, 68)] = 55.0
    wheelbase: Annotated[float, quantity("m", "From axle to axle.", 1.8, 4.2)] = 2.7
    track: Annotated[float, quantity("m", "Between the middles of an axle's tires.", 1.1, 2)] = 1.55
    tire: Annotated[str, about("", "As on its side: 205/55R16.", most=40)] = "205/55R16"
    power: Annotated[float, quantity("kW", "The engine's most.", 15, 1200, (20, 600))] = 110.0
    drive: Annotated[Literal["front", "rear", "all"], about("", "The driven wheels.")] = "front"
    sport: Annotated[float, quantity("", "From 0 for comfort to 1 for sport.", 0, 1)] = 0.5
    body: Annotated[
        Literal["auto", "hatchback", "saloon", "coupe", "offroader"],
        about("", "Its shape, and so its height. Auto goes by the other figures."),
    ] = "auto"
    name: Annotated[Name, about("", "What the window calls it.")] = "New car"
    colour: Annotated[Colour, about("", "Its paint, as #rrggbb.")] = "#2f9e77"

    def between(self, comfort: float, sport: float) -> float:
        """Return the value for this car, of one that goes from comfort to sport."""
        return comfort + (sport - comfort) * self.sport


def require_proportion(spec: Spec) -> None:
    """Refuse figures that are each in range, but together make no car."""
    diameter = 2.0 * tire_size(spec.tire).radius
    for name, least in zip(("wheelbase", "track"), _LEAST_DIAMETERS, strict=True):
        if getattr(spec, name) < least * diameter:
            reason = f"tires of {spec.tire} need at least {least * diameter + 0.005:.2f} m"
            raise ParameterError(name, reason)
    if spec.wheelbase < (shortest := _LEAST_TRACKS * spec.track):
        reason = f"a track of {spec.track:g} m needs at least {shortest + 0.005:.2f} m"
        raise ParameterError("wheelbase", reason)
    low, high = (it * spec.mass / 1000 for it in _POWER_PER_TONNE)
    if not low <= spec.power <= high:
        reason = f"{spec.power:g} is outside {low:g} to {high:g} kW, for {spec.mass:g} kg"
        raise ParameterError("power", reason)
