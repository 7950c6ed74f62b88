"""Finds the plane of the road under each wheel, once a step."""

from sim.collision.queries import Hit, cast_ray
from sim.geometry.bounds import padded, swept
from sim.geometry.rays import Ray
from sim.geometry.sweeps import Prism, furthest_of_prism, sweep_prism
from sim.geometry.tree import first_leaf, next_leaf
from sim.jit import inline, kernel, subroutine
from sim.maths.rotation import Mat3, quat
from sim.maths.vector import ZERO, Vec3, cross, dot, vec3
from sim.state.bodies import Bounds, Tree
from sim.state.world import World
from sim.vehicle.frames import knuckle, left_of, wheel_centre
from sim.vehicle.state import Car


@kernel
def find_road(car: Car) -> None:
    """Look down from where each wheel would be at full compression, steered but without toe."""
    world, state, chassis = car.world, car.state, car.params.chassis
    with_moving = car.params.suspension_model.surfaces == "all"
    for i in range(len(car.wheels)):
        wheel, params = car.wheels[i], car.params.wheels[i]
        suspension, radius = params.suspension, params.radius
        carrier = knuckle(chassis, suspension, wheel.steer, 0.0)
        centre = state.position + state.rotation @ wheel_centre(
            suspension, carrier, suspension.travel
        )
        down = state.rotation @ vec3(suspension.direction)
        if car.params.suspension_model.query == "raycast":
            ray = Ray(centre - down * radius, down)
            hit = cast_ray(world, ray, suspension.travel + 2.0 * radius, with_moving, state.body)
            wheel.road_found, wheel.road_distance = (
                hit.shape != 0 and hit.distance > 0.0,
                hit.distance,
            )
            point = ray.origin + down * hit.distance
        else:
            turn = state.rotation * carrier * quat(suspension.wheel_rotation)
            axes = Mat3(
                turn @ vec3(chassis.forward), turn @ left_of(chassis), turn @ vec3(chassis.up)
            )
            prism = Prism(centre, axes, radius, params.half_width)
            hit = _sweep(world, prism, down, suspension.travel, with_moving, state.body)
            wheel.road_found, wheel.road_distance = hit.shape != 0, hit.distance + 2.0 * radius
            point = furthest_of_prism(prism, -hit.normal) + down * hit.distance

        shape = world.shapes[hit.shape]
        body = world.bodies[shape.body]
        wheel.road_normal, wheel.road_level = hit.normal, dot(hit.normal, point)
        wheel.road_friction = shape.material.tire_friction
        wheel.road_velocity = body.velocity + cross(body.spin, point - body.pose.position)


@subroutine
def _sweep(
    world: World, prism: Prism, down: Vec3, reach: float, with_moving: bool, own: int
) -> Hit:
    hit = Hit(0, reach, ZERO)
    for i in range(len(world.planes)):
        hit = _nearer(world, prism, down, world.planes[i], hit)
    hit = _sweep_in_tree(world, world.fixed_tree, prism, down, own, hit)
    return _sweep_in_tree(world, world.moving_tree, prism, down, own, hit) if with_moving else hit


@subroutine
def _sweep_in_tree(world: World, tree: Tree, prism: Prism, down: Vec3, own: int, hit: Hit) -> Hit:
    wheel = padded(Bounds(prism.centre, prism.centre), prism.radius + prism.half_width)
    bounds = swept(wheel, down * hit.distance)
    leaf = first_leaf(tree, bounds)
    while leaf:
        if world.shapes[tree.nodes[leaf].item].body != own:
            hit = _nearer(world, prism, down, tree.nodes[leaf].item, hit)
        leaf = next_leaf(tree, leaf, bounds)
    return hit


@inline
def _nearer(world: World, prism: Prism, down: Vec3, row: int, hit: Hit) -> Hit:
    """Sweep against one shape. A wheel that starts in it is lifted, and so meets it below 0."""
    shape = world.shapes[row]
    distance, normal = sweep_prism(prism, down, shape.solid, shape.pose)
    if distance == 0.0:
        lift = 2.0 * prism.radius
        lifted = Prism(prism.centre - down * lift, prism.axes, prism.radius, prism.half_width)
        distance, normal = sweep_prism(lifted, down, shape.solid, shape.pose)
        if distance == 0.0:  # Still inside: this is a wall, not a road.
            return hit
        distance -= lift
    return Hit(row, distance, normal) if distance <= hit.distance else hit
