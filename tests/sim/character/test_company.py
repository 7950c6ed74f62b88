import math

import pytest

import sim
from sim.character import CharacterParams, ObstacleParams, add_character, add_obstacle
from sim.maths.rotation import turn_about
from tests.sim.character.grounds import DT, SHAPES, on_a_floor

SLICK = sim.Material(0.0, 0.0, friction_combine="minimum")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rise", [-3.0, 0.0, 3.0])
def test_it_rides_a_platform_that_travels_and_turns(shape, rise):
    scene = sim.Scene()
    platform = scene.add_kinematic(sim.Box((3, 0.1, 3)), position=(0, -0.1, 0))
    rider = add_character(scene, CharacterParams(shape=shape, position=(2, 0, 0)))
    scene.step(DT)
    for step in range(1, 121):
        time = step * DT
        platform.move_to((4 * time, rise * time - 0.1, 0), turn_about((0, 1, 0), time))
        scene.step(DT)
        expected = 4 * time + 2 * math.cos(time), rise * time, -2 * math.sin(time)
        assert rider.position == pytest.approx(expected, abs=3e-3)
    assert rider.read()["ground"] == platform.id
    assert rider.read()["facing"] == pytest.approx((math.sin(2), 0, math.cos(2)), abs=1e-3)


def test_a_jump_on_a_moving_platform_lands_where_it_began():
    scene = sim.Scene()
    platform = scene.add_kinematic(sim.Box((3, 0.1, 3)), position=(0, -0.1, 0))
    rider = add_character(scene, CharacterParams())
    scene.step(DT)
    for step in range(1, 100):
        platform.move_to((5 * step * DT, -0.1, 0))
        if step == 10:
            rider.jump()
        scene.step(DT)
    assert rider.position == pytest.approx((5 * 99 * DT, 0, 0), abs=0.01)


@pytest.mark.parametrize(("mass", "moves"), [(60, True), (100, False)])
def test_it_pushes_a_crate_only_if_its_force_beats_the_friction(mass, moves):
    scene, walker = on_a_floor(push_force=400)
    crate = scene.add_dynamic(sim.Box((0.5, 0.5, 0.5)), position=(1.5, 0.5, 0), mass=mass)
    scene.step(DT, 60)
    walker.walk((1, 0, 0))
    scene.step(DT, 240)
    assert (crate.position.x > 4) == moves
    assert moves or crate.position.x < 1.6
    assert crate.position.x - walker.position.x == pytest.approx(0.87, abs=0.03)


def test_a_push_accelerates_as_its_force_says():
    scene, walker = on_a_floor(push_force=300)
    crate = scene.add_dynamic(
        sim.Box((0.5, 0.5, 0.5)), position=(0.87, 0.5, 0), mass=200, material=SLICK
    )
    walker.walk((4, 0, 0))
    scene.step(DT, 60)
    assert crate.velocity.x == pytest.approx(1.5, rel=0.05)


def test_a_blow_shares_its_momentum():
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0)))
    target = add_character(scene, CharacterParams(acceleration=0, mass=80))
    ball = scene.add_dynamic(sim.Sphere(0.2), position=(-3, 0.92, 0), velocity=(25, 0, 0), mass=20)
    scene.step(DT, 30)
    assert ball.velocity.x == pytest.approx(5, abs=0.3)
    assert 20 * ball.velocity.x + 80 * target.read()["velocity"][0] == pytest.approx(500, rel=1e-3)
    assert ball.position.x < target.position.x - 0.55


def test_its_weight_tips_a_seesaw():
    scene, _ = on_a_floor(position=(1.5, 0.55, 0))
    plank = scene.add_dynamic(sim.Box((2, 0.05, 0.5)), position=(0, 0.5, 0), mass=40)
    scene.add_joint(sim.Revolute(), None, plank, (0, 0.5, 0), axis=(0, 0, 1))
    scene.step(DT, 180)
    assert (plank.rotation @ sim.Vec3(2, -0.05, 0)).y == pytest.approx(-0.5, abs=0.02)


