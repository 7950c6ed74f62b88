"""The rules for brakes and steering."""

from collections.abc import Sequence

from sandbox.documents.axes import direction_of
from sandbox.documents.migration.ledger import Ledger
from sim import Vec3
from sim.maths.vector import cross, dot


def put_response(
    ledger: Ledger, path: str, values: Sequence[float], key: str, rule: str = ""
) -> None:
    """Write each wheel's most as the largest of them, at ``path``, and as shares of that."""
    most, sources = max(map(abs, values)), [f"wheels.{i}.{key}" for i in range(len(values))]
    ledger.put(path, most, "the largest", *sources)
    shares = [it / most if most else 0.0 for it in values]
    ledger.put(
        f"{path.partition('.')[0]}.wheels", shares, rule or "shares of the largest", *sources
    )


def migrate_controls(ledger: Ledger) -> None:
    """Fill in the brake, the handbrake and the steering."""
    old = ledger.old
    put_response(
        ledger, "brake.torque", [it.max_brake_torque for it in old.wheels], "mMaxBrakeTorque"
    )
    levers = [it.max_hand_brake_torque for it in old.wheels]
    put_response(ledger, "handbrake.torque", levers, "mMaxHandBrakeTorque")
    if old.drive == "4W":
        _steer_two_axles(ledger)
    elif old.drive == "Tank":
        ledger.warn(
            "Tank brakes: one pedal brakes both tracks. To brake each alone in PhysX 5, give "
            "brakes[0] the even wheels and brakes[1] the odd ones"
        )
    else:
        put_response(ledger, "steer.angle", [it.max_steer for it in old.wheels], "mMaxSteer")


def _steer_two_axles(ledger: Ledger) -> None:
    old, geometry = ledger.old, ledger.old.ackermann
    assert geometry
    front, rear = (max(it.max_steer for it in old.wheels[i : i + 2]) for i in (0, 2))
    angles = [front, front, -rear, -rear] + [0.0] * (len(old.wheels) - 4)
    rule = "each axle takes its larger; the rear steers opposite, and later wheels not at all"
    put_response(ledger, "steer.angle", angles, "mMaxSteer", rule)
    shared = {"wheelbase": geometry.axle_separation, "strength": geometry.accuracy}
    axles = ((0, 1), geometry.front_width, front), ((3, 2), geometry.rear_width, rear)
    ledger.put(
        "ackermann",
        [{"wheels": pair, "track": width, **shared} for pair, width, angle in axles if angle],
        "a pair for each axle that steers; the rear's is (3, 2)",
        *(f"ackermann.m{it}" for it in ("Accuracy", "FrontWidth", "RearWidth", "AxleSeparation")),
    )
    side = cross(Vec3(*direction_of(old.up)), Vec3(*direction_of(old.forward)))
    if (
        geometry.accuracy
        and dot(Vec3(*old.wheels[0].centre) - Vec3(*old.wheels[1].centre), side) > 0
    ):
        ledger.warn(
            "Ackermann: wheel 0 is on the positive side, so the outer wheel steers more, as it did "
            "before. Swap the wheels of each ackermann pair to mend that"
        )
