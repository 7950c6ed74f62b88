"""Fixes that several findings offer, and how any fix is written for ``--set``."""

from sandbox.analysis.doctor.finding import Fix
from sandbox.analysis.doctor.wording import values_of
from sandbox.documents.cast import Cast
from sandbox.documents.changes import Roster
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.amendment import SCENE
from sim import Solver
from sim.vehicle import VehicleParams

MOST_ITERATIONS = 255


def taking_substeps(vehicle: int, params: VehicleParams, count: int) -> Fix:
    """Give a vehicle at least some substeps, at any speed."""
    values = {"substeps": max(count, params.substeps)}
    values |= {"slow_substeps": count} if 0 < params.slow_substeps < count else {}
    return Fix(f"Take {count} substeps", vehicle, values)


def taking_iterations(count: int) -> Fix:
    """Give the solver some position iterations."""
    return Fix(f"Take {count} position iterations", SCENE, {"solver.position_iterations": count})


def more_iterations(solver: Solver) -> Fix | None:
    """Give the solver four times as many, if it can have more."""
    count = min(4 * solver.position_iterations, MOST_ITERATIONS)
    return taking_iterations(count) if count > solver.position_iterations else None


def sweeping(vehicle: int, params: VehicleParams) -> Fix | None:
    """Have a vehicle's wheels find the road by their shapes, if they do so by rays."""
    fix = Fix("Sweep the wheels", vehicle, {"suspension_model.query": "sweep"})
    return fix if params.suspension_model.query == "raycast" else None


def assignments_of(fix: Fix, scene: SceneDocument, cast: Cast) -> list[str]:
    """Return what ``--set`` takes. There is none if the owner has no entry in the scene's file."""
    place = place_of(fix.owner, scene, cast)
    return [] if place is None else [place + it for it in values_of(fix)]


def place_of(owner: int, scene: SceneDocument, cast: Cast) -> str | None:
    """Return what an owner's paths begin with. An entry stands for all its copies."""
    if owner == SCENE:
        return ""
    roster, towed = Roster(cast), ""
    if member := roster.member(owner):
        return f"{member.system.section}.{member.place}."
    vehicle = roster.vehicle(owner)
    while vehicle and vehicle.leader:
        vehicle, towed = roster.vehicle(vehicle.leader), f"{towed}trailer.vehicle."
    if vehicle:
        row = next(i for i, it in enumerate(scene.vehicles) if it is vehicle.entrant)
        return f"vehicles.{row}.vehicle." * bool(row) + towed
    actor = roster.actor(owner)
    return next(
        (f"actors.{i}." for i, it in enumerate(scene.actors) if actor and it is actor.prop), None
    )
