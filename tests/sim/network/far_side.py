"""A server or a client in a process of its own, which prints lines of JSON."""

import json
import sys
import time
from collections import Counter

from sim.network import Client, Correct, Server, Shift, SyncParams
from sim.network.quic import Listener, join
from sim.vehicle import vehicle_of
from tests.sim.network import sessions
from tests.sim.network.sessions import BAD, DT, field, stop, weave


def say(**values):
    print(json.dumps(values), flush=True)


def paced(pace=lambda: 1.0):
    due = time.perf_counter()
    while True:
        yield
        due = max(due + DT / pace(), time.perf_counter() - 1)
        time.sleep(max(due - time.perf_counter(), 0))


def positions(scene):
    return scene.read_actors()["position"].tolist()


def serve(scene, scheme):
    """It stops two seconds after everything has, which ends the clients too."""
    with Listener(port=0) as door:
        seats = [vehicle_of(scene, it) for it in (2, 3)]
        server = Server(scene, seats, SyncParams(scheme=scheme), door=door)
        rested = 0
        has_moved = False
        say(port=door.port)
        marks = []
        for _ in paced():
            server.exchange()
            scene.step(DT)
            if server.players:
                marks.append(server._guests[0].channel.sent)
            elif len(marks) > 600:  # Its client has left.
                return say(kilobits=(marks[-1] - marks[-601]) * 8e-3 / 10)
            actors = scene.read_actors()
            has_moved |= min(abs(it.position.z) for it in seats) > 5
            is_still = max(abs(actors[it]).max() for it in ("velocity", "spin")) < 0.005
            rested = rested + 1 if has_moved and is_still else 0
            if rested * DT >= 2:
                server.close()
                return say(positions=positions(scene), dropped=server.dropped)


def drive(scene, port, seconds):
    channel, welcome = join(port=int(port), link=BAD)
    client, errors = Client(scene, channel, welcome), []
    for step, _ in enumerate(paced(lambda: client.pace)):
        if step * DT > float(seconds):
            stop(client.car)
        elif client.car.id == 3:
            weave(client.car, step * DT)
            errors.append(client.report.car_error)
        else:
            client.car.drive(
                throttle=0.5 * (client.car.position.z < 12), brake=float(client.car.position.z > 14)
            )
        client.exchange()
        if channel.closed:
            report = {"snaps": client.report.car_snaps, "error": max(errors, default=0)}
            return say(car=client.car.id, positions=positions(scene), **report)
        scene.step(DT)


def count(scene, port, seconds):
    channel, welcome = join(port=int(port), link=BAD)
    client, counts, marks = Client(scene, channel, welcome), Counter(), []
    for step, _ in enumerate(paced(lambda: client.pace)):
        client.exchange()
        scene.step(DT)
        if step * DT >= 3:
            counts.update(client.heard["id"].tolist())
            marks.append(client.tick * DT - client.report.lag)
        if step * DT >= 3 + float(seconds):
            least = min(counts[it] for it in range(4, 504)) / (marks[-1] - marks[0])
            client.close()
            return say(least_rate=least)


if __name__ == "__main__":
    role, furnish, *arguments = sys.argv[1:]
    ready = field(getattr(sessions, furnish))
    snapshot = ready.snapshot()
    ready.step(DT)  # So that no kernel is loaded in the course of the run.
    ready.apply(Correct((Shift(2, "by", (0, 0, 0)),)))
    ready.restore(snapshot)
    {"serve": serve, "drive": drive, "count": count}[role](ready, *arguments)
