"""What is drawn is compared with what the engine's rays meet."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

import sim
from sandbox.documents.patterns import Line
from sandbox.documents.scene_file import Prop, SceneDocument, load_scene
from sandbox.render import scene_overlays
from sandbox.render.scenery import Scenery
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Moment
from sandbox.timeline.run import Run
from sim.geometry.custom import cone
from sim.vehicle import Tune
from tests.helpers import random_rotation

_rng = np.random.default_rng(0)
CONVEX = {
    "box": sim.Box((0.3, 0.5, 0.7)),
    "sphere": sim.Sphere(0.6),
    "capsule": sim.Capsule(0.3, 0.5),
    "cylinder": sim.Cylinder(0.5, 0.3),
    "hull": sim.ConvexHull(_rng.uniform(-0.7, 0.7, (20, 3)).tobytes()),
    "custom": sim.Custom("cone", (0.5, 0.6)),
}
SURFACES = {
    "heightfield": sim.Heightfield(_rng.uniform(-0.1, 0.1, (5, 4)).tobytes(), 4, (0.4, 0.5)),
    "mesh": sim.TriangleMesh(
        _rng.uniform(-1, 1, (9, 3)).tobytes(), np.arange(9, dtype="<u4").tobytes()
    ),
}
GEOMETRIES = CONVEX | SURFACES
CYLINDER_LINES = 2 * 32 + 4
FACETED = {"box", "hull", *SURFACES}


def run_of(name, look="plain", **more):
    """Return a run with one shape that is off its actor's origin, and has tumbled if it can."""
    rng, motion = np.random.default_rng(1), "static" if name in SURFACES else "dynamic"
    shape = sim.Shape(GEOMETRIES[name], position=(0.3, -0.2, 0.1), rotation=random_rotation(rng))
    spin = (0, 0, 0) if name in SURFACES else (1, 2, 3)
    prop = Prop(
        (shape,),
        motion=motion,
        position=(1, 2, 3),
        rotation=random_rotation(rng),
        spin=spin,
        look=look,
        **more,
    )
    run = Run(SceneDocument(actors=(prop,)))
    run.advance(20)
    return run


def moment_of(run):
    return Moment(frame := run.frame(), frame, 1.0)


def outlines(run):
    sketch = Sketch()
    stage = Stage(run.document, run.cast)
    scene_overlays.draw_colliders(sketch, moment_of(run), stage, Lens())
    return sketch.line_rows()[:, :6].reshape(-1, 2, 3).astype(float)


def drawn_triangles(run):
    scenery, corners = Scenery(run.cast), []
    for mesh, rows in scenery.instances_at(moment_of(run)).items():
        for row in rows:
            scaled = scenery.meshes[mesh][:, :3] * row[7:10]
            corners.append(Rotation.from_quat(row[3:7]).apply(scaled) + row[:3])
    return np.concatenate(corners).reshape(-1, 3, 3)


def first_hit(triangles, origin, direction):
    """Moeller and Trumbore's test, on every triangle."""
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    across, offset = np.cross(direction, second), origin - triangles[:, 0]
    lifted, size = np.cross(offset, first), (first * across).sum(1)
    size[abs(size) < 1e-12] = np.nan
    u, v = (offset * across).sum(1) / size, lifted @ direction / size
    distances = (second * lifted).sum(1) / size
    return distances[(u >= 0) & (v >= 0) & (u + v <= 1)].min(initial=np.inf)


def directions(count):
    ways = np.random.default_rng(2).normal(size=(count, 3))
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def assert_outlined(run, tolerance, slack):
    """Check that the lines lie on the one solid, and reach as far as it does in any direction."""
    lines = outlines(run)
    points = np.concatenate([lines[:, 0], lines[:, 1], lines.mean(1)])
    centre = points.mean(0)
    reaches = np.linalg.norm(points - centre, axis=1)
    ways = (points - centre) / reaches[:, None]
    hits = run.scene.raycast_many(centre + 10 * ways, -ways)
    assert 10 - hits["distance"] == pytest.approx(reaches, abs=tolerance)
    ways = directions(500)
    surface = (
        centre
        + ways * (10 - run.scene.raycast_many(centre + 10 * ways, -ways)["distance"])[:, None]
    )
    assert ((surface @ ways.T).max(0) < (points @ ways.T).max(0) + slack).all()


