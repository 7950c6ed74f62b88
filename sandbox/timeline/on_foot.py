"""The user's character: leaving the vehicle, and walking by the driving controls."""

import math
from collections.abc import Set
from typing import Any

from sandbox.documents.cast import PlacedMember, PlacedVehicle, chassis_axes
from sandbox.documents.character import CharacterEntry
from sandbox.timeline.frame import Frame
from sandbox.timeline.keyboard_driver import Action, Levels
from sandbox.timeline.run import Run
from sim import Quat, Sphere, Vec3
from sim.character import CharacterParams, Jump, PlaceCharacter, Walk
from sim.maths.rotation import conjugate, turn_about
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, absolute, capped, dot, flattened, unit

_ELBOW_ROOM = 0.3  # m between a vehicle and the one who has left it.


def walking_in(frame: Frame, walker: PlacedMember | None) -> Any:
    """Return a character's row of a frame, if it is in the scene."""
    rows = frame.table("characters")
    found = rows[rows["id"] == (walker.id if walker else 0)]
    return found[0] if len(found) and found[0]["present"] else None


def extent_of(frame: Frame, vehicle: PlacedVehicle, way: Vec3) -> float:
    """Return how far a vehicle's boxes reach from its centre, along a direction in the world."""
    local = conjugate(Quat(*frame.actors["rotation"][frame.rows(vehicle.id)].tolist())) @ way
    boxes = frame.tuning.params_of(vehicle).chassis.boxes
    reaches = (dot(it.position, local) + dot(it.half_extents, absolute(local)) for it in boxes)
    return max(reaches, default=0.0)


class Feet:
    """The window's thread sets ``leaves``, and the worker calls the rest."""

    def __init__(self, run: Run, walker: PlacedMember | None) -> None:
        self._run, self._walker = run, walker
        self.leaves: PlacedVehicle | None = None  # The vehicle to step out of.
        self._was_jumping = False

    @property
    def is_scripted(self) -> bool:
        """Whether the character still follows its script."""
        walker = self._walker
        has_script = walker and isinstance(walker.entry, CharacterEntry) and walker.entry.script
        return bool(walker and has_script and walker.id not in self._run.course.ended)

    def walk(self, latest: Frame, held: Set[Action], levels: Levels, yaw: float) -> None:
        """Make the edits for the next step. Ahead is the way that the user looks."""
        if not self._walker or (self.is_scripted and not (held or levels)):
            return
        walker, scene = self._walker.id, self._run.scene
        self._run.end_script(walker)

        def level(action: Action) -> float:
            return 1.0 if action in held else levels.get(action, 0.0)

        way = Vec3(level("left") - level("right"), 0.0, level("forward") - level("backward"))
        speed = latest.tuning.member_params(self._walker).speed
        velocity = turn_about(Y_AXIS, yaw) @ capped(way, 1.0) * speed
        if math.dist(velocity, walking_in(latest, self._walker)["wanted"]) > 1e-9:
            scene.apply(Walk(walker, velocity))
        is_jumping = level("handbrake") > 0.5
        if is_jumping and not self._was_jumping:
            scene.apply(Jump(walker))
        self._was_jumping = is_jumping

    def alight(self, latest: Frame) -> str:
        """Step out if asked to, on the first side that has room. Return why not, if none has."""
        vehicle, self.leaves = self.leaves, None
        if not (vehicle and self._walker):
            return ""
        params: CharacterParams = latest.tuning.member_params(self._walker)
        row, scene = latest.actors[latest.rows(vehicle.id)], self._run.scene
        centre, ball = Vec3(*row["position"].tolist()), Sphere(params.radius)
        axes = Quat(*row["rotation"].tolist()) * chassis_axes(vehicle.params.chassis)
        start = centre + Y_AXIS * params.radius
        for side in X_AXIS, -X_AXIS, -Z_AXIS, Z_AXIS:
            way = unit(flattened(axes @ side, Y_AXIS))
            reach = extent_of(latest, vehicle, way) + params.radius + _ELBOW_ROOM
            if any(way) and not scene.sweep(ball, start, way, reach, ignore=[vehicle.id]):
                ground = scene.raycast(door := start + way * reach, -Y_AXIS, 2.0 * params.height)
                self._run.end_script(self._walker.id)
                scene.apply(PlaceCharacter(self._walker.id, ground.position if ground else door))
                return ""
        return "There is no room to get out"
