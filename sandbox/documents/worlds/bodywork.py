"""A vehicle's body from a model."""

import re
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from sandbox.documents.axes import Axes, Numbers
from sandbox.documents.cast import chassis_axes, resting_centre, ride_height
from sandbox.documents.mesh_files import in_our_axes, read_mesh_parts
from sandbox.documents.mesh_parts import MeshPart, joined
from sandbox.documents.model import MAX_MODEL_TRIANGLES, Model
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.documents.worlds.footing import extent_of
from sandbox.documents.worlds.world import Choices
from sandbox.errors import InputError
from sim import Settings
from sim.maths.rotation import conjugate
from sim.vehicle.parameters.layout import as_driven

_WHEEL = re.compile(r"wheel|(?<![a-z])(t[iy]re|rim)s?(?![a-z])")
_NO_WHEEL = re.compile(r"steer|spare|arch|well|house")
_GRAVITY = -Settings().gravity[1]


def with_model(path: Path, choices: Choices) -> tuple[VehicleDocument, list[str]]:
    """Return the vehicle with a model fitted to it, and how that was done. It drives as before."""
    remarks: list[str] = []
    parts, vehicle = read_mesh_parts(path, Axes(), choices.progress, remarks), choices.vehicle
    x, _, z = np.ptp(joined(parts)[0], axis=0)
    axes = choices.axes(Axes("+x" if x > z else "+z"))
    parts = in_our_axes(parts, axes)
    body = [it for it in parts if not _is_wheel(it)] or parts
    wheels = [it for it in parts if _is_wheel(it)] if body is not parts else []
    vertices, triangles = joined(body)
    if len(triangles) > MAX_MODEL_TRIANGLES:
        raise InputError(f"{path}: a body can have at most {MAX_MODEL_TRIANGLES:,} triangles")
    if np.ptp(vertices[:, 2]) < 1e-6:
        raise InputError(f"{path}: it has no length along {axes.forward}; give --frame")

    theirs, ours, what = _matching_marks(vertices, wheels, vehicle)
    size = float(np.ptp(ours[:, 2]) / np.ptp(theirs[:, 2])) if choices.scale is None else 1.0
    vertices = (vertices - theirs.mean(0)) * size + ours.mean(0)
    paint = np.frombuffer(bytes.fromhex(vehicle.colour[1:]), np.uint8)
    colours = [
        np.broadcast_to(paint if it.colours is None else it.colours, it.triangles.shape)
        for it in body
    ]
    model = Model(
        vertices.tobytes(), triangles.astype("<u4").tobytes(), np.concatenate(colours).tobytes()
    )
    width, height, length = np.ptp(vertices, axis=0)
    report = [
        f"A body of {len(triangles):,} triangles, {length:.2f} m long, {width:.2f} m wide and "
        f"{height:.2f} m high",
        f"Read as {axes}" + " (--frame changes this)" * (not choices.frame),
        f"Scaled by {size:.3g} to the {what} of {vehicle.name} (--scale changes this)"
        if choices.scale is None
        else f"Centred on the {what} of {vehicle.name}",
    ]
    if wheels:
        report.append(f"Left out {len(wheels)} parts named as wheels; the vehicle's own are drawn")
    return replace(vehicle, model=model), report + remarks


def _is_wheel(part: MeshPart) -> bool:
    name = re.sub("(?<=[a-z])(?=[A-Z])", " ", part.name).lower()
    return bool(_WHEEL.search(name) and not _NO_WHEEL.search(name))


def _matching_marks(
    body: Numbers, wheels: list[MeshPart], vehicle: VehicleDocument
) -> tuple[Numbers, Numbers, str]:
    """Return a rear and a front point of the model, those of the vehicle, and what they span."""
    upright = conjugate(chassis_axes(vehicle.chassis))
    hubs = np.array(
        [upright @ resting_centre(vehicle, it, _GRAVITY) for it in as_driven(vehicle).wheels]
    )
    middle = (hubs[:, 0].min() + hubs[:, 0].max()) / 2.0
    if wheels and np.ptp(hubs[:, 2]) > 0.1:
        points = joined(wheels)[0]
        low, high = points.min(0), points.max(0)
        radius = (high[1] - low[1]) / 2.0
        if high[2] - low[2] > 3.0 * radius:  # There is more than one axle.
            x, y, _ = (low + high) / 2.0
            theirs = [(x, y, low[2] + radius), (x, y, high[2] - radius)]
            ours = [(middle, hubs[:, 1].mean(), z) for z in (hubs[:, 2].min(), hubs[:, 2].max())]
            return np.array(theirs), np.array(ours), "wheelbase"
    extent, (low, high) = extent_of(replace(vehicle, trailer=None)), (body.min(0), body.max(0))
    sill = 0.5 * min(it.radius for it in vehicle.wheels) - ride_height(vehicle, _GRAVITY)
    theirs = [((low[0] + high[0]) / 2.0, low[1], it[2]) for it in (low, high)]
    return np.array(theirs), np.array([(middle, sill, it[2]) for it in extent]), "length"
