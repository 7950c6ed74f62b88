"""The chase camera and the orbit camera."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.documents.cast import PlacedVehicle
from sandbox.documents.scene_file import CameraSetup
from sandbox.render.arrays import UP, Floats, cross, rotate, unit
from sandbox.render.bodies.layout import Layout
from sandbox.timeline.frame import Moment

FIELD_OF_VIEW = math.radians(42.0)
CHASE_LAG = 0.22  # s for the camera to swing behind a turning car.
HEIGHT_LAG = 0.12  # s; so that the car is seen to move on its springs.
LOOK_ABOVE = 0.08  # The share of its distance by which it looks over a vehicle.


class Viewpoint(NamedTuple):
    """Where the camera is, and the point that it looks at."""

    eye: Floats
    focus: Floats


def look_at(eye: Floats, focus: Floats) -> Floats:
    """Return the matrix from the world to a camera."""
    forward = unit(focus - eye)
    right = unit(cross(forward, UP))
    matrix = np.eye(4)
    matrix[:3, :3] = right, cross(right, forward), -forward
    matrix[:3, 3] = -matrix[:3, :3] @ eye
    return matrix


def perspective(aspect: float, near: float, far: float) -> Floats:
    """Return the matrix from a camera to clip space."""
    zoom, depth = 1.0 / math.tan(FIELD_OF_VIEW / 2), near - far
    matrix = np.diag([zoom / aspect, zoom, (far + near) / depth, 0.0])
    matrix[2, 3], matrix[3, 2] = 2.0 * far * near / depth, -1.0
    return matrix


class Camera:
    """Circles a vehicle, or a point of the scene. In chase mode it turns as the vehicle does."""

    def __init__(self, setup: CameraSetup, vehicle: PlacedVehicle | None) -> None:
        self.chasing = setup.mode == "chase" and vehicle is not None
        self._vehicle = vehicle
        self._yaw, self._pitch = math.radians(setup.yaw), math.radians(setup.pitch)
        self._distance, self._target = setup.distance, np.array(setup.target)
        if vehicle:
            self._distance *= Layout(vehicle.params).size
        self._heading, self._followed = 0.0, False

    def toggle_mode(self) -> None:
        """Orbit from where the camera is, or go back behind the vehicle."""
        if self._vehicle:
            self.chasing = not self.chasing
            self._yaw = 0.0 if self.chasing else self._yaw + self._heading

    def turn(self, right: float, down: float) -> None:
        """Swing around the focus, by a drag in radians."""
        self._yaw -= right
        self._pitch = min(max(self._pitch + down, 0.0), math.radians(89.0))

    def zoom(self, notches: float) -> None:
        """Move closer, by notches of a mouse wheel."""
        self._distance = min(max(self._distance * 0.88**notches, 0.5), 2000.0)

    def pan(self, right: float, down: float) -> None:
        """Move the focus, if it is not a vehicle, by a drag in heights of the view."""
        if not self._vehicle:
            rightward, upward = look_at(*self._viewpoint(self._target))[:2, :3]
            span = 2.0 * self._distance * math.tan(FIELD_OF_VIEW / 2)
            self._target = self._target + (upward * down - rightward * right) * span

    def follow(self, moment: Moment, elapsed: float) -> Viewpoint:
        """Return the viewpoint for a picture, ``elapsed`` seconds after the last."""
        if not self._vehicle:
            return self._viewpoint(self._target)
        position = moment.blend("actors", "position", self._vehicle.id - 1)
        rotation = moment.blend("actors", "rotation", self._vehicle.id - 1)
        x, y, z = rotate(rotation, np.array(self._vehicle.params.chassis.forward))
        if np.isfinite([x, *position]).all():
            swing, rise = (1.0 - math.exp(-elapsed / lag) for lag in (CHASE_LAG, HEIGHT_LAG))
            if not self._followed:
                swing, rise, self._followed = 1.0, 1.0, True
            if abs(y) < 0.9:  # A car on its nose has no heading.
                self._heading += math.remainder(math.atan2(x, z) - self._heading, math.tau) * swing
            position[1] = self._target[1] + (position[1] - self._target[1]) * rise
            self._target = position
        return self._viewpoint(self._target + UP * (LOOK_ABOVE * self._distance))

    def _viewpoint(self, focus: Floats) -> Viewpoint:
        yaw, level = self._yaw + (self._heading if self.chasing else 0.0), math.cos(self._pitch)
        looking = np.array([math.sin(yaw) * level, -math.sin(self._pitch), math.cos(yaw) * level])
        return Viewpoint(focus - looking * self._distance, focus)
