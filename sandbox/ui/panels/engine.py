"""The engine's torque curve, and its power."""

import math
from functools import lru_cache

import numpy as np
import numpy.typing as npt
from imgui_bundle import imgui

from sandbox.render.palette import GREEN, SKY_BLUE
from sandbox.ui.charts import Axis, draw_line
from sandbox.ui.curve_editor import HINT, CurveEditor, most_points
from sandbox.ui.desk import Desk
from sandbox.ui.widgets import explain, note
from sim.vehicle import Engine

RPM = 60.0 / math.tau  # In one rad/s.
_PATH = "engine.torque_curve"


@lru_cache(1)
def power_curve(engine: Engine) -> tuple[npt.NDArray[np.float64], npt.NDArray[np.float64]]:
    """Return speeds in rad/s, and the power in kW at each with a full throttle."""
    places, values = zip(*engine.torque_curve or [(0.0, 0.0)], strict=True)
    shares = np.sort(np.r_[np.linspace(0.0, 1.0, 41), np.clip(places, 0.0, 1.0)])
    speeds = shares * engine.max_speed
    return speeds, speeds * np.interp(shares, places, values) * engine.peak_torque / 1000


class EnginePanel:
    """The file holds shares of peak torque and top speed. The graph shows N m and rpm."""

    def __init__(self, _: Desk) -> None:
        self._editor = CurveEditor("torque", most_points(Engine, "torque_curve"), shaded=True)

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        owner = desk.player.id
        if desk.params.drive != "engine":
            wheels = desk.frame.wheels[desk.player.wheels]
            power = wheels["drive_torque"] @ wheels["spin"] / 1000
            imgui.text(f"{wheels['drive_torque'].sum():z.0f} N m, {power:.1f} kW at the wheels")
            note("This vehicle drives its wheels directly, and has no engine.")
            return
        engine = desk.tuner.params(owner).engine
        car = desk.car
        speed, torque = car["engine_speed"], car["engine_torque"]
        speeds, powers = power_curve(engine)
        best = int(powers.argmax())
        imgui.text(f"{torque:z.0f} N m, {torque * speed / 1000:z.0f} kW at {speed * RPM:z.0f} rpm")
        explain(
            "The diamond is where the engine is now. The thin line is its power, which peaks at "
            f"{powers[best]:.0f} kW and {speeds[best] * RPM:.0f} rpm.\n{HINT}"
        )

        top, peak = engine.max_speed * RPM / 1000, max(engine.peak_torque, 1e-3)
        points = [(at * top, value * peak) for at, value in engine.torque_curve or [(0.0, 0.0)]]
        highest = max(peak, *(value for _, value in points))
        edited = self._editor.draw(
            desk,
            points,
            Axis("1000 rpm", 0.0, top),
            Axis("N m", 0.0, 1.4 * highest),
            [((speed * RPM / 1000, torque), SKY_BLUE)],
            lambda: draw_line(speeds * (RPM / 1000), powers, GREEN, weight=0.7),
            desk.tuner.refusals(owner).get(_PATH, ""),
            (Axis("kW", 0.0, 1.1 * max(powers[best], 1e-3)), GREEN),
        )
        if edited:
            curve = [(round(at / top, 9), round(value / peak, 9)) for at, value in edited]
            desk.tuner.change(owner, _PATH, curve)
