"""Every kind of finding is provoked, has a healthy control, and is in the manual."""

from typing import get_args

import pytest

import sim
from sandbox.analysis.doctor.examination import Examination
from sandbox.analysis.doctor.finding import Kind
from sandbox.analysis.drive.findings import drive_findings
from sandbox.analysis.drive.watch import MOST_VEHICLES
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.frame import Tuning
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from tests.places import ROOT
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.analysis.patients import car, examination
from tests.sandbox.analysis.test_cloth import hung, in_substeps
from tests.sandbox.analysis.test_doctor import MISTAKES, UNDONE, scene_findings
from tests.sandbox.analysis.test_events import CASES
from tests.sandbox.analysis.test_figures import tall_car
from tests.sandbox.analysis.test_mass_ratios import changed, stack
from tests.sandbox.fluid.test_doctor import FLUID_TRAPS
from tests.sandbox.timeline.test_time import poison, tick
from tests.sim.cloth.fabrics import graded_strip
from tests.sim.vehicle.garage import tuned


def front_wheels_at(ahead):
    tuning = {f"wheels.{i}.suspension.attachment.2": ahead for i in (0, 1)}
    return examination(car(tuning)).findings()


def retuned_to(mass):
    seen = examination(sound := car())
    tuning = Tuning(sim.Settings(), {2: tuned(sound.params, {"chassis.mass": mass})})
    return Examination(seen.scene, seen.cast, tuning).findings()


def piled(count):
    return scene_findings(changed(stack(*[5] * count), "rate=60", "solver.position_iterations=1"))


def fired(speed):
    return scene_findings(m.scene(actors=[m.ball(0.05, [0, 1, 0], velocity=[speed, 0, 0])]))


def sent_to(z):
    return drive_findings(changed(load_scene("doorway"), f"bots.0.goals=[[0, 0, {z}]]"), 2.0)


def falling(is_poisoned):
    live = Live(run := Run(m.scene(actors=[m.ball(1, [0, 5, 0])])))
    tick(live, 5)
    if is_poisoned:
        poison(run, 2)
    tick(live, 2)
    return drive_findings(live)


def rolling(brake):
    script = [{"time": 0, "gear": 0, "brake": brake}]
    return drive_findings(m.drive(m.scene(car(), script), 1.5, (0, 0, 20)))


# By kind: what gives findings, the value that provokes it, the control's, and its severity.
OTHERS = {
    "cannot_stand": (front_wheels_at, -0.3, 1.3, "error"),
    "on_its_belly": (
        lambda it: examination(car({"chassis.boxes.0.half_extents.1": it})).findings(),
        0.7,
        0.6,
        "warning",
    ),
    "stale_inertia": (retuned_to, 2100, 1400, "note"),
    "tips_before_sliding": (
        lambda it: examination(tall_car(), friction=it).findings(),
        1.3,
        0.7,
        "warning",
    ),
    "mass_ratio": (lambda it: scene_findings(stack(5, it)), 5000, 10, "warning"),
    "few_iterations": (piled, 14, 3, "warning"),
    "no_ccd": (fired, 100, 3, "warning"),
    "cut_off": (sent_to, 40, 8, "warning"),
    "uneven_cloth": (lambda it: scene_findings(hung(geometry=graded_strip(it))), 30, 3, "warning"),
    "cloth_too_stiff": (lambda it: scene_findings(hung(stretch=it)), 1e6, 300, "warning"),
    "cloth_variable_steps": (lambda it: scene_findings(in_substeps(it)), 0.01, 1 / 120, "warning"),
    "blow_up": (falling, True, False, "error"),
    "force_budget": (rolling, 0.2, 0, "note"),
    "not_examined": (
        lambda it: drive_findings(m.karts(it), 0.1),
        MOST_VEHICLES + 1,
        MOST_VEHICLES,
        "note",
    ),
    **FLUID_TRAPS,
}


@pytest.mark.parametrize("kind", OTHERS)
def test_it_is_provoked_and_its_control_is_silent(kind):
    findings, provoking, healthy, severity = OTHERS[kind]
    assert [it.severity for it in findings(provoking) if it.kind == kind] == [severity]
    assert kind not in [it.kind for it in findings(healthy)]


def test_no_kind_lacks_such_a_test():
    """The type checker keeps a finding from having a kind that is not listed."""
    assert {*get_args(Kind)} == {*(it[0] for it in MISTAKES + UNDONE), *CASES, *OTHERS}


def test_the_manual_names_every_kind():
    pages = (ROOT / "docs" / f"{it}.md" for it in ("doctor", "diagnosing"))
    text = "".join(it.read_text(encoding="utf-8") for it in pages)
    names = (it.removeprefix("rollover_by_") for it in get_args(Kind))
    assert [it for it in names if f"`{it}`" not in text] == []


def test_a_blow_up_names_the_body():
    assert "ball" in falling(True)[0].message
