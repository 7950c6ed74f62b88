"""Gives each wheel its share of the torque, and ties wheel speeds together where needed."""

from sim.jit import inline, kernel, maximum, minimum, subroutine
from sim.vehicle.frames import is_corrected, share_of
from sim.vehicle.parameters.drive import SlipLimit
from sim.vehicle.stages.gears import clutch_engagement
from sim.vehicle.state import Car, Wheel


@kernel
def share_torque(car: Car) -> None:
    """Run the differential, then mark the wheels that are driven or braked."""
    differential, has_engine = car.params.differential, car.params.drive == "engine"
    for i in range(len(car.wheels)):
        wheel, ratio = car.wheels[i], share_of(differential.torque_ratios, i) if has_engine else 0.0
        wheel.speed_weight = share_of(differential.speed_ratios, i) if ratio else 0.0
        # PhysX does not use the size of a torque ratio; the speed ratio stands in for it.
        wheel.torque_share = ratio if is_corrected(car) else wheel.speed_weight
        wheel.leader, wheel.speed_ratio = i, 1.0
    if has_engine:
        if differential.type == "four_wheel" and differential.rate > 0.0 and not is_corrected(car):
            _limit_slip(car)
        elif differential.type == "tank":
            _drive_tracks(car)
        elif differential.type == "legacy_four_wheel":
            _split_by_speed(car)
        if is_corrected(car):
            _share_all_torque(car)

    power = car.state.engine_throttle * clutch_engagement(car) * car.params.clutch.strength
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        wheel.braked = wheel.brake_torque != 0.0
        by_engine = power * wheel.torque_share != 0.0 and not wheel.braked
        wheel.driven = by_engine or wheel.direct_torque != 0.0


@inline
def _share_all_torque(car: Car) -> None:
    """Make the shares add up to 1. A tank's greater thrust then scales its throttle."""
    state, total = car.state, 0.0
    for i in range(len(car.wheels)):
        total += abs(car.wheels[i].torque_share)
    for i in range(len(car.wheels) if total else 0):
        car.wheels[i].torque_share /= total
    if car.params.differential.type == "tank" and len(car.params.differential.tracks):
        state.engine_throttle *= maximum(abs(state.commands.thrust_0), abs(state.commands.thrust_1))


@inline
def _same_way(a: Wheel, b: Wheel) -> bool:
    return a.spin * b.spin > 0.0


@inline
def _wanted_ratio(limit: SlipLimit, first: float, second: float, pull: float) -> tuple[bool, float]:
    """Tell whether two positive speeds are too far apart, and what second / first should be."""
    if limit.bias < 1.0:
        return False, 0.0
    spread = maximum(first, second) / minimum(first, second)
    if spread <= limit.bias:
        return False, second / first
    spread = maximum(maximum(limit.target, 1.0), spread - pull)
    return True, 1.0 / spread if first > second else spread


@subroutine
def _limit_slip(car: Car) -> None:
    """Tie together, for this step, an axle or all four wheels whose speeds have parted too far."""
    differential, pull = car.params.differential, car.params.differential.rate * car.dt
    (front_leader, front_other), (rear_leader, rear_other) = (
        differential.front_wheels,
        differential.rear_wheels,
    )
    a, b = car.wheels[front_leader], car.wheels[front_other]
    c, d = car.wheels[rear_leader], car.wheels[rear_other]
    tie_front, front, tie_rear, rear = False, 0.0, False, 0.0
    if _same_way(a, b):
        tie_front, front = _wanted_ratio(differential.front, abs(a.spin), abs(b.spin), pull)
    if _same_way(c, d):
        tie_rear, rear = _wanted_ratio(differential.rear, abs(c.spin), abs(d.spin), pull)
    if _same_way(a, b) and _same_way(b, c) and _same_way(c, d):
        tie_all, centre = _wanted_ratio(
            differential.centre, abs(a.spin + b.spin), abs(c.spin + d.spin), pull
        )
        if tie_all:
            scale = centre * (1.0 + front) / (1.0 + rear)
            b.leader = c.leader = d.leader = front_leader
            b.speed_ratio, c.speed_ratio, d.speed_ratio = front, scale, scale * rear
            return
    if tie_front:
        b.leader, b.speed_ratio = front_leader, front
    if tie_rear:
        d.leader, d.speed_ratio = rear_leader, rear


@subroutine
def _drive_tracks(car: Car) -> None:
    """Scale each track's torque by its thrust, and give its wheels one rim speed."""
    differential, commands = car.params.differential, car.state.commands
    for i in range(len(car.wheels)):
        car.wheels[i].torque_share = share_of(differential.torque_ratios, i)
    for number in range(len(differential.tracks)):
        track = differential.tracks[number]
        for place in range(len(track)):
            wheel = car.wheels[track[place]]
            wheel.torque_share *= commands.thrust_1 if number else commands.thrust_0
            wheel.leader = track[0]
            wheel.speed_ratio = (
                car.params.wheels[track[0]].radius / car.params.wheels[track[place]].radius
            )


@inline
def _adjusted_split(limit: SlipLimit, first: float, second: float) -> float:
    """Move torque away from the faster side, once it is more than ``bias`` times as fast."""
    if first * second == 0.0:
        return limit.split
    excess = maximum(0.0, 1.0 - limit.bias * minimum(first, second) / maximum(first, second))
    excess = -excess if first < second else excess
    kept, given = limit.split * (1.0 - excess), (1.0 - limit.split) * (1.0 + excess)
    return kept / (kept + given) if kept + given > 0.0 else limit.split


@subroutine
def _split_by_speed(car: Car) -> None:
    """PhysX 4's limited slip. A centre split of 1 is front drive, and 0 is rear drive."""
    differential = car.params.differential
    a, b = car.wheels[differential.front_wheels[0]], car.wheels[differential.front_wheels[1]]
    c, d = car.wheels[differential.rear_wheels[0]], car.wheels[differential.rear_wheels[1]]
    centre, front, rear = (
        differential.centre.split,
        differential.front.split,
        differential.rear.split,
    )
    a.speed_weight, b.speed_weight = centre * front, centre * (1.0 - front)
    c.speed_weight, d.speed_weight = (1.0 - centre) * rear, (1.0 - centre) * (1.0 - rear)

    front_agrees, rear_agrees = centre == 0.0 or _same_way(a, b), centre == 1.0 or _same_way(c, d)
    if front_agrees and rear_agrees and (centre == 0.0 or centre == 1.0 or _same_way(b, c)):
        front = _adjusted_split(differential.front, abs(a.spin), abs(b.spin))
        rear = _adjusted_split(differential.rear, abs(c.spin), abs(d.spin))
        centre = _adjusted_split(differential.centre, abs(a.spin + b.spin), abs(c.spin + d.spin))
    a.torque_share, b.torque_share = centre * front, centre * (1.0 - front)
    c.torque_share, d.torque_share = (1.0 - centre) * rear, (1.0 - centre) * (1.0 - rear)
