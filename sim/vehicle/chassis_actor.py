"""The actor that stands for a vehicle among the rigid bodies."""

from functools import partial

from sim.geometry.shapes import Box, Cylinder, Shape
from sim.maths.rotation import normalised
from sim.scene.specs import ActorSpec
from sim.state.settings import Settings
from sim.vehicle.frames import axle_rotation
from sim.vehicle.parameters.layout import enabled_wheels
from sim.vehicle.parameters.vehicle import VehicleParams


def chassis_spec(params: VehicleParams, settings: Settings) -> ActorSpec:
    """Return the chassis's boxes, followed by any shapes of the enabled wheels."""
    chassis = params.chassis
    shape = partial(
        Shape,
        group=chassis.group,
        mask=chassis.mask,
        contact_offset=0.5 * settings.contacts.tolerance,
    )
    shapes = [
        shape(Box(box.half_extents), position=box.position, material=chassis.material)
        for box in chassis.boxes
    ]
    for i in enabled_wheels(params) if params.wheel_shapes.enabled else ():
        wheel, material = params.wheels[i], params.wheel_shapes.material
        cylinder = Cylinder(wheel.radius, wheel.half_width)
        position, rotation = wheel.suspension.attachment, normalised(axle_rotation(chassis))
        shapes.append(shape(cylinder, position=position, rotation=rotation, material=material))
    return ActorSpec(
        tuple(shapes),
        mass=chassis.mass,
        inertia=chassis.inertia,
        gravity_scale=0.0,  # The vehicle applies gravity itself, in its substeps.
        options=chassis.options,
    )
