"""The tools that set new bodies down, and throw them."""

from typing import Annotated, Any, Literal

import numpy as np
from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.documents.scene_file import Prop
from sandbox.render.arrays import NO_TURN
from sandbox.render.palette import WHITE
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.timeline.sounding import Sounder, reach_of
from sandbox.ui.desk import Desk
from sandbox.ui.handiwork import bring
from sandbox.ui.parameter_tree import ParameterTree
from sandbox.ui.tools.kit import Pointer, Tool
from sim import BodyOptions, Box, Capsule, Ccd, Cylinder, Geometry, Shape, Sphere, Vec3
from sim.parameters.declare import Params, about, quantity
from sim.parameters.validation import changed

CLEARANCE = 0.002  # m, from the surface on which it is set down.
COLOURS = {"box": "#cf9f5f", "sphere": "#e2703a", "capsule": "#56a4d9", "cylinder": "#3fb795"}


class Piece(Params, frozen=True):
    """A body to add."""

    shape: Annotated[Literal["box", "sphere", "capsule", "cylinder"], about("", "Its shape.")] = (
        "box"
    )
    width: Annotated[float, quantity("m", "Its side, or its diameter.", 0.01, 100, (0.05, 5))] = 0.8
    height: Annotated[
        float, quantity("m", "In all. A capsule is no less than it is wide.", 0.01, 100, (0.05, 5))
    ] = 0.8
    mass: Annotated[float, quantity("kg", "Its whole mass.", 1e-3, 1e6, (0.1, 5000))] = 25.0
    speed: Annotated[float, quantity("m/s", "As it is thrown.", 0.1, 1000, (1, 200))] = 25.0
    static: Annotated[bool, about("", "Whether it stays where it is put.")] = False

    @property
    def geometry(self) -> Geometry:
        """Upright, about its middle."""
        radius, half = self.width / 2, self.height / 2
        if self.shape == "box":
            return Box((radius, half, radius))
        if self.shape == "cylinder":
            return Cylinder(radius, half)
        is_long = self.shape == "capsule" and half > radius
        return Capsule(radius, half - radius) if is_long else Sphere(radius)


class Spawn(Tool):
    """The body is swept from the camera, so it is set down against what it meets and not in it."""

    selects, card = False, 23.0
    section, unused, first = "spawn", "speed", Piece()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        kept = desk.preferences.get(self.section, Piece)
        self._piece, self._sounder = self.first if kept == Piece() else kept, Sounder()
        self._trees = {
            is_ball: ParameterTree(self.section, hidden=(self.unused, *["height"] * is_ball))
            for is_ball in (False, True)
        }

    def draw_options(self, desk: Desk) -> None:
        def change(path: str, value: Any) -> None:
            self._piece = changed(self._piece, path, value)
            desk.preferences.set(self.section, self._piece)

        tree = self._trees[self._piece.shape == "sphere"]
        tree.show(self._piece, self.first)
        tree.draw(desk, change)

    def _prop(self, position: Vec3) -> Prop:
        piece = self._piece
        return Prop(
            (Shape(piece.geometry),),
            position=position,
            mass=piece.mass,
            look="crate" if piece.shape == "box" else "plain",
            colour=COLOURS[piece.shape],
        )

    def work(self, desk: Desk, pointer: Pointer, sketch: Sketch) -> None:
        if not pointer.hovering or imgui.is_mouse_dragging(0) or imgui.is_mouse_down(1):
            return
        (eye, focus), way, piece = pointer.viewpoint, pointer.direction, self._piece
        hit = self._sounder.cast(desk.stage, desk.frame, eye, way, piece.geometry)
        if hit and not hit.distance:  # It is too large to pass by the camera, so it comes down.
            hit = self._sounder.cast(desk.stage, desk.frame, eye, way)
            above = reach_of(Shape(piece.geometry))
            place = np.add(hit.position, np.multiply(hit.normal, above)) if hit else None
        else:
            place = eye + way * hit.distance + np.multiply(hit.normal, CLEARANCE) if hit else None
        if place is None:
            place = eye + way * np.linalg.norm(focus - eye)
        sketch.outlines(place[None], NO_TURN[None], outline_lines(piece.geometry), WHITE, 1.6)
        if pointer.clicked:
            prop = self._prop(Vec3(*place.tolist()))
            bring(desk, replace(prop, motion="static") if piece.static else prop, piece.shape)


class Throw(Spawn):
    """It has continuous collision detection, so that it passes through nothing."""

    section, unused, first = "throw", "static", Piece("sphere", 0.4, 0.8, 10.0)

    def work(self, desk: Desk, pointer: Pointer, _: Sketch) -> None:
        if pointer.clicked:
            way, piece = pointer.direction, self._piece
            start = pointer.viewpoint.eye + way * 3.0 * reach_of(Shape(piece.geometry))
            prop = replace(
                self._prop(Vec3(*start.tolist())),
                velocity=Vec3(*(way * piece.speed).tolist()),
                options=BodyOptions(ccd=Ccd(True)),
            )
            bring(desk, prop, piece.shape)
