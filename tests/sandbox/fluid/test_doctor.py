"""The traps of fluids, their fixes, and fluids' part in the diagnosis of a drive."""

import numpy as np
import pytest

from sandbox.analysis.doctor.fixes import assignments_of
from sandbox.analysis.drive.findings import drive_findings
from sandbox.documents.cast import cast_of
from sandbox.documents.scene_file import load_scene
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.analysis.test_budget import budget, mass_times_acceleration
from tests.sandbox.analysis.test_doctor import scene_findings
from tests.sandbox.fluid.basins import WATER, basin, changed, tally

SHEET = {"kind": "spray", "blocks": [{"position": [0, 0.1, 0], "half_extents": [2, 0.05, 2]}]}


def stepped(mode, substeps):
    timing = f"settings.timing={{mode='{mode}',substep={1 / 60}}}"
    return basin(timing, f"fluids.0.max_substeps={substeps}")


def capped(cap):
    return basin(f"fluids.1.max_particles={cap}")


def packed(size):
    return m.scene(fluids=[SHEET | {"packet_size": size}])


def among_stones(size):
    grid = {"type": "grid", "counts": [20, 1, 20], "spacing": [0.2, 0, 0.2]}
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
    live = m.drive(basin("actors.1.position=[0, 0.2, 0]", "actors.1.density=100", fluids=[WATER]), 1)
    assert live.latest.actors["position"][1, 1] > 0.3 and not m.found(live)


def test_the_budget_of_a_car_in_a_ford_adds_up():
    live = m.drive(load_scene("ford"), 4.5)
    places = np.array([live.frame(it).vehicles["position"][0, 2] for it in range(271)])
    first, last = np.searchsorted(places, (16.0, 19.0)).tolist()
    found = budget(live, first + 1, last)
    assert found.largest[0] == "fluid"
    assert sum(found.shares.values()) == pytest.approx(
        mass_times_acceleration(live, first, last), abs=0.1 * -found.shares["fluid"]
    )