def test_it_passes_through_small_bodies_and_masked_ones():
    scene, walker = on_a_floor(small=1.0, mask=~2, step_height=0, acceleration=1e4)
    can = scene.add_dynamic(sim.Box((0.25, 0.25, 0.25)), position=(1, 0.25, 0))
    scene.add_static(sim.Shape(sim.Box((0.1, 2, 2)), group=2), position=(2, 0, 0))
    walker.walk((3, 0, 0))
    scene.step(DT, 60)
    assert walker.position.x == pytest.approx(3)
    assert can.position.x == pytest.approx(1, abs=1e-4)


def test_obstacles_are_added_moved_and_removed_by_handle():
    scene, walker = on_a_floor()
    first, second, third = (
        add_obstacle(scene, ObstacleParams(geometry=sim.Box((0.5, 2, 2)), position=(x, 0, 0)))
        for x in (2, 4, 6)
    )
    ball = scene.add_dynamic(sim.Sphere(0.2), position=(2, 0.2, 1))

    def stop():
        walker.move((20, -1, 0))
        return walker.position.x + 0.87

    assert stop() == pytest.approx(2) and first.id in walker.read_touches()["other"]
    first.remove()
    assert stop() == pytest.approx(4)
    second.move_to((4, 0, 9))
    assert stop() == pytest.approx(6)
    third.move_to((5.7, 0, 0))
    third.change("geometry.half_extents", (0.5, 3, 3))
    scene.step(DT, 10)
    assert walker.position.x + 0.87 == pytest.approx(5.7)
    assert ball.position.x == pytest.approx(2) and not scene.raycast((0, 1, 0), (1, 0, 0))
    with pytest.raises(sim.UnknownIdError):
        first.move_to((0, 0, 0))


def test_characters_meet_each_other_unless_they_are_away():
    scene, walker = on_a_floor()
    gone, other = (add_character(scene, CharacterParams(position=(x, 0, 0))) for x in (1, 3))
    gone.remove()
    walker.move((9, 0, 0))
    assert walker.position.x == pytest.approx(3 - 0.72)
    other.place(None)
    walker.move((3, 0, 0))
    assert walker.position.x == pytest.approx(6 - 0.72)


def test_an_actor_that_follows_it_enters_triggers_and_meets_rays():
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    zone = scene.add_static(sim.Shape(sim.Box((1, 1, 1)), trigger=True), position=(4, 1.5, 0))
    body = scene.add_kinematic(sim.Capsule(0.3, 0.5), position=(9, 9, 9))
    walker = add_character(scene, actor=body)
    walker.walk((4, 0, 0))
    events = [it for it in scene.step(DT, 60).events if it.kind == "trigger_enter"]
    assert [(it.first, it.second) for it in events] == [(body.id, zone.id)]
    walker.walk((0, 0, 0))
    scene.step(DT, 30)
    assert scene.raycast((walker.position.x, 1, -5), (0, 0, 1)).distance == pytest.approx(4.7)
    body.change("motion", "static")
    before = body.position
    walker.walk((0, 0, 4))
    scene.step(DT, 30)
    assert body.position == before
    with pytest.raises(sim.ParameterError, match="kinematic"):
        add_character(scene, actor=zone)


def test_a_snapshot_has_the_same_future_in_another_scene():
    scene, walker = on_a_floor()
    add_obstacle(scene, ObstacleParams(position=(4, 0, 0.6)))
    for i in range(5):
        scene.add_dynamic(sim.Box((0.3, 0.3, 0.3)), position=(2, 0.3 + 0.6 * i, 0.1), mass=5)
    walker.walk((3, 0, 0))
    scene.step(DT, 20)
    other = sim.Scene()
    other.restore(scene.snapshot())
    scene.step(DT, 100)
    for _ in range(100):
        other.step(DT)
    assert scene.state_hash() == other.state_hash()


def test_it_falls_when_its_ground_is_removed():
    scene, walker = on_a_floor(position=(0, 2, 0))
    ledge = scene.add_static(sim.Box((1, 1, 1)), position=(0, 1, 0))
    scene.step(DT, 5)
    ledge.remove()
    scene.step(DT, 60)
    assert walker.position.y == pytest.approx(0, abs=3e-3)


@pytest.mark.parametrize(
    ("params", "word"),
    [({"height": 0.5}, "twice"), ({"step_height": 2}, "step_height"), ({"up": (0, 2, 0)}, "up")],
)
def test_an_impossible_physique_is_refused(params, word):
    with pytest.raises(sim.ParameterError, match=word):
        on_a_floor(**params)
