"""Reads an engine's curve or a tire for the user's vehicle. The window then offers to fit it."""

from collections.abc import Sequence
from pathlib import Path

from sandbox.documents.parts.dyno import Sheet
from sandbox.documents.parts.tir_file import read_tir
from sandbox.errors import InputError
from sandbox.timeline.in_force import latest_frame
from sandbox.timeline.openers import Part, Present
from sim.vehicle import VehicleParams


def open_curve(paths: Sequence[Path], present: Present) -> Part:
    """Read a dyno sheet."""
    _vehicle_for(paths[0], present)
    return Part(Sheet(paths[0]))


def open_tire(paths: Sequence[Path], present: Present) -> Part:
    """Read a tire, and fit both models to it."""
    from sandbox.documents.parts.tires import TireFitting

    return Part(TireFitting(read_tir(paths[0]), _vehicle_for(paths[0], present)))


def _vehicle_for(path: Path, present: Present) -> VehicleParams:
    if not (player := present.source.player):
        raise InputError(
            f"{present.scene.name} has no vehicle for {path.name} to go into. "
            "Open a scene that has one first"
        )
    return latest_frame(present.source).tuning.params_of(player)
