"""Scenes in which something goes wrong. Each takes what makes it go right instead."""

import math
from functools import reduce

from msgspec.structs import replace

from sandbox.analysis.drive.findings import watched
from sandbox.documents.overrides import vehicle_overridden
from sandbox.documents.patterns import Grid
from sandbox.documents.physx import import_physx
from sandbox.documents.scene_file import scene_from
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim.parameters.validation import plain
from sim.vehicle import Restart, Start
from tests.places import SHARED_CASES

PHYSX = "behaviour=physx", "components={}"


def vehicle(name="hatchback", *changes):
    if name == "stock":
        parts = "Base", "EngineDrive"
        files = (SHARED_CASES / "vehicles" / f"stock_{it}.json" for it in parts)
        return import_physx(*files, overrides=changes)
    return reduce(vehicle_overridden, changes, load_vehicle(name))


def ground(friction=1.0):
    shape = {"geometry": {"type": "plane"}, "material": {"tire_friction": friction}}
    return {"name": "ground", "motion": "static", "shapes": [shape]}


def box(name, half_extents, position, motion="static", **fields):
    shapes = [{"geometry": {"type": "box", "half_extents": half_extents}}]
    return {"name": name, "motion": motion, "position": position, "shapes": shapes, **fields}


def ball(radius, position, **fields):
    shapes = [{"geometry": {"type": "sphere", "radius": radius}}]
    return {"name": "ball", "position": position, "shapes": shapes, **fields}


def scene(car=None, script=({"time": 0},), actors=(), friction=1.0, slope=0.0, **fields):
    """A slope tilts gravity, so that the vehicle faces up it."""
    tilt = math.radians(slope)
    settings = {"gravity": [0, -9.81 * math.cos(tilt), -9.81 * math.sin(tilt)]}
    return scene_from(
        {
            "settings": settings | fields.pop("settings", {}),
            "actors": [ground(friction), *actors],
            "vehicles": [{"vehicle": plain(car), "script": list(script)}] if car else [],
            **fields,
        }
    )


def drive(document, seconds, velocity=None, lift=0.0, **start):
    """Return a live run that has gone on for some time, from a flying start if one is given."""
    run = Run(document)
    live = Live(run)
    if velocity:
        placed = run.cast.vehicles[0]
        x, y, z = placed.start.position
        begun = Start((x, y + lift, z), placed.start.rotation, velocity, **start)
        run.scene.apply(Restart(placed.id, begun))
    for _ in range(round(seconds * document.rate)):
        live.tick()
    return live


def found(source, kind=""):
    return [it for it in watched(source).findings if it.kind.startswith(kind)]


def dropped(height=1.0):
    return drive(scene(vehicle()), 1.5, (0, 0, 1), height)


def overloaded(mass=4000):
    return drive(scene(vehicle("hatchback", f"chassis.mass={mass}", "chassis.boxes=[]")), 3)


def tall_car(*more):
    """Its springs are stiff, and half its track is as long as its centre of mass is high."""
    changes = [
        f"wheels.{i}.suspension.attachment=[{x}, -0.365, {z}]"
        for i, (x, z) in enumerate([(-0.75, 1), (0.75, 1), (-0.75, -1.55), (0.75, -1.55)])
    ]
    stiff = "suspension.travel=0.1", "suspension.stiffness=120000", "suspension.damping=6000"
    changes += [f"wheels.*.{it}" for it in (*stiff, "tire.friction_vs_slip=[[0, 1]]")]
    return vehicle("hatchback", *changes, "anti_roll_bars=[]", *more)


def cornered(friction=1.3):
    script = [{"time": 0, "steer": 0.5, "ramp": 3, "gear": 0}]
    return drive(scene(tall_car(), script, friction=friction), 5, (0, 0, 25))


def thrown(spin=3.0):
    return drive(scene(vehicle()), 1, (0, 8, 0), 3.0, spin=(0, 0, spin))


def banked(degrees=50):
    tilt = math.radians(degrees)
    settings = {"gravity": [9.81 * math.sin(tilt), -9.81 * math.cos(tilt), 0]}
    return drive(scene(tall_car(), [{"time": 0, "brake": 1}], friction=2, settings=settings), 3)


