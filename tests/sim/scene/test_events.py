from itertools import product

import numpy as np
import pytest

import sim
from tests.helpers import DT, UNIT_BOX, G, scene_with_ground, weightless
from tests.sim.collision.brute_force import SOLIDS, geometry_of

BALL = sim.Sphere(0.5)
MOTIONS = ("static", "kinematic", "dynamic")
TELLING_BALL = sim.Shape(BALL, report_contacts=True)


def events_of(scene, steps, prefix=""):
    events = []
    for _ in range(steps):
        scene.simulate(DT)
        events += scene.fetch_results().events
    return [event for event in events if event.kind.startswith(prefix)]


def told(scene, steps, prefix=""):
    return [(event.kind, event.first, event.second) for event in events_of(scene, steps, prefix)]


@pytest.mark.parametrize(
    ("floor", "ball", "collide"),
    [
        ((1, 2), (2, 1), True),
        ((1, 2), (2, 2), False),
        ((1, 1), (2, 1), False),
        ((6, 9), (12, 3), True),
        ((2**31, 2**31), (2**31, 2**31), True),
        ((0, 1), (1, 1), False),
    ],
)
@pytest.mark.parametrize("geometry", [sim.Plane(), UNIT_BOX])
def test_shapes_collide_if_each_has_the_other_in_its_mask(geometry, floor, ball, collide):
    scene = sim.Scene()
    scene.add_static(sim.Shape(geometry, group=floor[0], mask=floor[1]))
    actor = scene.add_dynamic(sim.Shape(BALL, group=ball[0], mask=ball[1]), position=(0, 1.5, 0))
    scene.step(DT, 60)
    assert (actor.position.y > 0) == collide


def test_a_changed_mask_drops_a_sleeper_through_the_floor():
    scene = scene_with_ground()
    box = scene.add_dynamic(UNIT_BOX, position=(0, 0.5, 0))
    scene.step(DT, 60)
    assert not box.awake
    scene.actor(1).change("shapes.0.mask", 2)
    scene.step(DT, 30)
    assert box.position.y < 0


@pytest.mark.parametrize("kind", SOLIDS)
def test_a_trigger_tells_what_passes_through_and_does_not_touch_it(kind):
    scene = weightless()
    zone = scene.add_static(sim.Shape(geometry_of(kind, np.random.default_rng(0)), trigger=True))
    ball = scene.add_dynamic(BALL, position=(-3, 0, 0), velocity=(6, 0, 0))
    assert told(scene, 60) == [(it, ball.id, zone.id) for it in ("trigger_enter", "trigger_exit")]
    assert ball.velocity == (6, 0, 0)


def test_a_trigger_tells_of_the_poses_that_a_step_begins_with():
    scene = weightless()
    scene.add_static(sim.Shape(UNIT_BOX, trigger=True))
    ball, inside = scene.add_dynamic(BALL, position=(-2.05, 0, 0), velocity=(6, 0, 0)), False
    for _ in range(40):
        expected = abs(ball.position.x) < 1
        for event in events_of(scene, 1):
            inside = event.kind == "trigger_enter"
        assert inside == expected


def test_a_moving_trigger_finds_a_sleeper_and_lets_it_sleep():
    scene = scene_with_ground()
    ball = scene.add_dynamic(BALL, position=(0, 0.5, 0))
    zone = scene.add_kinematic(sim.Shape(UNIT_BOX, trigger=True), position=(-3, 0.4, 0))
    scene.step(DT, 60)
    events = []
    for x in np.linspace(-3, 3, 30):
        zone.move_to((x, 0.4, 0))
        events += told(scene, 1)
    assert events == [("trigger_enter", ball.id, zone.id), ("trigger_exit", ball.id, zone.id)]


