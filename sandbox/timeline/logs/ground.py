"""The ground that a log implies, for want of the level's mesh."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from sandbox.documents.axes import Numbers
from sandbox.documents.scene_file import Prop
from sandbox.timeline.logs.report import Report

_FLAT_ENOUGH = 0.03  # m
_LEAST_TILT = 0.01


def laid_under(
    plane: Prop, lowest: Callable[[Numbers], Numbers], roofs: Numbers, report: Report
) -> Prop:
    """Move a plane to the tires' ``lowest`` points along a normal. It is level if that fits."""
    normal = np.array([0.0, 1.0, 0.0])
    contacts = lowest(normal)
    middle = np.median(contacts, axis=0)
    offsets = contacts - middle
    miss = _spread(offsets @ normal)
    if miss > _FLAT_ENOUGH:
        level = np.c_[offsets[:, ::2], np.ones(len(offsets))]
        along_x, along_z, _ = np.linalg.lstsq(level, offsets[:, 1], rcond=1e-6)[0]
        tilted = np.array([-along_x, 1.0, -along_z]) / np.sqrt(1.0 + along_x**2 + along_z**2)
        fits = _spread(offsets @ tilted) < min(_FLAT_ENOUGH, 0.2 * miss)
        if fits and np.hypot(along_x, along_z) > _LEAST_TILT and np.median(roofs @ tilted) > 0.99:
            normal, miss, offsets = tilted, 0.0, lowest(tilted) - middle
    origin = middle + normal * np.median(offsets @ normal)
    if normal[1] == 1.0:
        origin *= normal
        report.derived.append(f"flat ground at a height of {origin[1]:.3f} m, from the wheels")
    else:
        slope = np.degrees(np.arccos(normal[1]))
        report.derived.append(f"flat ground that slopes at {slope:.1f}°, from the wheels")
    if miss > 2.0 * _FLAT_ENOUGH:
        report.warnings.append(
            f"the wheels are up to {miss:.2f} m off that ground; unless they are in the air, "
            "give the level with --mesh"
        )
    turn = Rotation.align_vectors([normal], [(0.0, 1.0, 0.0)])[0].as_quat()
    return replace(plane, position=tuple(origin.tolist()), rotation=tuple(turn.tolist()))


def _spread(heights: Numbers) -> float:
    return float(np.percentile(abs(heights - np.median(heights)), 95))