def toppled(right=0.1):
    """It stands on level ice, with all its wheels to the left of its centre of mass."""
    changes = [f"wheels.{i}.suspension.attachment.0={right}" for i in (0, 2)]
    car = tall_car(*changes, "chassis.boxes=[]", "wheel_shapes.enabled=false")
    return drive(scene(car, friction=0.05), 3)


def three_wheeling(bar=60000):
    car = vehicle("hatchback", f"anti_roll_bars.1.stiffness={bar}")
    return drive(scene(car, [{"time": 0, "steer": 0.11, "ramp": 0.5}]), 2.5, (0, 0, 18))


def tripped(speed=9.0, *changes):
    """It slides sideways on ice into a kerb."""
    kerb = box("kerb", [0.2, 0.12, 30], [3.0, 0.12, 0])
    return drive(scene(tall_car(*changes), actors=[kerb], friction=0.1), 2.5, (speed, 0, 0))


def rammed(speed=22.0):
    ram = ball(0.5, [-6, 1.7, 0], velocity=[speed, 0, 0], mass=900, gravity_scale=0)
    return drive(scene(vehicle("offroader"), actors=[ram]), 2.5)


def slammed(speed=9.0):
    changes = (
        "suspension_model.limit_restitution=1",
        "chassis.boxes=[]",
        "wheel_shapes.enabled=false",
    )
    run = Run(scene(vehicle("hatchback", *changes)))
    live, roll = Live(run), (0, 0, math.sin(0.1), math.cos(0.1))
    run.scene.apply(Restart(run.cast.vehicles[0].id, Start((0, 1.2, 0), roll, (0, -speed, 0))))
    for _ in range(150):
        live.tick()
    return live


def braked(*changes):
    script = [{"time": 0, "brake": 1, "gear": 0}]
    return drive(scene(vehicle("hatchback", *changes), script, friction=0.5), 2, (0, 0, 20))


def launched(*changes, throttle=1.0, friction=0.3, name="hatchback"):
    script = [{"time": 0, "throttle": throttle}]
    return drive(scene(vehicle(name, *changes), script, friction=friction), 3)


def parked(car, slope=5.0, friction=1.0):
    script = [{"time": 0, "brake": 1, "gear": 0}]
    return drive(scene(car, script, friction=friction, slope=slope), 6)


def cruising(down=0.6):
    car = vehicle("hatchback", f"autobox.down=[0, {down}]", "autobox.up=[0.6]")
    return drive(scene(car, [{"time": 0, "throttle": 0.5}], slope=6), 12)


def shot(ccd=False, **shape):
    """A ricochet, whose path the contacts of that step did not foresee."""
    bullet = ball(0.05, [-3, 3.2, 0], velocity=[100, -150, 0], options={"ccd": {"enabled": ccd}})
    wall = box("wall", [0.01, 4, 2], [0, 4, 0])
    wall["shapes"][0] |= shape
    return drive(scene(actors=[wall, bullet]), 0.5)


def crushed(mass=300):
    light = box("crate", [0.2, 0.1, 0.2], [0, 0.1, 0], "dynamic", mass=1)
    heavy = box("anvil", [0.4, 0.2, 0.4], [0, 0.4, 0], "dynamic", mass=mass)
    return drive(scene(actors=[light, heavy]), 2)


def kerbed(height=0.22, query="raycast"):
    changes = f"suspension_model.query={query}", "wheel_shapes.enabled=false", "chassis.boxes=[]"
    step = box("step", [5, height / 2, 10], [0, height / 2, 14])
    script = [{"time": 0, "gear": 0}]
    return drive(scene(vehicle("hatchback", *changes), script, [step]), 2, (0, 0, 4))


def karts(count):
    (kart,) = (alone := scene(vehicle("kart"))).vehicles
    return replace(alone, vehicles=(replace(kart, repeat=Grid((count, 1, 1), (5, 0, 0))),))


def lifted_off(car):
    """In top gear at 90 km/h."""
    gear = len(car.gearbox.forward)
    revs = 25 / car.wheels[0].radius * car.gearbox.forward[-1] * car.gearbox.final_ratio
    script = [{"time": 0, "throttle": 0.3, "gear": gear}, {"time": 1, "throttle": 0}]
    return drive(scene(car, script), 3, (0, 0, 25), gear=gear, engine_speed=revs)
