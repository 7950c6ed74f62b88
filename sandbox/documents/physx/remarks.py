"""What a vehicle has that PhysX's JSON cannot hold: some can be set in code, and some is lost."""

import math
from collections.abc import Iterator

from sandbox.documents.differences import by_wheel, change_lines
from sandbox.documents.physx.assumptions import frictions_in_words, solver_in_words
from sandbox.documents.physx.links import DIFFERENTIALS
from sandbox.documents.vehicle_file import VehicleDocument
from sim.vehicle import Chassis, SuspensionModel, TireModel, WheelShapes
from sim.vehicle.parameters.layout import as_driven, enabled_wheels
from sim.vehicle.parameters.sequence import STANDARD_SEQUENCE

USUAL_RATE = 60.0  # Hz


def set_in_code(vehicle: VehicleDocument, differential: str) -> Iterator[str]:
    """Yield what PhysX has, and the sample's files have no key for. Units are SI."""
    driven, game, model = as_driven(vehicle.params), vehicle.game, vehicle.suspension_model
    for bar in driven.anti_roll_bars:
        first, second = bar.wheels
        yield f"an anti-roll bar of {bar.stiffness:g} N/m between wheels {first} and {second}"
    for pair in driven.ackermann[1:]:
        yield (
            f"another Ackermann pair: wheels {list(pair.wheels)}, wheelbase {pair.wheelbase:g} m, "
            f"track {pair.track:g} m, strength {pair.strength:g}"
        )
    if vehicle.drive == "engine":
        yield f"the differential of {DIFFERENTIALS[differential]}"
    slow = f", and {vehicle.slow_substeps} up to {vehicle.slow_speed:g} m/s"
    step = f"a step of 1/{game.rate:g} s" if game.rate else "each step"
    yield f"{vehicle.substeps} substeps in {step}" + slow * bool(vehicle.slow_substeps)
    if game.solver:
        yield f"the solver {solver_in_words(game.solver)}"
    roads = "any actor" if model.surfaces == "all" else "static and kinematic actors"
    yield f"the road query: {model.query}, against {roads}"
    for name in "mask", "pre_filter", "post_filter":
        if (chosen := getattr(model, name)) != getattr(SuspensionModel(), name):
            yield f"the road query's {name}: {chosen}"
    if (model.limit, model.limit_restitution) != ("road_normal", 0.0):
        yield f"the suspension limit: {model.limit}, restitution {model.limit_restitution:g}"
    if frictions := frictions_in_words(vehicle):
        yield f"tire friction of {frictions}"
    chassis = vehicle.chassis
    usual = Chassis(chassis.mass, chassis.inertia, chassis.boxes, chassis.forward, chassis.up)
    tires = TireModel(slip=vehicle.tire_model.slip)
    yield from _unusual("tire_model", tires, vehicle.tire_model)
    yield from _unusual("chassis", usual, chassis)
    for box in chassis.boxes:
        size, place = (
            ", ".join(f"{round(x, 3) + 0.0:g}" for x in it)
            for it in (box.half_extents, box.position)
        )
        yield f"a chassis box with half extents ({size}) m, at ({place}) m from the centre of mass"
    if vehicle.trailers:
        yield f"the joint to {vehicle.trailers[0].document.name}, which is exported on its own"


def not_reproduced(vehicle: VehicleDocument, scale: float) -> Iterator[str]:
    """Yield what PhysX 5 lacks, in a game where ``scale`` units make a metre."""
    model = vehicle.suspension_model
    if vehicle.behaviour == "corrected":
        yield (
            "behaviour: corrected. In PhysX a parked car creeps, dampers can pull, anti-roll "
            "bars move no load, and an idling engine pulls as hard as the clutch asks"
        )
        yield from _on_chatter(vehicle)
        if vehicle.drive == "engine":
            yield f"clutch.creep: {vehicle.clutch.creep:g}. PhysX does not limit the pull at idle"
    if vehicle.behaviour == "corrected" or vehicle.wheel_shapes.enabled:
        steepest = f"{model.steepest_road:g} rad"
        yield f"suspension_model.steepest_road: {steepest}. PhysX drives on whatever it finds"
    yield from _on_trails(vehicle, 1.0 / scale)
    if vehicle.components:
        yield f"components: {', '.join(vehicle.components)}. You would have to write these"
    if vehicle.sequence != STANDARD_SEQUENCE:
        yield "sequence: the sample has the standard order"
    if vehicle.drive == "engine" and vehicle.autobox.pull_away != "at_once":
        yield f"autobox.pull_away: {vehicle.autobox.pull_away}. PhysX leaves neutral at once"
    if vehicle.wheel_shapes.enabled:
        yield "wheel_shapes: the files give the wheels nothing to hit a kerb or a wall with"
        yield from _unusual("wheel_shapes", WheelShapes(enabled=True), vehicle.wheel_shapes)
    if model.jounce == "query":
        yield "suspension_model.jounce: query. PhysX sets a cylinder down on the road's plane"
    if not model.project_force:
        yield "suspension_model.project_force: false. PhysX's load depends on the road's angle"
    if model.surfaces == "all" and model.push_back:
        yield "suspension_model.push_back: in PhysX a dynamic road does not feel the wheels"


def _unusual(name: str, usual: object, given: object) -> list[str]:
    lines = change_lines(usual, given)
    return [f"{name}.{it.replace(': ', ': from the usual ', 1)}" for it in lines]


def _on_trails(vehicle: VehicleDocument, unit: float) -> Iterator[str]:
    trails = {i: vehicle.wheels[i].tire.trail for i in enabled_wheels(vehicle)}
    others = [
        f"wheels.{i}.{it:g} m"
        for i, it in trails.items()
        if not math.isclose(it, unit, rel_tol=1e-6)
    ]
    if others:
        yield (
            f"tire.trail: {'; '.join(by_wheel(others))}. PhysX takes one unit of length, "
            f"{unit:g} m, for an aligning moment that it only reports"
        )


def _on_chatter(vehicle: VehicleDocument) -> Iterator[str]:
    """Tell of the explicit spin, unstable where h Cx r² / (I (speed + offset)) exceeds 2."""
    rate, count = vehicle.game.rate or USUAL_RATE, vehicle.substeps
    wheels = [vehicle.wheels[i] for i in enabled_wheels(vehicle)]
    stiffest = max(it.tire.longitudinal_stiffness * it.radius**2 / it.inertia for it in wheels)
    speed = stiffest / (2.0 * rate * count) - vehicle.tire_model.passive_offset
    if speed > 0.0:
        yield (
            f"steady wheels: with {count} substeps at {rate:g} Hz, PhysX's free wheels chatter "
            f"below {speed:.0f} m/s. More substeps lower that"
        )
