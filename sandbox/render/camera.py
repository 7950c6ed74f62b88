"""The cameras: chase, bonnet, wheel, top, orbit and free."""

import math
from typing import NamedTuple, get_args

import numpy as np

from sandbox.documents.cast import PlacedMember, PlacedVehicle, chassis_axes
from sandbox.documents.scene_file import CameraMode, CameraSetup
from sandbox.render.arrays import UP, Floats, rotate, unit
from sandbox.render.bodies.layout import Layout
from sandbox.render.characters import centres_of
from sandbox.render.terrain import Terrain
from sandbox.timeline.frame import Moment
from sandbox.timeline.on_foot import walking_in
from sim import Quat, Vec3
from sim.maths import vector

FIELD_OF_VIEW = math.radians(42.0)
CHASE_LAG = 0.22  # s for the camera to swing behind a turning car.
HEIGHT_LAG = 0.12  # s; so that the car is seen to move on its springs.
LOOK_ABOVE = 0.08  # The share of its distance by which it looks over a vehicle.
STEEPEST = math.radians(89.0)
TOP_DISTANCE = 4.0  # Times the chase camera's.
WHEEL_DISTANCE = 7.5  # In radii of the wheel.
WHEEL_YAW, WHEEL_PITCH = math.radians(62.0), math.radians(9.0)
BONNET_PITCH, BONNET_FOCUS = math.radians(7.0), 3.0  # The focus sets how near it can see.
FLYING_RATE = 1.5  # Of the free camera's distance from its focus, in each second.
CLEARANCE = 0.1  # The share of its distance by which it stays above the terrain.
_ON_A_VEHICLE = ("chase", "bonnet", "wheel")


class Viewpoint(NamedTuple):
    """Where the camera is, and the point that it looks at."""

    eye: Floats
    focus: Floats


def look_at(eye: Floats, focus: Floats) -> Floats:
    """Return the matrix from the world to a camera."""
    place = Vec3(*eye.tolist())
    back = vector.unit(place - Vec3(*focus.tolist()))
    right = vector.unit(vector.cross(vector.Y_AXIS, back))
    axes = right, vector.cross(back, right), back
    return np.array([*((*it, -vector.dot(it, place)) for it in axes), (0.0, 0.0, 0.0, 1.0)])


def perspective(aspect: float, near: float, far: float) -> Floats:
    """Return the matrix from a camera to clip space."""
    zoom, depth = 1.0 / math.tan(FIELD_OF_VIEW / 2), near - far
    matrix = np.zeros((4, 4))
    matrix[0, 0], matrix[1, 1], matrix[2, 2] = zoom / aspect, zoom, (far + near) / depth
    matrix[2, 3], matrix[3, 2] = 2.0 * far * near / depth, -1.0
    return matrix


