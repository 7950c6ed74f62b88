"""The Curves, Gearing and Tires panels, and the figures behind them."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from sandbox.analysis.figures.gearing import top_speeds
from sandbox.documents.overrides import overridden
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.timeline.tire_rig import TireRig
from sandbox.ui.panels.engine import power_curve
from sim.parameters.validation import changed
from sim.vehicle import Engine
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.test_tuning import LOADED, SCENE, drawn

GRAPHS = (
    *("load_filter", "toe", "camber", "spring_force_point", "tire_force_point"),
    *("steer_response", "direct_drive_response", "friction_against_slip"),
)


@pytest.fixture
def hands():
    run = Run(SCENE)
    run.advance(70)
    with hands_on(Live(run)) as hands:
        yield hands


def choose(hands, graph):
    hands.open("Curves")
    hands.click("curves")
    hands.click(f"curves={graph}")


def test_friction_and_the_load_filter_change_the_grip_of_the_chosen_wheels(hands):
    def friction():
        return hands.desk.frame.wheels["grip"] / hands.desk.frame.wheels["load"]

    before = friction()
    hands.open("Curves")
    hands.click("curves wheels=axle 0")
    hands.drag("curve.0", 0, 100)
    assert (friction() < 0.8 * before).tolist() == [True, True, False, False]
    hands.click("curves reset")
    assert hands.desk.params == LOADED
    choose(hands, "load_filter")
    hands.click("curves wheels=wheel 3")
    hands.drag("curve.1", 0, 100)
    assert (friction() < 0.8 * before).tolist() == [False, False, False, True]


@pytest.mark.parametrize("force", ["spring", "tire"])
def test_a_force_point_moves_outward_on_both_sides_and_keeps_its_height(hands, force):
    hands.press("p")
    before = hands.desk.frame.wheels[f"{force}_point"]
    choose(hands, f"{force}_force_point")
    hands.click("curve.way=outward")
    hands.drag("curve.0", 20, -130)
    field = "force_point" if force == "spring" else "tire_force_point"
    right, left = (getattr(it.suspension, field)[0] for it in hands.desk.params.wheels[:2])
    assert (right[0] > 0, -right[1], right[2:]) == (True, left[1], (-0.55, 0))
    hands.press("p")
    moved = hands.desk.frame.wheels[f"{force}_point"] - before
    assert (moved[:, 0] * [-1, 1, -1, 1] > 0.04).all()


def test_a_response_gives_less_steering_and_gains_and_loses_levels(hands):
    hands.desk.tuner.change(hands.desk.player.id, "behaviour", "corrected")
    choose(hands, "steer_response")
    linear = hands.desk.frame.wheels["steer"][0]
    hands.drag("curve.0", 0, 100)
    assert 0.3 * linear < hands.desk.frame.wheels["steer"][0] < 0.8 * linear
    rows, steer = hands.desk.params.steer.nonlinear, hands.desk.frame.wheels["steer"][0]
    hands.click("curve.add")
    assert {row[0] for row in hands.desk.params.steer.nonlinear} == {0, 0.5, 1}
    assert hands.desk.frame.wheels["steer"][0] == pytest.approx(steer, rel=0.03)
    hands.click("curve.remove")
    assert hands.desk.params.steer.nonlinear == rows


def test_a_full_curve_says_why_it_takes_no_more_points(hands):
    owner, curve = hands.desk.player.id, [(i / 7, 1.0) for i in range(8)]
    hands.desk.tuner.change(owner, "wheels.0.tire.friction_vs_slip", curve)
    hands.open("Curves")
    x, y = hands.place_of("curve.3")
    hands.click_at(x + 20, y + 60, times=2)
    assert "curve:refusal" in drawn(hands)
    assert len(hands.desk.params.wheels[0].tire.friction_vs_slip) == 8


def test_dragging_in_the_gearing_chart_sets_a_ratio_and_makes_the_car_shift(hands):
    hands.open("Gearing")
    hands.drag("gearing.ratio.5", -15, 0)
    ratios = hands.desk.params.gearbox.forward
    assert (ratios[:5], 0.84 < ratios[5] < 0.9) == (LOADED.gearbox.forward[:5], True)
    assert hands.desk.frame.vehicles["target_gear"][0] == 1
    hands.drag("gearing.up.0", 0, 260)
    assert hands.desk.params.autobox.up[1:] == (0.88,) * 5
    assert hands.desk.frame.vehicles["target_gear"][0] == 2
    assert len(hands.desk.tuner.done) == 2


def test_top_speeds_and_power_match_their_closed_forms():
    params = changed(LOADED, "wheels.0.radius", 0.2)
    assert top_speeds(params, [0, 0, 0.5, 0.5])[1] == pytest.approx(750 * 0.33 / (2.1 * 3.7))
    speeds, powers = power_curve(Engine(400, 500, torque_curve=((0, 1), (1, 0))))
    assert (speeds[powers.argmax()], powers.max()) == pytest.approx((250, 50))


@pytest.mark.parametrize("behaviour", ["physx", "corrected"])
def test_the_rig_gives_the_brush_models_stiffness_and_grip(behaviour):
    loads = np.array([7000.0, 3000.0, 7000.0, 0.0])
    curves = TireRig(changed(LOADED, "behaviour", behaviour)).curves(loads, 0.5)
    along = curves.longitudinal_force[1, 0] / curves.longitudinal_slip[1, 0]
    across = curves.lateral_force[1, ::2] / curves.slip_angle[1, ::2]
    assert (along, *across) == pytest.approx((50000, 68000, 92000), rel=0.01)
    assert curves.lateral_force[-1] == pytest.approx(0.5 * loads * (1.1, 1.1, 1.3, 1.3), rel=1e-3)


def test_the_rig_runs_the_tire_that_is_fitted():
    formula = {"lateral_shape": 1.8, "lateral_curvature": 0}
    curves = TireRig(changed(LOADED, "components.magic_formula", formula)).curves(7000.0, 1.0)
    grip, drift = 7700, np.tan(curves.slip_angle[:, 0])
    expected = grip * np.sin(1.8 * np.arctan(68000 * drift / (1.8 * grip)))
    assert curves.lateral_force[:, 0] == pytest.approx(expected, rel=1e-3)
    assert curves.slip_angle.max() > math.radians(25)


def odd_run(case):
    if "=" in case:
        return Run(overridden(SCENE, case))
    return Run(replace(SCENE, vehicles=(replace(SCENE.vehicles[0], vehicle=load_vehicle(case)),)))


@pytest.mark.parametrize("case", ["tank", "trike", "kart", "axles=[]", "sequence=['find_road']"])
def test_every_panel_draws_for_odd_vehicles(case):
    with hands_on(Live(odd_run(case)), (800, 500)) as hands:
        for title in "Tuning", "Gearing", "Tires", "Sequence", "Curves":
            hands.open(title)
        panel = hands.screen.app.workspace._draws["Curves"]
        for panel._chosen in GRAPHS:
            assert "curve.0" in drawn(hands)


def test_a_scene_with_no_vehicle_has_its_settings():
    with hands_on(Live(odd_run("vehicles=[]"))) as hands:
        hands.open("Tuning")
        hands.click("settings:wake_time:slider", 0.99)
        assert hands.desk.frame.tuning.settings.wake_time == 5
