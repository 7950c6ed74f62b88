"""Moves a character by sweeping and sliding. Nothing here changes it, so a move can begin again."""

from sim.character.state import ABOVE, BELOW, SIDES, Mover, Stance, Touch
from sim.character.surroundings import cast, is_ground_beside, nearest_gap
from sim.geometry.rays import MISS
from sim.jit import inline, maximum, push, resize, subroutine
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, length, unit

_TINY = 1e-9  # m
_LEVEL = 1e-3  # A normal that leans less than this from the level, or from upright, does not lean.
_MOST_SLIDES = 6
_MOST_STRIDES = 64
_MOST_ESCAPES = 8


@inline
def _note(mover: Mover, touch: Touch) -> None:
    row = mover.crowd.touches[push(mover.crowd.touches)]
    row.character, row.other, row.body = mover.id, touch.owner, touch.body
    row.position, row.normal = touch.point, touch.normal


@inline
def _is_within_step(mover: Mover, touch: Touch, ground: Touch) -> bool:
    rise = dot(touch.point - ground.point, mover.build.up)
    return rise <= mover.build.physique.step_height + 1e-6


@subroutine
def bears(mover: Mover, touch: Touch) -> bool:
    """Tell whether a character can stand on a touch: gentle ground, or the edge of some."""
    up = mover.build.up
    if touch.distance == MISS or dot(touch.normal, up) < _LEVEL:
        return False
    return touch.gentle or is_ground_beside(mover, touch.point, -unit(flattened(touch.normal, up)))


@subroutine
def _is_in_stride(mover: Mover, touch: Touch, ground: Touch) -> bool:
    """Tell whether a touch is no ledge too high. A capsule's round foot would ride up one."""
    outward = flattened(touch.normal, mover.build.up)
    if _is_within_step(mover, touch, ground) or length(outward) < _LEVEL:
        return True
    return is_ground_beside(mover, touch.point, unit(outward))


@inline
def _along_both(motion: Vec3, slid: Vec3, normal: Vec3, earlier: Vec3) -> Vec3:
    """Follow the crease of two planes, if sliding along one leads into the other."""
    if dot(slid, earlier) >= -_TINY:
        return slid
    crease = unit(cross(normal, earlier))
    return crease * dot(motion, crease)


@subroutine
def glide(mover: Mover, feet: Vec3, motion: Vec3, escaping: bool) -> Vec3:
    """Return where a motion ends if it slides along whatever it meets, whichever way is up."""
    earlier = ZERO
    for _ in range(_MOST_SLIDES):
        reach = length(motion)
        if reach < _TINY:
            break
        touch = cast(mover, feet, unit(motion), reach, escaping)
        if touch.distance == MISS:
            return feet + motion
        feet, motion = feet + unit(motion) * touch.distance, motion * (1.0 - touch.distance / reach)
        motion = _along_both(motion, flattened(motion, touch.normal), touch.normal, earlier)
        earlier = touch.normal
    return feet


@subroutine
def escape(mover: Mover, feet: Vec3) -> tuple[Vec3, float]:
    """Leave what a character is in, but through nothing else. Return also the depth left."""
    skin = mover.build.physique.skin
    gap = nearest_gap(mover, feet)
    for _ in range(_MOST_ESCAPES):
        if gap.distance >= 0.5 * skin:
            break
        freer = glide(mover, feet, gap.normal * (gap.distance - skin), True)
        if freer == feet:
            break
        feet, gap = freer, nearest_gap(mover, freer)
    return feet, maximum(-gap.distance, 0.0)


@subroutine
def _slide(mover: Mover, stance: Stance, motion: Vec3) -> Stance:
    """Make a level motion. It follows gentle slopes, and anything steeper is a wall."""
    up, feet, flags = mover.build.up, stance.position, stance.flags
    earlier, was_wall, first = ZERO, False, motion
    for _ in range(_MOST_SLIDES):
        reach = length(motion)
        if reach < _TINY or dot(motion, first) <= 0.0:
            break
        touch = cast(mover, feet, unit(motion), reach, False)
        if touch.distance == MISS:
            feet += motion
            break
        _note(mover, touch)
        feet, motion = feet + unit(motion) * touch.distance, motion * (1.0 - touch.distance / reach)
        normal, level = touch.normal, flattened(motion, up)
        is_wall = not touch.gentle or (
            stance.grounded and not _is_in_stride(mover, touch, stance.ground)
        )
        if is_wall:
            slid = flattened(level, unit(flattened(normal, up)))
        else:
            slid = level - up * (dot(level, normal) / dot(up, normal))
        slid = _along_both(motion, slid, normal, earlier)
        motion = ZERO if is_wall and was_wall and dot(slid, up) > _TINY else slid  # Up a gully.
        flags |= SIDES if is_wall else BELOW
        earlier, was_wall = normal, is_wall
    return Stance(feet, stance.grounded, stance.ground, flags)


