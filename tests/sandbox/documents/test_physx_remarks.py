"""No parameter is lost in silence: each reaches PhysX's files, or the export's report."""

from functools import cache, reduce
from typing import Literal, get_args, get_origin

import msgspec
import pytest

from sandbox import export_physx, import_physx
from sandbox.documents.overrides import vehicle_overridden
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of
from sim.parameters.validation import changed
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.sequence import STANDARD_SEQUENCE
from tests.places import HATCHBACK

TURNED, PAIR, SHARES = (0, 0.6, 0, 0.8), (3, 2), (0.1, 0.2, 0.3, 0.4)
# By how a path ends, where it cannot be made from the present value.
OTHER_VALUES = {
    "axles": [[0, 1], [2]],
    "chassis.forward": (0, 0, -1),
    "chassis.up": (0, -1, 0),
    "direction": (0, -0.8, 0.6),
    "_rotation": TURNED,
    "0.wheels": PAIR,
    "front_wheels": (1, 0),
    "rear_wheels": PAIR,
    "tracks": [[0], [1]],
    ".wheels": SHARES,
    "_ratios": SHARES,
    "nonlinear": [[0, 0, 0], [1, 0, 0.5]],
    "components": {"aerodynamics": {}},
    "sequence": STANDARD_SEQUENCE[:-1],
}
# By how a path begins: the settings without which it cannot change, or does nothing here either.
NEEDS = {
    "chassis.up": ("wheels.*.suspension.direction=[0,-0.8,0.6]",),
    "slow_speed": ("slow_substeps=5",),
    "direct_drive": ("drive=direct",),
    "clutch.creep": ("behaviour=corrected",),
    "suspension_model.steepest_road": ("behaviour=corrected",),
    "suspension_model.push_back": ("suspension_model.surfaces=all",),
    "wheel_shapes.material": ("wheel_shapes.enabled=true",),
    "wheels.0.suspension.rest_distance": ("suspension_model.force=legacy",),
    **dict.fromkeys(
        (f"differential.{it}.split" for it in ("front", "rear", "centre")),
        ("differential.type=legacy_four_wheel",),
    ),
}
FITTED = (
    "anti_roll_bars=[{wheels=[0,1], stiffness=9000}]",
    "friction=0.9",
    "differential.torque_ratios=[0.25,0.25,0.25,0.25]",
    *(f"differential.{it}={{bias=2, target=1.5}}" for it in ("front", "rear", "centre")),
)


@cache
def car_with(*sets):
    return reduce(vehicle_overridden, sets, import_physx(*HATCHBACK, overrides=FITTED)).params


def leaves(value, annotation=None, path=""):
    """Yield each parameter. The first of a list of tables stands for them all."""
    if isinstance(value, msgspec.Struct):
        for name, inner in fields_of(type(value)).items():
            yield from leaves(getattr(value, name), inner, f"{path}.{name}")
    elif isinstance(value, tuple) and value and isinstance(value[0], msgspec.Struct):
        yield from leaves(value[0], None, f"{path}.0")
    else:
        yield path[1:], value, declaration_of(annotation).hint


def nudged(value):
    if isinstance(value, tuple):
        return tuple(map(nudged, value))
    if isinstance(value, bool | str):
        return value + "x" if isinstance(value, str) else not value
    return value - 1 + 3 * (value < 2) if isinstance(value, int) else 0.9 * value + 0.013


def others_of(path, value, hint):
    if get_origin(hint) is Literal:
        return [it for it in get_args(hint) if it != value]
    return [it for end, it in OTHER_VALUES.items() if path.endswith(end)][:1] or [nudged(value)]


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("physx")

    @cache
    def of(car: VehicleParams):
        export = export_physx(car, folder, force=True)
        told = export.converted, export.not_reproduced, export.set_in_code
        return [it.read_text() for it in export.files], told

    return of


def test_every_parameter_is_written_or_told(outcome):
    silent, tried = [], 0
    for path, value, hint in leaves(car_with()):
        car = car_with(*next((it for start, it in NEEDS.items() if path.startswith(start)), ()))
        for other in others_of(path, value, hint):
            tried += 1
            if outcome(changed(car, path, other)) == outcome(car):
                silent.append(path)
    assert not silent and tried > 150


def test_the_trail_is_told_unless_it_is_one_unit_of_the_game(tmp_path):
    car = changed(car_with(), "wheels.*.tire.trail", 0.01)
    assert not export_physx(car, tmp_path / "cm", scale=100).not_reproduced
    (line,) = export_physx(car, tmp_path / "m").not_reproduced
    assert line.startswith("tire.trail: 0.01 m, wheels 0 1 2 3")
