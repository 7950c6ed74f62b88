"""The friction that a material's name suggests, and the friction that the user gives it."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sandbox.errors import InputError
from sim import Material
from sim.jit.layout import MAX_WORD
from sim.parameters.paths import unknown_name

_MOST_LISTED = 24


class Surface(NamedTuple):
    """A kind of ground."""

    friction: float  # For a tire.
    colour: str
    words: str  # That name it.


# Of two that a name suggests, as "wet_asphalt" does, the first prevails.
SURFACES = {
    "ice": Surface(0.15, "#cfe6f2", "ice icy"),
    "snow": Surface(0.3, "#f2f4f7", "snow snowy"),
    "mud": Surface(0.4, "#6b5440", "mud muddy"),
    "sand": Surface(0.5, "#cdb984", "sand sandy"),
    "grass": Surface(0.55, "#688a52", "grass grassy lawn turf"),
    "gravel": Surface(0.6, "#9c958a", "gravel"),
    "dirt": Surface(0.65, "#8a6f52", "dirt soil"),
    "wet": Surface(0.7, "#434b55", "wet puddle"),
    "kerb": Surface(0.9, "#c8392e", "kerb curb"),
    "asphalt": Surface(1.0, "#53565c", "asphalt tarmac road"),
}
UNKNOWN = Surface(1.0, "#7f878f", "")


def surface_named(name: str) -> str:
    """Return which of ``SURFACES`` a whole word of a name stands for, or "" if none does."""
    words = {it.lower() for it in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    words |= {it.removesuffix("s") for it in words}
    return next((key for key, it in SURFACES.items() if words & {*it.words.split()}), "")


def materials_for(
    names: Collection[str], frictions: Mapping[str, float], report: list[str]
) -> dict[str, Material]:
    """Return the material of each name. A friction is given by that name, or by its surface's."""
    surfaces = {name: surface_named(name) for name in names}
    known = dict.fromkeys(it.lower() for it in (*names, *surfaces.values()) if it)
    given = {name.lower(): it for name, it in frictions.items()}
    for name in (it for it in given if it not in known):
        raise InputError(f"--friction: {unknown_name(name, known, 'material')}")
    materials, lines = {}, []
    for name, surface in surfaces.items():
        own = given.get(name.lower(), given.get(surface))
        friction = SURFACES.get(surface, UNKNOWN).friction if own is None else own
        materials[name] = Material(
            0.5 * friction,  # In step with the defaults, which are 0.5 and for a tire 1.
            0.5 * friction,
            tire_friction=friction,
            surface=surface or re.sub(r"[^a-z0-9_ -]", "_", name.lower())[:MAX_WORD],
        )
        why = "given" if own is not None else f"as {surface}" if surface else "the default"
        lines.append(f"Friction of {name}: {friction:g} ({why})")
    report += lines[:_MOST_LISTED]
    if unlisted := len(lines[_MOST_LISTED:]):
        report.append(f"And {unlisted:,} more materials")
    return materials
