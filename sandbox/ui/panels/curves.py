"""Any curve of the user's vehicle, one at a time."""

from operator import attrgetter

from imgui_bundle import imgui

from sandbox.ui.curve_editor import HINT
from sandbox.ui.desk import Desk
from sandbox.ui.entries import pick
from sandbox.ui.response_graph import ResponseGraph
from sandbox.ui.wheel_graphs import AngleGraph, FrictionGraph, LoadGraph, PointGraph, WheelGraph
from sandbox.ui.wheel_scope import choose_wheels, reset_wheels, wheels_in_scope
from sandbox.ui.widgets import note
from sim.jit.layout import is_subclass
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.drive import Response

_NAME = "curve"


class CurvesPanel:
    """The compliance graphs, the tire's two curves, and each command's response."""

    def __init__(self, _: Desk) -> None:
        self._graphs: dict[str, WheelGraph | ResponseGraph] = {
            "friction_against_slip": FrictionGraph(_NAME, "tire.friction_vs_slip"),
            "load_filter": LoadGraph(_NAME, "tire.load_filter"),
            "toe": AngleGraph(_NAME, "toe"),
            "camber": AngleGraph(_NAME, "camber"),
            "spring_force_point": PointGraph(_NAME, "force_point"),
            "tire_force_point": PointGraph(_NAME, "tire_force_point"),
        }
        for name, annotation in fields_of(VehicleParams).items():
            if is_subclass(declaration_of(annotation).hint, Response):
                self._graphs[f"{name}_response"] = ResponseGraph(_NAME, name)
        self._chosen = next(iter(self._graphs))

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        params = desk.tuner.params(desk.player.id)
        self._draw_reset(desk, params)
        imgui.same_line()
        picked = pick(list(self._graphs), self._chosen, lambda it: desk.mark(f"curves{it}"))
        self._chosen = picked or self._chosen
        graph = self._graphs[self._chosen]
        note(HINT)
        if isinstance(graph, WheelGraph):
            graph.draw(desk, choose_wheels(desk, params, "curves wheels"))
        else:
            graph.draw(desk)

    def _draw_reset(self, desk: Desk, params: VehicleParams) -> None:
        assert desk.player
        graph, loaded = self._graphs[self._chosen], desk.player.params
        curve_of, wheels = attrgetter(graph.path), wheels_in_scope(desk, params)
        if isinstance(graph, WheelGraph):
            changed = any(curve_of(params.wheels[i]) != curve_of(loaded.wheels[i]) for i in wheels)
        else:
            changed = curve_of(params) != curve_of(loaded)
        imgui.begin_disabled(not changed)
        if imgui.button("Reset"):
            if isinstance(graph, WheelGraph):
                reset_wheels(desk, wheels, graph.path)
            else:
                desk.tuner.change(desk.player.id, graph.path, curve_of(loaded))
        imgui.end_disabled()
        desk.mark("curves reset")
