"""Simulates on from a stored frame, which holds channels rather than the engine's whole state."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from sandbox.documents.cast import Cast, PlacedVehicle, row_of
from sandbox.documents.changes import Roster
from sandbox.documents.script import ANALOGUE
from sandbox.timeline.frame import Frame, Readings
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim import ApplyForce, BreakJoint, Configure, Edit, Quat, SetPose, SetTarget, SetVelocity, Vec3
from sim.maths.rotation import conjugate, normalised
from sim.maths.vector import dot
from sim.parameters.validation import plain
from sim.vehicle import Commands, Drive, Restart, Start, Tune, VehicleParams, WheelParams
from sim.vehicle.frames import hub_at, left_of

PASSING = Drive, SetTarget, ApplyForce  # These matter only to the step that follows them.
_LOOK_BACK = 3.0  # s; longer than shifts, an autobox's latency and sticking usually take.


def edits_to_resume(
    cast: Cast, frame: Frame, earlier: Iterable[Frame] = (), dt: float = 0.0
) -> list[Edit]:
    """Return the edits that put a Run in a frame's state, and give it its tuning.

    The run may be freshly built, but must have any actors that were added to the scene.
    No frame holds the timers of a shift, an autobox or a sticking tire. They are read from
    ``earlier``, the frames before it from the latest back and ``dt`` apart, if those are given.
    """
    edits: list[Edit] = [Configure("", plain(frame.tuning.settings))]
    for actor in Roster(cast, frame.tuning.changes).actors:
        row, spec = frame.actors[frame.rows(actor.id)], actor.spec
        if spec.motion != "static":
            edits.append(SetPose(actor.id, _numbers(row["position"]), _rotation(row["rotation"])))
        elif place := frame.tuning.places.get(
            actor.id
        ):  # A frame's rounding would move the ground.
            edits.append(SetPose(actor.id, *place))
        if spec.motion == "dynamic":
            edits.append(SetVelocity(actor.id, _numbers(row["velocity"]), _numbers(row["spin"])))
    past = [it.vehicles for it in earlier]
    for vehicle in cast.vehicles:
        params, row = frame.tuning.params_of(vehicle), row_of(cast, vehicle)
        if vehicle.id in frame.tuning.vehicles:
            edits.append(Tune(vehicle.id, "", plain(params)))
        start = _start_of(vehicle, params, frame, frame.vehicles[row], [it[row] for it in past], dt)
        edits += [Restart(vehicle.id, start), Drive(vehicle.id, commands_in(frame.vehicles[row]))]
    return edits + [BreakJoint(int(it["id"])) for it in frame.joints if it["broken"]]


def frames_before(
    frame_at: Callable[[int], Frame], steps: range, step: int, rate: float
) -> Iterator[Frame]:
    """Yield the frames that ``edits_to_resume`` has use for, given the steps that have one."""
    return map(frame_at, range(step - 1, max(step - round(_LOOK_BACK * rate), steps[0]) - 1, -1))


def simulated_on(recording: Recording, step: int) -> Iterator[Frame]:
    """Yield a frame for each step from this one on, simulated with the recording's edits."""
    run, rate = Run(recording.document, scripted=False), recording.document.rate
    edits = recording.edits()
    coming, passing = next(edits, None), []
    while coming and coming[0] <= step:  # They may have changed the cast, or be in force still.
        if not isinstance(coming[1], PASSING):
            run.scene.apply(coming[1])
        elif coming[0] == step:
            passing.append(coming[1])
        coming = next(edits, None)
    earlier = frames_before(recording.frame, recording.steps, step, rate)
    for edit in edits_to_resume(recording.cast, recording.frame(step), earlier, 1.0 / rate):
        with contextlib.suppress(LookupError):  # It was removed just after the frame.
            run.scene.apply(edit)
    yield replace(run.frame(), step=step)
    for edit in passing:
        run.scene.apply(edit)
    for at in range(step + 1, recording.steps.stop):
        run.advance()
        while coming and coming[0] == at:
            run.scene.apply(coming[1])
            coming = next(edits, None)
        yield replace(run.frame(), step=at)


def commands_in(car: Any) -> Commands:
    """Return the commands in a row of a frame's vehicles."""
    analogue = {name: float(car[name]) for name in ANALOGUE}
    return Commands(
        **analogue, automatic=bool(car["automatic"]), gear_request=int(car["gear_request"])
    )


def _numbers(values: Readings) -> Any:
    return tuple(values.tolist())


def _rotation(parts: Readings) -> Quat:
    return normalised(Quat(*parts.tolist()))


def _start_of(
    vehicle: PlacedVehicle,
    params: VehicleParams,
    frame: Frame,
    car: Any,
    past: list[Any],
    dt: float,
) -> Start:
    def lasted(holds: Callable[[Any], bool], unknown: float) -> float:
        """Return for how long something was so before this step."""
        return next((i * dt for i, it in enumerate(past) if not holds(it)), unknown)

    def crawls(it: Any) -> bool:
        slow = params.tire_model.longitudinal_sticking.speed
        return bool(abs(it["speed"]) < slow and it["throttle"] == 0.0)

    wheels, gearbox = frame.wheels[vehicle.wheels], params.gearbox
    gear, target = (
        max(-len(gearbox.reverse), min(int(car[it]), len(gearbox.forward)))  # It may have lost one.
        for it in ("gear", "target_gear")
    )
    unknown = 0.5 * gearbox.shift_time
    if gear == target:  # The frames may show the end of a shift, though not its beginning.
        unknown = lasted(lambda it: it["gear"] == it["target_gear"], math.inf) + gearbox.shift_time
    since = lasted(lambda it: it["target_gear"] == car["target_gear"], max(unknown, len(past) * dt))
    # A shift's clock starts after its first substep.
    since += dt * (1.0 - 1.0 / params.substeps) if gear != target else 0.0
    return Start(
        _numbers(car["position"]),
        _rotation(car["rotation"]),
        _numbers(car["velocity"]),
        _numbers(car["angular_velocity"]),
        _numbers(wheels["spin"]),
        gear if params.drive == "engine" else 0,
        max(float(car["engine_speed"]), 0.0),
        wheel_angles=tuple(_angle(params, *it) for it in zip(params.wheels, wheels, strict=True)),
        # A vehicle that has not been stepped has not yet found the road.
        jounces=_numbers(wheels["jounce"]) if wheels["on_ground"].any() else (),
        jounce_rates=_numbers(wheels["jounce_rate"]),
        target_gear=target if params.drive == "engine" else None,
        since_shift=min(since, 1e6),
        crawled=lasted(crawls, len(past) * dt) if crawls(car) else 0.0,
    )


def _angle(params: VehicleParams, made: WheelParams, wheel: Any) -> float:
    """Return how far a wheel has rolled, from its rotation."""
    yaw, strut = float(wheel["steer"] + wheel["toe"]), made.suspension
    hub = hub_at(params.chassis, strut, yaw, float(wheel["camber"])).rotation
    *axis, cosine = conjugate(hub) * Quat(*wheel["rotation"].tolist())
    return math.remainder(
        2.0 * math.atan2(dot(Vec3(*axis), left_of(params.chassis)), cosine), math.tau
    )
