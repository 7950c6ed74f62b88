"""The overlays of a client: the server's state as a ghost, and how fresh that is."""

import dataclasses

import numpy as np

from sandbox.render.arrays import UP
from sandbox.render.palette import GHOST_COLOURS, GREEN, VERMILLION, WHITE, YELLOW
from sandbox.render.sketch import Apparition, Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Frame, Moment, Readings

GHOST = GHOST_COLOURS[0]


def _heard(frame: Frame, lens: Lens) -> Readings:
    heard = frame.table("server_bodies")
    return heard[np.isin(heard["id"], frame.actors["id"]) & lens.takes(heard["id"])]


def draw_ghost(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Add the frame, with its actors where the server last had them."""
    frame = moment.frame
    if len(heard := _heard(frame, lens)):
        actors, rows = frame.actors.copy(), frame.rows(heard["id"])
        actors["position"][rows], actors["rotation"][rows] = heard["position"], heard["rotation"]
        ghost = dataclasses.replace(frame, actors=actors)
        sketch.ghosts.append(Apparition(draw_ghost, stage.cast, Moment(ghost, ghost, 1.0), GHOST))


def draw_freshness(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Mark each synchronised body."""
    frame = moment.frame
    if not len(heard := _heard(frame, lens)):
        return
    places = moment.of(heard["id"], "position")
    awake = frame.actors["awake"][frame.rows(heard["id"])]
    ages = ((frame.step - heard["step"]) / stage.rate).clip(0.0, 1.0)[:, None]
    colours = np.where(awake[:, None] > 0.0, GREEN + np.subtract(VERMILLION, GREEN) * ages, WHITE)
    sketch.dots(places, colours, 0.15 * lens.scale)
    claimed = places[heard["claimed"] > 0.0]
    radii = np.full(len(claimed), 0.8 * lens.scale)
    sketch.circles(claimed, np.tile(UP, (len(claimed), 1)), radii, YELLOW, 3.0)
