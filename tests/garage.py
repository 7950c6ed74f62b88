"""Drives the bundled vehicles by their keys. ``python -m tests.garage`` prints the table."""

import math

import numpy as np

import sim
from sandbox import load_vehicle
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.render.arrays import rotate
from sandbox.timeline.keyboard_driver import KeyboardDriver
from sandbox.timeline.run import Run
from sim.vehicle import Drive, read_vehicles

G, RATE, KMH = 9.81, 60, 1 / 3.6
# The speed in km/h to which each is timed, and from which it is stopped.
TEST_SPEEDS = {
    "hatchback": 100, "coupe": 100, "saloon": 100, "offroader": 100, "trike": 100,
    "kart": 60, "truck": 60, "tank": 40,
}  # fmt: skip


class Drives:
    """A vehicle and its trailers on endless asphalt, which rises ahead by a slope in degrees."""

    def __init__(self, vehicle, slope=0.0):
        vehicle = load_vehicle(vehicle) if isinstance(vehicle, str) else vehicle
        tilt = math.radians(slope)
        run = Run(
            SceneDocument(
                settings=sim.Settings(gravity=(0.0, -G * math.cos(tilt), -G * math.sin(tilt))),
                actors=(Prop(motion="static", shapes=(sim.Shape(sim.Plane()),)),),
                vehicles=(Entrant(vehicle),),
            )
        )
        self.scene, (self.player, *trailers) = run.scene, run.cast.vehicles
        self.driver = KeyboardDriver([it.params for it in trailers])
        self.now = read_vehicles(self.scene)[0]

    def hold(self, keys="", seconds=120.0, until=lambda car: False):
        """Hold some keys, and return the channels by step and by vehicle of the train."""
        held, steps = set(keys.split()), []
        while len(steps) < round(seconds * RATE) and not (steps and until(self.now[0])):
            commands = self.driver.commands(held, self.now[0], self.player.params, 1 / RATE)
            self.scene.apply(Drive(self.player.id, commands))
            self.scene.step(1 / RATE)
            self.now = read_vehicles(self.scene)[0]
            steps.append(self.now)
        return np.stack(steps)

    def reach(self, speed):
        return self.hold("forward", until=lambda car: car["speed"] >= speed)

    def flat_out(self):
        """Hold the throttle until a second gains less than 0.02 m/s in one gear."""
        seconds = [self.hold("forward", 1)]
        while np.ptp((last := seconds[-1][:, 0])["speed"]) > 0.02 or np.ptp(last["gear"]):
            seconds.append(self.hold("forward", 1))
            assert len(seconds) < 200, "its speed never settles"
        return np.concatenate(seconds)

    def stop(self):
        return self.hold("backward", until=lambda car: car["speed"] < 0.5)

    def circle(self, speed, seconds):
        """Hold a steering key, and tap the throttle to keep a speed."""
        return np.concatenate(
            [
                self.hold("left forward" if self.now[0]["speed"] < speed else "left", 0.1)
                for _ in range(round(10 * seconds))
            ]
        )


def axis_of(channels, axis):
    """Return a chassis's left (0), up (1) or forward (2) in the world."""
    turns = channels["rotation"]
    return rotate(turns.reshape(-1, 4), np.eye(3)[axis]).reshape(*turns.shape[:-1], 3)


def tilt(channels):
    """Return how far from upright, in degrees."""
    return np.degrees(np.arccos(axis_of(channels, 1)[..., 1].clip(-1, 1)))


def heading(channels):
    """Return how far it has turned to the left from +z, in degrees."""
    ahead = axis_of(channels, 2)
    return np.degrees(np.unwrap(np.arctan2(ahead[..., 0], ahead[..., 2]), axis=0))


def drift(channels):
    """Return the angle between its nose and its path in degrees, which is 0 at a crawl."""
    sideways = (channels["velocity"] * axis_of(channels, 0)).sum(-1)
    moving = np.linalg.norm(channels["velocity"], axis=-1) > 4
    return np.degrees(np.arctan2(abs(sideways), abs(channels["speed"]))) * moving


def distance(channels):
    return np.linalg.norm(channels["position"][-1, 0] - channels["position"][0, 0])


def figures_of(name):
    """Return the cells of a vehicle's row."""
    speed, document = TEST_SPEEDS[name] * KMH, load_vehicle(name)
    mass = sum(it.chassis.mass for it in (document, *(it.document for it in document.trailers)))
    run = Drives(name).flat_out()[:, 0]
    power = np.diff(run["drive_work"][:: RATE // 4]).max() * 4
    stopping, turning = Drives(name), Drives(name)
    seconds = len(stopping.reach(speed)) / RATE
    turning.reach(0.6 * speed)
    cornering = turning.circle(0.6 * speed, 8)["lateral_acceleration"][-4 * RATE :, 0].mean()
    return (
        f"`{name}`",
        f"{mass:,.0f}",
        f"{power / 1000:.0f}",
        f"{TEST_SPEEDS[name]}",
        f"{seconds:.1f}",
        f"{distance(stopping.stop()):.0f}",
        f"{run['speed'].max() / KMH:.0f}",
        f"{cornering / G:.2f}",
    )


def row_of(name):
    return f"| {' | '.join(figures_of(name))} |"


if __name__ == "__main__":
    for vehicle in TEST_SPEEDS:
        print(row_of(vehicle), flush=True)
