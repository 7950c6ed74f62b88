"""A character's step: it rides its ground, leaves overlaps, and walks, jumps or falls."""

from sim.character.moving import escape, glide, move, settle
from sim.character.shoving import gather_bodies, push_aside, take_blows, velocity_at, weigh_down
from sim.character.state import ABOVE, BELOW, SIDES, CharacterState, Crowd, Mover, Stance, Touch
from sim.character.surroundings import pose_at
from sim.collision.waking import set_moving, wake
from sim.geometry.bounds import bounds_of, contains, padded
from sim.geometry.tree import add_leaf, move_leaf, remove_leaf
from sim.jit import inline, kernel, maximum, reserve, resize, sqrt, subroutine
from sim.maths.rotation import NO_TURN, Transform, turned
from sim.maths.vector import ZERO, Vec3, capped, dot, flattened, length, unit, vec3
from sim.state.bodies import Tree
from sim.state.world import World


@kernel
def move_characters(world: World, crowd: Crowd) -> None:
    """Move each in turn, among the bodies as the step has left them."""
    reserve(world.awake, len(world.bodies))
    if not crowd.done:
        crowd.touches_done = 0
        resize(crowd.loads, 0)
    while crowd.done < len(crowd.characters):
        character = crowd.characters[crowd.done]
        resize(crowd.touches, crowd.touches_done)
        if character.present:
            _walk(Mover(world, crowd, character.build, character.id), character)
        crowd.done, crowd.touches_done = crowd.done + 1, len(crowd.touches)
    resize(crowd.touches, crowd.touches_done)
    crowd.done = 0


@inline
def _stance_of(character: CharacterState, feet: Vec3) -> Stance:
    point = character.ground_point + (feet - character.position)
    ground = Touch(
        0.0, character.ground_normal, point, character.ground_body, character.ground, True
    )
    return Stance(feet, character.grounded, ground, 0)


@inline
def _ride(world: World, character: CharacterState) -> Vec3:
    """Return how far its ground has just taken the point under it."""
    body = world.bodies[character.ground_body]
    arm = character.position - (body.pose.position - body.velocity * world.dt)
    return body.velocity * world.dt + (turned(NO_TURN, body.spin * world.dt) @ arm - arm)


@subroutine
def _walk(mover: Mover, character: CharacterState) -> None:
    world, crowd, up, physique = mover.world, mover.crowd, mover.build.up, mover.build.physique
    dt, first_touch, start = world.dt, len(crowd.touches), character.position
    gravity = maximum(-dot(vec3(world.settings.gravity), up), 0.0) * physique.gravity_scale
    ride = _ride(world, character) if character.grounded else character.carry * dt
    feet, depth = escape(mover, glide(mover, start, ride, True))
    level, climb = flattened(character.stride, up), dot(character.stride, up)
    stance = _stance_of(character, feet)
    if climb <= 0.0:
        stance = settle(mover, stance)
    has_grip = stance.grounded or gravity == 0.0
    rate = physique.acceleration if has_grip else physique.air_acceleration
    level += capped(character.wanted - level, rate * dt)
    if character.wants_jump and stance.grounded and gravity > 0.0:
        climb = sqrt(2.0 * gravity * physique.jump_height)
    stance = move(mover, stance, level * dt + up * ((climb - 0.5 * gravity * dt) * dt))
    gather_bodies(mover, stance.position)
    touches = len(crowd.touches) - first_touch
    reserve(crowd.loads, len(crowd.loads) + len(crowd.pieces) + touches + 1)

    # Nothing can run out of room from here on.
    if stance.flags & SIDES:
        level = capped(flattened(stance.position - feet, up) * (1.0 / dt), length(level))
    climb = 0.0 if stance.grounded or stance.flags & ABOVE else climb - gravity * dt
    stride, was_on = level + up * climb, character.ground_body
    carry, turn = flattened(character.carry, up), world.bodies[was_on].spin
    if not stance.grounded:
        stride += character.carry - carry
    else:
        carry = velocity_at(world.bodies[stance.ground.body], stance.position)
        if not character.grounded:  # It lands with the velocity that it had through the air.
            stride += flattened(character.carry - carry, up)
    _stand(mover, character, stance, depth)
    character.stride, character.carry, character.wants_jump = stride, carry, False
    character.velocity = (stance.position - start) * (1.0 / dt)
    if character.wanted != ZERO:
        character.facing = unit(character.wanted)
    elif turn != ZERO:
        character.facing = unit(turned(NO_TURN, up * (dot(turn, up) * dt)) @ character.facing)
    if character.ground_body != was_on:
        wake(world, was_on)
        wake(world, character.ground_body)
    push_aside(mover, first_touch, character.wanted + carry)
    take_blows(mover, character)
    weigh_down(mover, character, gravity)


