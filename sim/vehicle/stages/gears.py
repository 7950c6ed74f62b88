"""The autobox and the gearbox. A shift passes through neutral."""

import math
from collections.abc import Sequence

from sim.jit import inline, kernel
from sim.vehicle.parameters.drive import Gearbox
from sim.vehicle.state import Car


@inline
def _by_gear(values: Sequence[float], gear: int) -> float:
    """Read a list from gear 1 on. Beyond its end, as after an edit, the last value holds."""
    return values[min(gear, len(values)) - 1] if len(values) else 0.0


@inline
def overall_ratio(gearbox: Gearbox, gear: int) -> float:
    """Return engine speed over wheel speed in a gear, which is negative in reverse."""
    if gear == 0:
        return 0.0
    ratio = _by_gear(gearbox.forward, gear) if gear > 0 else -_by_gear(gearbox.reverse, -gear)
    return ratio * gearbox.final_ratio


@inline
def clutch_engagement(car: Car) -> float:
    """Return 1 for a closed clutch, and 0 for an open one or for neutral."""
    return 1.0 - car.state.commands.clutch if car.state.gear != 0 else 0.0


@inline
def wants_first_gear(car: Car) -> bool:
    """Tell whether the autobox would now leave neutral or reverse."""
    rule = car.params.autobox.pull_away
    willing = rule == "at_once" or (rule == "on_throttle" and car.state.commands.throttle > 0.0)
    return willing and car.state.gear <= 0


@kernel
def select_gear(car: Car) -> None:
    """Start a shift if the driver or the autobox asks for one and none is under way."""
    state, gearbox = car.state, car.params.gearbox
    state.engine_throttle, request = state.commands.throttle, state.commands.gear_request
    if car.params.drive == "direct":
        state.gear = state.target_gear = 1 if state.commands.automatic else max(-1, min(request, 1))
        return
    if state.commands.automatic:
        request = _run_autobox(car)
    else:
        state.autobox_timer, state.autobox_shifting = math.inf, False
    exists = -len(gearbox.reverse) <= request <= len(gearbox.forward)
    if exists and state.gear == state.target_gear and request != state.gear:
        state.gear, state.target_gear, state.shift_timer = 0, request, -1.0


@inline
def _run_autobox(car: Car) -> int:
    """Return the gear that the autobox wants. It cuts the throttle during its own shifts."""
    state, autobox = car.state, car.params.autobox
    request = state.gear
    if state.gear != state.target_gear:
        state.autobox_timer += car.dt
    else:
        if wants_first_gear(car):
            request = 1
        elif state.gear > 0 and state.autobox_timer > autobox.latency:
            revs = state.engine_speed / car.params.engine.max_speed
            if state.gear > 1 and revs < _by_gear(autobox.down, state.gear):
                request = state.gear - 1
            elif state.gear < len(car.params.gearbox.forward) and revs > _by_gear(
                autobox.up, state.gear
            ):
                request = state.gear + 1
        else:
            state.autobox_timer += car.dt
        state.autobox_shifting = request != state.gear
        if state.autobox_shifting:
            state.autobox_timer = 0.0
    if state.autobox_shifting:
        state.engine_throttle = 0.0
    return request


@inline
def advance_shift(car: Car) -> None:
    """Let a substep of a shift pass, and engage the new gear once its time is up."""
    state = car.state
    if state.gear != state.target_gear:
        state.shift_timer = 0.0 if state.shift_timer < 0.0 else state.shift_timer + car.dt
        if state.shift_timer > car.params.gearbox.shift_time:
            state.gear = state.target_gear