@pytest.mark.parametrize("trigger_is_older", [True, False])
@pytest.mark.parametrize("trigger_moves", [True, False])
@pytest.mark.parametrize(
    ("moving", "still"), list(product(MOTIONS[1:], MOTIONS)), ids=lambda motion: motion
)
def test_the_trigger_is_second_whichever_moves(moving, still, trigger_moves, trigger_is_older):
    scene, actors = weightless(), {}
    for trigger in (trigger_is_older, not trigger_is_older):
        motion, x = (moving, -2.05) if trigger == trigger_moves else (still, 0)
        shapes = (sim.Shape(BALL, trigger=trigger),)
        actors[trigger] = scene.add(
            sim.ActorSpec(shapes, motion=motion, position=(x, 0, 0), mass=1, inertia=(1, 1, 1))
        )
    mover, ids, inside = actors[trigger_moves], (actors[False].id, actors[True].id), False
    for _ in range(40):
        if moving == "dynamic":
            mover.set_velocity((6, 0, 0))
        else:
            mover.move_to((mover.position.x + 0.1, 0, 0))
        was_inside, inside = inside, abs(mover.position.x) < 1
        kind = "trigger_enter" if inside else "trigger_exit"
        assert told(scene, 1, "trigger") == [(kind, *ids)] * (inside != was_inside)
    assert mover.position.x > 1.5


# A geometry, and how far it reaches below its origin.
PLATFORMS = {
    "box": (UNIT_BOX, 0.5),
    "heightfield": (sim.cook_heightfield([[0, 0, 0], [0, -0.5, 0], [0, 0, 0]]), 0.5),
}


@pytest.mark.parametrize(
    "zone", [sim.Shape(sim.Plane()), sim.Shape(UNIT_BOX, position=(0, -0.5, 0))]
)
@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("trigger_is_the_lift", [False, True])
def test_a_lift_and_a_fixed_zone_meet_at_their_surfaces(platform, zone, trigger_is_the_lift):
    scene, (geometry, depth) = weightless(), PLATFORMS[platform]
    zone = sim.Shape(zone.geometry, position=zone.position, trigger=True)
    if trigger_is_the_lift:
        visitor, lift, up = scene.add_static(geometry), scene.add_kinematic(zone), -1
    else:
        visitor = lift = scene.add_kinematic(geometry)
        scene.add_static(zone)
        up = 1
    lift.set_pose((0, 3 * up, 0))
    for gap, kinds in ((0.002, []), (-0.002, ["trigger_enter"]), (0.002, ["trigger_exit"])):
        lift.move_to((0, (depth + gap) * up, 0))
        assert told(scene, 5) == [(kind, visitor.id, 2) for kind in kinds]


def test_a_trigger_sees_a_still_kinematic_actor_after_any_edit_and_wakes_nothing():
    scene = sim.Scene()
    lift = scene.add_kinematic(sim.Shape(UNIT_BOX, group=2))
    scene.add_dynamic(BALL, position=(0, 1, 0))
    assert told(scene, 60) == [("sleep", 2, 0)]
    zone = scene.add_static(sim.Shape(BALL, trigger=True, mask=2), position=(0, -0.9, 0))
    enter, leave = ("trigger_enter", lift.id, zone.id), ("trigger_exit", lift.id, zone.id)
    assert told(scene, 3) == [enter]
    zone.set_pose((0, -5, 0))
    assert told(scene, 3) == [leave]
    lift.set_pose((0, -5, 0))
    assert told(scene, 3, "trigger") == [enter]
    lift.change("motion", "static")
    assert told(scene, 3, "trigger") == [leave]
    zone.change("motion", "kinematic")
    assert told(scene, 3, "trigger") == [enter]
    lift.remove()
    assert told(scene, 3, "trigger") == [leave]


def test_a_trigger_needs_an_actor_that_can_move_and_a_solid_shape_in_its_mask():
    scene = weightless()
    scene.add_static(sim.Shape(UNIT_BOX, trigger=True, mask=1))
    scene.add_static(BALL)
    scene.add_kinematic(sim.Shape(BALL, group=2)).move_to((0.1, 0, 0))
    scene.add_dynamic(sim.Shape(BALL, group=2, mask=1 << 5))
    assert told(scene, 3) == []

    scene = scene_with_ground()
    scene.add_static(sim.Shape(UNIT_BOX, trigger=True))
    probe = scene.add_dynamic(sim.Shape(BALL, trigger=True), mass=1, inertia=(1, 1, 1))
    assert told(scene, 3) == [("trigger_enter", 1, probe.id)]