class Camera:
    """Looks along a yaw and a pitch, at a focus some distance away. A mode says what moves them."""

    def __init__(
        self, setup: CameraSetup, vehicle: PlacedVehicle | None, terrain: Terrain | None = None
    ) -> None:
        self.modes: list[CameraMode] = [
            it for it in get_args(CameraMode) if vehicle or it not in _ON_A_VEHICLE
        ]
        self.mode: CameraMode = "orbit"
        self.walker: PlacedMember | None = None  # It is followed instead while it is on foot.
        self._on_foot = False
        self.wheel = 0  # The one that the wheel camera is on.
        self._vehicle, self.terrain, self._size = vehicle, terrain, 1.0
        self._yaw, self._pitch = math.radians(setup.yaw), math.radians(setup.pitch)
        self._distance, self._target = setup.distance, np.array(setup.target)
        self._usual = self._pitch, self._distance  # Of chase and orbit, for an ordinary car.
        self._heading, self._rotation = 0.0, np.array([0.0, 0.0, 0.0, 1.0])
        self._position, self._followed = self._target, False
        if vehicle:
            self.watch(vehicle)
        if setup.mode == "chase" and vehicle:
            self.mode = "chase"
        elif setup.mode in self.modes:
            self.choose(setup.mode)

    def watch(self, vehicle: PlacedVehicle) -> None:
        """Go over to a vehicle."""
        self._vehicle, self._layout = vehicle, Layout(vehicle.params)
        self._axes = np.array(chassis_axes(vehicle.params.chassis))
        self._distance *= self._layout.size / self._size
        self._size, self._followed, self.wheel = self._layout.size, False, 0
        if self.mode in ("bonnet", "wheel", "free"):
            self._enter("chase" if self.mode == "free" else self.mode)

    def look_as(self, other: "Camera") -> None:
        """Take over the view of the camera of an earlier run of the scene."""
        if other.mode in self.modes:
            self.mode, self._usual = other.mode, other._usual
            self._yaw, self._pitch, self._target = other._yaw, other._pitch, other._target
            self._distance = other._distance * self._size / other._size

    def cycle(self) -> None:
        """Go on to the next mode."""
        self.choose(self.modes[(self.modes.index(self.mode) + 1) % len(self.modes)])

    def choose(self, mode: CameraMode) -> None:
        """Change mode. Choosing the wheel camera again goes on to the next wheel."""
        if mode == self.mode == "wheel":
            self.wheel = (self.wheel + 1) % len(self._layout.hubs)
        if self.mode in ("chase", "orbit"):
            self._usual = self._pitch, self._distance / self._size
        self._enter(mode)

    def _enter(self, mode: CameraMode) -> None:
        """Orbit and free go on looking the way that the last mode did."""
        eye, focus = self._viewpoint()
        x, y, z = unit(focus - eye)
        pitch, distance = self._usual[0], self._usual[1] * self._size
        yaw = math.atan2(x, z)
        if mode == "chase":
            yaw = 0.0
        elif mode == "bonnet":
            yaw, pitch, distance = 0.0, BONNET_PITCH, BONNET_FOCUS * self._size
        elif mode == "wheel":
            side = 1.0 if self._layout.hubs[self.wheel, 0] < 0.0 else -1.0
            yaw, pitch = side * WHEEL_YAW, WHEEL_PITCH
            distance = WHEEL_DISTANCE * float(self._layout.radii[self.wheel])
        elif mode == "top":
            yaw = self._heading if self._vehicle else yaw
            pitch, distance = STEEPEST, distance * (TOP_DISTANCE if self._vehicle else 1.0)
        elif mode == "free":
            pitch = -math.asin(y)
            self._target = eye + _looking(yaw, pitch) * distance
        if self.mode == "free" and mode != "free":
            self._followed = False
        self.mode, self._yaw, self._pitch, self._distance = mode, yaw, pitch, distance

    def turn(self, right: float, down: float) -> None:
        """Swing around the focus, or look around from the spot, by a drag in radians."""
        before = _looking(self._yaw, self._pitch)
        highest = -STEEPEST if self.mode in ("bonnet", "free") else 0.0
        self._yaw -= right
        self._pitch = min(max(self._pitch + down, highest), STEEPEST)
        if self.mode == "free":
            swing = _looking(self._yaw, self._pitch) - before
            self._target = self._target + swing * self._distance

    def zoom(self, notches: float) -> None:
        """Move closer, by notches of a mouse wheel."""
        if self.mode == "free":
            self.fly(notches, 0.0, 0.0, 0.1)
        elif self.mode != "bonnet":
            self._distance = min(max(self._distance * 0.88**notches, 0.5), 2000.0)

    def fly(self, ahead: float, left: float, up: float, elapsed: float) -> None:
        """Move the free camera."""
        leftward = _looking(self._yaw + math.pi / 2, 0.0)
        way = _looking(self._yaw, self._pitch) * ahead + leftward * left + UP * up
        self._target = self._target + way * (FLYING_RATE * self._distance * elapsed)

    def pan(self, right: float, down: float) -> None:
        """Move the focus, if it is not a vehicle, by a drag in heights of the view."""
        if self.mode == "free" or not (self._vehicle or self._on_foot):
            rightward, upward = look_at(*self._viewpoint())[:2, :3]
            span = 2.0 * self._distance * math.tan(FIELD_OF_VIEW / 2)
            self._target = self._target + (upward * down - rightward * right) * span

    def follow(self, moment: Moment, elapsed: float) -> Viewpoint:
        """Return the viewpoint for a picture, ``elapsed`` seconds after the last."""
        self._on_foot = walking_in(moment.frame, self.walker) is not None
        if self.mode == "free" and self._followed:
            pass
        elif self._on_foot and self.walker:
            self._track_walker(moment, self.walker.id, elapsed)
        elif self._vehicle:
            self._track(moment, self._vehicle, elapsed)
        return self._viewpoint()

    @property
    def yaw(self) -> float:
        """The way that it looks, to the left of +z."""
        return self._yaw + (self._heading if self.mode == "chase" else 0.0)

    def _track_walker(self, moment: Moment, walker: int, elapsed: float) -> None:
        if self.mode in ("bonnet", "wheel"):
            self._enter("chase")
        centre = centres_of(moment)[moment.frame.table("characters")["id"] == walker][0]
        if np.isfinite(centre).all():
            share = 1.0 - math.exp(-elapsed / HEIGHT_LAG) if self._followed else 1.0
            self._target, self._followed = self._target + (centre - self._target) * share, True

    def _track(self, moment: Moment, vehicle: PlacedVehicle, elapsed: float) -> None:
        row = moment.frame.rows(vehicle.id)
        position, rotation = (moment.blend("actors", it, row) for it in ("position", "rotation"))
        x, y, z = Quat(*rotation.tolist()) @ Vec3(*vehicle.params.chassis.forward)
        if not math.isfinite(x + sum(position.tolist())):
            return
        swing, rise = (1.0 - math.exp(-elapsed / lag) for lag in (CHASE_LAG, HEIGHT_LAG))
        if not self._followed:
            swing, rise, self._followed = 1.0, 1.0, True
        if abs(y) < 0.9:  # A car on its nose has no heading.
            self._heading += math.remainder(math.atan2(x, z) - self._heading, math.tau) * swing
        height = self._target[1] + (position[1] - self._target[1]) * rise
        self._position, self._rotation, self._target = position, rotation, position.copy()
        self._target[1] = height

    def _viewpoint(self) -> Viewpoint:
        sight, focus = _looking(self.yaw, self._pitch) * self._distance, self._target
        if self.mode in ("bonnet", "wheel"):  # These are fixed to the chassis.
            layout = self._layout
            mount = _bonnet_of(layout) if self.mode == "bonnet" else layout.hubs[self.wheel]
            local = np.array([mount + np.array([layout.middle, 0.0, 0.0]), sight])
            mount, sight = rotate(self._rotation, rotate(self._axes, local))
            focus = self._position + mount
            if self.mode == "bonnet":
                return Viewpoint(focus, focus + sight)
        elif (self._vehicle or self._on_foot) and self.mode != "free":
            focus = focus + UP * (LOOK_ABOVE * self._distance)
        eye = focus - sight
        if self.terrain and (self._vehicle or self._on_foot) and self.mode != "free":
            eye[1] += self.terrain.lift(eye, focus, CLEARANCE * self._distance)
        return Viewpoint(eye, focus)


def _looking(yaw: float, pitch: float) -> Floats:
    level = math.cos(pitch)
    return np.array([math.sin(yaw) * level, -math.sin(pitch), math.cos(yaw) * level])


def _bonnet_of(layout: Layout) -> Floats:
    """Return a point ahead of the cabin, and above whatever is ahead of that."""
    cabin = layout.topmost() or layout.whole
    ahead = [it.roof for it in layout.blocks if it.front > cabin.front]
    height = max([cabin.y(0.8)[0], *(roof + 0.4 * layout.size for roof in ahead)])
    return np.array([0.0, height, cabin.front])
