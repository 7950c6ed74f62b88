"""Finds the plane of the road under each wheel, once a step."""

from sim.collision.materials import material_of
from sim.collision.queries import run_query
from sim.geometry.shapes import ALL_GROUPS
from sim.jit import inline, kernel
from sim.maths.rotation import Mat3, Quat, Transform, quat, rotation_of
from sim.maths.vector import ZERO, Vec3, cross, dot, vec3
from sim.state.queries import QueryState
from sim.vehicle.frames import knuckle, left_of, wheel_centre
from sim.vehicle.params import Chassis
from sim.vehicle.state import Car
from sim.vehicle.wheel_params import WheelParams


@kernel
def find_road(car: Car) -> None:
    """Look down from where each wheel would be at full compression, steered but without toe."""
    world, state, model, query = car.world, car.state, car.params.suspension_model, car.world.query
    query.hits, query.mask, query.ignored_actor = "closest", ALL_GROUPS, state.id
    query.with_fixed, query.with_dynamic, query.with_triggers = True, model.surfaces == "all", False
    for i in range(len(car.wheels)):
        wheel, params, hit = car.wheels[i], car.params.wheels[i], query.nearest
        suspension = params.suspension
        carrier = knuckle(car.params.chassis, suspension, wheel.steer, 0.0)
        centre = state.position + state.rotation @ wheel_centre(
            suspension, carrier, suspension.travel
        )
        query.direction, query.with_overlaps = state.rotation @ vec3(suspension.direction), True
        if model.query == "raycast":
            wheel.road_distance = _cast_ray(car, query, params, centre)
        else:
            turn = (
                state.rotation
                * carrier
                * quat(suspension.wheel_rotation)
                * _prism_rotation(car.params.chassis)
            )
            wheel.road_distance = _sweep_wheel(car, query, params, centre, turn)

        wheel.road_found = hit.actor != 0 and hit.distance > 0.0
        wheel.road_actor = hit.actor
        if not wheel.road_found:  # What the query holds is not part of the state.
            wheel.road_normal, wheel.road_level, wheel.road_velocity = ZERO, 0.0, ZERO
            continue
        shape = world.shapes[hit.collider]
        body = world.bodies[shape.body]
        wheel.road_normal, wheel.road_level = hit.normal, dot(hit.normal, hit.position)
        wheel.road_friction = material_of(world, shape, hit.material).tire_friction
        wheel.road_velocity = body.velocity + cross(body.spin, hit.position - body.pose.position)


@inline
def _prism_rotation(chassis: Chassis) -> Quat:
    """Return the rotation that lays a prism along the axle, with corners ahead and above."""
    return rotation_of(Mat3(vec3(chassis.forward), left_of(chassis), vec3(chassis.up)))


@inline
def _cast_ray(car: Car, query: QueryState, wheel: WheelParams, centre: Vec3) -> float:
    """Cast from the top of the wheel. As in PhysX, a ray that starts in a solid finds nothing."""
    query.solid.kind, query.solid.half_extents = "rounded", ZERO
    query.pose = Transform(centre - query.direction * wheel.radius, car.state.rotation)
    query.reach = wheel.suspension.travel + 2.0 * wheel.radius
    run_query(car.world, query, car.world.hits)
    return query.nearest.distance


@inline
def _sweep_wheel(
    car: Car, query: QueryState, wheel: WheelParams, centre: Vec3, turn: Quat
) -> float:
    """Sweep the wheel. If it starts in a solid, start a diameter higher, and pass walls by."""
    query.solid.kind, query.solid.half_extents = (
        "prism",
        Vec3(wheel.radius, wheel.half_width, wheel.radius),
    )
    query.pose, query.reach = Transform(centre, turn), wheel.suspension.travel
    run_query(car.world, query, car.world.hits)
    if query.nearest.distance > 0.0:
        return query.nearest.distance + 2.0 * wheel.radius
    query.pose, query.with_overlaps = (
        Transform(centre - query.direction * (2.0 * wheel.radius), turn),
        False,
    )
    query.reach += 2.0 * wheel.radius
    run_query(car.world, query, car.world.hits)
    return query.nearest.distance
