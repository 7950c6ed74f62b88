"""Finds the plane of the road under each wheel."""

from sim.collision.materials import material_of
from sim.collision.queries import run_query
from sim.geometry.convex import whole
from sim.geometry.distance import gap_between
from sim.jit import hot_kernel, inline, kernel, scratch, subroutine
from sim.maths.rotation import Mat3, Transform, axes_of
from sim.maths.vector import ZERO, Vec3, cross, dot, unit, vec3
from sim.state.queries import Candidate, QueryState
from sim.state.settings import Material
from sim.vehicle.frames import axle_rotation, is_corrected, steepest_cosine, steered_hub
from sim.vehicle.parameters.wheel import Tire, WheelParams
from sim.vehicle.state import Car, Wheel

_TRUSTED_RISE = 0.03  # In radii; how far a swept plane may rise or fall under its wheel.
_LONGER_RAY = 4.0  # In wheel sizes. A tilted wheel touches long before a ray along its strut does.


@hot_kernel
def find_road(car: Car) -> None:
    """Give each wheel a plane for the whole step."""
    axes, query = axes_of(car.state.rotation), _aimed(car, scratch(QueryState, 1)[0])
    for i in range(len(car.wheels)):
        wheel, params = car.wheels[i], car.params.wheels[i]
        if car.params.suspension_model.query == "given":
            wheel.road_actor, wheel.road_body, wheel.road_yields = 0, 0, False
            wheel.hub_height = params.radius
        elif wheel.enabled:
            _look_down(car, query, axes, wheel, params)
        else:
            _forget_road(wheel)


@kernel
def follow_edges(car: Car) -> None:
    """If corrected, sweep again wherever the road has risen or fallen by much.

    That may be the edge of a kerb, whose plane would be a ramp of any height by the step's end.
    """
    if is_corrected(car) and car.params.suspension_model.query == "sweep":
        for i in range(len(car.wheels)):
            wheel, params = car.wheels[i], car.params.wheels[i]
            rising = dot(wheel.road_normal, wheel.road_velocity - car.state.velocity)
            if abs(rising) * car.state.elapsed > _TRUSTED_RISE * params.radius:
                query = _aimed(car, scratch(QueryState, 1)[0])
                _look_down(car, query, axes_of(car.state.rotation), wheel, params)


@inline
def _aimed(car: Car, query: QueryState) -> QueryState:
    model = car.params.suspension_model
    query.hits, query.mask, query.ignored_actor = "closest", model.mask, car.state.id
    query.with_fixed, query.with_dynamic = True, model.surfaces == "all"
    query.pre_filter, query.post_filter = car.model.pre_filter, car.model.post_filter
    return query


@inline
def _look_down(car: Car, query: QueryState, axes: Mat3, wheel: Wheel, params: WheelParams) -> None:
    """Look from where a wheel would be at full compression, steered but without toe."""
    state, model, strut = car.state, car.params.suspension_model, params.suspension
    query.direction = axes @ vec3(strut.direction)
    hub = steered_hub(car, wheel, strut)
    top = state.position + axes @ hub.top
    top -= wheel.road_velocity * state.elapsed  # The road still stands where the step began.

    found, drop = False, 0.0
    if model.query == "sweep":
        turn = state.rotation * hub.rotation * axle_rotation(car.params.chassis)
        drop = _sweep_wheel(car, query, params, Transform(top, turn))
        found = _is_road(car, query)
    if model.query == "raycast" or (query.nearest.actor and not found):
        drop = _cast_ray(car, query, params, top)
        found = query.nearest.distance > 0.0 and _is_road(car, query)
    if not found and is_corrected(car) and not car.params.wheel_shapes.enabled:
        down = unit(vec3(car.world.settings.gravity))
        if down != ZERO and dot(down, query.direction) < steepest_cosine(car):
            query.direction = down  # It lies on its side, where no look along a strut finds ground.
            drop = _cast_ray(car, query, params, top)
            found = query.nearest.distance > 0.0 and _is_road(car, query)
    wheel.road_distance = drop + 2.0 * params.radius
    if found:
        _take_road(car, query.nearest, wheel, params.tire, top + query.direction * drop)
    else:
        _forget_road(wheel)


