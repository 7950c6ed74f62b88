"""The forms of what the library takes and gives."""

import gc
import math
import typing
import weakref

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim
from sim.geometry.meshes import surface_of
from tests.helpers import DT, FREE, UNIT_BOX, G, scene_with_ground, weightless

BALL, ABOVE, DOWN = sim.Sphere(0.5), (0, 9, 0), (0, -1, 0)
POINTS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
ICE = sim.Material(0, 0, friction_combine="minimum")


@pytest.fixture
def tower():
    """Actors 2 to 4 stand on each other."""
    scene = scene_with_ground()
    for level in range(3):
        scene.add_dynamic(UNIT_BOX, position=(0, level + 0.5, 0))
    return scene


@pytest.mark.parametrize(
    ("path", "value"),
    [("options.linear_damping", 0.1), ("gravity_scale", 1.1), ("shapes.0.material", ICE)],
)
def test_a_change_in_place_ends_no_contact_or_overlap(path, value):
    scene = scene_with_ground()
    scene.add_static(sim.Shape(UNIT_BOX, trigger=True))
    telling = sim.Shape(UNIT_BOX, report_contacts=True)
    box = scene.add_dynamic(telling, position=(0, 0.5, 0), options=FREE)
    assert len(scene.step(DT, 30).events) == 2
    box.change(path, value)
    assert scene.step(DT, 5).events == []


@pytest.mark.parametrize("changed", [1, 2])
@pytest.mark.parametrize("floor", [sim.Plane(), sim.cook_heightfield(np.zeros((4, 4)), (9, 9))])
def test_a_new_material_acts_at_once_on_a_sleeping_contact(floor, changed):
    scene = sim.Scene(sim.Settings(gravity=(1, -G, 0)))
    scene.add_static(floor)
    box = scene.add_dynamic(UNIT_BOX, position=(0, 0.5, 0))
    scene.step(DT, 90)
    assert not box.awake
    scene.actor(changed).change("shapes.0.material", ICE)
    scene.step(DT, 6)
    assert box.velocity.x == pytest.approx(6 * DT, rel=0.02)


def test_new_options_and_gravity_act_at_once(tower):
    tower.step(DT, 90)
    top = tower.actor(4)
    top.change("gravity_scale", -1)
    top.change("options.max_linear_speed", 2)
    tower.step(DT, 30)
    assert top.velocity.y == pytest.approx(2, rel=1e-3)


def test_ids_and_flags_in_arrays_serve_as_such(tower):
    rows = tower.read_actors()
    assert rows[rows["awake"]]["id"].tolist() == [2, 3, 4] and rows["id"].dtype == np.int64
    tower.actor(rows["id"][1]).set_velocity((1, 0, 0))
    hits = tower.raycast_many(ABOVE, DOWN, ignore=rows["id"][2:])
    assert rows["velocity"][hits["actor"] - 1].shape == (1, 3) and hits["actor"][0] == 2


def test_an_event_tells_its_step_and_its_shapes():
    def scene():
        scene = sim.Scene(sim.Settings(timing=sim.Timing(substep=DT / 3)))
        far, low = sim.Shape(BALL, position=(0, 5, 0)), sim.Shape(BALL, report_contacts=True)
        scene.add_static(sim.Shape(BALL, position=(9, 0, 0)), sim.Plane())
        scene.add_dynamic(far, far, low, position=(0, 1, 0))
        scene.add_static(sim.Shape(UNIT_BOX, trigger=True), position=(0, 0, 0))
        return scene

    singly, at_once = scene(), scene()
    told = [(step, it) for step in range(1, 91) for it in singly.step(DT).events]
    assert [(it.step, it) for it in at_once.step(DT, 90).events] == told
    assert [(it.kind, it.first_shape, it.second_shape) for _, it in told] == [
        ("trigger_enter", 2, 0),
        ("contact_begin", 2, 1),
        ("sleep", -1, -1),
    ]
    singly.actor(2).remove()
    ends = {(it.step, it.first_shape, it.second_shape) for it in singly.step(DT, 3).events}
    assert ends == {(91, 2, 0), (91, 2, 1)}
    with pytest.raises(TypeError):
        iter(told[0][1])


