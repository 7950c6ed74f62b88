"""The overlays of fluids: particles' colours, packets, emitters, drains and forces."""

import math
from collections.abc import Iterator

import numpy as np

from sandbox.documents.cast import PlacedMember
from sandbox.render.arrays import NO_TURN, Floats, lengths, rotate, unit
from sandbox.render.palette import GREEN, GREY, ORANGE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Frame, Moment
from sim import Box, Settings
from sim.fluid import AddFluid, FluidParams

DEEP_BLUE = 0.1, 0.25, 0.75
RAMP = DEEP_BLUE, SKY_BLUE, WHITE, YELLOW, VERMILLION
FULL_SPEED = 5.0  # m/s at the end of the ramp, at a scale of 1.
FULL_COMPRESSION = 0.02  # Likewise; the middle of the ramp is the density at rest.
MOST_PACKETS = 2000  # The nearest.
_USUAL_GRAVITY = math.hypot(*Settings().gravity)  # Where there is none.
_LONGEST_ARROW = 4.0  # Weights. A splash gives a light body far more.


def fluids_of(stage: Stage) -> list[PlacedMember]:
    """Return a scene's fluids."""
    return stage.cast.members_of("fluids")


def with_rows(
    frame: Frame, members: list[PlacedMember]
) -> Iterator[tuple[PlacedMember, FluidParams, slice]]:
    """Yield each fluid of a frame with its parameters, and its rows among the particles."""
    by_id, first = {it.id: it for it in members}, 0
    for fluid in frame.table("fluids"):
        rows = slice(first, first := first + int(fluid["particles"]))
        if member := by_id.get(int(fluid["id"])):
            yield member, frame.tuning.member_params(member), rows


def _along_ramp(shares: Floats) -> Floats:
    stops = np.linspace(0.0, 1.0, len(RAMP))
    return np.column_stack([np.interp(shares, stops, part) for part in zip(*RAMP, strict=True)])


def draw_speeds(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Have the particles drawn in the colours of their speeds."""
    if len(particles := moment.frame.table("particles")):
        speeds = lengths(particles["velocity"])[:, 0]
        sketch.particle_colours = _along_ramp(speeds * lens.scale / FULL_SPEED)


def draw_densities(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Likewise by density. Spray has none."""
    particles = moment.frame.table("particles")
    sketch.particle_colours = colours = np.tile(GREY, (len(particles), 1))
    for _, params, rows in with_rows(moment.frame, fluids_of(stage)):
        if params.kind == "liquid":
            excess = particles["density"][rows] / params.density - 1.0
            colours[rows] = _along_ramp(0.5 + 0.5 * excess * lens.scale / FULL_COMPRESSION)


def draw_packets(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Outline each packet in the colour of its fullness, with a level as high as it is full."""
    if not len(packets := moment.frame.table("packets")):
        return
    centres = packets["low"] + packets["edge"][:, None] / 2.0
    rows = lens.nearest(np.arange(len(packets)), centres, MOST_PACKETS)
    halves = 0.49 * packets["edge"][rows]
    shares = np.minimum(packets["particles"] / packets["room"], 1.0)[rows]
    cube = outline_lines(Box((1.0, 1.0, 1.0)))
    lid = cube[(cube[..., 1] > 0.0).all(1)]
    levels = lid + np.outer(2.0 * shares - 2.0, (0.0, 1.0, 0.0))[:, None, None]
    for lines, width in (np.broadcast_to(cube, (len(rows), *cube.shape)), 1.2), (levels, 3.0):
        pairs = (lines * halves[:, None, None, None] + centres[rows, None, None]).reshape(-1, 2, 3)
        colours = _along_ramp(0.25 + 0.75 * shares).repeat(lines.shape[1], 0)
        sketch.lines(pairs[:, 0], pairs[:, 1], colours, width * lens.scale)


def draw_plumbing(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Show each emitter's mouth and direction, and outline each drain."""
    for member, params, _ in with_rows(moment.frame, fluids_of(stage)):
        for emitter in params.emitters:
            if pose := _pose_of(moment, member, emitter.carrier, emitter.position):
                way = rotate(pose[1], unit(np.array([emitter.direction])))
                colour = GREEN if emitter.enabled else GREY
                sketch.circles(pose[0], way, np.array([emitter.radius]), colour, 2.0)
                sketch.arrows(pose[0], way * 0.5 * lens.scale, colour)
        for drain in params.drains:
            if pose := _pose_of(moment, member, drain.carrier, drain.position):
                lines = outline_lines(Box(drain.half_extents))
                sketch.outlines(*pose, lines, VERMILLION, 1.6 * lens.scale)


def draw_loads(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw what fluids give each actor, over its weight, from its centre of mass."""
    frame = moment.frame
    if not len(loads := frame.table("fluid_loads")):
        return
    forces, gravity = np.zeros((len(frame.actors), 3)), math.hypot(*frame.tuning.settings.gravity)
    np.add.at(forces, frame.rows(loads["actor"]), loads["force"])
    rows = np.flatnonzero(forces.any(1) & lens.takes(frame.actors["id"]))
    for build, own in stage.builds(frame.tuning, rows):
        if build.mass:
            offsets = rotate(
                moment.blend("actors", "rotation", own), np.array(build.mass.frame.position)
            )
            weights = forces[own] / (build.mass.mass * (gravity or _USUAL_GRAVITY))
            weights *= _LONGEST_ARROW / np.maximum(lengths(weights), _LONGEST_ARROW)
            sketch.arrows(
                moment.blend("actors", "position", own) + offsets, weights * lens.scale, ORANGE
            )


def _pose_of(
    moment: Moment, member: PlacedMember, carrier: int | None, place: tuple[float, float, float]
) -> tuple[Floats, Floats] | None:
    """Return the position and the rotation of a rider, as one row each, unless it is gone."""
    if carrier is None:
        return np.array([place]), NO_TURN[None]
    assert isinstance(member.making, AddFluid)
    if (actor := member.making.carriers[carrier]) not in moment.frame.actors["id"]:
        return None
    rotation = moment.of([actor], "rotation")
    return moment.of([actor], "position") + rotate(rotation, np.array([place])), rotation
