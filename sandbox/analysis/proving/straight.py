"""The manoeuvres on a straight: acceleration, top speed, braking and coast-down."""

import numpy as np

from sandbox.analysis.figures.statics import G
from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.trace import KMH, Trace, on_reaching, running_mean
from sandbox.analysis.proving.trial import Trial
from sandbox.documents.axes import Numbers
from sandbox.documents.driver import Driver
from sim.vehicle import Commands
from sim.vehicle.parameters.layout import enabled_wheels

TEST_SPEED = 100 * KMH
LONGEST = 300.0  # s
_FLAT_OUT = 1000.0  # m/s
_SETTLING = 1.0  # s
_PATIENCE, _GAIN = 10.0, 0.02  # It has reached its top speed if so many s add so few m/s.
_AT_REST = 0.5  # m/s. The rest of a stop is a few centimetres, or a PhysX car's endless creep.
_COASTING = Commands(clutch=1.0, automatic=False)


def straight_at(speed: float) -> Driver:
    """Return a driver who goes straight ahead at a speed."""
    return Driver(((0.0, 0.0, 0.0), (0.0, 0.0, 500_000.0)), speeds=(speed,))


def acceleration(outcome: Outcome) -> None:
    """Time it from rest in first gear."""
    trial = _launch(outcome)
    trial.run_until(lambda it: it["speed"].max() >= TEST_SPEED or _has_peaked(it), LONGEST, 2.5)
    trace = trial.trace.after(_SETTLING)
    outcome.plot("Acceleration", "Time, s", "Speed, km/h", _speed_curve(trace))
    outcome.require_sound()
    times = {it: on_reaching(it * KMH, trace["speed"], trace.time) for it in (60, 100)}
    for speed, time in times.items():
        outcome.give(f"time_to_{speed}", time)
    if None in times.values():
        raise SpoiltError(f"it reaches only {max(trace['speed'].max(), 0.0) / KMH:.0f} km/h")


def top_speed(outcome: Outcome) -> None:
    """Drive flat out until it gains no more."""
    trial = _launch(outcome)
    peaked = trial.run_until(_has_peaked, LONGEST, _PATIENCE)
    trace = trial.trace.after(_SETTLING)
    outcome.plot("Top speed", "Time, s", "Speed, km/h", _speed_curve(trace))
    outcome.require_sound()
    if trace["speed"].max() < _AT_REST:
        raise SpoiltError("it does not move off")
    power = np.diff(trace["drive_work"], prepend=trace["drive_work"][0]) / trial.dt
    outcome.give("peak_power", running_mean(trace.time, power, 0.25).max() / 1000)
    speed = max(running_mean(trace.time, trace["speed"], 1.0).max(), 0.0) / KMH
    if not peaked:
        raise SpoiltError(f"it is still gaining at {speed:.0f} km/h, after {LONGEST:.0f} s")
    outcome.give("top_speed", speed)


def braking(outcome: Outcome) -> None:
    """Press the pedal fully, with the clutch open."""
    trial = _rolling(outcome)
    trial.drive(_COASTING.changed(brake=1.0))
    start, before = trial.time, trial.trace.rows(slice(-1, None))
    stopped = trial.run_until(lambda it: _ground_speed(it)[-1] < _AT_REST, 60.0, 1.0)
    trace = trial.trace.after(start)
    speed, way = _ground_speed(trace), _way(trace)
    outcome.plot("Braking", "Distance, m", "Speed, km/h", Curve("", way, speed / KMH))
    outcome.require_sound()
    if not stopped:
        raise SpoiltError(f"it still goes at {speed[-1] / KMH:.0f} km/h after a minute")
    fast, slow, rest = (
        on_reaching(-it, -speed, way) or 0.0 for it in (80 * KMH, 10 * KMH, _AT_REST)
    )
    if (entry := _ground_speed(before)[0]) < 0.9 * TEST_SPEED:
        raise SpoiltError(f"it slows to {entry / KMH:.0f} km/h before the brake is pressed")
    # Distances come from speeds, as a step's travel is out by half of the speed that it loses.
    outcome.give(
        "braking_distance", rest * (TEST_SPEED / entry) ** 2, _braking_remark(trial, trace)
    )
    outcome.give("braking_deceleration", (80**2 - 10**2) * KMH**2 / (2 * G * (slow - fast)))


