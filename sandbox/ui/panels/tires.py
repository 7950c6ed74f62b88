"""The force that each tire gives against its slip, and where it is now."""

import math

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.timeline.tire_rig import MOST_ANGLE, TireRig, tire_components
from sandbox.ui.charts import Axis, begin_chart, draw_line, draw_live
from sandbox.ui.desk import Desk
from sandbox.ui.gui import MUTED, opaque
from sandbox.ui.wheel_names import wheel_colour, wheel_names
from sandbox.ui.wheel_scope import choose_wheels
from sandbox.ui.widgets import explain, note
from sim.parameters.paths import ParameterError
from sim.vehicle import VehicleParams

_DEGREES = math.degrees(1.0)
_MEANING = (
    "A line is one slip alone, at that wheel's present load and road. Grey is the first wheel at "
    "its rest load, on a friction of 1. A diamond is the tire now, which is below its line when it "
    "slips both ways."
)


class TiresPanel:
    """The curves come from the vehicle's own tire component, whichever that is."""

    def __init__(self, _: Desk) -> None:
        self._params: VehicleParams | None = None
        self._rig: TireRig | None = None

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        params, readings = desk.params, desk.frame.wheels[desk.player.wheels]
        if params is not self._params:
            self._params, self._rig = params, None
            self._build_rig(params)
        if not self._rig:
            note(self._problem)
            return
        wheels, names = choose_wheels(desk, params, "tires wheels"), wheel_names(params)
        legend = [(names[i], wheel_colour(i)) for i in wheels if len(wheels) <= 8]
        for text, colour in [*legend, ("Grey is at rest load", MUTED)]:
            imgui.text_colored(opaque(colour), f"{text} ")
            explain(_MEANING)
            imgui.same_line()
        imgui.new_line()

        now, rest = self._rig.curves(readings["load"], readings["road_friction"]), self._at_rest
        height = (imgui.get_content_region_avail().y - imgui.get_style().item_spacing.y) / 2
        for slip, force, x, scale in (
            ("longitudinal_slip", "longitudinal_force", Axis("lengthwise slip", 0.0, 1.0), 1.0),
            (
                "slip_angle",
                "lateral_force",
                Axis("° of slip", 0.0, _DEGREES * MOST_ANGLE),
                _DEGREES,
            ),
        ):
            xs, ys = scale * getattr(now, slip), getattr(now, force) / 1000
            resting = getattr(rest, force)[:, list(wheels)] / 1000
            # The axis grows in steps, so that it is still while the loads swing.
            step = max(0.5 * float(np.nan_to_num(resting).max()), 1e-6)
            steps = max(3, math.ceil(1.05 * np.nan_to_num(ys[:, list(wheels)]).max() / step))
            if begin_chart(force, x, Axis("kN", 0.0, steps * step), height):
                draw_line(scale * getattr(rest, slip)[:, wheels[0]], resting[:, 0], MUTED, 0.8, 0.7)
                live = []
                for i in wheels:
                    draw_line(xs[:, i], ys[:, i], wheel_colour(i), weight=0.8)
                    place = x.clamp(scale * abs(readings[slip][i])), abs(readings[force][i]) / 1000
                    live.append((place, wheel_colour(i)))
                draw_live(live)
                implot.end_plot()

    def _build_rig(self, params: VehicleParams) -> None:
        self._problem = "The sequence has no tire between measure_slip and spin_drivetrain."
        try:
            if len(tire_components(params)) > 1:
                self._rig = TireRig(params)
                self._at_rest = self._rig.curves([it.tire.rest_load for it in params.wheels], 1.0)
        except ParameterError as error:  # A recording may name a component that is not loaded.
            self._problem = str(error)
