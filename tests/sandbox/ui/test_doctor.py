"""The Doctor panel, through injected input."""

import pytest

from sandbox.documents.scene_file import load_scene
from sandbox.timeline.past.errands import finish
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.test_tuning import drawn, enter, search

SIZE = 1280, 900


def parked(*changes):
    return m.drive(
        m.scene(m.vehicle("hatchback", *changes), [{"time": 0, "handbrake": 1}], slope=10), 2
    )


def test_an_edit_is_questioned_at_once_and_its_fix_is_one_step_of_undo():
    with hands_on(parked(), SIZE) as hands:
        desk = hands.desk
        hands.open("Doctor")
        assert "doctor no_handbrake apply" not in drawn(hands)
        desk.tuner.change(desk.player.id, "handbrake.torque", 0.0)
        assert "doctor no_handbrake apply" in drawn(hands)
        hands.click("doctor no_handbrake apply")
        assert desk.params.handbrake.torque and "doctor no_handbrake apply" not in drawn(hands)
        hands.press("z", ctrl=True)
        assert not desk.params.handbrake.torque


def test_a_preview_is_a_ghost_that_leaves_the_run_alone_until_it_is_applied():
    live = parked("handbrake.torque=0")
    live.paused = True
    with hands_on(live, SIZE) as hands:
        desk, before = hands.desk, live.latest
        hands.open("Doctor")
        hands.click("doctor no_handbrake preview")
        (ghost,) = desk.what_if.ghosts
        assert ghost.name == "Fit a handbrake" and live.latest.state_hash == before.state_hash
        assert abs(before.vehicles["speed"][0]) > 2
        assert abs(finish(ghost.history.recall(before.step)).vehicles["speed"][0]) < 0.01
        hands.click("preview discard")
        assert not desk.what_if.ghosts
        hands.click("doctor no_handbrake preview")
        hands.click("preview apply")
        assert live.latest.tuning.params_of(live.player).handbrake.torque
        assert not desk.what_if.ghosts


@pytest.mark.parametrize(
    ("link", "row"),
    [
        ("doctor no_handbrake parameter", "tuning:handbrake.torque"),
        ("figure 2 damping_ratio", "tuning:wheels.suspension.damping"),
    ],
)
def test_a_link_leads_to_the_slider(link, row):
    with hands_on(parked("handbrake.torque=0"), SIZE) as hands:
        hands.open("Doctor")
        hands.click(link)
        hands.wait()
        assert row in drawn(hands)


def test_a_fix_that_an_export_would_lose_can_be_left_out():
    with hands_on(parked(*m.PHYSX), SIZE) as hands:
        hands.open("Doctor")
        assert "doctor slope_creep apply" in drawn(hands)
        hands.click("doctor exportable")
        assert "doctor slope_creep apply" not in drawn(hands)
        hands.click("doctor wheel_chatter apply")
        loaded, now = hands.desk.player.params, hands.desk.params
        assert now.substeps == loaded.substeps and now.wheels[0].inertia > loaded.wheels[0].inertia


def test_editing_the_mass_offers_to_rescale_the_inertia():
    with hands_on(parked(), SIZE) as hands:
        chassis = hands.desk.params.chassis
        hands.open("Tuning")
        search(hands, "chassis mass")
        assert "tuning:chassis.mass:offer" not in drawn(hands)
        enter(hands, "tuning:chassis.mass", f"{1.5 * chassis.mass:g}")
        hands.click("tuning:chassis.mass:offer")
        assert hands.desk.params.chassis.inertia == pytest.approx(
            [1.5 * it for it in chassis.inertia]
        )
        assert "tuning:chassis.mass:offer" not in drawn(hands)


def test_a_scene_with_no_vehicle_has_its_solver_mended():
    with hands_on(m.drive(load_scene("solvers"), 0.1), SIZE) as hands:
        hands.open("Doctor")
        hands.click("doctor mass_ratio apply")
        solver = hands.desk.frame.tuning.settings.solver
        assert (
            solver.position_iterations
            > hands.desk.source.document.settings.solver.position_iterations
        )
