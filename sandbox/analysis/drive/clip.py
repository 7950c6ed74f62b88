"""``Clip``: a few seconds of frames as arrays, with time along their first axis."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.analysis.doctor.finding import Finding, Kind
from sandbox.analysis.vectors import cross, rotated
from sandbox.documents.cast import Cast, PlacedVehicle, row_of
from sandbox.documents.changes import Roster
from sandbox.timeline.frame import Frame, Readings
from sandbox.timeline.what_if.changes import step_rate
from sim.vehicle.parameters.layout import as_driven

Numbers: TypeAlias = npt.NDArray[Any]


class Sign(NamedTuple):
    """A finding as one clip shows it. Of several that run together, the weightiest speaks."""

    finding: Finding
    weight: float


class Clip:
    """Frames in a row, between which nothing but the controls was changed."""

    def __init__(self, frames: Sequence[Frame], cast: Cast, rate: float) -> None:
        self.frames, self.cast, self.rate = frames, cast, rate
        self.first, self.tuning = frames[0].step, frames[-1].tuning
        self.roster = Roster(cast, self.tuning.changes)
        self.gravity = np.array(self.tuning.settings.gravity, float)
        self.g = float(np.linalg.norm(self.gravity))
        self.step_rate = step_rate(self.tuning.settings.timing, rate)
        self._cars: dict[int, CarClip] = {}

    @cached_property
    def actors(self) -> Readings:
        """By frame and row."""
        return _stacked([it.actors for it in self.frames])

    @cached_property
    def vehicles(self) -> Readings:
        """By frame and row."""
        return _stacked([it.vehicles for it in self.frames])

    def car(self, vehicle: PlacedVehicle) -> "CarClip":
        """Return one vehicle's part."""
        if vehicle.id not in self._cars:
            self._cars[vehicle.id] = CarClip(self, vehicle)
        return self._cars[vehicle.id]

    def spells(self, holds: Numbers, seconds: float = 0.0) -> Iterator[slice]:
        """Yield each run of frames in which something holds for at least some time."""
        if holds.any():
            edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).tolist()
            for start, stop in zip(edges[::2], edges[1::2], strict=True):
                if stop - start >= seconds * self.rate:
                    yield slice(start, stop)

    def sign(self, frames: slice, weight: float, kind: Kind, **fields: Any) -> Sign:
        """Return a finding about some of its frames."""
        step, last = self.first + int(frames.start), self.first + int(frames.stop) - 1
        return Sign(Finding(kind=kind, step=step, last_step=last, **fields), float(weight))

    def name_of(self, actor: int) -> str:
        """Return what a sentence calls an actor or a vehicle."""
        if vehicle := self.roster.vehicle(actor):
            name = vehicle.entrant.name or vehicle.entrant.document.name
            return name if len(self.cast.vehicles) == 1 else f"{name} (vehicle {actor})"
        name = placed.prop.name if (placed := self.roster.actor(actor)) else ""
        return f"{name} (actor {actor})" if name else f"actor {actor}"


class CarClip:
    """``car`` is by frame, and ``wheels`` by frame and wheel."""

    def __init__(self, clip: Clip, vehicle: PlacedVehicle) -> None:
        self.clip, self.id, self.name = clip, vehicle.id, clip.name_of(vehicle.id)
        self.params = params = as_driven(clip.tuning.params_of(vehicle))
        self.car = clip.vehicles[:, row_of(clip.cast, vehicle)]
        self.wheels = _stacked([it.wheels[vehicle.wheels] for it in clip.frames])
        self.mass, self.radius = params.chassis.mass, self.each("radius")
        self.left = cross(np.array(params.chassis.up), np.array(params.chassis.forward))
        self.places = np.array([it.suspension.attachment for it in params.wheels], float)
        self.enabled = self.wheels["enabled"] != 0.0
        self.grounded = self.enabled & (self.wheels["on_ground"] != 0.0)
        self.awake = self.car["asleep"] == 0.0

    def each(self, name: str) -> Numbers:
        """Return a parameter of each wheel, or of its suspension."""
        wheels = self.params.wheels
        return np.array(
            [getattr(it if hasattr(it, name) else it.suspension, name) for it in wheels]
        )

    def axis(self, direction: npt.ArrayLike) -> Numbers:
        """Return a direction of the chassis in the world, by frame."""
        return rotated(self.car["rotation"], np.asarray(direction, float))

    @cached_property
    def upright(self) -> Numbers:
        """The cosine of its tilt from the vertical, by frame."""
        if not self.clip.g:
            return np.ones(len(self.car))
        return np.asarray(self.axis(self.params.chassis.up) @ self.clip.gravity / -self.clip.g)

    @cached_property
    def on_stop(self) -> Numbers:
        """Whether each wheel has used all its travel."""
        return np.asarray(self.grounded & (self.wheels["jounce"] >= 0.9999 * self.each("travel")))

    @cached_property
    def road_steps(self) -> Numbers:
        """How far the road under each wheel has risen from the plane that it was a step before."""
        wheels, found = self.wheels, self.wheels["road_found"] != 0.0
        points = wheels["road_point"][1:] - wheels["road_velocity"][:-1] / self.clip.rate
        rise = np.vecdot(points, wheels["road_normal"][:-1]) - wheels["road_level"][:-1]
        return np.concatenate([np.zeros((1, len(self.radius))), rise * (found[1:] & found[:-1])])

    def wheel_name(self, wheel: int) -> str:
        """Return such words as "front left wheel"."""
        axles, side = self.params.axles, float(self.places[wheel] @ self.left)
        axle = next((i for i, it in enumerate(axles) if wheel in it), 0)
        hand = "left " if side > 0.0 else "right " if side < 0.0 else ""
        if len(axles) == 2:
            return f"{('front', 'rear')[axle]} {hand}wheel"
        return f"{hand}wheel of axle {axle + 1}"

    def wheels_named(self, chosen: Numbers) -> str:
        """Return such words as "the front left wheel of Coupé" for a mask of wheels."""
        wheels = np.flatnonzero(chosen).tolist()
        if len(wheels) == 1:
            return f"the {self.wheel_name(wheels[0])} of {self.name}"
        for end, axle in zip(("front", "rear"), self.params.axles, strict=False):
            if len(self.params.axles) == 2 and sorted(axle) == wheels:
                return f"the {end} wheels of {self.name}"
        sides = self.places @ self.left
        for words, group in ("all the", True), ("the left", sides > 0), ("the right", sides < 0):
            if (chosen == group & self.enabled[-1]).all():
                return f"{words} wheels of {self.name}"
        return f"{len(wheels)} wheels of {self.name}"


def peak_of(values: Numbers) -> tuple[int, ...]:
    """Return the place of the greatest value."""
    return tuple(map(int, np.unravel_index(values.argmax(), values.shape)))


def sentence(text: str) -> str:
    """Begin with a capital."""
    return text[:1].upper() + text[1:]


def _stacked(tables: Sequence[Readings]) -> Readings:
    rows = np.concatenate([it.view(float) for it in tables]).view(tables[0].dtype)
    return rows.reshape(len(tables), -1)
