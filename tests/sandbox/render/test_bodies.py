"""Bodies are compared with the boxes and wheels that they are drawn for."""

from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

import sim
from sandbox.cli.prepare import prepare_scene
from sandbox.documents.patterns import Line
from sandbox.documents.scene_file import CameraSetup, Entrant, Prop, SceneDocument
from sandbox.documents.vehicle_file import BodyStyle, VehicleDocument, load_vehicle
from sandbox.render.bodies import body_of, style_of
from sandbox.render.bodies.wheels import WheelStyle, wheel_mesh
from sandbox.render.camera import FIELD_OF_VIEW, Camera
from sandbox.render.scenery import Scenery
from sandbox.timeline.run import Run
from sim.vehicle import ChassisBox, Tune
from tests.sandbox.render.test_colliders import directions, drawn_triangles, moment_of

STYLES = [it for it in get_args(BodyStyle) if it != "auto"]
BUNDLED = [it for it in STYLES if it != "boxes"]
GROUND = Prop((sim.Shape(sim.Plane()),), motion="static")
IMPORTS = Path(__file__).parents[2] / "parity" / "cases" / "vehicles"


@cache
def bundled(name):
    """A body is one vehicle's, so no trailer is towed."""
    return replace(load_vehicle(name), trailer=None)


def with_wheels(places, boxes=None, radius=0.35, mass=1200.0):
    """Return a vehicle that is fit for drawing, with wheels at some (x, z)."""
    car = bundled("saloon")
    wheel = replace(car.wheels[0], radius=radius)
    wheels = [
        replace(wheel, suspension=replace(wheel.suspension, attachment=(x, -0.1, z)))
        for x, z in places
    ]
    chassis = replace(car.chassis, mass=mass, boxes=car.chassis.boxes if boxes is None else boxes)
    axles = tuple((i,) for i in range(len(wheels)))
    return VehicleDocument(chassis=chassis, wheels=tuple(wheels), axles=axles, drive="direct")


def pairs(count, spacing):
    return [(x, spacing * (i - (count - 1) / 2)) for i in range(count) for x in (-0.8, 0.8)]


def in_other_axes(vehicle):
    """Return the same vehicle with x forward, y to the left and z up."""

    def turned(vector):
        return vector[2], vector[0], vector[1]

    def suspension(it):
        return replace(it, attachment=turned(it.attachment), direction=turned(it.direction))

    boxes = [
        ChassisBox(turned(it.half_extents), turned(it.position)) for it in vehicle.chassis.boxes
    ]
    chassis = replace(
        vehicle.chassis,
        forward=(1.0, 0.0, 0.0),
        up=(0.0, 0.0, 1.0),
        boxes=tuple(boxes),
        inertia=turned(vehicle.chassis.inertia),
    )
    wheels = tuple(replace(it, suspension=suspension(it.suspension)) for it in vehicle.wheels)
    return replace(vehicle, chassis=chassis, wheels=wheels)


ODD = {
    "one wheel": (with_wheels([(0, 0)]), "boxes"),
    "bicycle": (with_wheels([(0, 0.7), (0, -0.7)]), "boxes"),
    "delta": (with_wheels([(0, 1.4), (-0.8, -1), (0.8, -1)]), "trike"),
    "eight": (with_wheels(pairs(4, 1.0)), "truck"),
    "twenty": (with_wheels(pairs(10, 0.6)), "truck"),
    "heavy": (with_wheels(pairs(2, 3.0), mass=9000.0), "truck"),
    "casters": (with_wheels(pairs(2, 1.0), radius=0.05), "kart"),
    "no boxes": (with_wheels(pairs(2, 2.6), ()), "coupe"),
    "monster": (
        with_wheels(pairs(2, 3.0), (ChassisBox((0.1, 0.1, 0.1), (0.4, 1, 0)),), 1.2),
        "coupe",
    ),
    "tracked": (replace(bundled("tank"), body="auto"), "tank"),
}


def run_of(vehicle, *props, **more):
    return Run(SceneDocument(actors=props, vehicles=(Entrant(vehicle=vehicle, **more),)))


def rolling(name):
    """Return a run in which gravity pulls a vehicle forward, along level ground."""
    vehicles = (Entrant(vehicle=replace(bundled(name), drive="direct")),)
    settings = sim.Settings(gravity=(0.0, -9.81, 4.0))
    run = Run(SceneDocument(actors=(GROUND,), vehicles=vehicles, settings=settings))
    run.advance(40)
    return run


def placed(run):
    return Scenery(run.cast).instances_at(moment_of(run))


