"""The traps of fluids, their fixes, and fluids' part in the diagnosis of a drive."""

import pytest

from sandbox.analysis.doctor.fixes import assignments_of
from sandbox.analysis.drive.findings import drive_findings
from sandbox.documents.cast import cast_of
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.analysis.test_budget import budget, mass_times_acceleration
from tests.sandbox.analysis.test_doctor import scene_findings
from tests.sandbox.fluid.basins import basin, changed, tally

SHEET = {"kind": "spray", "blocks": [{"position": [0, 0.1, 0], "half_extents": [2, 0.05, 2]}]}


def stepped(mode, substeps):
    timing = f"settings.timing={{mode='{mode}',substep={1 / 60}}}"
    return basin(timing, f"fluids.0.max_substeps={substeps}")


def capped(cap):
    return basin(f"fluids.1.max_particles={cap}")


def packed(size):
    return m.scene(fluids=[SHEET | {"packet_size": size}])


def among_stones(size):
    grid = {"type": "grid", "counts": [30, 1, 30], "spacing": [0.13, 0, 0.13]}
    stones = m.box("stone", [0.02, 0.02, 0.02], [-1.9, 0, -1.9], repeat=grid)
    return m.scene(actors=[stones], fluids=[SHEET | {"packet_size": size, "motion_limit": 1}])


def findings(scene):
    return [*scene_findings(scene), *drive_findings(scene, 3)]


_TRAPS = {  # What makes a scene, the value that provokes the kind, and the control's.
    "fluid_long_steps": (lambda it: stepped("fixed", it), 3, 8),
    "fluid_variable_steps": (lambda it: stepped("variable", it), 3, 8),
    "cap_reached": (capped, 60, 200),
    "small_packets": (packed, 1, 8),
    "large_packets": (among_stones, 30, 4),
}
FLUID_TRAPS = {
    kind: (lambda it, make=make: findings(make(it)), *values, "warning")
    for kind, (make, *values) in _TRAPS.items()
}


def treated(scene, kind):
    (finding,) = (it for it in findings(scene) if it.kind == kind)
    return changed(scene, *assignments_of(finding.fix, scene, cast_of(scene)))


@pytest.mark.parametrize("kind", _TRAPS)
def test_the_fix_ends_it(kind):
    make, provoking, _ = _TRAPS[kind]
    assert findings(treated(make(provoking), kind)) == []


def test_a_jet_that_the_motion_limit_holds_back_gets_its_speed():
    def speed(scene):
        return tally(m.drive(scene, 0.2).latest)["top_speed"]

    jet = {"kind": "spray", "gravity_scale": 0, "emitters": [{"direction": [0, 1, 0], "speed": 40}]}
    slow = m.scene(fluids=[jet])
    assert speed(slow) == pytest.approx(4 * 0.1 * 60, rel=1e-3)
    assert speed(treated(slow, "fluid_variable_steps")) == pytest.approx(40, rel=0.01)


def test_blocks_that_the_cap_cuts_short_are_made_whole():
    cured = treated(basin("fluids.0.max_particles=250"), "cap_reached")
    assert cured.fluids[0].max_particles == 400


def test_a_body_that_bobs_up_gains_no_energy_from_nowhere():
    deep = {"blocks": [{"position": [0, 0.45, 0], "half_extents": [0.5, 0.45, 0.5]}]}
    live = m.drive(basin("actors.1.position.1=0.35", "actors.1.density=300", fluids=[deep]), 3)
    assert live.latest.actors["position"][1, 1] > 0.7 and not m.found(live)


def test_the_budget_of_a_car_that_meets_a_jet_adds_up():
    jet = {"position": [0, 0.6, 25], "direction": [0, 0, -1], "speed": 10, "rate": 200}
    hose = {"kind": "spray", "gravity_scale": 0, "emitters": [jet]}
    live = m.drive(m.scene(m.vehicle(), [{"time": 0, "gear": 0}], fluids=[hose]), 2, (0, 0, 10))
    found = budget(live, 90, 120)
    assert found.largest[0] == "fluid"
    total = mass_times_acceleration(live, 90, 120)
    assert sum(found.shares.values()) == pytest.approx(total, rel=0.05)
