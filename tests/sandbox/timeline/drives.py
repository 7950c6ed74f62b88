"""Drives with keys, edits and pauses in them, to look back on."""

import random

import sim
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.frame import TABLES
from sim.vehicle import Tune

OPEN_GROUND = overridden(load_scene("playground"), "vehicles.0.position=[300, 0, 0]")


def drive(live, steps, *keys):
    """Hold some keys, and return the frame of every step."""
    live.hold(set(keys))
    return [(live.tick(), live.latest)[1] for _ in range(steps)]


def eventful_drive(live, steps, seed=0):
    """Return each step's frame, as it last stood, of a drive with all kinds of edit."""
    chance, frames = random.Random(seed), {live.latest.step: live.latest}
    while live.latest.step < steps:
        if live.player and chance.random() < 0.05:
            keys = chance.sample(["forward", "forward", "left", "right", "shift_up", "backward"], 2)
            live.hold(set(keys))
        if chance.random() < 0.02:
            live.paused = chance.random() < 0.5
            live.submit(_any_edit(live, chance))
        if chance.random() < 0.004:
            live.reset(everything=chance.random() < 0.5)
        live.tick()
        live.paused, frames[live.latest.step] = False, live.latest
    return frames


def _any_edit(live, chance):
    if live.player and chance.random() < 0.6:
        return Tune(live.player.id, "engine.peak_torque", chance.uniform(200, 400))
    if chance.random() < 0.5:
        return sim.Configure("solver.type", chance.choice(["pgs", "tgs"]))
    place = (chance.uniform(-3, 3), 4.0, chance.uniform(5, 9))
    return sim.AddActor(sim.ActorSpec((sim.Shape(sim.Sphere(0.3)),), position=place))


def contents(frame):
    return (
        frame.step,
        frame.state_hash,
        frame.tuning,
        [frame.table(it).tobytes() for it in (*TABLES, *frame.extras)],
    )
