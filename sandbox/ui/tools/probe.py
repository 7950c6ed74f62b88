"""The tool that shows what a ray or a sweep under the mouse meets."""

from typing import Annotated, Literal, get_args

import numpy as np
from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.render.arrays import NO_TURN, unit
from sandbox.render.palette import ORANGE, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.timeline.sounding import Sounder, Sounding
from sandbox.ui.desk import Desk
from sandbox.ui.fact_sheet import Fact, draw_facts
from sandbox.ui.tools.kit import Pointer, Tool
from sandbox.ui.widgets import choice_row, label_of, note
from sim import Box, Capsule, Geometry, Sphere
from sim.parameters.declare import Params, about, quantity

SECTION = "probe"
SIZES = 0.02, 10.0
MARK = 0.07  # The length of the normal, as a share of its distance.
Solid = Literal["ray", "sphere", "box", "capsule"]
_SLIDER = imgui.SliderFlags_.logarithmic.value | imgui.SliderFlags_.always_clamp.value


class Feeler(Params, frozen=True):
    """What the probe sends."""

    solid: Annotated[Solid, about("", "A ray, or the solid that is swept.")] = "ray"
    width: Annotated[float, quantity("m", "That solid's.", *SIZES)] = 0.5

    @property
    def geometry(self) -> Geometry | None:
        """None for a ray."""
        half = self.width / 2
        solids: dict[str, Geometry] = {
            "sphere": Sphere(half),
            "box": Box((half,) * 3),
            "capsule": Capsule(half, half),
        }
        return solids.get(self.solid)


class Probe(Tool):
    """It asks the frame on show. Its card keeps the last answer once the mouse leaves."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._feeler, self._sounder = desk.preferences.get(SECTION, Feeler), Sounder()
        self.hit: Sounding | None = None

    def work(self, desk: Desk, pointer: Pointer, sketch: Sketch) -> None:
        if not pointer.hovering:
            return
        eye, way, geometry = pointer.viewpoint.eye, pointer.direction, self._feeler.geometry
        self.hit = hit = self._sounder.cast(desk.stage, desk.frame, eye, way, geometry)
        if not hit:
            return
        point, normal, size = np.array([hit.position]), np.array([hit.normal]), MARK * hit.distance
        stop = (eye + way * hit.distance)[None]
        sketch.dots(point, ORANGE, 0.07 * size)
        sketch.arrows(point, normal * size, ORANGE, max(1.5 * size, 1e-3))
        sketch.circles(point, unit(normal), np.array([0.35 * size]), ORANGE, 1.6)
        if geometry:
            sketch.outlines(stop, NO_TURN[None], outline_lines(geometry), YELLOW, 1.6)

    def draw_options(self, desk: Desk) -> None:
        feeler, labels = self._feeler, {it: label_of(it) for it in get_args(Solid)}
        feeler = replace(feeler, solid=choice_row(desk, "probe", labels, feeler.solid))
        if feeler.solid != "ray":
            imgui.set_next_item_width(-1)
            moved, width = imgui.slider_float(
                "##width", feeler.width, *SIZES, "%.2f m wide", _SLIDER
            )
            desk.mark("probe width")
            feeler = replace(feeler, width=round(width, 2)) if moved else feeler
        if feeler != self._feeler:
            self._feeler = feeler
            desk.preferences.set(SECTION, feeler)
        if self.hit:
            draw_facts(desk, "hit", _facts_of(desk, self.hit))
        else:
            note("It meets nothing.")


def _facts_of(desk: Desk, hit: Sounding) -> list[Fact]:
    material, name = hit.material, desk.stage.names.get(hit.actor, "actor")
    position, normal = ([round(it, 3) + 0.0 for it in way] for way in (hit.position, hit.normal))
    face = f", triangle {hit.face}" if hit.face >= 0 else ""
    friction = f"{material.static_friction:.3g}, {material.dynamic_friction:.3g}"
    return [
        Fact("actor", f"{name}  #{hit.actor}"),
        Fact("shape", f"{hit.shape}{face}", "", "Its place among the actor's shapes."),
        Fact("distance", hit.distance, "m", "From the camera."),
        Fact("position", position, "m"),
        Fact("normal", normal),
        Fact("surface", material.surface or None, "", "The name that tires know it by."),
        Fact("friction", friction, "", "Static, and dynamic."),
        Fact("tire_friction", material.tire_friction),
        Fact("restitution", material.restitution),
    ]