@subroutine
def _stand(mover: Mover, character: CharacterState, stance: Stance, depth: float) -> None:
    character.position = stance.position
    character.grounded = stance.grounded
    character.overlap = depth
    character.ground = stance.ground.owner if stance.grounded else 0
    character.ground_body = stance.ground.body if stance.grounded else 0
    character.ground_point, character.ground_normal = stance.ground.point, stance.ground.normal
    character.hit_below, character.hit_sides = stance.flags & BELOW != 0, stance.flags & SIDES != 0
    character.hit_above = stance.flags & ABOVE != 0
    pose, tree = pose_at(mover.build, stance.position), mover.crowd.character_tree
    bounds = bounds_of(mover.build.solid, pose)
    if not contains(tree.nodes[character.leaf].bounds, bounds):
        move_leaf(tree, character.leaf, padded(bounds, mover.build.physique.radius))
    body = mover.world.bodies[character.carried]
    if body.motion == "kinematic" and body.pose.position != pose.position:
        body.target, body.has_target = Transform(pose.position, body.pose.rotation), True
        body.target_is_late = False
        set_moving(mover.world, character.carried)


@kernel
def displace(world: World, crowd: Crowd, row: int, x: float, y: float, z: float) -> None:
    """Move one character at once. Its touches follow the first ``crowd.touches_done``."""
    character = crowd.characters[row]
    mover = Mover(world, crowd, character.build, character.id)
    reserve(world.awake, len(world.bodies))
    resize(crowd.touches, crowd.touches_done)
    feet, depth = escape(mover, character.position)
    stance = settle(mover, _stance_of(character, feet))
    _stand(mover, character, move(mover, stance, Vec3(x, y, z)), depth)


@kernel
def index_character(crowd: Crowd, row: int) -> None:
    """Bring the leaf of a character up to date, or give it one."""
    character = crowd.characters[row]
    bounds = bounds_of(character.build.solid, pose_at(character.build, character.position))
    if character.leaf:
        move_leaf(crowd.character_tree, character.leaf, bounds)
    else:
        character.leaf = add_leaf(crowd.character_tree, row + 1, bounds)


@kernel
def index_obstacle(crowd: Crowd, row: int) -> None:
    """Likewise for an obstacle."""
    obstacle = crowd.obstacles[row]
    bounds = bounds_of(obstacle.solid, Transform(obstacle.position, obstacle.rotation))
    if obstacle.leaf:
        move_leaf(crowd.obstacle_tree, obstacle.leaf, bounds)
    else:
        obstacle.leaf = add_leaf(crowd.obstacle_tree, row + 1, bounds)


@kernel
def drop_leaf(tree: Tree, leaf: int) -> None:
    """Remove the leaf of a row that is about to go, and renumber the later ones."""
    item = tree.nodes[leaf].item
    remove_leaf(tree, leaf)
    for node in range(1, len(tree.nodes)):
        if tree.nodes[node].item > item:
            tree.nodes[node].item -= 1
