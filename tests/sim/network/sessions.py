import math

import numpy as np

import sim
from sandbox import load_vehicle
from sim.network import Client, Link, LinkParams, Server, SyncParams, await_welcome, say_hello
from sim.vehicle import Start, add_vehicle, vehicle_of

DT = 1 / 60
BAD = LinkParams(delay=0.1, jitter=0.01, loss=0.05)
CRATE = sim.Box((0.4, 0.4, 0.4))


def field(furnish=lambda scene: None):
    """Vehicles 2 and 3 face +z, 6 m apart."""
    scene, params = sim.Scene(), load_vehicle("coupe").params
    scene.add_static(sim.Plane())
    for x in 0, 6:
        add_vehicle(scene, params, Start((x, 0.55, 0)))
    furnish(scene)
    return scene


def crates(scene):
    for i in range(12):
        scene.add_dynamic(CRATE, position=(0.85 * (i % 4) - 1.2, 0.4 + 0.8 * (i // 4), 12), mass=15)


def tumblers(scene):
    """500 bodies that never rest, over 150 m."""
    random = np.random.default_rng(5)
    options = sim.BodyOptions(angular_damping=0, sleep_threshold=0)
    spec = sim.ActorSpec((sim.Shape(CRATE),), gravity_scale=0, options=options)
    places = random.uniform((-75, 8, -75), (75, 40, 75), (500, 3))
    speeds = random.normal(size=(500, 3)) * (1, 0.1, 1)
    scene.add_many(spec, places, velocities=speeds, spins=random.normal(size=(500, 3)))


def weave(car, time):
    car.drive(throttle=0.55 + 0.45 * math.sin(0.9 * time), steer=0.12 * math.sin(2.3 * time))


def stop(car):
    car.drive(throttle=0, steer=0, brake=1, clutch=1)


def gaps(a, b):
    return np.linalg.norm(a.read_actors()["position"] - b.read_actors()["position"], axis=1)


class Session:
    """A server and its clients, in simulated time."""

    def __init__(self, furnish=lambda scene: None, **params):
        self.furnish, self.scene, self.guests = furnish, field(furnish), {}
        self.restarts = []
        seats = [vehicle_of(self.scene, it) for it in (2, 3)]
        self.server = Server(
            self.scene, seats, SyncParams(**params), on_restart=self.restarts.append
        )

    def connect(self):
        link = Link()
        self.server.admit(link.ends[1])
        return link

    def join(self, params=BAD):
        link = self.connect()
        say_hello(link.ends[0])
        link.advance(0)
        self.server.greet_now()
        link.advance(0)
        client = Client(field(self.furnish), link.ends[0], await_welcome(link.ends[0], 0))
        link.impairment.params = params
        self.guests[client] = [link, 0.0]
        return client

    def run(self, seconds, each=lambda client, time: None):
        for _ in range(round(seconds / DT)):
            for client, guest in self.guests.items():
                guest[1] += client.pace
                while guest[1] >= 1:
                    guest[1] -= 1
                    each(client, client.tick * DT)
                    client.exchange()
                    client.scene.step(DT)
                guest[0].advance(DT)
            self.server.exchange()
            self.scene.step(DT)

    def run_to_rest(self, each=lambda client, time: stop(client.car)):
        for _ in range(300):
            self.run(0.1, each)
            actors = self.scene.read_actors()
            if abs(actors["velocity"]).max() < 0.005 and abs(actors["spin"]).max() < 0.005:
                return
        raise AssertionError("it never came to rest")
