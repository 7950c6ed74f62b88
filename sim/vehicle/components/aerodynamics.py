"""Drag and downforce, which both grow with the square of the speed through the air."""

from typing import Annotated

from sim.vehicle.kit import (
    Car,
    Params,
    Record,
    Vector,
    about,
    dot,
    kernel,
    length,
    push_chassis,
    quantity,
    register_component,
    vec3,
)


class Aerodynamics(Params, frozen=True):
    """Drag and downforce. Each area is a coefficient times the frontal area."""

    drag_area: Annotated[float, quantity("m²", "For drag.", slider=(0, 8))] = 0.7
    downforce_area: Annotated[
        float, quantity("m²", "For downforce; negative is lift.", -1e9, slider=(-1, 4))
    ] = 0.0
    centre: Annotated[Vector, about("m", "Where both act, in the chassis frame.")] = (0.0, 0.0, 0.0)
    wind: Annotated[Vector, about("m/s", "The air's velocity in the world.")] = (0.0, 0.0, 0.0)
    air_density: Annotated[float, quantity("kg/m³", "At sea level, 1.225.", slider=(0, 2))] = 1.225


class AirForces(Record):
    """What the air did in the last substep."""

    drag: Annotated[float, about("N", "Against the motion through the air.")]
    downforce: Annotated[float, about("N", "Towards the floor of the vehicle.")]


@kernel
def push_with_air(car: Car, params: Aerodynamics, forces: AirForces) -> None:
    """Drag opposes the airflow from any side. Downforce comes of the flow along the vehicle."""
    rotation, chassis = car.state.rotation, car.params.chassis
    flow = vec3(params.wind) - car.state.velocity
    speed, headway = length(flow), dot(flow, rotation @ vec3(chassis.forward))
    resistance = 0.5 * params.air_density * params.drag_area * speed
    resistance = min(resistance, chassis.mass / car.dt)  # It can at most stop the vehicle.
    forces.drag = resistance * speed
    forces.downforce = 0.5 * params.air_density * params.downforce_area * headway * headway
    force = flow * resistance - rotation @ vec3(chassis.up) * forces.downforce
    push_chassis(car, force, rotation @ vec3(params.centre))


register_component("aerodynamics", push_with_air, after="compress_suspension")