@pytest.mark.parametrize("look", ["plain", "ground", "crate", "ramp"])
@pytest.mark.parametrize("name", GEOMETRIES)
def test_the_solid_that_is_drawn_is_the_one_that_rays_meet(name, look):
    run, ways = run_of(name, look), directions(150)
    triangles = drawn_triangles(run)
    origins = triangles.mean((0, 1)) - 5 * ways
    met = run.scene.raycast_many(origins, ways)["distance"]
    assert np.isfinite(met).sum() > 30
    drawn = [first_hit(triangles, *ray) for ray in zip(origins, ways, strict=True)]
    assert drawn == pytest.approx(met, abs=1e-4 if name in FACETED else 0.015)


@pytest.mark.parametrize("look", ["plain", "cone"])
@pytest.mark.parametrize("name", CONVEX)
def test_the_outline_is_that_of_the_solid_whatever_its_look(name, look):
    assert_outlined(run_of(name, look), *((1e-4, 1e-4) if name in FACETED else (0.006, 0.12)))


@pytest.mark.parametrize(("name", "edges"), [("mesh", 9), ("heightfield", 4 * 4 + 5 * 3 + 4 * 3)])
def test_each_edge_of_a_surface_is_outlined_once(name, edges):
    run = run_of(name)
    lines = outlines(run)
    assert len(lines) == edges
    for point in (*lines.mean(1).tolist(), *lines[:, 0].tolist()):
        assert run.scene.overlap(sim.Sphere(1e-3), point)


def coupe_run():
    entrant = replace(load_scene("playground").vehicles[0], heading=40.0, script=())
    return Run(SceneDocument(vehicles=(entrant,))), entrant.document


def test_the_outline_of_a_vehicle_is_its_chassis_as_it_is_tuned():
    run, car = coupe_run()
    assert len(outlines(run)) == 12 * len(car.chassis.boxes) + 4 * CYLINDER_LINES
    box = {"half_extents": [0.6, 0.3, 1.7], "position": [0.1, 0.4, -0.2]}
    run.scene.apply(Tune(1, "chassis.boxes", [box]))
    run.scene.apply(Tune(1, "wheel_shapes.enabled", False))
    run.advance(5)
    assert_outlined(run, 1e-4, 1e-4)


def test_the_outline_of_a_wheel_is_its_shape_as_it_is_posed():
    run, _ = coupe_run()
    far_above = {"half_extents": [0.1, 0.1, 0.1], "position": [0, 5, 0]}
    run.scene.apply(Tune(1, "chassis.boxes", [far_above]))
    run.scene.apply(Tune(1, "axles", [[1]]))
    run.scene.apply(Tune(1, "wheels.1.suspension.toe", [[0.0, 0.4]]))
    run.scene.apply(Tune(1, "wheels.1.suspension.camber", [[0.0, 0.2]]))
    run.advance(5)
    lines = outlines(run)
    assert len(lines) == 12 + CYLINDER_LINES
    points = lines[12:].reshape(-1, 3)
    centre = points.mean(0)
    for point in points:
        assert run.scene.overlap(sim.Sphere(1e-3), point.tolist())
        assert not run.scene.overlap(sim.Sphere(1e-3), (centre + 1.03 * (point - centre)).tolist())


@pytest.mark.parametrize(("motion", "marked"), [("dynamic", True), ("static", False)])
def test_a_dynamic_actor_with_no_shape_has_a_marker(motion, marked):
    masses = {"mass": 1.0, "inertia": (1, 1, 1)} if marked else {}
    run = Run(SceneDocument(actors=(Prop((), motion=motion, position=(1, 2, 3), **masses),)))
    placed = Scenery(run.cast).instances_at(moment_of(run))
    assert [rows[0, :3].tolist() for rows in placed.values()] == [[1, 2, 3]] * marked


def test_past_the_most_lines_only_what_looks_unlike_its_shapes_is_outlined(monkeypatch):
    monkeypatch.setattr(scene_overlays, "MOST_COLLIDER_LINES", 30)
    row = Line(5, (3, 0, 0))
    assert len(outlines(run_of("box", repeat=row))) == 2 * 12
    assert len(outlines(run_of("box", "cone", repeat=row))) == 5 * 12
    assert len(outlines(run_of("heightfield"))) == 0


def test_a_trigger_is_not_a_collider():
    gate = Prop((sim.Shape(CONVEX["box"], trigger=True),), motion="static")
    assert len(outlines(Run(SceneDocument(actors=(gate,))))) == 0


def test_geometries_whose_hashes_agree_keep_their_own_meshes():
    sim.register("unchecked cone", cone)
    cones = [sim.Custom("unchecked cone", (0.5, 0.5, unread)) for unread in (-1.0, -2.0)]
    props = tuple(Prop((sim.Shape(it),)) for it in cones)
    run = Run(SceneDocument(actors=props))
    assert len(Scenery(run.cast).instances_at(moment_of(run))) == 2