def assert_faces_outward(mesh, rays):
    """Check that normals agree with the winding, and that from outside only fronts are seen."""
    assert np.isfinite(mesh).all()
    corners, normals = mesh[:, :3].reshape(-1, 3, 3), mesh[:, 3:6].reshape(-1, 3, 3)
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    faces = np.cross(first, second)
    areas = np.linalg.norm(faces, axis=1)
    assert areas[(faces * normals.sum(1)).sum(1) < 0].sum() < 0.002 * areas.sum()
    aims = np.random.default_rng(3).choice(len(areas), rays, p=areas / areas.sum())
    for aim, way in zip(corners[aims].mean(1), directions(rays), strict=True):
        offset, across = aim - corners[:, 0], np.cross(way, second)
        lifted, size = np.cross(offset, first), (first * across).sum(1)
        size[abs(size) < 1e-12] = np.nan
        u, v = (offset * across).sum(1) / size, lifted @ way / size
        met = (u >= 0) & (v >= 0) & (u + v <= 1)
        distances = ((second * lifted).sum(1) / size)[met]
        assert (size[met][distances < distances.min() + 1e-9] > 0).any()


@pytest.mark.parametrize("style", STYLES)
def test_every_style_faces_outward_on_any_vehicle(style):
    for vehicle in (*map(bundled, BUNDLED), *(it for it, _ in ODD.values())):
        body = body_of(replace(vehicle, body=style))
        assert_faces_outward(body.parts[0], 100 if vehicle.body == style else 6)


@pytest.mark.parametrize("style", get_args(WheelStyle))
def test_a_wheel_faces_outward_and_shows_its_spin(style):
    mesh = wheel_mesh(style)
    assert_faces_outward(mesh, 50)
    assert 0.87 < np.hypot(mesh[:, 1], mesh[:, 2]).max() < 1.001
    radii = np.hypot(mesh[:, 1], mesh[:, 2]).reshape(-1, 3).round(3)
    rings = np.stack([radii.min(1), radii.max(1)], -1)
    contrasts = [np.ptp(mesh[::3, 7][(rings == it).all(1)]) for it in np.unique(rings, axis=0)]
    assert max(contrasts) > 0.1


@pytest.mark.parametrize("name", ODD)
def test_the_default_style_goes_by_the_running_gear(name):
    assert style_of(ODD[name][0]) == ODD[name][1]


@pytest.mark.parametrize(
    ("name", "style"), [("sports", "coupe"), ("truck", "truck"), ("tank", "tank")]
)
def test_an_import_gets_the_style_of_its_kind(name, style):
    files = [str(IMPORTS / f"{name}_{part}.json") for part in ("Base", "EngineDrive")]
    assert style_of(prepare_scene("playground", files, None, None).vehicles[0].document) == style


def bounds_of(vehicle):
    ends = [np.add(it.position, np.outer((-1, 1), it.half_extents)) for it in vehicle.chassis.boxes]
    return np.array([np.min(ends, (0, 1)), np.max(ends, (0, 1))])


@pytest.mark.parametrize("stretch", [1.0, 1.3])
@pytest.mark.parametrize("name", BUNDLED)
def test_a_body_is_about_as_large_as_its_boxes(name, stretch):
    vehicle = bundled(name)
    assert vehicle.body == name
    boxes = [
        ChassisBox(*map(tuple, np.multiply((it.half_extents, it.position), (1, 1, stretch))))
        for it in vehicle.chassis.boxes
    ]
    vehicle = replace(vehicle, chassis=replace(vehicle.chassis, boxes=tuple(boxes)))
    points, (low, high) = body_of(vehicle).parts[0][:, :3], bounds_of(vehicle)
    inner, outer = 0.04 * (high - low), 0.1 * (high - low) + (0.15, 0.1, 0.0)
    assert (points.min(0) < low + inner).all()
    assert (points.max(0) > high - inner).all()
    hubs = np.array([it.suspension.attachment for it in vehicle.wheels])  # It may reach to these.
    assert (points.min(0) > np.minimum(low, hubs.min(0)) - outer).all()
    assert (
        points.max(0) < np.maximum(high, hubs.max(0)) + outer + (0, 0.45, 0)
    ).all()  # A head, an aerial or a roof.


def test_the_plain_style_is_the_boxes_themselves():
    boxes = ChassisBox((0.5, 0.25, 1.0), (0.25, 0.0, 0.5)), ChassisBox((1.0, 0.5, 0.25), (1, 1, 0))
    points = body_of(replace(with_wheels(pairs(2, 2.0), boxes), body="boxes")).parts[0][:, :3]
    for box, corners in zip(boxes, np.split(points, 2), strict=True):
        assert np.allclose(abs(corners - box.position), box.half_extents)


