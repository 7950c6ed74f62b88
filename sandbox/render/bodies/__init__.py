"""Vehicles' bodies, shaped around their own wheels and collision boxes.

All are built around the centre of mass, with x to the left, y up and z forward.
"""

from importlib import import_module

import numpy as np
from msgspec.structs import replace

from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.render.arrays import albedo
from sandbox.render.bodies.body import Body
from sandbox.render.bodies.layout import Layout
from sandbox.render.coloured_meshes import model_mesh

_FAMILIES = {"coupe": "cars", "saloon": "cars", "hatchback": "cars"}
_FAMILIES |= {"truck": "haulage", "trailer": "haulage"}
_HEAVIEST_CAR = 4500.0
_LARGEST_KART_WHEEL = 0.18


def style_of(vehicle: VehicleDocument) -> str:
    """Return the style that a vehicle asks for, or else the one that its running gear suggests."""
    if vehicle.body != "auto":
        return vehicle.body
    # PhysX's files list tracks even for cars, so only those of a vehicle that cannot steer count.
    steers = vehicle.steer.angle and any(vehicle.steer.wheels)
    if vehicle.differential.type == "tank" or (any(vehicle.differential.tracks) and not steers):
        return "tank"
    if (count := len(vehicle.wheels)) < 4:
        return "trike" if count == 3 else "boxes"
    if count > 4 or vehicle.chassis.mass > _HEAVIEST_CAR:
        return "truck"
    return "kart" if max(it.radius for it in vehicle.wheels) <= _LARGEST_KART_WHEEL else "coupe"


def body_of(vehicle: VehicleDocument) -> Body:
    """Build a body. A style is a function of its own name, which is imported only if needed."""
    if vehicle.model:
        return body_of(replace(vehicle, model=None))._replace(
            parts=[model_mesh(vehicle.model)], arms=(), winged=(), wing=None
        )
    style, layout = style_of(vehicle), Layout(vehicle.params)
    build = getattr(import_module(f"{__name__}.{_FAMILIES.get(style, style)}"), style)
    body: Body = build(layout, (*albedo(vehicle.colour), 0.8))
    return body.moved(np.array([layout.middle, 0.0, 0.0]))
