"""``new_vehicle``: puts a car together from its spec, and says what was chosen."""

import math
from typing import Any

from sandbox.documents.file_data import rounded
from sandbox.documents.new_car.powertrain import ROLLING_RESISTANCE, powertrain_of, top_speed
from sandbox.documents.new_car.running_gear import front_friction, running_gear_of
from sandbox.documents.new_car.shape import shape_of
from sandbox.documents.new_car.spec import Spec, require_proportion
from sandbox.documents.vehicle_file import VehicleDocument
from sim.parameters.validation import plain, validated

_DIGITS = 5  # As a person would write them, and still level to a tenth of a millimetre.


def new_vehicle(**figures: Any) -> VehicleDocument:
    """Return a whole car. The keywords are the options of ``jounce new``, and all have defaults."""
    return vehicle_for(validated(figures, Spec))


def vehicle_for(spec: Spec) -> VehicleDocument:
    """Return the car for a checked spec, or refuse figures that do not go together."""
    require_proportion(spec)
    shape = shape_of(spec)
    data = {
        "name": spec.name,
        "colour": spec.colour,
        "body": shape.body,
        "chassis": plain(shape.chassis),
        "suspension_model": {"query": "sweep", "surfaces": "all", "force_origin": "contact"},
        "wheel_shapes": {"enabled": True},
        "components": {
            "abs": {},
            "traction_control": {},
            "aerodynamics": {"drag_area": shape.drag_area},
            "rolling_resistance": {"coefficient": ROLLING_RESISTANCE},
        },
    }
    data |= running_gear_of(spec, shape) | powertrain_of(spec, shape)
    return validated(rounded(data, _DIGITS), VehicleDocument)


def choices_for(spec: Spec) -> dict[str, str]:
    """Return the main things that follow from a spec, in words."""
    car, shape = vehicle_for(spec), shape_of(spec)
    _, _, half_length = car.chassis.boxes[0].half_extents
    front, rear = (car.wheels[i].suspension.stiffness / 1e3 for i in (0, 2))
    engine, gears = car.engine, car.gearbox.forward
    return {
        "Body": f"{shape.body}, {2 * half_length:.2f} m long",
        "Centre of mass": f"{shape.height:.2f} m over the road",
        "Springs": f"{front:.1f} kN/m in front and {rear:.1f} behind",
        "Tires": f"a friction of {front_friction(spec, shape):.2f} in front, and more behind",
        "Engine": f"{engine.peak_torque:.0f} N m, to {engine.max_speed * 60 / math.tau:,.0f} rpm",
        "Gears": f"{len(gears)}, from {gears[0]:.2f} to {gears[-1]:.2f}",
        "Top speed": f"about {3.6 * top_speed(spec, shape):.0f} km/h",
    }
