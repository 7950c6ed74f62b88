"""What each overlay draws is compared with the engine's own numbers, or with a closed form."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

import sim
from sandbox.documents.machinery import Link
from sandbox.documents.patterns import Line
from sandbox.documents.scene_file import Prop, SceneDocument, load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.render import contact_overlays, overlays
from sandbox.render.corners import newtons_per_metre
from sandbox.render.overlays import OVERLAYS, Style, sketch_overlays
from sandbox.render.palette import ORANGE, PURPLE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.stage import Stage
from sandbox.timeline.run import Run
from sim.geometry.meshes import triangles_of
from sim.scene.taps import counts
from sim.vehicle import Commands, Drive, Tune
from tests.sandbox.render.test_bodies import GROUND, run_of
from tests.sandbox.render.test_colliders import CONVEX, GEOMETRIES, moment_of
from tests.sandbox.render.test_colliders import run_of as tumbling

BY_NAME = {it.name: it for it in OVERLAYS}


def near(wanted, tolerance=1e-4):
    return pytest.approx(np.asarray(wanted, float), abs=tolerance)


def sketch_of(name, run, scope="all", scale=1.0, selected=0, level=4, **more):
    styles = dict.fromkeys(BY_NAME, Style(scope, scale, level))
    stage, driven = Stage(run.document, run.cast), next(iter(run.cast.vehicles), None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(overlays.bodies, "draw_selection", lambda *_: None)
        moment = moment_of(run)
        return sketch_overlays([BY_NAME[name]], moment, stage, driven, selected, styles, **more)


def coloured(rows, columns, colour):
    return rows if colour is None else rows[abs(rows[:, columns] - colour).max(1) < 1e-6]


def lines(sketch, colour=None):
    rows = coloured(sketch.line_rows(), slice(6, 9), colour).astype(float)
    return rows[:, :3], rows[:, 3:6]


def markers(sketch, mesh, colour=None):
    rows = sketch.marker_instances().get(mesh, np.zeros((0, 15)))
    return coloured(rows, slice(10, 13), colour).astype(float)


def dots(sketch, colour=None):
    return markers(sketch, "dot", colour)[:, :3]


def arrows(sketch, colour=None):
    """Return where each begins, and the way from there to the tip of its head."""
    starts, heads = markers(sketch, "shaft", colour)[:, :3], markers(sketch, "head", colour)
    tips = heads[:, :3] + Rotation.from_quat(heads[:, 3:7]).apply(heads[:, 7:10] * (0, 1, 0))
    return starts, tips - starts


def norms(vectors):
    return np.linalg.norm(vectors, axis=-1)


@cache
def scene_at(name, seconds):
    run = Run(load_scene(name))
    run.advance(round(seconds * run.document.rate))
    return run


def cornering():
    run = scene_at("playground", 8.2)
    return run, run.frame().wheels


def in_world(run, points):
    chassis = run.frame().vehicles[0]
    return chassis["position"] + Rotation.from_quat(chassis["rotation"].copy()).apply(points.copy())


@pytest.mark.parametrize("part", ["tire", "spring"])
def test_a_wheels_force_is_drawn_where_it_acts_and_to_scale(part):
    (run, wheels), name = cornering(), "Tire forces" if part == "tire" else "Suspension forces"
    starts, vectors = arrows(sketch_of(name, run, scale=2.0))
    assert vectors * newtons_per_metre(run.cast.vehicles[0]) / 2 == near(wheels[f"{part}_force"], 1)
    assert starts == near(in_world(run, wheels[f"{part}_point"]), 0.031)


def test_a_friction_circle_is_the_grip_at_the_scale_of_the_tires_force():
    run, wheels = cornering()
    stage, car = Stage(run.document, run.cast), run.cast.vehicles[0]
    styles, circles = {"Tire forces": Style(scale=3.0)}, [BY_NAME["Friction circles"]]
    rims = lines(sketch_overlays(circles, moment_of(run), stage, car, 0, styles))[0]
    centres = arrows(sketch_of("Tire forces", run))[0]
    radii = norms(rims.reshape(4, -1, 3) - centres[:, None]) * newtons_per_metre(car) / 3
    assert radii == near(np.tile(wheels["grip"][:, None], 40), 1)


def parked(*tunings, **more):
    run = run_of(load_vehicle("saloon"), GROUND, **more)
    for path, value in tunings:
        run.scene.apply(Tune(2, path, value))
    return run


def test_a_ray_ends_on_the_road_or_shows_that_it_missed():
    run = parked(("suspension_model.query", "raycast"))
    run.advance(120)
    ends = lines(sketch_of("Suspension rays", run), YELLOW)[1]
    assert ends == near(run.frame().wheels["road_point"], 2e-3)
    (run := parked(position=(0, 20, 0))).advance(2)
    assert len(lines(sketch_of("Suspension rays", run), VERMILLION)[0]) == 4


def test_a_sweep_stops_with_its_rim_on_the_road_or_at_full_droop():
    (run := parked(("suspension_model.query", "sweep"))).advance(120)
    sketch = sketch_of("Suspension sweeps", run)
    assert lines(sketch, YELLOW)[0][:, 1].reshape(8, -1).min(1) == near([0] * 8, 4e-3)
    assert dots(sketch) == near(run.frame().wheels["road_point"])
    (run := parked(("suspension_model.query", "sweep"), position=(0, 20, 0))).advance(30)
    hoops = lines(sketch_of("Suspension sweeps", run), VERMILLION)[0].reshape(2, 4, -1, 3)
    assert hoops.mean((0, 2)) == near(in_world(run, run.frame().wheels["centre"]), 2e-3)


def test_the_gauge_shows_the_jounce_and_marks_the_bump_stop():
    run, wheels = cornering()
    sketch = sketch_of("Jounce", run)
    assert norms(np.subtract(*lines(sketch, ORANGE))) == near(wheels["jounce"])
    assert not len(dots(sketch))
    run = parked(*((f"wheels.{it}.suspension.stiffness", 500.0) for it in (0, 1)))
    run.advance(90)
    sketch = sketch_of("Jounce", run)
    assert len(dots(sketch, VERMILLION)) == len(lines(sketch, VERMILLION)[0]) == 2


def test_the_lines_of_slip_part_by_the_slip_angle():
    run, wheels = cornering()
    sketch = sketch_of("Slip", run)
    aim, path = (np.subtract(*lines(sketch, it)[::-1]) for it in (WHITE, ORANGE))
    angles = np.arcsin(np.cross(aim, path)[:, 1] / norms(aim) / norms(path))
    assert angles == near(np.arctan2(wheels["lateral_speed"], wheels["longitudinal_speed"]))
    assert abs(angles).min() > 0.005


def test_a_locked_tire_slides_at_the_speed_of_its_car():
    (run := parked()).scene.apply(sim.SetVelocity(2, (0, 0, 30), (0, 0, 0)))
    run.scene.apply(Drive(2, Commands(brake=1.0, handbrake=1.0, clutch=1.0)))
    run.advance(40)
    frame = run.frame()
    locked = abs(frame.wheels["spin"]) < 1e-3
    assert locked.any()
    for vector in arrows(sketch_of("Slip", run))[1][locked]:
        assert vector * 4 == near(frame.vehicles["velocity"][0], 0.3)


def test_at_a_crawl_the_axles_meet_at_the_centre_of_the_circle_that_is_driven():
    run, path = parked(), []
    assert not len(dots(sketch_of("Ackermann", run)))
    run.scene.apply(Drive(2, Commands(throttle=0.06, steer=0.6)))
    run.advance(300)
    for _ in range(3):
        run.advance(60)
        path.append(run.frame().vehicles["position"][0, ::2])
    path, sketch = np.array(path), sketch_of("Ackermann", run)
    centre = np.linalg.solve(2 * (path[1:] - path[0]), norms(path[1:]) ** 2 - norms(path[0]) ** 2)
    radius = norms(path[0] - centre)
    assert dots(sketch, PURPLE)[0, ::2] == near(centre, 0.03 * radius)
    assert dots(sketch, SKY_BLUE)[0, ::2] == near(centre, 0.1 * radius)
    assert norms(lines(sketch, PURPLE)[0][:, ::2] - path[-1]).min() < 0.03 * radius


def test_the_wheels_of_all_are_those_of_the_nearest_vehicles(monkeypatch):
    monkeypatch.setattr(overlays, "MOST_VEHICLES", 3)
    (run := parked(repeat=Line(8, (10, 0, 0)))).advance(5)

    def cars(**how):
        return set(np.round(lines(sketch_of("Suspension rays", run, **how))[0][:, 0] / 10))

    assert cars(focus=np.array([51.0, 0, 0])) == {4, 5, 6}
    assert cars(scope="selection", selected=9) == {7}
    assert cars(scope="selection", selected=1) == cars(scope="selection") == {0}


def stack():
    box = sim.Shape(sim.Box((0.5, 0.5, 0.5)))
    boxes = Prop((box,), position=(0, 0.5, 0), mass=30.0, repeat=Line(3, (0, 1, 0)))
    run = Run(
        SceneDocument(actors=(GROUND, replace(boxes, options=sim.BodyOptions(sleep_threshold=0))))
    )
    run.advance(120)
    return run, run.scene.read_contacts()


def test_contacts_are_the_engines_for_all_or_for_the_selection():
    run, contacts = stack()
    starts, ends, _ = np.hsplit(sketch_of("Contacts", run, scale=2.0).pin_rows(), 3)
    assert starts == near(contacts["position"])
    assert ends - starts == near(contacts["normal"] * 0.7)
    assert sketch_of("Contacts", run, "selection", selected=4).pin_rows()[:, 1] == near(
        [2] * 4, 0.01
    )
    assert not len(sketch_of("Contacts", run, "selection").pin_rows())


@pytest.mark.parametrize("box", [2, 3, 4])
def test_the_impulses_on_a_resting_box_add_up_to_its_weight_in_a_step(box):
    run, _ = stack()
    metre = contact_overlays.impulse_per_metre(Stage(run.document, run.cast))
    vectors = arrows(sketch_of("Impulses", run, "selection", selected=box))[1]
    assert vectors.sum(0) * metre == near((0, 30 * 9.81 / 60, 0), 0.05)


def test_depths_are_the_overlaps_magnified():
    run, contacts = stack()
    deep = contacts[contacts["separation"] < 0]
    assert len(deep) >= 4
    reach = norms(np.subtract(*lines(sketch_of("Depths", run, scale=5.0))))
    assert reach == near(-500 * deep["separation"], 1e-5)


@pytest.mark.parametrize(("scene", "seconds"), [("machines", 2.6), ("ragdolls", 2.0)])
def test_islands_hold_all_that_pushes_or_is_joined(scene, seconds):
    run = scene_at(scene, seconds)
    dynamic = {it.id for it in run.cast.actors if it.spec.motion == "dynamic"}
    links = run.scene.read_contacts()[["first", "second"]].tolist()
    links = [
        it for it in links + [(it.first, it.second) for it in run.cast.joints] if dynamic >= {*it}
    ]
    count = len(run.cast.actors)
    graph = coo_array((np.ones(len(links)), np.array(links).T - 1), (count, count))
    groups = connected_components(graph, directed=False)[1]
    actors = run.frame().actors
    found, lively = actors["island"], (actors["awake"] > 0) & np.isin(actors["id"], list(dynamic))
    assert ((found > 0) == lively).all()
    assert (found[:, None] == found)[(groups[:, None] == groups) & lively].all()
    assert len(set(found[lively])) == counts(run.scene)["islands"] > 1
    member = next(first for first, _ in links if lively[first - 1])
    shown = sketch_of("Sleep and islands", run, "selection", selected=member).painted[0]
    assert (shown == (found == found[member - 1])).all()


def test_what_sleeps_is_grey():
    resting = Prop((sim.Shape(CONVEX["box"]),), position=(0, 0.5, 0), repeat=Line(2, (5, 90, 0)))
    (run := Run(SceneDocument(actors=(GROUND, resting)))).advance(90)
    shown, colours = sketch_of("Sleep and islands", run).painted
    assert shown.tolist() == [False, True, True]
    assert run.scene.read_actors()["awake"].tolist() == [False, False, True]
    assert (colours[1:] == contact_overlays.ASLEEP).all(1).tolist() == [True, False]


def poses(run):
    """Return the origin and the rotation of the actor, and of its shape."""
    actor, shape = run.scene.read_actors()[0], run.document.actors[0].shapes[0]
    turn = Rotation.from_quat(actor["rotation"])
    inner = (
        actor["position"] + turn.apply(shape.position),
        turn * Rotation.from_quat(shape.rotation),
    )
    return (actor["position"], turn), inner


@pytest.mark.parametrize(("name", "which", "reach"), [("Actor", 0, 0.5), ("Shape", 1, 0.3)])
def test_a_frame_has_the_axes_of_its_owner(name, which, reach):
    origin, turn = poses(run := tumbling("box"))[which]
    starts, ends = lines(sketch_of(f"{name} frames", run))
    assert starts == near([origin] * 3)
    assert ends - starts == near(turn.as_matrix().T * reach)


def test_the_box_with_the_inertia_of_a_box_is_that_box():
    sketch = sketch_of("Mass frames", run := tumbling("box"))
    origin, turn = poses(run)[1]
    assert dots(sketch) == near([origin])
    assert abs(turn.inv().apply(lines(sketch, YELLOW)[0] - origin)) == near([(0.3, 0.5, 0.7)] * 12)


def test_velocities_start_at_the_centre_of_mass():
    sketch, actors = sketch_of("Velocities", run := tumbling("box")), run.scene.read_actors()
    for colour, channel in ((ORANGE, "velocity"), (PURPLE, "spin")):
        starts, vectors = arrows(sketch, colour)
        assert starts == near([poses(run)[1][0]])
        assert vectors * 4 == near(actors[channel], 1e-3)


@pytest.mark.parametrize("name", GEOMETRIES)
def test_bounds_are_the_engines(name):
    origin, turn = poses(run := tumbling(name))[1]
    points = np.concatenate(lines(sketch_of("Bounds", run)))
    bounds = sim.geometry_bounds(GEOMETRIES[name], tuple(origin), tuple(turn.as_quat()))
    assert np.array([points.min(0), points.max(0)]) == near(bounds)


def test_the_levels_of_a_tree_go_from_the_whole_mesh_to_its_triangles():
    origin, turn = poses(run := tumbling("heightfield"))[1]
    vertices, triangles = triangles_of(GEOMETRIES["heightfield"])

    def boxes(level):
        points = np.stack(lines(sketch_of("Mesh BVH", run, level=level)), 1).reshape(-1, 3)
        return turn.inv().apply(points - origin).reshape(-1, 24, 3)

    assert len(boxes(0)) == 1 < len(boxes(1)) == len(boxes(3)) <= 8 < len(boxes(4))
    for level, parts in ((0, vertices[None]), (12, vertices[triangles])):
        drawn, wanted = (np.hstack([it.min(1), it.max(1)]) for it in (boxes(level), parts))
        assert len(drawn) == len(wanted)
        assert norms(drawn[:, None] - wanted).min(0).max() < 1e-4


def test_joints_are_drawn_between_their_anchors_until_they_break():
    run = scene_at("machines", 2.6)
    joints = run.scene.read_joints()
    assert joints["broken"].any()
    starts, ends = lines(sketch_of("Joints", run), VERMILLION)
    assert starts == near(joints["first_anchor"][~joints["broken"]])
    assert ends == near(joints["second_anchor"][~joints["broken"]])


_RANGE = sim.Limit(-0.3, 0.7)


@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize(
    "kind",
    [
        sim.Revolute(_RANGE),
        sim.Prismatic(_RANGE),
        sim.Spherical(cone=sim.Limit(0.0, 0.6)),
        sim.Distance(sim.Limit(0.0, 0.8)),
        *(sim.SixDegree(**{it: sim.Freedom(limit=_RANGE)}) for it in ("y", "swing_y", "swing_z")),
    ],
)
def test_a_joint_that_is_pushed_against_its_limit_is_drawn_on_it(kind, way):
    options = sim.BodyOptions(linear_damping=2.0, angular_damping=2.0)
    ball = Prop((sim.Shape(sim.Sphere(0.3)),), name="ball", angles=(10, 20, 30), options=options)
    link = Link(kind, (0, 0, 0), axis=(0, 0, 1), normal=(0, 1, 0), second="ball")
    ball = replace(ball, position=(0.5, 0.5, 0.5))
    pull = (way * 3.0, way * -9.0, way * 3.0) if isinstance(kind, sim.Distance) else None
    pull = pull or (way * 9.0, way * -9.0, way * 4.0 * isinstance(kind, sim.Prismatic))
    if isinstance(kind, sim.Revolute | sim.SixDegree) and getattr(kind, "y", None) != sim.Freedom(
        limit=_RANGE
    ):
        ball = replace(
            ball, position=(0.7, 0, 0) if isinstance(kind, sim.Revolute) else (0, 0, 0.7)
        )
    if isinstance(kind, sim.Spherical):
        ball = replace(ball, position=(0, 0, 0.7))
    run = Run(SceneDocument(actors=(ball,), joints=(link,), settings=sim.Settings(gravity=pull)))
    run.advance(240)
    sketch = sketch_of("Joint limits", run)
    edge, (pivots, tips) = np.concatenate(lines(sketch, ORANGE)), lines(sketch, WHITE)
    now = pivots + (tips - pivots) / 1.2 if len(tips) else dots(sketch)
    if isinstance(kind, sim.Distance):
        assert norms(edge) == near([norms(now[0])] * len(edge), 0.01)
    elif isinstance(kind, sim.Spherical):
        assert edge[norms(edge) > 0, 2] == near([now[0, 2]] * (norms(edge) > 0).sum(), 3e-3)
    else:
        ends = edge[[0, 3]] if not len(tips) else edge[[1, 17]]
        assert norms(ends - now).min() < 3e-3


def test_a_trigger_is_outlined_where_it_is():
    points = np.concatenate(lines(sketch_of("Triggers", scene_at("machines", 2.6))))
    assert abs(points - (-6, 5.5, 0)) == near([(1.8, 0.6, 1.8)] * 24)


def test_a_probe_ends_where_the_same_query_of_the_engine_does():
    run = scene_at("machines", 2.6)
    hit = run.scene.raycast((-6, 7, 0.2), (0, -1, 0))
    sketch = sketch_of("Probes", run, "selection", selected=int(run.frame().hits["actor"][0]))
    assert lines(sketch)[1] == near([hit.position])
    assert arrows(sketch)[1] == near([np.array(hit.normal) / 2])


@pytest.mark.parametrize("scene", ["machines", "ragdolls", "terrain"])
@pytest.mark.parametrize("name", BY_NAME)
def test_an_overlay_for_a_selection_draws_no_more_than_for_all(name, scene):
    run = scene_at(scene, 2.0)
    if BY_NAME[name].needs(Stage(run.document, run.cast)):
        whole = {*map(bytes, sketch_of(name, run).line_rows().round(3) + 0.0)}
        for selected in (0, 1, len(run.frame().actors)):
            part = sketch_of(name, run, "selection", selected=selected).line_rows()
            assert {*map(bytes, part.round(3) + 0.0)} <= whole
            assert selected or run.cast.vehicles or not len(part)