@inline
def _is_road(car: Car, query: QueryState) -> bool:
    """Tell road from wall. To PhysX all is road, unless the wheel has a shape for walls."""
    normal, shaped = query.nearest.normal, car.params.wheel_shapes.enabled
    if not query.nearest.actor or normal == ZERO:
        return False
    facing = -dot(normal, query.direction)
    if facing > 0.999 or not (shaped or is_corrected(car)) or facing > steepest_cosine(car):
        return True
    down = unit(vec3(car.world.settings.gravity))  # Only its wheels can hold up a tilted vehicle.
    return not shaped and -dot(normal, down) > steepest_cosine(car)


@inline
def _cast_ray(car: Car, query: QueryState, wheel: WheelParams, top: Vec3) -> float:
    """Return how far the wheel would drop. As in PhysX, a ray that starts in a solid misses."""
    query.solid.kind, query.solid.half_extents, query.with_overlaps = "rounded", ZERO, True
    query.pose = Transform(top - query.direction * wheel.radius, car.state.rotation)
    query.reach = wheel.suspension.travel + 2.0 * wheel.radius
    if is_corrected(car):
        query.reach += _LONGER_RAY * (wheel.radius + wheel.half_width)
    run_query(car.world, query, car.world.hits)
    return query.nearest.distance - 2.0 * wheel.radius


@subroutine
def _sweep_wheel(car: Car, query: QueryState, wheel: WheelParams, top: Transform) -> float:
    """Return how far the wheel drops. If it starts in a solid, it backs out the shortest way."""
    world, hit = car.world, query.nearest
    query.solid.kind, query.with_overlaps = "prism", True
    query.solid.half_extents = Vec3(wheel.radius, wheel.half_width, wheel.radius)
    query.pose, query.reach = top, wheel.suspension.travel
    run_query(world, query, world.hits)
    if hit.distance > 0.0:
        return hit.distance
    shape = world.shapes[hit.collider]
    if shape.solid.kind != "mesh":
        depth, normal, deepest = gap_between(
            whole(world.library, query.solid, top), whole(world.library, shape.solid, shape.pose)
        )
        hit.normal, hit.position = -normal, deepest + normal * depth
        if _is_road(car, query):
            slope = dot(normal, query.direction)
            return depth / slope if slope > 0.1 else 0.0

    # A mesh has no way out, and a wall is to be passed by. So start again, a diameter higher.
    actor, lift = hit.actor, 2.0 * wheel.radius
    query.pose = Transform(top.position - query.direction * lift, top.rotation)
    query.reach, query.with_overlaps = query.reach + lift, False
    run_query(world, query, world.hits)
    if not hit.actor:  # One mesh may be both wall and road, which a ray can still find.
        hit.actor, hit.normal = actor, ZERO
    return hit.distance - lift


@inline
def _take_road(car: Car, hit: Candidate, wheel: Wheel, tire: Tire, hub: Vec3) -> None:
    shape = car.world.shapes[hit.collider]
    body = car.world.bodies[shape.body]
    wheel.road_found, wheel.road_actor, wheel.road_body = True, hit.actor, shape.body
    wheel.road_yields = body.motion == "dynamic" and car.params.suspension_model.push_back
    wheel.road_normal, wheel.road_level = hit.normal, dot(hit.normal, hit.position)
    wheel.road_point, wheel.road_pose = hit.position, body.pose
    wheel.hub_height = dot(hit.normal, hub - hit.position)
    wheel.road_friction = _friction_on(tire, material_of(car.world, shape, hit.material))
    wheel.road_velocity = body.velocity + cross(body.spin, hit.position - body.pose.position)


@inline
def _forget_road(wheel: Wheel) -> None:
    wheel.road_found, wheel.road_actor, wheel.road_body = False, 0, 0
    wheel.road_yields = False
    wheel.road_normal, wheel.road_level, wheel.road_velocity = ZERO, 0.0, ZERO


@inline
def _friction_on(tire: Tire, material: Material) -> float:
    for i in range(len(tire.surfaces)):
        if tire.surfaces[i].surface == material.surface:
            return tire.surfaces[i].friction
    return material.tire_friction