def coast_down(outcome: Outcome) -> None:
    """Let it roll in neutral."""
    trial = outcome.begin(speed=1.05 * TEST_SPEED)
    trial.drive(_COASTING)
    trial.run_until(lambda it: it["speed"][-1] < 50 * KMH, LONGEST, 10.0)
    trace = trial.trace
    outcome.plot("Coast-down", "Time, s", "Speed, km/h", _speed_curve(trace))
    outcome.require_sound()
    times, ways = (
        {it: on_reaching(-it * KMH, -trace["speed"], values) for it in (100, 95, 85, 50)}
        for values in (trace.time, _way(trace))
    )
    if times[85] is not None and times[95] is not None and times[85] > times[95]:
        outcome.give("coast_drag", _rolling_mass(trial) * 10 * KMH / (times[85] - times[95]))
    for figure, values in ("coast_time", times), ("coast_distance", ways):
        if values[50] is None or values[100] is None:
            speed = trace["speed"][-1] / KMH
            raise SpoiltError(f"it still rolls at {speed:.0f} km/h after {LONGEST:.0f} s")
        outcome.give(figure, values[50] - values[100])
    outcome.give_up("it stops within a step")


def _launch(outcome: Outcome) -> Trial:
    trial = outcome.begin()
    trial.drive(Commands(brake=1.0, clutch=1.0, automatic=False, gear_request=1))
    trial.run(_SETTLING)
    outcome.require_sound()
    trial.follow(straight_at(_FLAT_OUT))
    return trial


def _rolling(outcome: Outcome) -> Trial:
    """Return a run that has just slowed to the test speed, even if it could never reach that."""
    probe = outcome.begin(speed=TEST_SPEED)
    probe.drive(_COASTING)
    probe.run(_SETTLING)
    outcome.require_sound()
    trial = outcome.begin(speed=2 * TEST_SPEED - probe.trace["speed"][-1])
    trial.drive(_COASTING)
    trial.run(_SETTLING)
    outcome.require_sound()
    return trial


def _has_peaked(trace: Trace) -> bool:
    earlier = trace["speed"][trace.time <= trace.time[-1] - _PATIENCE]
    return len(earlier) > 0 and bool(trace["speed"].max() < earlier.max() + _GAIN)


def _ground_speed(trace: Trace) -> Numbers:
    return np.asarray(np.hypot(trace["velocity"][:, 0], trace["velocity"][:, 2]))


def _way(trace: Trace) -> Numbers:
    """Return the distance covered by each step."""
    speed = _ground_speed(trace)
    steps = 0.5 * (speed[1:] + speed[:-1]) * np.diff(trace.time)
    return np.append(0.0, np.cumsum(steps))[: len(speed)]


def _speed_curve(trace: Trace) -> Curve:
    return Curve("", trace.time, trace["speed"] / KMH)


def _rolling_mass(trial: Trial) -> float:
    """Return the train's mass, with what its wheels' inertia adds."""
    units = [it.params for it in trial.train]
    wheels = [it.wheels[i] for it in units for i in enabled_wheels(it)]
    return sum(it.chassis.mass for it in units) + sum(it.inertia / it.radius**2 for it in wheels)


def _braking_remark(trial: Trial, trace: Trace) -> str:
    fast = trace.rows(_ground_speed(trace) > 20 * KMH)
    if (fast.ahead[..., 2] < 0.7).any():
        return "it spins" if (fast.ahead[:, 0, 2] < 0.7).any() else "its trailer swings round"
    wheels = list(enabled_wheels(trial.params))
    locked = int(((abs(fast.spin[:, wheels]) < 0.5).mean(0) > 0.5).sum())
    return f"{locked} of its {len(wheels)} wheels lock" if locked else ""
