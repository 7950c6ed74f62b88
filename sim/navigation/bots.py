"""What each bot does in a step: plan, attack, or steer its character along its way."""

import math

from sim.character.shoving import strike
from sim.character.state import CharacterState, Crowd, Mover
from sim.character.surroundings import nearest_gap, shape_at, size_of
from sim.collision.casts import cast_at_shape
from sim.collision.filtering import next_joint
from sim.collision.waking import wake
from sim.dynamics.joint_failure import break_joint
from sim.geometry.bounds import bounds_of, overlap
from sim.jit import inline, kernel, maximum, minimum, push, reserve, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Y_AXIS, ZERO, Vec3, cross, flattened, length, unit, vec3
from sim.navigation.blockers import BLOCKED, BREAKABLE, breakable_row, difficulty_of
from sim.navigation.searching import begin_search, finish_search, look_around
from sim.navigation.state import LINKS, MOST_SHUNNED, NONE, PATH_NODES, BotState, Navigation
from sim.state.world import World

_REVIEW = 1.0  # s; the soonest that it looks for a better way than one that is still open.
_RETRY = 4.0  # In patiences: when one that is cut off tries again what it had given up on.
_SWERVE = 0.1  # s without progress, after which it bears to its right.
_JAM = 0.4  # In patiences without progress, after which it slips through other bots.
_BLOW_SPEED = 2.0  # m/s, given to what is broken.
_BLOW_HEIGHT = 0.15  # Above its centre, as a share of its size, so that it topples.


@kernel
def steer_bots(world: World, navigation: Navigation, crowd: Crowd) -> None:
    """Give each bot's character its velocity for the next step."""
    reserve(world.awake, len(world.bodies))
    reserve(crowd.rubble, len(world.bodies))
    row = 0
    while navigation.done < len(navigation.bots):
        bot = navigation.bots[navigation.done]
        while crowd.characters[row].id != bot.id:
            row += 1
        character = crowd.characters[row]
        mover = Mover(world, crowd, character.build, bot.id)
        if _must_plan(navigation, bot):
            _plan(mover, navigation, bot, character.position)
        _slip(mover, bot, character)
        _act(mover, navigation, bot, character)
        navigation.done += 1
    navigation.done = 0


@inline
def _edge_before(navigation: Navigation, bot: BotState, place: int) -> int:
    """Return the edge that leads to a place of a bot's path, other than the first."""
    links, found = navigation.nodes[bot.path[place]].links, 0
    for way in range(LINKS):
        if links[way] != NONE:
            edge = navigation.edges[links[way]]
            if edge.first + edge.second == bot.path[place] + bot.path[place - 1]:
                found = links[way]
    return found


@subroutine
def _must_plan(navigation: Navigation, bot: BotState) -> bool:
    if bot.has_arrived or not len(bot.brief.params.goals) or bot.needs_plan:
        return bot.needs_plan
    is_cut_off = bot.activity == "cut_off"
    if is_cut_off and bot.shunned_count and bot.since_plan >= _RETRY * bot.brief.params.patience:
        bot.shunned_count, bot.needs_plan = 0, True
        return True
    if bot.revision == navigation.graphs[0].revision:
        return False
    for place in range(max(bot.next, 1), bot.path_count):
        if difficulty_of(navigation.edges[_edge_before(navigation, bot, place)]) == BLOCKED:
            return True
    return bot.since_plan >= _REVIEW


@subroutine
def _plan(mover: Mover, navigation: Navigation, bot: BotState, feet: Vec3) -> None:
    search = navigation.search
    begin_search(navigation)
    for i in range(bot.shunned_count):
        search.costs[bot.shunned[i]] = -1.0
    goal = look_around(mover, navigation, vec3(bot.brief.params.goals[bot.goal]), False)
    if goal != NONE and bot.shunned_count < MOST_SHUNNED:
        low, high = navigation.graphs[0].bounds  # One that has been pushed off walks straight back.
        entry = Vec3(clamp(feet.x, low.x, high.x), feet.y, clamp(feet.z, low.z, high.z))
        look_around(mover, navigation, entry, True)
        finish_search(navigation, goal)

    count = len(search.path)
    bot.path_count, bot.is_cut_short = min(count, PATH_NODES), count > PATH_NODES
    for place in range(bot.path_count):
        bot.path[place] = search.path[count - 1 - place]
    bot.next, bot.nearest, bot.cost = 0, math.inf, search.cost if count else 0.0
    bot.plans, bot.since_plan, bot.needs_plan = bot.plans + 1, 0.0, False
    bot.revision = navigation.graphs[0].revision
    if count:
        bot.activity = "walking"
    else:
        bot.activity = "cut_off"


@subroutine
def _slip(mover: Mover, bot: BotState, character: CharacterState) -> None:
    """Let a jammed bot pass through others, until it is moving and clear of them."""
    is_jammed = bot.stalled > _JAM * bot.brief.params.patience
    character.build.slips = False
    if bot.slips and not is_jammed:
        is_jammed = nearest_gap(mover, character.position).distance < 0.0
    character.build.slips = bot.slips = is_jammed