@pytest.mark.parametrize("name", BUNDLED)
def test_no_wheel_cuts_the_body_anywhere_in_its_travel(name):
    vehicle = bundled(name)
    corners = body_of(vehicle).parts[0][:, :3].reshape(-1, 3, 3)
    points = (np.random.default_rng(4).dirichlet((1, 1, 1), 60) @ corners).reshape(-1, 3)
    for wheel in vehicle.wheels:
        for droop in np.linspace(0.0, wheel.suspension.travel, 4):
            x, y, z = (points - wheel.suspension.attachment + (0, droop, 0)).T
            inside = (abs(x) < wheel.half_width) & (np.hypot(y, z) < wheel.radius)
            if wheel.suspension.attachment[0] == 0:  # It comes up through the floor.
                inside &= y > 0.5 * wheel.radius
            assert not inside.any()


def test_the_hitch_and_the_eye_are_where_the_two_couple():
    for name, place in (("truck", (0, -0.45, -4.2)), ("trailer", (0, -0.45, 4.4))):
        points = body_of(bundled(name)).parts[0][:, :3]
        near = points[np.linalg.norm((points - place) * (1, 0.7, 1), axis=1) < 0.125]
        assert 0.5 * (near.min(0) + near.max(0)) == pytest.approx(place, abs=0.04)


@pytest.mark.parametrize("name", ["truck", "tank", "trike"])
def test_other_axes_draw_the_same_vehicle(name):
    runs = [run_of(it, heading=30.0) for it in (bundled(name), in_other_axes(bundled(name)))]
    assert np.allclose(*map(drawn_triangles, runs), atol=1e-3)


def test_a_disabled_wheel_is_not_drawn_nor_what_it_carries():
    run = run_of(bundled("trike"))
    before = placed(run)
    run.scene.apply(Tune(1, "axles", [[1], [2]]))
    run.advance(1)
    after = placed(run)
    for mesh, lost in (("wheel wire", 1), ("wing 1", 1), ("arm", 4)):
        assert len(after[mesh]) == len(before[mesh]) - lost
    assert after["wheel wire"][:, 0].min() > -0.1 > before["wheel wire"][:, 0].min()


def test_a_wing_steers_with_its_wheel_and_does_not_spin():
    run = rolling("trike")
    run.scene.apply(Tune(2, "wheels.0.suspension.toe", [[0.0, 0.3]]))
    run.advance(8)
    wheel, wing = (Rotation.from_quat(placed(run)[it][0, 3:7]) for it in ("wheel wire", "wing 2"))
    assert wing.apply((1, 0, 0)) == pytest.approx(wheel.apply((1, 0, 0)), abs=1e-5)
    assert wing.apply((0, 1, 0))[1] > 0.99 > wheel.apply((0, 1, 0))[1]


def test_a_track_lies_still_on_the_ground_that_it_rolls_over():
    run = rolling("tank")
    before, start = placed(run)["link"], run.frame().vehicles["position"][0, 2]
    run.advance(1)
    after, travel = placed(run)["link"], run.frame().vehicles["position"][0, 2] - start
    assert (after[:, 1] - after[:, 8]).min() == pytest.approx(0.0, abs=0.02)
    grounded = after[(after[:, 1] < 0.04) & (abs(after[:, 2] - start) < 1.5)]
    assert len(grounded) > 30
    assert travel > 0.02
    slips = np.linalg.norm(grounded[:, None, :3] - before[:, :3], axis=-1).min(1)
    assert slips.max() < 0.2 * travel


@pytest.mark.parametrize("name", ["coupe", "tank"])
def test_copies_of_a_vehicle_are_instances_of_one_mesh(name):
    one, many = (placed(run_of(bundled(name), repeat=Line(it, (5, 0, 0)))) for it in (1, 7))
    assert many.keys() == one.keys()
    for mesh, rows in one.items():
        wanted = (rows[:, 0] + 5 * np.arange(7)[:, None]).ravel()
        assert np.sort(many[mesh][:, 0]) - many["body 1"][0, 0] == pytest.approx(
            np.sort(wanted) - one["body 1"][0, 0], abs=1e-4
        )


@pytest.mark.parametrize("name", BUNDLED)
def test_the_camera_stands_off_to_suit_the_vehicle(name):
    run = run_of(bundled(name))
    eye, focus = Camera(CameraSetup(), run.cast.vehicles[0]).follow(moment_of(run), 0.0)
    rays, ahead = drawn_triangles(run).reshape(-1, 3) - eye, focus - eye
    cosines = rays @ ahead / np.linalg.norm(rays, axis=1) / np.linalg.norm(ahead)
    assert 0.4 < np.arccos(cosines.min()) / (FIELD_OF_VIEW / 2) < 1.0
