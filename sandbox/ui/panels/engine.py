"""The engine's torque curve."""

import math

from imgui_bundle import imgui

from sandbox.render.palette import SKY_BLUE
from sandbox.ui.curve_editor import HINT, Axis, CurveEditor
from sandbox.ui.desk import Desk
from sandbox.ui.widgets import explain, note
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of
from sim.vehicle import Engine, Tune

RPM = 60.0 / math.tau  # In one rad/s.


class EnginePanel:
    """The file holds shares of peak torque and top speed. The graph shows N m and rpm."""

    def __init__(self, _: Desk) -> None:
        most = declaration_of(fields_of(Engine)["torque_curve"]).most
        self._editor = CurveEditor("torque", most or 0, shaded=True)

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        if desk.params.drive != "engine":
            wheels = desk.frame.wheels[desk.player.wheels]
            power = wheels["drive_torque"] @ wheels["spin"] / 1000
            imgui.text(f"{wheels['drive_torque'].sum():.0f} N m, {power:.1f} kW at the wheels")
            note("This vehicle drives its wheels directly, and has no engine.")
            return
        engine, car = desk.params.engine, desk.car
        speed, torque = car["engine_speed"], car["engine_torque"]
        imgui.text(f"{torque:.0f} N m, {torque * speed / 1000:.0f} kW at {speed * RPM:.0f} rpm")
        explain(f"The diamond is where the engine is now.\n{HINT}")

        top, peak = engine.max_speed * RPM / 1000, max(engine.peak_torque, 1e-3)
        points = [(at * top, value * peak) for at, value in engine.torque_curve or [(0.0, 0.0)]]
        highest = max(peak, *(value for _, value in points))
        live = [((speed * RPM / 1000, torque), SKY_BLUE)]
        edited = self._editor.draw(
            desk, points, Axis("1000 rpm", 0.0, top), Axis("N m", 0.0, 1.4 * highest), live
        )
        if edited:
            curve = [(round(at / top, 9), round(value / peak, 9)) for at, value in edited]
            desk.source.submit(Tune(desk.player.id, "engine.torque_curve", curve))
