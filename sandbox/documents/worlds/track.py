"""A world from a centre line: a road with kerbs, a lap timer, and a driver."""

from pathlib import Path
from typing import Any

import numpy as np

from sandbox.documents.driver import Driver
from sandbox.documents.files import blaming
from sandbox.documents.scene_file import CameraSetup, Circuit, Entrant, Prop, SceneDocument
from sandbox.documents.worlds.centre_line import read_centre_line
from sandbox.documents.worlds.footing import extent_of
from sandbox.documents.worlds.road import KERB_WIDTH, SHOULDER, STEP, Paint, Road
from sandbox.documents.worlds.surfaces import SURFACES, materials_for
from sandbox.documents.worlds.world import SURROUND_DEPTH, Choices, World, name_of, surround
from sim import Box, Shape, cook_triangle_mesh
from sim.vehicle import Pace

_PAINTS = {  # The surface and the colour of each.
    Paint.ASPHALT: ("asphalt", SURFACES["asphalt"].colour),
    Paint.LINE: ("asphalt", "#ececec"),
    Paint.RED: ("kerb", SURFACES["kerb"].colour),
    Paint.WHITE: ("kerb", "#ececec"),
    Paint.GRASS: ("grass", SURFACES["grass"].colour),
}
_RUN_OFF = 8.0  # m beside the road that a gate still covers.
_RUN_UP = 4.0  # m from the vehicle's nose to the start.
_GATE_DEPTH, _GATE_HEIGHT = 2.0, 4.0
_ARCH_HEIGHT = 6.5


def import_track(path: Path, choices: Choices) -> World:
    """Return a scene whose vehicle stands behind the start, and then drives along the middle."""
    report: list[str] = []
    choices.progress("Reading", 0.0)
    line = read_centre_line(path, choices, report)
    choices.progress("Laying the road", 0.3)
    road, extent = Road(line), extent_of(choices.vehicle)
    last, totals = len(road.centres) - 1, line.widths.sum(1)
    report.insert(
        0,
        f"{'A closed' if road.closed else 'An open'} track of {len(line.points):,} points, "
        f"{road.length:,.0f} m long and {totals.min():.1f} to {totals.max():.1f} m wide, "
        f"with kerbs along {road.kerbed.mean() * road.length:,.0f} m",
    )
    nose, tail = (int(np.ceil(abs(it[2]) / STEP)) for it in (extent.high + _RUN_UP, extent.low))
    if road.closed:
        grid, gates = -nose % last, {"start": 0, "split 1": last // 3, "split 2": 2 * last // 3}
    else:  # The line ends at rest, so the finish is short of that.
        grid = min(tail + 1, last // 4)
        gates = {"start": min(grid + nose, last // 2), "finish": last - min(20, last // 4)}
    lines = [station for name, station in gates.items() if not name.startswith("split")]

    materials = materials_for(("asphalt", "kerb", "grass"), choices.frictions, report)
    floor = float(road.centres[:, 1].min()) - SURROUND_DEPTH
    vertices, triangles, paints = road.mesh(floor, lines)
    surfaces, colours = zip(*_PAINTS.values(), strict=True)
    choices.progress("Cooking", 0.6)
    with blaming(path):
        mesh = cook_triangle_mesh(vertices, triangles, [materials[it] for it in surfaces], paints)
    actors = (
        Prop((Shape(mesh),), name="track", motion="static", look="ground", colours=colours),
        surround(floor, materials["grass"], SURFACES["grass"].colour),
        *(_arch(road, it) for it in lines),
        *(_gate(road, it, name) for name, it in gates.items()),
    )
    middles = road.centres + road.lefts * (road.widths @ (0.5, -0.5))[:, None]
    stations = np.arange(last if road.closed else last - min(nose, last // 8))
    points = middles[stations[road.kerbed[stations] | (stations % 3 == 0)]].round(3) + 0.0
    grip = float(np.clip(materials["asphalt"].tire_friction, 0.01, 1.0))
    pace = Pace(*(round(grip * it, 3) for it in (Pace().lateral, Pace().braking, Pace().forward)))
    driver = Driver(tuple(map(tuple, points.tolist())), road.closed, pace=pace)
    rise = road.centres[max(grid - tail, 0) : grid + nose, 1].max() - road.centres[grid, 1]
    x, y, z = (middles[grid] + (0.0, rise, 0.0)).round(3).tolist()
    scene = SceneDocument(
        name_of(path),
        camera=CameraSetup(pitch=12.0, distance=9.0),
        actors=actors,
        vehicles=(Entrant(choices.vehicle, (x, y, z), road.heading(grid), driver=driver),),
        circuit=Circuit(tuple(gates), road.closed),
    )
    return World(scene, report)


def _across(road: Road, station: int) -> tuple[float, dict[str, Any]]:
    """Return half the road's width, and the fields of a static actor that lies across it."""
    left, right = road.widths[station].tolist()
    middle = road.centres[station] + road.lefts[station] * (left - right) / 2.0
    place = {
        "position": tuple(middle.round(3).tolist()),
        "angles": (0.0, road.heading(station), 0.0),
    }
    return round((left + right) / 2.0, 1), place | {"motion": "static"}


def _gate(road: Road, station: int, name: str) -> Prop:
    half, fields = _across(road, station)
    box = Box((round(half + _RUN_OFF, 1), _GATE_HEIGHT / 2.0, _GATE_DEPTH / 2.0))
    trigger = Shape(box, position=(0.0, _GATE_HEIGHT / 2.0 - 0.5, _GATE_DEPTH / 2.0), trigger=True)
    return Prop((trigger,), name=name, **fields)


def _arch(road: Road, station: int) -> Prop:
    half, fields = _across(road, station)
    reach, post = round(half + KERB_WIDTH + SHOULDER - 0.5, 1), Box((0.2, _ARCH_HEIGHT / 2.0, 0.2))
    posts = (Shape(post, position=(x, _ARCH_HEIGHT / 2.0 - 0.1, 0.75)) for x in (-reach, reach))
    beam = Shape(Box((reach + 0.5, 0.5, 0.25)), position=(0.0, _ARCH_HEIGHT, 0.75))
    return Prop((*posts, beam), name="arch", colour="#e0a030", **fields)
