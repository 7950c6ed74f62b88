import json

import numpy as np
import pytest

from sandbox import export_physx, import_physx, load_vehicle
from sandbox.analysis.search.designs import grid, sample
from sandbox.analysis.search.ranges import ranges_from, varied
from sandbox.documents.physx.exportable import is_exportable
from sandbox.errors import InputError
from sim import ParameterError
from sim.parameters.validation import changed, plain
from tests.places import HATCHBACK

COUPE = load_vehicle("coupe")


@pytest.mark.parametrize(
    ("text", "levels", "unit"),
    [
        ("engine.peak_torque=300..500", (300, 350, 400, 450, 500), "N m"),
        (" Engine.Peak_Torque = 500 .. 300 : 3", (300, 400, 500), "N m"),
        ("engine.peak_torque=50%..150%:3", (170, 340, 510), "N m"),
        ("engine.peak_torque", (170, 297.5, 425, 552.5, 680), "N m"),
        ("chassis.inertia[1]=1e3,2e3,1000", (1000, 2000), "kg m²"),
        ("wheels.0.suspension.attachment.1=-.2..-.1:2", (-0.2, -0.1), "m"),
        ("ackermann.0.strength", (0.4, 0.55, 0.7, 0.85, 1.0), ""),  # Cut to what is allowed.
        ("substeps=1..3", (1, 2, 3), ""),
        ("components.aerodynamics.drag_area=0..1:2", (0, 1), "m²"),
        ("suspension_model.query=raycast, sweep", ("raycast", "sweep"), ""),
        ("wheel_shapes.enabled=True,false", (True, False), ""),
    ],
)
def test_a_range_has_the_levels_that_were_typed(text, levels, unit):
    (found,) = ranges_from(COUPE, [text])
    assert (found.levels, found.unit) == (levels, unit)


def test_a_percentage_keeps_the_differences_between_wheels():
    ranges = ranges_from(COUPE, ["wheels.*.tire.lateral_stiffness=50%..200%", "wheels.0,1.mass"])
    car = varied(COUPE, ranges, (50.0, 30.0))
    assert [it.tire.lateral_stiffness for it in car.wheels] == [34000, 34000, 46000, 46000]
    assert [it.mass for it in car.wheels] == [30, 30, 20, 20]
    assert varied(COUPE, ranges, tuple(it.start for it in ranges)) == COUPE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("engine.peak_torqe", "did you mean 'peak_torque'"),
        ("engine=1..2", "name a part"),
        ("chassis.inertia", r"as in chassis.inertia.\*"),
        ("wheels.4.mass", "has 4 items"),
        ("chassis.mass.x", "has no part 'x'"),
        ("chassis.mass=-5..10", "chassis.mass: -5.0 is outside .* kg"),
        ("chassis.mass=nan..10", "finite"),
        ("chassis.mass=1000-2000", "is not a range"),
        ("chassis.mass=", "is not a range"),
        ("chassis.mass=5..5", "the same"),
        ("chassis.mass=5..6:1", "from 2 to"),
        ("chassis.mass=80..120%", "after each"),
        ("substeps=1.5..3", "whole numbers"),
        ("differential.torque_ratios.0", "is 0 or unset"),
        ("behaviour", "list its values"),
        ("behaviour=physx,corected", "did you mean 'corrected'"),
    ],
)
def test_a_bad_range_is_explained(text, message):
    with pytest.raises(InputError, match=f"^--vary .*{message}"):
        ranges_from(COUPE, [text])


def test_a_parameter_cannot_be_in_two_ranges():
    with pytest.raises(InputError, match=r"wheels\.1\.mass is varied twice"):
        ranges_from(COUPE, ["wheels.*.mass", "wheels.1.mass"])


def test_a_grid_has_every_combination_up_to_a_limit():
    ranges = ranges_from(COUPE, ["substeps=1,2", "chassis.mass=900..1100:3"])
    assert grid(ranges) == [(a, b) for a in (1, 2) for b in (900, 1000, 1100)]
    with pytest.raises(InputError, match="1,000,000 runs"):
        grid(ranges_from(COUPE, ["engine.inertia=1..2:1000", "chassis.mass=900..1100:1000"]))


def test_a_sample_has_a_run_in_each_part_of_each_range():
    ranges = ranges_from(COUPE, ["chassis.mass=1000..1500", "engine.peak_torque=100..600"])
    runs = sample(ranges, 50, seed=3)
    for column, low in zip(np.transpose(runs), (1000, 100), strict=True):
        assert sorted((column - low) // 10) == list(range(50))
    assert runs == sample(ranges, 50, seed=3) != sample(ranges, 50, seed=4)


def numbers_in(data, path=""):
    if isinstance(data, dict | list | tuple):
        for key, it in data.items() if isinstance(data, dict) else enumerate(data):
            yield from numbers_in(it, f"{path}.{key}".lstrip("."))
    elif isinstance(data, float):
        yield path, data


def test_a_number_is_exportable_just_if_changing_it_changes_the_files(tmp_path):
    def exported(car):
        return [json.loads(it.read_text()) for it in export_physx(car, tmp_path, force=True).files]

    car = import_physx(*HATCHBACK, differential="four_wheel")
    before, judged = exported(car), {}
    for path, value in numbers_in(plain(car.params)):
        is_repeat = path.startswith("wheels.") and not path.startswith("wheels.0.")
        if value and not is_repeat and not path.endswith(tuple(f".{i}" for i in range(1, 40))):
            try:
                judged[path] = exported(changed(car, path, value * 0.97)) != before
            except (ParameterError, InputError):
                continue
    assert {it: is_exportable(car, it) for it in judged} == judged
    assert 5 < sum(judged.values()) < len(judged) - 5