@subroutine
def _step_up(mover: Mover, stance: Stance, motion: Vec3) -> Stance:
    """Go up, along and down. The result is grounded only if it lands within a step's height."""
    up, physique = mover.build.up, mover.build.physique
    roof = cast(mover, stance.position, up, physique.step_height, False)
    lift = physique.step_height if roof.distance == MISS else roof.distance
    over = _slide(mover, Stance(stance.position + up * lift, False, stance.ground, 0), motion)
    landing = cast(mover, over.position, -up, lift + 2.0 * physique.skin, False)
    if not (bears(mover, landing) and _is_within_step(mover, landing, stance.ground)):
        return over
    return Stance(over.position - up * landing.distance, True, landing, over.flags)


@subroutine
def _stride(mover: Mover, stance: Stance, motion: Vec3) -> Stance:
    """Make a level motion, over a ledge if that gets further."""
    touches = mover.crowd.touches
    before = len(touches)
    slid = _slide(mover, Stance(stance.position, stance.grounded, stance.ground, 0), motion)
    if slid.flags & SIDES and stance.grounded and mover.build.physique.step_height > 0.0:
        between = len(touches)
        stepped, kept = _step_up(mover, stance, motion), between
        if stepped.grounded and dot(stepped.position - slid.position, unit(motion)) > 1e-6:
            slid, kept = stepped, before + len(touches) - between
            for i in range(kept - before):
                touches[before + i] = touches[between + i]
        resize(touches, kept)
    return Stance(slid.position, slid.grounded, slid.ground, slid.flags | stance.flags)


@subroutine
def _keep_footing(mover: Mover, stance: Stance, drop: float) -> Stance:
    """Follow the ground down, if it is within a drop."""
    up = mover.build.up
    below = cast(mover, stance.position, -up, drop + mover.build.physique.skin, False)
    if bears(mover, below) and _is_in_stride(mover, below, stance.ground):
        feet = stance.position - up * below.distance if drop > 0.0 else stance.position
        return Stance(feet, True, below, stance.flags)
    return Stance(stance.position, False, stance.ground, stance.flags)


@subroutine
def _rise(mover: Mover, stance: Stance, height: float) -> Stance:
    up, flags = mover.build.up, stance.flags
    roof = cast(mover, stance.position, up, height, False)
    if roof.distance == MISS:
        return Stance(stance.position + up * height, False, stance.ground, flags)
    _note(mover, roof)
    if -dot(roof.normal, up) >= mover.build.least_lean:
        return Stance(stance.position + up * roof.distance, False, stance.ground, flags | ABOVE)
    feet = glide(mover, stance.position, up * height, False)
    return Stance(feet, False, stance.ground, flags | SIDES)


@subroutine
def _fall(mover: Mover, stance: Stance, depth: float) -> Stance:
    """Come down until something bears, sliding off what does not. A wedge of two slopes bears."""
    up, feet, flags = mover.build.up, stance.position, stance.flags
    motion, earlier, last = up * -depth, ZERO, stance.ground
    for _ in range(_MOST_SLIDES):
        reach = length(motion)
        if reach < _TINY:
            break
        touch = cast(mover, feet, unit(motion), reach, False)
        if touch.distance == MISS:
            return Stance(feet + motion, False, stance.ground, flags)
        feet, motion = feet + unit(motion) * touch.distance, motion * (1.0 - touch.distance / reach)
        if bears(mover, touch):
            return Stance(feet, True, touch, flags)
        _note(mover, touch)
        motion = _along_both(motion, flattened(motion, touch.normal), touch.normal, earlier)
        earlier, last, flags = touch.normal, touch, flags | BELOW
    is_wedged = flags & BELOW != 0 and dot(stance.position - feet, up) < 0.01 * depth
    return Stance(feet, is_wedged, last, flags)


@subroutine
def move(mover: Mover, start: Stance, displacement: Vec3) -> Stance:
    """Go up, then along, then down. A move with any downward part keeps to the ground."""
    build, physique = mover.build, mover.build.physique
    climb, level = dot(displacement, build.up), flattened(displacement, build.up)
    stance = Stance(start.position, start.grounded, start.ground, 0)
    if climb > _TINY:
        stance = _rise(mover, stance, climb)

    # In strides, so that a fast walk takes stairs one at a time.
    left = length(level)
    longest = maximum(0.5 * physique.radius, left / _MOST_STRIDES)
    while True:
        size, before = min(left, longest) if stance.grounded else left, stance.position
        stance, left = _stride(mover, stance, unit(level) * size), left - size
        if stance.grounded:
            drop = physique.step_height + size * build.steepest + physique.skin
            stance = _keep_footing(mover, stance, drop if climb < -_TINY else 0.0)
        if left < _TINY or stance.position == before:
            break

    if climb < -_TINY and not stance.grounded:
        stance = _fall(mover, stance, -climb)
    if stance.grounded:
        _note(mover, stance.ground)
    flags = stance.flags | BELOW if stance.grounded else stance.flags
    return Stance(stance.position, stance.grounded, stance.ground, flags)


@subroutine
def settle(mover: Mover, stance: Stance) -> Stance:
    """Find the ground under a character that has just been put on it."""
    if stance.grounded:
        return stance
    skin = mover.build.physique.skin
    below = cast(mover, stance.position, -mover.build.up, 0.25 * skin, False)
    if bears(mover, below):
        return Stance(stance.position, True, below, stance.flags)
    return stance
