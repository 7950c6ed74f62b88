"""What an import fills in, in words. Each line begins with the ``--set`` path that changes it."""

from collections.abc import Iterator

from sandbox.documents.differences import by_wheel, change_lines
from sandbox.documents.physx.links import RESPONSES, wheels_of
from sandbox.documents.physx.reading import PhysxFile
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Solver

_QUERIES = {
    "raycast": "one ray for each wheel",
    "sweep": "the whole wheel is lowered",
    "given": "your code supplies the planes",
}
_REASONS = {
    "substeps": ", as in NVIDIA's samples",
    "chassis.boxes": ", estimated from the wheels and the inertia",
    "autobox.pull_away": ", as in PhysX 5",
    "differential.type": ". The other blocks are kept; jounce import --differential takes one",
}
_MOST_KEYS = 8


def assumptions_of(
    vehicle: VehicleDocument, assumed: VehicleDocument, base: PhysxFile, drive: PhysxFile
) -> tuple[str, ...]:
    """Describe a vehicle that was ``assumed`` before the user set anything."""
    usual = dict(_topics(assumed))
    lines = [
        f"{path}: {text}" + (_REASONS.get(path, "") if text == usual.get(path) else " (as set)")
        for path, text in _topics(vehicle)
    ]
    lines += _on_files(base, drive)
    told = "game.", *usual, "tire.surfaces", "tire_model.lateral_sticking.damping"
    others = [it for it in change_lines(assumed, vehicle) if not it.startswith(told)]
    return tuple([*lines, *(f"{it} (as set)" for it in others)][:100])


def solver_in_words(solver: Solver) -> str:
    """Name a solver and its iterations."""
    return (
        f"{solver.type}, with {solver.position_iterations} position and "
        f"{solver.velocity_iterations} velocity iterations"
    )


def frictions_in_words(vehicle: VehicleDocument) -> str:
    """List the surfaces on which some tire has a friction of its own."""
    each = [
        ", ".join(f"{it.friction:g} on {it.surface or 'plain roads'}" for it in wheel.tire.surfaces)
        for wheel in vehicle.wheels
    ]
    if len({*each}) == 1:
        return each[0]
    return "; ".join(by_wheel(f"wheels.{i}.{it}" for i, it in enumerate(each) if it))


def _topics(vehicle: VehicleDocument) -> Iterator[tuple[str, str]]:
    game, tires, query = vehicle.game, vehicle.tire_model, vehicle.suspension_model.query
    is_physx, bars = vehicle.behaviour == "physx", len(vehicle.anti_roll_bars)
    yield "behaviour", "physx, which keeps its quirks" if is_physx else vehicle.behaviour
    yield (
        "rate",
        f"a step of 1/{game.rate:g} s" if game.rate else "the scene's step, usually 1/60 s",
    )
    yield "substeps", str(vehicle.substeps)
    usual = f"the scene's, usually {solver_in_words(Solver())}"
    yield "solver", solver_in_words(game.solver) if game.solver else usual
    yield "suspension_model.query", f"the road query is a {query}: {_QUERIES[query]}"
    yield "friction", frictions_in_words(vehicle) or "that of the scene's road, usually 1"
    yield (
        "tire_model.longitudinal_sticking.damping",
        f"a sticky damping of {tires.longitudinal_sticking.damping:g} /s, and in "
        f"lateral_sticking of {tires.lateral_sticking.damping:g} /s",
    )
    sizes = [
        " x ".join(f"{2 * it:.2f}" for it in box.half_extents) for box in vehicle.chassis.boxes
    ]
    yield "chassis.boxes", f"{' and '.join(sizes)} m" if sizes else "none"
    yield "anti_roll_bars", str(bars or "none")
    if vehicle.drive == "engine":
        yield "autobox.pull_away", vehicle.autobox.pull_away
        yield "differential.type", vehicle.differential.type


def _on_files(base: PhysxFile, drive: PhysxFile) -> Iterator[str]:
    yield "Slip offsets, the bump stop, body damping and sleep have PhysX's defaults"
    blocks = base.written | drive.written
    responses = [blocks[it] for it in RESPONSES.values() if isinstance(blocks.get(it), dict)]
    strays = [it["ResponseCurve"] for it in responses if "ResponseCurve" in it]
    if any(strays):
        yield (
            "NVIDIA's writer has put a nonlinear response under ResponseCurve, which its loader "
            "skips, and so does this. Give it as NonLinearResponse"
        )
    if strays and (wheels := wheels_of(base.known)) != sorted(wheels):
        yield (
            "WheelResponseMultipliers are read by wheel id, as NVIDIA's loader reads them. Its "
            f"writer put them in the order {wheels}, so check them"
        )
    if unknown := base.unknown_keys() + drive.unknown_keys():
        more = f" and {len(unknown) - _MOST_KEYS} more" * (len(unknown) > _MOST_KEYS)
        yield f"Kept for export, and not used: {', '.join(unknown[:_MOST_KEYS])}{more}"
