"""The copies of one vehicle as instances: bodies, wheels, and the parts that follow the wheels."""

from collections.abc import Iterator, Sequence

import numpy as np
import numpy.typing as npt
from msgspec.structs import asdict, replace

from sandbox.documents.cast import PlacedVehicle, chassis_axes
from sandbox.render.arrays import Floats, compose, from_up, lengths, rotate, unit
from sandbox.render.bodies import body_of, style_of
from sandbox.render.bodies.paints import IRON
from sandbox.render.bodies.solids import placed, unit_rod
from sandbox.render.bodies.wheels import wheel_mesh
from sandbox.render.meshes import POSITION, ROTATION, SCALE, instances
from sandbox.render.tracks import Belt, link_mesh
from sandbox.timeline.frame import Moment, Tuning
from sim.vehicle import VehicleParams

_X, _Y = np.eye(3)[:2]


def figure_of(params: VehicleParams) -> tuple[object, ...]:
    """Return what a body is shaped around. Stiffer springs lift it, but leave its shape."""
    chassis, mounts = params.chassis, (it.suspension for it in params.wheels)
    return (
        (chassis.boxes, chassis.up, chassis.forward),
        *((it.radius, it.half_width) for it in params.wheels),
        *((it.attachment, it.wheel_offset, it.direction, it.travel) for it in mounts),
    )


class Fleet:
    """Arrays have a row for each copy."""

    def __init__(self, vehicles: Sequence[PlacedVehicle], params: VehicleParams) -> None:
        first, document = vehicles[0], vehicles[0].entrant.document
        if params is not first.params:
            document = replace(document, **asdict(params), body=style_of(document))
        self._vehicles, self._body = vehicles, (body := body_of(document))
        self._ids = np.array([it.id for it in vehicles])
        starts = np.array([it.wheels.start for it in vehicles])
        self._wheel_rows = starts[:, None] + np.arange(len(first.params.wheels))
        self._axes = np.array(chassis_axes(params.chassis))
        self._belts = [Belt(it) for it in body.tracks]
        self._shells = instances(np.zeros((len(vehicles), 3)), self._axes, owners=self._ids)
        self._wheels: Floats = np.zeros(0)
        self._wheels_for: Tuning | None = None

        self._shell, self._wing = f"body {first.id}", f"wing {first.id}"
        self._wheel = f"wheel {body.wheel}"
        self.meshes = {self._shell: body.parts[0], self._wheel: wheel_mesh(body.wheel)}
        if body.arms:
            self.meshes["arm"] = placed(unit_rod(), 0.0, paint=IRON)
        if body.tracks:
            self.meshes["link"] = link_mesh()
        if body.wing is not None:
            self.meshes[self._wing] = body.wing

    def instances_at(self, moment: Moment) -> Iterator[tuple[str, Floats]]:
        """Yield the names of meshes, each with instances in its chassis. A name may come again."""
        body, rows = self._body, self._wheel_rows
        wheels = self._sized_wheels(moment.frame.tuning)
        wheels[..., POSITION] = moment.blend("wheels", "centre", rows)
        wheels[..., ROTATION] = compose(moment.blend("wheels", "rotation", rows), self._axes)
        enabled = moment.frame.wheels["enabled"][rows] > 0
        yield self._shell, self._shells
        yield self._wheel, wheels[enabled]
        if body.winged or body.arms or body.tracks:
            for mesh, positions, rotations, scales, shown in self._followers(wheels, enabled):
                yield mesh, self._in_chassis(positions, rotations, scales, shown)

    def _in_chassis(
        self, positions: Floats, rotations: Floats, scales: Floats, shown: npt.ArrayLike
    ) -> Floats:
        parts = self._shells[:, None].repeat(positions.shape[-2], 1)
        parts[..., POSITION], parts[..., SCALE] = rotate(self._axes, positions), scales
        parts[..., ROTATION] = compose(self._axes, rotations)
        return np.asarray(parts[np.broadcast_to(shown, parts.shape[:2])])

    def _followers(
        self, posed: Floats, enabled: npt.NDArray[np.bool_]
    ) -> Iterator[tuple[str, Floats, Floats, Floats, npt.ArrayLike]]:
        """Yield a mesh's name, its poses in the body's upright frame, its scales and which show."""
        body, rows, upright = self._body, self._wheel_rows, self._axes * (-1, -1, -1, 1)
        hubs, turns = rotate(upright, posed[..., POSITION]), compose(upright, posed[..., ROTATION])
        sizes = posed[..., SCALE]
        if winged := list(body.winged):
            unspun = _without_spin(turns[:, winged])
            yield self._wing, hubs[:, winged], unspun, sizes[:, winged], enabled[:, winged]
        if body.arms:
            anchors, wheels, radii = (np.array(it) for it in zip(*body.arms, strict=True))
            spans = hubs[:, wheels] - anchors
            scales = lengths(spans) * _Y + radii[:, None] * (1.0, 1e-3, 1.0)
            yield "arm", anchors, from_up(unit(spans)), scales, enabled[:, wheels]
        for belt in self._belts:
            track = belt.track
            now, present = np.tile(track.hubs, (len(rows), 1, 1)), enabled[:, track.wheels]
            now[:, 1:-1] = np.where(present[..., None], hubs[:, track.wheels], now[:, 1:-1])
            leader = turns[np.arange(len(rows)), np.array(track.wheels)[present.argmax(1)]]
            _, cosine, sine = rotate(leader, _Y).T
            yield "link", *belt.links(now, np.arctan2(sine, cosine)), True
            idler = np.array([track.half_width, track.radii[0], track.radii[0]])
            yield self._wheel, track.hubs[[0, -1]], leader[:, None], idler, True

    def _sized_wheels(self, tuning: Tuning) -> Floats:
        """Return an instance for each wheel of each copy, to be posed."""
        if tuning is not self._wheels_for:
            wheels = (tuning.params_of(it).wheels for it in self._vehicles)
            sizes = [[(it.half_width, it.radius, it.radius) for it in each] for each in wheels]
            self._wheels = self._shells[:, None].repeat(self._wheel_rows.shape[1], 1)
            self._wheels[..., SCALE], self._wheels_for = sizes, tuning
        return self._wheels


def _without_spin(turns: Floats) -> Floats:
    """Return the shortest rotations that lay x along the wheels' axles."""
    axles = rotate(turns, _X)
    x, y, z = np.moveaxis(axles * np.copysign(1.0, axles[..., :1]), -1, 0)
    return unit(np.stack([0.0 * x, -z, y, 1.0 + x], -1))