def test_a_hit_tells_the_material_of_its_face_or_shape():
    scene, rubber = sim.Scene(), sim.Material(1, 1)
    scene.add_static(sim.cook_heightfield(np.zeros((3, 2)), (2, 2), (ICE, rubber), [1, 0]))
    scene.add_static(
        sim.Shape(BALL), sim.Shape(BALL, position=(2, 0, 0), material=ICE), position=(9, 0, 0)
    )
    found = [scene.raycast((x, 9, 0), DOWN).material for x in (-1, 1, 9, 11)]
    assert found == [rubber, ICE, sim.Material(), ICE]


def test_handles_negative_masks_and_infinity_are_understood(tower):
    top, middle = tower.actor(4), tower.actor(3)
    assert tower.raycast(ABOVE, DOWN, math.inf, ignore=top).actor == middle
    assert tower.raycast(ABOVE, DOWN, ignore={top, 3}).actor.id == 2
    query = sim.Query(ABOVE, DOWN, reach=math.inf, ignore=[top, middle], hits="all")
    assert [hit.actor.id for hit in tower.query(query)] == [2, 1]
    top.change("shapes.0.group", 2)
    assert tower.raycast(ABOVE, DOWN, mask=~2).actor == middle
    joint = tower.add_joint(sim.Fixed(), None, top, ABOVE, break_force=math.inf)
    middle.change("shapes.0.mask", ~1)
    tower.step(DT, 30)
    assert not joint.broken and middle.position.y < 1


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        (lambda s: s.add_dynamic(sim.Shape(BALL), material=ICE), "material: .*bare"),
        (lambda s: s.add_kinematic(BALL, velocity=(1, 0, 0)), "kinematic actor has no velocity"),
        (lambda s: s.add_static(BALL, spin=(1, 0, 0)), "static actor has no velocity or spin"),
        (lambda s: s.add_dynamic(BALL, motion="static"), "motion: "),
        (lambda s: s.add_dynamic(sim.Sphere), r"Sphere\(\.\.\.\)"),
        (lambda s: s.add_dynamic(BALL, options=sim.BodyOptions), r"BodyOptions\(\.\.\.\)"),
        (lambda s: s.add_dynamic(BALL, inertia_rotation=(1, 0, 0, 0)), "needs an inertia"),
        (lambda s: s.raycast(ABOVE, DOWN, hits="all"), "hits: "),
        (lambda s: s.raycast(ABOVE, DOWN, math.nan), "reach: "),
        (lambda s: s.raycast(ABOVE, DOWN, ignore=range(1, 99)), "ignore: "),
        (lambda s: s.raycast(ABOVE, DOWN, ignore=scene_with_ground().actor(1)), "this scene"),
        (lambda s: s.raycast_many(ABOVE, DOWN, origin=ABOVE), "origin: "),
        (lambda s: s.overlap(BALL, ABOVE, reach=30), "reach: "),
        (lambda s: s.step("1"), "dt: "),
        (lambda s: s.step(DT, 1.5), "count: "),
        (lambda s: s.configure("timing.mode", "fixed"), "needs a substep"),
        (lambda s: s.add_joint(sim.Fixed(), s.actor(2), None, ABOVE), "second: expected an Actor"),
        (lambda s: s.add_joint(sim.Fixed(), 2, s.actor(3), ABOVE), "first: expected an Actor"),
        (
            lambda s: s.add_joint(
                sim.Revolute(drive=sim.Motor(9, target=4)), None, s.actor(3), ABOVE
            ),
            "target of twist",
        ),
        (lambda s: sim.Timing("fixed"), "needs a substep"),
        (lambda s: sim.Limit(1, 0), "low cannot be above high"),
        (lambda s: sim.Limit(None, 0), "Limit has the wrong type"),
        (lambda s: sim.Shape(BALL, rest_offset=-0.5), "rest_offset must be above -0.5"),
        (lambda s: sim.ConvexHull(POINTS), "cook_convex_hull"),
        (lambda s: sim.TriangleMesh(np.array(POINTS), [(0, 1, 2)]), "cook_triangle_mesh"),
        (lambda s: sim.Heightfield(np.zeros((3, 3))), "cook_heightfield"),
        (lambda s: sim.register(print, "name"), "name: .*order"),
        (lambda s: sim.register("name", lambda it: None), "function: .*@kernel"),
        (lambda s: sim.principal_inertia(np.triu(np.ones((3, 3)))), "symmetric"),
        (lambda s: sim.principal_inertia(np.diag([1, 1, -1])), "above 0"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(tower, mistake, reason):
    before = tower.state_hash()
    with pytest.raises(sim.ParameterError, match=reason):
        mistake(tower)
    assert tower.state_hash() == before


def test_an_attribute_that_would_do_nothing_cannot_be_set(tower):
    for owner in (tower, tower.actor(2)):
        with pytest.raises(AttributeError):
            owner.gravity = (0, 0, 0)


def test_an_actor_that_began_moving_can_be_made_static():
    ball = weightless().add_dynamic(BALL, velocity=(1, 0, 0))
    ball.change("motion", "static")
    assert ball.velocity == (0, 0, 0)


def test_an_inertia_tensor_decides_the_spin_and_can_be_read_back():
    turn = Rotation.from_rotvec((0.3, -0.8, 0.5)).as_matrix()
    tensor, scene = turn @ np.diag([2.0, 3.0, 4.5]) @ turn.T, weightless()
    inertia, axes = sim.principal_inertia(tensor)
    part = scene.add_dynamic(mass=5, inertia=inertia, inertia_rotation=axes)
    mass, inertia, (centre, axes) = part.mass_properties
    twin = scene.add_dynamic(
        mass=mass, inertia=inertia, inertia_rotation=axes, centre_of_mass=centre
    )
    for actor in (part, twin):
        actor.apply_angular_impulse((1, 2, 3))
        assert actor.spin == pytest.approx(np.linalg.solve(tensor, (1, 2, 3)))
        assert actor.rotation == pytest.approx((0, 0, 0, 1), abs=1e-12)


@pytest.mark.parametrize("room", [0, 1, 45, 200])
def test_a_batch_keeps_the_nearest_touches_that_fit(room):
    scene, heights = sim.Scene(), np.random.default_rng(0).uniform(-50, 5, 40)
    for height in heights:
        scene.add_static(BALL, position=(0, height, 0))
    batch, order = sim.BatchQuery(scene, 3, room), (np.argsort(-heights) + 1).tolist()
    for _ in range(3):
        batch.add(sim.Query(ABOVE, DOWN, hits="all"))
    results = batch.execute()
    assert batch.touches["actor"][: results["count"].sum()].tolist() == (order * 3)[:room]
    assert results["overflow"].tolist() == [room < end for end in (40, 80, 120)]
    assert results["nearest"]["actor"].tolist() == order[:1] * 3


def test_cooked_data_lasts_as_long_as_its_geometry():
    cooked = [sim.cook_heightfield(np.full((3, 3), 7.5 + i)) for i in range(9)]
    nodes = [weakref.ref(surface_of(it).nodes) for it in cooked]
    scene = sim.Scene()
    actors = [scene.add_static(it) for it in cooked]
    del cooked
    for actor, kept in zip(actors, nodes, strict=True):
        assert surface_of(actor.spec.shapes[0].geometry).nodes is kept()
        actor.remove()
    gc.collect()
    assert not any(kept() is not None for kept in nodes)


def test_a_ragdoll_gives_its_joints_by_the_part_that_they_hold():
    parts = sim.add_ragdoll(sim.Scene())
    assert parts.actors.keys() - parts.joints.keys() == {"pelvis"}
    assert all(joint.spec.second == parts.actors[name].id for name, joint in parts.joints.items())


def test_the_types_in_public_signatures_are_exported():
    def classes_in(hint):
        if getattr(hint, "__module__", "").startswith("sim.") and isinstance(hint, type):
            yield hint
        for inner in typing.get_args(hint):
            yield from classes_in(inner)

    public = [getattr(sim, name) for name in sim.__all__]
    functions = [it for it in public if type(it).__name__ == "function"]
    for cls in (sim.Scene, sim.Actor, sim.Joint, sim.Results, sim.BatchQuery, sim.Bvh):
        members = [it for name, it in vars(cls).items() if not name.startswith("_")]
        functions += [getattr(it, "fget", it) for it in members]
    hints = [hint for it in functions for hint in typing.get_type_hints(it).values()]
    used = {cls.__name__ for hint in hints for cls in classes_in(hint)}
    assert used - set(sim.__all__) == {"Kernel"}  # What the decorator makes.
