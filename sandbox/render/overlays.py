"""The list of overlays, and the drawing of those that are switched on."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Literal, NamedTuple, TypeAlias

import numpy as np

from sandbox.documents.cast import PlacedVehicle
from sandbox.render import body_overlays as bodies
from sandbox.render import character_overlays as characters
from sandbox.render import contact_overlays as contacts
from sandbox.render import fluid_overlays as fluids
from sandbox.render import navigation_overlays as navigation
from sandbox.render import network_overlays as network
from sandbox.render import wheel_overlays as wheels
from sandbox.render.arrays import Floats, Rgb
from sandbox.render.corners import Corners, newtons_per_metre
from sandbox.render.joint_overlays import draw_joints, draw_limits
from sandbox.render.line_overlay import draw_lines_followed, lines_followed
from sandbox.render.palette import GREEN, ORANGE, PURPLE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.scene_overlays import draw_colliders, draw_probes, draw_triggers
from sandbox.render.sketch import Sketch
from sandbox.render.skid_marks import SECONDS, draw_skid_marks
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Moment
from sim.parameters.declare import Params, about, quantity

TREES = "Broad phase"
MOST_VEHICLES = 24  # Whose wheels are drawn for all: the nearest.

Scope: TypeAlias = Literal["all", "selection"]


class Style(Params, frozen=True):
    """How the user wants an overlay drawn."""

    scope: Annotated[Scope, about("", "For everything, or for what is selected.")] = "all"
    scale: Annotated[float, quantity("", "Multiplies its sizes.", 0.01, 100)] = 1.0
    level: Annotated[int, quantity("", "Of a tree; 0 is its root.", 0, bodies.DEEPEST_LEVEL)] = 4


class Overlay(NamedTuple):
    """Something that can be drawn over the scene, and how to read it."""

    name: str
    meaning: str
    legend: tuple[tuple[Rgb, str], ...]
    draw_wheels: Callable[[Sketch, Corners, float], None] | None = None
    draw_scene: Callable[[Sketch, Moment, Stage, Lens], None] | None = None
    needs: Callable[[Stage], object] = lambda _: True
    starts_on: bool = False
    scope: Scope = "all"  # At first.
    # What a length of 1 m stands for at a scale of 1, with its unit.
    metre: Callable[[Stage, PlacedVehicle | None], tuple[float, str]] | None = None
    scaled_with: str = ""  # Another overlay, whose scale it must share to be read.
    has_scale: bool = True
    has_levels: bool = False


def _of_wheels(overlay: Overlay) -> Overlay:
    scope: Scope = "selection" if overlay.draw_wheels else "all"
    return overlay._replace(needs=lambda stage: stage.vehicles, scope=scope)


def _having(*sections: str) -> Callable[[Stage], object]:
    return lambda stage: stage.cast.members_of(*sections)


def _force(stage: Stage, vehicle: PlacedVehicle | None) -> tuple[float, str]:
    return newtons_per_metre(vehicle or stage.vehicles[0]) / 1000, "kN"


_AXES = tuple(zip(bodies.AXIS_COLOURS, "xyz", strict=True))
_WHEELS = (
    Overlay(
        "Tire forces",
        "Each tire's force where it acts.",
        ((SKY_BLUE, "force"),),
        wheels.tire_forces,
        starts_on=True,
        metre=_force,
    ),
    Overlay(
        "Friction circles",
        "The most force that each tire can give. Its arrow reaches the circle when it slides.",
        ((WHITE, "grip limit"),),
        wheels.friction_circles,
        starts_on=True,
        metre=_force,
        scaled_with="Tire forces",
    ),
    Overlay(
        "Suspension forces",
        "Each wheel's load, along the road's normal, where it acts.",
        ((GREEN, "load"),),
        wheels.suspension_forces,
        starts_on=True,
        metre=_force,
    ),
    Overlay(
        "Suspension rays",
        "The line along which each wheel looks for the road, as far as it got.",
        ((YELLOW, "hit"), (VERMILLION, "miss")),
        wheels.suspension_rays,
        starts_on=True,
    ),
    Overlay(
        "Jounce",
        "How much of its travel each suspension has used.",
        ((ORANGE, "compression"), (VERMILLION, "bump stop")),
        wheels.jounce,
        starts_on=True,
    ),
    Overlay(
        "Suspension sweeps",
        "Where each wheel found the road. If it is swept, also where it began and stopped.",
        ((WHITE, "start"), (YELLOW, "hit"), (VERMILLION, "miss")),
        wheels.suspension_sweeps,
    ),
    Overlay(
        "Slip",
        "Where each tire points and where it goes, and how fast its tread slides over the road.",
        ((WHITE, "aim"), (ORANGE, "path"), (VERMILLION, "sliding")),
        wheels.slip,
        metre=lambda *_: (1.0 / wheels.SLIP_SECONDS, "m/s"),
    ),
    Overlay(
        "Ackermann",
        "The axles, extended to where they meet, and the circle on which the vehicle really turns.",
        ((SKY_BLUE, "axles"), (PURPLE, "true turn")),
        wheels.ackermann,
    ),
    Overlay(
        "Skid marks",
        f"Where tires slid in the last {SECONDS:g} s. Faster sliding is darker.",
        (),
        draw_scene=draw_skid_marks,
    ),
)
_CONTACTS = (
    Overlay(
        "Contacts",
        "Where tires and awake actors push on something, and in which direction.",
        ((PURPLE, "point and normal"),),
        wheels.tire_contacts,
        contacts.draw_contacts,
        starts_on=True,
    ),
    Overlay(
        "Impulses",
        "What each point of contact between actors gave along its normal in the last step.",
        ((YELLOW, "impulse"),),
        draw_scene=contacts.draw_impulses,
        metre=lambda stage, _: (contacts.impulse_per_metre(stage), "N s"),
    ),
    Overlay(
        "Depths",
        "How far actors overlap at each point, magnified.",
        ((VERMILLION, "overlap"),),
        draw_scene=contacts.draw_depths,
        metre=lambda *_: (1000.0 / contacts.DEPTH_MAGNIFIED, "mm"),
    ),
    Overlay(
        "Sleep and islands",
        "Awake actors that touch or are joined, and so can only sleep together, have one colour.",
        ((ORANGE, "an island"), (contacts.ASLEEP, "asleep")),
        draw_scene=contacts.draw_islands,
        has_scale=False,
    ),
)
_BODIES = (
    Overlay(
        "Colliders",
        "The shapes that really collide, whatever an actor or a vehicle looks like.",
        ((WHITE, "outline"),),
        draw_scene=draw_colliders,
    ),
    Overlay(
        "Bounds",
        "The least box along the world's axes around each shape.",
        ((SKY_BLUE, "box"),),
        draw_scene=bodies.draw_bounds,
    ),
    Overlay(
        "Mesh BVH",
        "One level of the hierarchy of bounds within each mesh and heightfield.",
        ((PURPLE, "node"),),
        draw_scene=bodies.draw_trees,
        needs=bodies.surfaces_of,
        has_levels=True,
    ),
    Overlay(
        TREES,
        "One level of the two trees of padded bounds in which the engine looks for pairs. Frames "
        "have it only while it is on, and a recording does not.",
        ((GREEN, "fixed"), (ORANGE, "moving")),
        draw_scene=bodies.draw_broad_phase,
        has_levels=True,
    ),
    Overlay(
        "Velocities",
        "The velocity of each centre of mass, and the spin about it.",
        ((ORANGE, "velocity"), (PURPLE, "spin")),
        draw_scene=bodies.draw_velocities,
        metre=lambda *_: (1.0 / bodies.VELOCITY_SECONDS, "m/s or rad/s"),
    ),
    Overlay("Actor frames", "The axes of each actor.", _AXES, None, bodies.draw_actor_frames),
    Overlay("Shape frames", "The axes of each shape.", _AXES, None, bodies.draw_shape_frames),
    Overlay(
        "Mass frames",
        "Each centre of mass and its principal axes, with the even box that has the same inertia.",
        (*_AXES, (YELLOW, "inertia")),
        draw_scene=bodies.draw_mass_frames,
    ),
)
_MACHINERY = (
    Overlay(
        "Joints",
        "Each joint's anchor and axis, and a line from one anchor to the other.",
        ((SKY_BLUE, "anchor"), (VERMILLION, "between anchors")),
        draw_scene=draw_joints,
        needs=lambda stage: stage.has_joints,
        starts_on=True,
    ),
    Overlay(
        "Joint limits",
        "What each limit allows, and where its joint is within that.",
        ((ORANGE, "range"), (WHITE, "now")),
        draw_scene=draw_limits,
        needs=lambda stage: stage.has_joints,
    ),
    Overlay(
        "Triggers",
        "Shapes that only tell what enters them.",
        ((GREEN, "outline"),),
        draw_scene=draw_triggers,
        needs=lambda stage: stage.triggers,
        starts_on=True,
    ),
    Overlay(
        "Probes",
        "The scene's rays, sweeps and overlaps. For a selection, those that hit it.",
        ((YELLOW, "hit"), (WHITE, "miss"), (ORANGE, "normal")),
        draw_scene=draw_probes,
        needs=lambda stage: stage.probes,
        starts_on=True,
    ),
    Overlay(
        "Driving lines",
        "The line of each of the scene's drivers.",
        ((SKY_BLUE, "line"), (VERMILLION, "braking")),
        draw_scene=draw_lines_followed,
        needs=lines_followed,
        starts_on=True,
    ),
)
_FLUIDS = (
    Overlay(
        "Particle speeds",
        f"Fluids as balls, coloured by speed up to {fluids.FULL_SPEED:g} m/s over the scale.",
        ((fluids.DEEP_BLUE, "still"), (WHITE, "half"), (VERMILLION, "fast")),
        draw_scene=fluids.draw_speeds,
    ),
    Overlay(
        "Particle densities",
        f"Fluids as balls, coloured by density within {fluids.FULL_COMPRESSION:.0%} of that at "
        "rest, over the scale. It prevails over speeds.",
        ((fluids.DEEP_BLUE, "thin"), (WHITE, "at rest"), (VERMILLION, "compressed")),
        draw_scene=fluids.draw_densities,
    ),
    Overlay(
        "Packets",
        "Cubes of particles that gather shapes together. A bold square shows how full each is.",
        ((SKY_BLUE, "nearly empty"), (YELLOW, "two thirds"), (VERMILLION, "full")),
        draw_scene=fluids.draw_packets,
    ),
    Overlay(
        "Emitters and drains",
        "The mouth and the direction of each emitter, and the box of each drain.",
        ((GREEN, "emitter"), (VERMILLION, "drain")),
        draw_scene=fluids.draw_plumbing,
    ),
    Overlay(
        "Fluid forces",
        "What fluids give each awake actor, over its weight: an arrow of 1 m just bears it.",
        ((ORANGE, "force"),),
        draw_scene=fluids.draw_loads,
    ),
)
_CHARACTERS = (
    Overlay(
        "Character touches",
        "What bears or stops each character, its velocity, and the height of its step.",
        ((GREEN, "ground"), (VERMILLION, "in the way"), (SKY_BLUE, "velocity"), (YELLOW, "step")),
        draw_scene=characters.draw_touches,
        needs=_having("characters", "bots"),
    ),
    Overlay(
        "Obstacles",
        "The solids that only characters meet.",
        ((PURPLE, "obstacle"),),
        draw_scene=characters.draw_obstacles,
        needs=_having("obstacles"),
        starts_on=True,
    ),
    Overlay(
        "Path graph",
        "The graph's edges by difficulty. With a selection, only those that it blocks.",
        ((WHITE, "free"), (YELLOW, "breakable"), (VERMILLION, "blocked")),
        draw_scene=navigation.draw_graph,
        needs=_having("graphs"),
        starts_on=True,
    ),
    Overlay(
        "Bot paths",
        "Each bot's way and goal, what it attacks, and a ring over one that is cut off.",
        ((SKY_BLUE, "way"), (ORANGE, "attack"), (VERMILLION, "cut off")),
        draw_scene=navigation.draw_bots,
        needs=_having("bots"),
        starts_on=True,
    ),
)
_NETWORK = (
    Overlay(
        "Server's state",
        "Each body as the server last told of it, wherever that is not where it is here.",
        ((network.GHOST, "ghost"),),
        draw_scene=network.draw_ghost,
        starts_on=True,
        has_scale=False,
    ),
    Overlay(
        "Synchronised bodies",
        "A dot on each body that is sent, by how lately it was, and a ring on each claimed one.",
        (
            (GREEN, "just now"),
            (VERMILLION, "a second ago"),
            (WHITE, "at rest"),
            (YELLOW, "claimed"),
        ),
        draw_scene=network.draw_freshness,
    ),
)
GROUPS = {
    "Wheels": tuple(map(_of_wheels, _WHEELS)),
    "Touch": _CONTACTS,
    "Bodies": _BODIES,
    "Machinery": _MACHINERY,
    "Fluids": tuple(it._replace(needs=fluids.fluids_of) for it in _FLUIDS),
    "Characters": _CHARACTERS,
    "Network": tuple(it._replace(needs=_having("networks")) for it in _NETWORK),
}
OVERLAYS = tuple(overlay for group in GROUPS.values() for overlay in group)
_FOR_VEHICLES = {overlay.name for overlay in _WHEELS}


def sketch_overlays(
    overlays: Iterable[Overlay],
    moment: Moment,
    stage: Stage,
    driven: PlacedVehicle | None,
    selected: int = 0,
    styles: Mapping[str, Style] | None = None,
    focus: Floats | None = None,
) -> Sketch:
    """Draw some overlays for a moment, and mark the selection.

    The driven vehicle stands in for a selection that there is not, or that has no wheels to show.
    """
    sketch, styles, corners = Sketch(), styles or {}, dict[tuple[int, ...], Corners]()
    focus, stand_in = Lens().focus if focus is None else focus, driven.id if driven else 0
    selected_vehicle = selected if stage.vehicle(selected) else 0
    for overlay in overlays:
        style = styles.get(overlay.name) or Style(overlay.scope)
        scale = (
            styles.get(overlay.scaled_with, Style()).scale if overlay.scaled_with else style.scale
        )
        chosen = selected_vehicle if overlay.name in _FOR_VEHICLES else selected
        lens = Lens(None if style.scope == "all" else chosen or stand_in, scale, focus, style.level)
        if overlay.draw_wheels and (vehicles := _vehicles_in(lens, moment, stage)):
            if vehicles not in corners:
                corners[vehicles] = Corners(moment, stage, np.array(vehicles))
            overlay.draw_wheels(sketch, corners[vehicles], scale)
        if overlay.draw_scene:
            overlay.draw_scene(sketch, moment, stage, lens)
    if selected:
        sketch.selected = selected
        bodies.draw_selection(sketch, moment, stage, selected)
    return sketch


def _vehicles_in(lens: Lens, moment: Moment, stage: Stage) -> tuple[int, ...]:
    if lens.only is not None:
        return (lens.only,) if stage.vehicle(lens.only) else ()
    rows = lens.nearest(stage.vehicle_rows, moment.frame.actors["position"], MOST_VEHICLES)
    return tuple(stage.ids[rows].tolist())
