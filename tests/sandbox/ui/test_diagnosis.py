"""Marks on the timeline, and the Diagnosis panel."""

import time

import pytest

from sandbox.analysis.drive.watch import MOST_VEHICLES, Watch
from sandbox.errors import InputError
from sandbox.ui.diagnosis import Diagnosis
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.ui.hands import hands_on


def test_a_mark_jumps_to_its_event_whose_remedy_can_be_found_and_applied():
    live = m.launched(*m.PHYSX, throttle=0.2, friction=1.0)
    live.paused = True
    with hands_on(live) as hands:
        desk = hands.desk
        hands.wait()
        assert not desk.diagnosis.findings  # A picture does not wait for it.
        desk.diagnosis.keep_up(is_on_show=True)
        hands.wait()
        (chatter,) = desk.diagnosis.findings
        hands.click("mark chatter")
        assert live.cursor == chatter.step
        hands.wait(3)
        hands.click("artefact test")
        remedy = desk.diagnosis.verdict(chatter).remedy
        hands.click("event apply")
        assert live.latest.tuning.params_of(live.player).substeps == remedy.values["substeps"] > 3


def test_the_budget_follows_the_playhead_and_leads_to_the_parameter():
    live = m.lifted_off(m.vehicle("hatchback", "engine.damping_engaged=1"))
    live.seek(40)
    with hands_on(live) as hands:
        hands.open("Diagnosis")
        assert hands.desk.diagnosis.budget(live.player).shares["the engine"] > 400
        live.seek(120)
        hands.wait()
        budget = hands.desk.diagnosis.budget(live.player)
        assert "the engine" not in budget.shares and "is engine damping" in budget.message
        hands.click("share engine damping")
        hands.wait(3)
        assert any("engine.damping_engaged" in it for it in hands.desk.spots)


def test_with_a_thread_it_examines_in_the_background():
    live = m.cornered()
    live.paused, diagnosis = True, Diagnosis(live)
    live.errands.start()
    deadline = time.monotonic() + 60
    while (diagnosis.backlog or live.errands.has(diagnosis)) and time.monotonic() < deadline:
        diagnosis.keep_up()
        time.sleep(0.01)
    live.close()
    assert diagnosis.findings == m.found(live) != []


@pytest.mark.parametrize("extra", [0, 1])
def test_the_panel_owns_up_to_vehicles_that_it_passes_over(extra):
    with hands_on(m.drive(m.karts(MOST_VEHICLES + extra), 0.1)) as hands:
        hands.open("Diagnosis")
        assert ("events omitted" in hands.desk.spots) == bool(extra)


def test_an_examination_that_has_failed_says_so(monkeypatch):
    def fail(*_):
        raise InputError("a frame is damaged")

    monkeypatch.setattr(Watch, "go_on", fail)
    diagnosis = Diagnosis(m.dropped())
    assert not diagnosis.omission
    diagnosis.keep_up(is_on_show=True)
    assert "failed" in diagnosis.omission
