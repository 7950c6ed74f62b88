"""The list of overlays, and those of wheels and contacts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from sandbox.documents.cast import PlacedVehicle
from sandbox.render.arrays import Floats, Rgb, cross, rotate
from sandbox.render.palette import GREEN, GREY, ORANGE, PURPLE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.scene_overlays import (
    Stage,
    draw_colliders,
    draw_joints,
    draw_probes,
    draw_triggers,
)
from sandbox.render.sketch import Sketch
from sandbox.timeline.frame import Moment
from sim.vehicle.parameters.layout import enabled_wheels

NORMAL_LENGTH = 0.35
CAR_WHEEL_RADIUS = 0.33
_ROUND_NUMBERS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


def marker_size(vehicle: PlacedVehicle) -> float:
    """Return how large the marks on a vehicle's wheels are, beside those on a car's."""
    return max(wheel.radius for wheel in vehicle.params.wheels) / CAR_WHEEL_RADIUS


def newtons_per_metre(vehicle: PlacedVehicle) -> float:
    """Return the force that an arrow of 1 m stands for.

    It is a round number, at which a wheel's load is about as long as the wheel is tall.
    """
    share = 9.81 * vehicle.params.chassis.mass / max(len(enabled_wheels(vehicle.params)), 1)
    wanted = 1.2 * share / marker_size(vehicle)
    rounds = _ROUND_NUMBERS * 10.0 ** np.floor(np.log10(wanted))
    return float(rounds[abs(rounds - wanted).argmin()])


class Corners:
    """The enabled wheels of one vehicle as they are drawn, in the world."""

    def __init__(self, moment: Moment, vehicle: PlacedVehicle) -> None:
        params = moment.frame.tuning.params_of(vehicle)
        enabled = np.flatnonzero(moment.frame.wheels["enabled"][vehicle.wheels])
        self._moment, self._rows = moment, vehicle.wheels.start + enabled
        self.size = marker_size(vehicle)
        self._position = moment.blend("actors", "position", vehicle.id - 1)
        self._rotation = moment.blend("actors", "rotation", vehicle.id - 1)
        self.readings = moment.frame.wheels[self._rows]
        self.touching = self.readings["on_ground"] > 0.0
        self.force_scale = 1.0 / newtons_per_metre(vehicle)
        sizes = np.array([(it.radius, it.half_width, it.suspension.travel) for it in params.wheels])
        self.radius, self.half_width, self.travel = sizes[enabled].T[:, :, None]
        self.jounce = moment.blend("wheels", "jounce", self._rows)[:, None]
        self.down = rotate(
            self._rotation, np.array([it.suspension.direction for it in params.wheels])[enabled]
        )
        self.centre = self.place("centre")
        self.top = self.centre - self.down * (self.travel - self.jounce)  # At full compression.
        left = cross(np.array(params.chassis.up), np.array(params.chassis.forward))
        sides = np.where(self.readings["centre"] @ left < 0.0, -1.0, 1.0)[:, None]
        self.outward = rotate(self._rotation, left) * sides

    def place(self, channel: str) -> Floats:
        """Return a channel of points in the chassis frame."""
        return self._position + rotate(
            self._rotation, self._moment.blend("wheels", channel, self._rows)
        )


class Overlay(NamedTuple):
    """Something that can be drawn over the scene, and how to read it."""

    name: str
    meaning: str
    legend: tuple[tuple[Rgb, str], ...]
    draw_wheels: Callable[[Sketch, Corners], None] | None
    draw_scene: Callable[[Sketch, Moment, Stage], None] | None = None
    needs: Callable[[Stage], object] = lambda _: True
    starts_on: bool = True

    def applies(self, stage: Stage, has_vehicle: bool) -> bool:
        """Tell whether a scene has anything for it to show."""
        return bool(self.needs(stage)) and (has_vehicle or self.draw_scene is not None)


def _tire_forces(sketch: Sketch, wheels: Corners) -> None:
    points, readings = wheels.place("tire_point")[wheels.touching], wheels.readings[wheels.touching]
    points = points + readings["road_normal"] * 0.03  # Clear of the road, which would hide half.
    sketch.arrows(points, readings["tire_force"] * wheels.force_scale, SKY_BLUE, wheels.size)
    sketch.circles(points, readings["road_normal"], readings["grip"] * wheels.force_scale, WHITE)


def _suspension_forces(sketch: Sketch, wheels: Corners) -> None:
    forces = wheels.readings["spring_force"][wheels.touching]
    sketch.arrows(
        wheels.place("spring_point")[wheels.touching],
        forces * wheels.force_scale,
        GREEN,
        wheels.size,
    )


def _suspension_rays(sketch: Sketch, wheels: Corners) -> None:
    found = wheels.readings["road_found"] > 0.0
    starts = wheels.top - wheels.down * wheels.radius
    ends = starts + wheels.down * wheels.readings["road_distance"][:, None]
    sketch.lines(starts, ends, np.where(found[:, None], YELLOW, VERMILLION), 2.5)
    sketch.dots(starts[found], YELLOW, 0.035 * wheels.size)
    sketch.dots(starts[~found], VERMILLION, 0.035 * wheels.size)


def _jounce(sketch: Sketch, wheels: Corners) -> None:
    """Draw a gauge beside each wheel, along the path of its centre."""
    top = wheels.top + wheels.outward * (wheels.half_width + 0.16 * wheels.size)
    bottom = top + wheels.down * wheels.travel
    bottomed_out = wheels.jounce >= wheels.travel * 0.999
    sketch.lines(bottom, top, GREY, 11.0)
    sketch.lines(
        bottom,
        bottom - wheels.down * wheels.jounce,
        np.where(bottomed_out, VERMILLION, ORANGE),
        7.0,
    )


def _mark_contacts(sketch: Sketch, points: Floats, normals: Floats, size: float = 1.0) -> None:
    sketch.dots(points, PURPLE, 0.045 * size)
    sketch.lines(points, points + normals * NORMAL_LENGTH * size, PURPLE, 1.6)


def _tire_contacts(sketch: Sketch, wheels: Corners) -> None:
    patches = wheels.centre + wheels.down * wheels.radius
    _mark_contacts(
        sketch,
        patches[wheels.touching],
        wheels.readings["road_normal"][wheels.touching],
        wheels.size,
    )


def _actor_contacts(sketch: Sketch, moment: Moment, _: Stage) -> None:
    _mark_contacts(sketch, moment.frame.contacts["position"], moment.frame.contacts["normal"])


OVERLAYS = (
    Overlay(
        "Tire forces",
        "Each tire's force where it acts. The arrow reaches the circle when the tire slides.",
        ((SKY_BLUE, "force"), (WHITE, "grip limit")),
        _tire_forces,
    ),
    Overlay(
        "Suspension forces",
        "Each wheel's load, along the road's normal, where it acts.",
        ((GREEN, "load"),),
        _suspension_forces,
    ),
    Overlay(
        "Suspension rays",
        "The ray with which each wheel looks for the road, as far as it got.",
        ((YELLOW, "hit"), (VERMILLION, "miss")),
        _suspension_rays,
    ),
    Overlay(
        "Jounce",
        "How much of its travel each suspension has used.",
        ((ORANGE, "compression"), (VERMILLION, "bump stop")),
        _jounce,
    ),
    Overlay(
        "Contacts",
        "Where tires and awake actors push on something, and in which direction.",
        ((PURPLE, "point and normal"),),
        _tire_contacts,
        _actor_contacts,
    ),
    Overlay(
        "Joints",
        "Each joint's anchor and axis, and a line from one anchor to the other.",
        ((SKY_BLUE, "anchor"), (VERMILLION, "between anchors")),
        None,
        draw_joints,
        lambda stage: stage.has_joints,
    ),
    Overlay(
        "Triggers",
        "Shapes that only tell what enters them.",
        ((GREEN, "outline"),),
        None,
        draw_triggers,
        lambda stage: stage.triggers,
    ),
    Overlay(
        "Probes",
        "The scene's rays, sweeps and overlaps.",
        ((YELLOW, "hit"), (WHITE, "miss"), (ORANGE, "normal")),
        None,
        draw_probes,
        lambda stage: stage.probes,
    ),
    Overlay(
        "Colliders",
        "The shapes that really collide, whatever an actor or a vehicle looks like.",
        ((WHITE, "outline"),),
        None,
        draw_colliders,
        starts_on=False,
    ),
)


def sketch_overlays(
    overlays: Iterable[Overlay], moment: Moment, stage: Stage, vehicle: PlacedVehicle | None
) -> Sketch:
    """Draw some overlays for a moment. Those of wheels are for one vehicle."""
    sketch, corners = Sketch(), Corners(moment, vehicle) if vehicle else None
    for overlay in overlays:
        if corners and overlay.draw_wheels:
            overlay.draw_wheels(sketch, corners)
        if overlay.draw_scene:
            overlay.draw_scene(sketch, moment, stage)
    return sketch
