"""What the importers of worlds take and give, and the parts that they share."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Axes, Numbers, axes_named
from sandbox.documents.files import blaming
from sandbox.documents.mesh_parts import Progress, unwatched
from sandbox.documents.scene_file import Prop, SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Material, Plane, Shape
from sim.parameters.validation import changed

USUAL_VEHICLE = "coupe"
LENGTHS = 0.01, 1e6  # m; of a width or a height that the user gives.
SURROUND_DEPTH = 0.05  # m; any less, and it would flicker through a level floor.
_FARTHEST = 5000.0  # m; further from the origin, single precision makes the picture tremble.


class Choices(NamedTuple):
    """What the user has said of a file. Each importer has a default for all that it uses."""

    vehicle: VehicleDocument
    frame: str | None = None
    scale: float | None = None
    width: float | None = None
    height: float | None = None
    frictions: Mapping[str, float] = {}
    progress: Progress = unwatched

    def axes(self, usual: Axes) -> Axes:
        """Return the file's axes, given those that its kind has as a rule."""
        with blaming("--frame"):
            axes = axes_named(self.frame, usual)
        with blaming("--scale"):
            return axes if self.scale is None else changed(axes, "scale", self.scale)


class World(NamedTuple):
    """A scene, and how its file was read."""

    scene: SceneDocument
    report: list[str]


def name_of(path: Path) -> str:
    """Return what to call the contents of a file."""
    return path.stem.encode(errors="replace").decode()[:200]


def surround(height: float, material: Material, colour: str | None = None) -> Prop:
    """Return the endless ground that catches whatever leaves a world."""
    return Prop(
        (Shape(Plane(), material=material),),
        name="surround",
        motion="static",
        look="ground",
        colour=colour,
        position=(0.0, round(float(height), 6), 0.0),
    )


def near_origin(points: Numbers, report: list[str]) -> Numbers:
    """Return points as they are or, if they lie as far off as a map's do, around the origin."""
    low, high = points.min(0), points.max(0)
    if np.linalg.norm(np.clip(0.0, low, high)) < _FARTHEST:
        return points
    shift = np.round(-(low + high) / 2.0)
    report.append("Moved by ({:.0f}, {:.0f}, {:.0f}) m, to lie around the origin".format(*shift))
    return np.asarray(points + shift)