@pytest.mark.parametrize("removed", [1, 2])
@pytest.mark.parametrize(
    ("option", "kinds"),
    [
        ("trigger", ("trigger_enter", "trigger_exit")),
        ("report_contacts", ("contact_begin", "contact_end")),
    ],
)
def test_removing_either_actor_ends_what_began(option, kinds, removed):
    scene = sim.Scene()
    scene.add_static(sim.Shape(UNIT_BOX, **{option: True}))
    scene.add_dynamic(BALL, position=(0, 0.999, 0))
    assert told(scene, 3) == [(kinds[0], 2, 1)]
    scene.actor(removed).remove()
    assert told(scene, 3) == [(kinds[1], 2, 1)]


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("restitution", [0.0, 0.5])
@pytest.mark.parametrize("gap", [0.0, 0.03, 0.51])
def test_a_contact_event_has_the_place_and_the_impulse_of_the_blow(solver, restitution, gap):
    scene, material = weightless(solver), sim.Material(restitution=restitution)
    ground = scene.add_static(sim.Shape(sim.Plane(), material=material, report_contacts=True))
    ball = scene.add_dynamic(
        BALL, material=material, position=(2, 0.5 + gap, 3), velocity=(0, -4, 0), mass=3
    )
    while not (events := events_of(scene, 1, "contact")):
        assert ball.velocity.y == -4
    (begin,) = events
    assert (begin.kind, begin.first, begin.second) == ("contact_begin", ball.id, ground.id)
    assert begin.position == pytest.approx((2, 0, 3), abs=0.04)
    assert begin.impulse == pytest.approx((0, 3 * (ball.velocity.y + 4), 0), rel=0.01)
    assert told(scene, 60, "contact") == [("contact_end", ball.id, ground.id)] * bool(restitution)


@pytest.mark.parametrize("ground", [sim.Plane(), sim.cook_heightfield(np.zeros((30, 30)))])
def test_a_contact_lasts_through_rolling_sleeping_and_waking(ground):
    scene = sim.Scene()
    scene.add_static(ground)
    options = sim.BodyOptions(linear_damping=2, angular_damping=2)
    ball = scene.add_dynamic(
        TELLING_BALL, position=(0, 0.6, 0), velocity=(5, 0, 2), options=options
    )
    assert told(scene, 300) == [("contact_begin", ball.id, 1), ("sleep", ball.id, 0)]
    ball.set_velocity((1, 0, 0))
    assert told(scene, 5) == [("wake", ball.id, 0)]
    ball.set_velocity((0, 5, 0))
    assert told(scene, 5) == [("contact_end", ball.id, 1)]


def test_a_stack_sleeps_and_wakes_as_one_and_tells_no_contacts_unasked():
    scene = scene_with_ground()
    boxes = [scene.add_dynamic(UNIT_BOX, position=(0, 0.5 + i, 0)) for i in range(3)]
    assert sorted(told(scene, 120)) == [("sleep", box.id, 0) for box in boxes]
    boxes[0].apply_impulse((1, 0, 0))
    assert sorted(told(scene, 1)) == [("wake", box.id, 0) for box in boxes]


def test_many_steps_in_one_call_tell_the_same_events_in_order():
    scene, other = scene_with_ground(restitution=1), sim.Scene()
    for x in range(40):
        scene.add_dynamic(TELLING_BALL, position=(2 * x, 1 + 0.05 * x, 0))
    other.restore(scene.snapshot())
    events = scene.step(DT, 200).events
    assert len(events) > 150 and events == events_of(other, 200)