@subroutine
def _act(mover: Mover, navigation: Navigation, bot: BotState, character: CharacterState) -> None:
    reserve(mover.world.events, len(mover.world.events) + len(mover.world.joints))
    reserve(mover.crowd.loads, len(mover.crowd.loads) + 1)
    feet, dt = character.position, mover.world.dt
    character.wanted, bot.since_plan = ZERO, bot.since_plan + dt
    if bot.order == NONE or not _stands(navigation, bot.order):
        bot.order = _order_at(mover, navigation, feet)
    target = bot.order if bot.order != NONE else _breakable_ahead(navigation, bot, feet)
    if target != NONE:
        bot.activity, bot.target = "attacking", navigation.breakables[target].actor
        _attack(mover, navigation, target, character, bot.brief.params.power * dt)
    elif bot.target:
        bot.activity, bot.target, bot.path_count = "idle", 0, 0
        bot.needs_plan = len(bot.brief.params.goals) > 0 and not bot.has_arrived
        if bot.has_arrived:
            bot.activity = "arrived"
    elif bot.activity == "walking":
        _walk_on(navigation, bot, character, dt)


@inline
def _stands(navigation: Navigation, breakable: int) -> bool:
    return (
        navigation.breakables[breakable].body != 0 and navigation.breakables[breakable].health > 0.0
    )


@subroutine
def _order_at(mover: Mover, navigation: Navigation, feet: Vec3) -> int:
    """Return the target of an order whose trigger a bot is in, or NONE."""
    world, shape = mover.world, shape_at(mover, feet)
    bounds = bounds_of(shape.solid, shape.pose)
    for i in range(len(navigation.orders)):
        order = navigation.orders[i]
        row = world.bodies[order.trigger].first_shape if _stands(navigation, order.target) else 0
        while row:
            zone = world.shapes[row]
            is_near = zone.trigger and (zone.solid.kind == "plane" or overlap(zone.bounds, bounds))
            if is_near and cast_at_shape(world, shape, Y_AXIS, 0.0, zone).distance == 0.0:
                return order.target
            row = zone.next_shape
    return NONE


@subroutine
def _breakable_ahead(navigation: Navigation, bot: BotState, feet: Vec3) -> int:
    """Return the first breakable on a bot's way, if it is within reach, or NONE."""
    for place in range(max(bot.next, 1), bot.path_count):
        start = navigation.nodes[bot.path[place - 1]].position
        if place > bot.next and length(start - feet) > bot.brief.params.reach:
            break
        edge = _edge_before(navigation, bot, place)
        if difficulty_of(navigation.edges[edge]) == BREAKABLE:
            for i in range(len(navigation.blocks)):
                if navigation.blocks[i].edge == edge:
                    return breakable_row(navigation, navigation.blocks[i].body)
    return NONE


@subroutine
def _attack(
    mover: Mover, navigation: Navigation, target: int, character: CharacterState, damage: float
) -> None:
    world, rubble, breakable = mover.world, mover.crowd.rubble, navigation.breakables[target]
    body = world.bodies[breakable.body]
    way = unit(flattened(body.pose.position - character.position, Y_AXIS))
    character.facing = character.facing if way == ZERO else way
    if not breakable.health:  # Another bot has just broken it.
        return
    breakable.health = maximum(breakable.health - damage / maximum(breakable.strength, 1e-9), 0.0)
    if breakable.health:
        return
    row = body.first_joint
    while row:
        joint = world.joints[row]
        if not joint.broken:
            wake(world, joint.bodies[0])
            wake(world, joint.bodies[1])
            break_joint(world, joint, ZERO)
        row = next_joint(joint, breakable.body)
    while len(rubble) <= breakable.body:
        push(rubble)
    rubble[breakable.body] = True
    if body.motion == "dynamic":
        wake(world, breakable.body)
        point = body.pose.position + Y_AXIS * (_BLOW_HEIGHT * size_of(world, breakable.body))
        strike(mover, breakable.body, point, way * (_BLOW_SPEED / body.inverse_mass))


@subroutine
def _walk_on(navigation: Navigation, bot: BotState, character: CharacterState, dt: float) -> None:
    params, physique, feet = bot.brief.params, character.build.physique, character.position
    point = vec3(params.goals[bot.goal])
    is_near = bot.path_count - bot.next <= 2 and not bot.is_cut_short
    if is_near and length(flattened(point - feet, Y_AXIS)) <= params.tolerance:
        _arrive(bot)
        return
    passing = maximum(0.3 * navigation.graphs[0].spacing, 1.5 * physique.speed * dt)
    while bot.next < bot.path_count:
        place = navigation.nodes[bot.path[bot.next]].position
        if length(flattened(place - feet, Y_AXIS)) > passing:
            point = place
            break
        bot.next, bot.nearest, bot.stalled = bot.next + 1, math.inf, 0.0
    bot.needs_plan = bot.is_cut_short and bot.next >= PATH_NODES // 2

    way = flattened(point - feet, Y_AXIS)
    distance, way = length(way), unit(way)
    if distance < bot.nearest - 0.1 * physique.speed * dt:
        bot.stalled = bot.stalled if bot.nearest == math.inf else 0.0
        bot.nearest = distance
    else:
        bot.stalled += dt
    if bot.stalled > params.patience:
        bot.shunned[bot.shunned_count] = bot.path[min(bot.next, bot.path_count - 1)]
        bot.shunned_count, bot.stalled, bot.needs_plan = bot.shunned_count + 1, 0.0, True
    elif bot.stalled > _SWERVE and character.hit_sides:
        way = unit(way + cross(way, Y_AXIS))
    character.wanted = way * minimum(physique.speed, distance / dt)


@inline
def _arrive(bot: BotState) -> None:
    count = len(bot.brief.params.goals)
    bot.reached, bot.shunned_count, bot.path_count = bot.reached + 1, 0, 0
    if bot.goal + 1 < count or (bot.brief.params.patrols and count > 1):
        bot.goal, bot.needs_plan = (bot.goal + 1) % count, True
    else:
        bot.activity, bot.has_arrived = "arrived", True