def test_a_joint_tells_once_that_it_broke():
    scene = sim.Scene()
    ball = scene.add_dynamic(BALL, mass=10)
    joint = scene.add_joint(sim.Fixed(), None, ball, (0, 0, 0), break_force=50)
    (event,) = events_of(scene, 10)
    assert (event.kind, event.first, event.second, event.joint) == (
        "joint_break",
        0,
        ball.id,
        joint.id,
    )


COMBINED = [  # Of 0.2 and 0.8.
    ("average", "average", 0.5),
    ("average", "minimum", 0.2),
    ("minimum", "average", 0.2),
    ("minimum", "multiply", 0.16),
    ("multiply", "average", 0.16),
    ("maximum", "multiply", 0.8),
    ("minimum", "maximum", 0.8),
]


@pytest.mark.parametrize(("grounds", "own", "expected"), COMBINED)
def test_frictions_combine_in_the_prevailing_way(grounds, own, expected):
    scene = scene_with_ground(static_friction=0.2, dynamic_friction=0.2, friction_combine=grounds)
    slab = scene.add_dynamic(
        sim.Box((1, 0.1, 1)),
        material=sim.Material(0.8, 0.8, friction_combine=own),
        position=(0, 0.1, 0),
        velocity=(10, 0, 0),
    )
    scene.step(DT, 30)
    assert (10 - slab.velocity.x) / (G * scene.time) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("grounds", "own", "expected"), COMBINED)
def test_restitutions_combine_in_the_prevailing_way(grounds, own, expected):
    scene = weightless()
    scene.add_static(
        sim.Plane(), material=sim.Material(restitution=0.2, restitution_combine=grounds)
    )
    material = sim.Material(restitution=0.8, restitution_combine=own)
    ball = scene.add_dynamic(BALL, material=material, position=(0, 1, 0), velocity=(0, -7, 0))
    scene.step(DT, 20)
    assert ball.velocity.y / 7 == pytest.approx(expected, rel=0.01)


def boxes_on_the_ground(count, **capacity):
    """Each makes one pair and one patch of four points."""
    scene = sim.Scene(sim.Settings(capacity=sim.Capacity(**capacity)))
    scene.add_static(sim.Plane())
    for i in range(count):
        scene.add_dynamic(UNIT_BOX, position=(3 * i, 0.5, 0))
    return scene


def standing(scene):
    return np.count_nonzero(scene.read_actors()["position"][:, 1] > 0.49)


def test_tables_grow_to_exactly_their_limits_without_an_event():
    scene = boxes_on_the_ground(300, pairs=300, patches=300, contacts=1200)
    assert told(scene, 10) == [] and standing(scene) == 300


@pytest.mark.parametrize(
    ("limit", "size", "kind"),
    [
        ("pairs", 6, "pair_overflow"),
        ("patches", 6, "contact_overflow"),
        ("contacts", 27, "contact_overflow"),
    ],
)
def test_each_step_that_overflows_tells_so_until_the_limit_is_raised(limit, size, kind):
    scene = boxes_on_the_ground(10, **{limit: size})
    assert told(scene, 8) == [(kind, 0, 0)] * 8 and standing(scene) == 6
    scene.configure(f"capacity.{limit}", 100)
    assert {event.kind for event in events_of(scene, 90)} <= {"sleep"} and standing(scene) == 10


def test_a_pair_that_did_not_fit_takes_the_room_that_another_leaves():
    scene = boxes_on_the_ground(2, pairs=1)
    scene.step(DT, 5)
    higher = max((scene.actor(2), scene.actor(3)), key=lambda box: box.position.y)
    higher.remove()
    assert told(scene, 15) == [] and standing(scene) == 1


def test_a_full_contact_buffer_on_a_fine_grid_is_an_event():
    scene = sim.Scene(sim.Settings(capacity=sim.Capacity(contacts=3)))
    scene.add_static(sim.cook_heightfield(np.zeros((40, 40)), (0.05, 0.05)))
    scene.add_dynamic(sim.Box((0.1, 0.1, 0.1)), position=(0, 0.1, 0), velocity=(5, 0, 0))
    assert told(scene, 1) == [("contact_overflow", 0, 0)]
