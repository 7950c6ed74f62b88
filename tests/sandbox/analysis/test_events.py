"""Each event is provoked, has a healthy control, and is ended by the fix that it offers."""

import math
import random

import pytest

from sandbox.analysis.drive import examiner
from sandbox.analysis.drive.artefacts import Retrial, verdict_on
from sandbox.analysis.drive.findings import drive_findings, watched
from sandbox.analysis.drive.watch import Watch
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.past.errands import finish
from sandbox.timeline.past.saving import save_history
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sim import ApplyImpulse, SetPose
from tests.places import ROOT, needs_shared
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.analysis.mishaps import PHYSX, found, vehicle
from tests.sandbox.analysis.patients import evidence

GENTLY = {"throttle": 0.2, "friction": 1.0}
CASES = {  # By kind: what provokes it, the control, and some of its words.
    "bottoming_out": (m.dropped, lambda: m.dropped(0.05), "all 25 cm of travel"),
    "wheel_lift": (m.three_wheeling, lambda: m.three_wheeling(8000), "rear left wheel"),
    "rollover_by_grip": (m.cornered, lambda: m.cornered(0.7), "would tip at 1.00 g"),
    "rollover_by_kerb": (m.tripped, lambda: m.tripped(2.5), "kerb (actor 2)"),
    "rollover_by_bump_stop": (m.slammed, lambda: m.slammed(1), "met the bump stop"),
    "rollover_by_chassis_hit": (m.rammed, lambda: m.rammed(5), "hit ball (actor 2)"),
    "rollover_by_flight": (m.thrown, lambda: m.thrown(0.3), "went over in the air"),
    "rollover_by_slope": (m.banked, lambda: m.banked(20), "sloped by 50 degrees"),
    "rollover_by_other": (m.toppled, lambda: m.toppled(-0.75), "neither grip"),
    "lock_up": (lambda: m.braked("components={}"), m.braked, "the brake gave 1,600 N m"),
    "wheelspin": (lambda: m.launched("components={}"), m.launched, "The front wheels"),
    "chatter": (
        lambda: m.launched(*PHYSX, **GENTLY),
        lambda: m.launched("components={}", **GENTLY),
        "too stiff for 3 substeps at 60 Hz",
    ),
    "creep": (
        lambda: m.parked(vehicle("hatchback", *PHYSX)),
        lambda: m.parked(vehicle(), 20),
        "It needs 1.0 kN to stand",  # 1180 kg on 5 degrees.
    ),
    "gear_hunting": (m.cruising, lambda: m.cruising(0.2), "between gears 1 and 2"),
    "tunnelling": (m.shot, lambda: m.shot(ccd=True), "passed through wall"),
    "deep_penetration": (m.crushed, lambda: m.crushed(2), "inside anvil"),
    "energy_gain": (m.kerbed, lambda: m.kerbed(0.03), "jumped 22 cm onto step"),
    "hard_coasting": (
        lambda: m.lifted_off(vehicle("hatchback", "engine.damping_engaged=1")),
        lambda: m.lifted_off(vehicle()),
        "is engine damping",
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_an_event_is_found_and_its_fix_ends_it(kind):
    provoke, _, words = CASES[kind]
    finding, *_ = found(live := provoke(), kind)
    assert words in finding.message
    assert finding.evidence
    assert finding.parameter
    assert finding.step <= finding.last_step
    retrial = Retrial(live, finding)
    assert finish(retrial.happens())
    assert not (finding.fix and finish(retrial.happens(finding.fix)))


@pytest.mark.parametrize("kind", CASES)
def test_its_control_is_silent(kind):
    findings = found(CASES[kind][1]())
    assert not [it for it in findings if it.kind.startswith(kind[:8]) or it.severity != "note"]


@pytest.mark.parametrize("name", [it.stem for it in (ROOT / "assets" / "vehicles").glob("*.toml")])
def test_a_bundled_vehicle_driven_normally_gets_no_warning(name):
    script = [
        {"time": 0, "throttle": 0.6, "ramp": 0.5},
        {"time": 5, "throttle": 0.2, "steer": 0.05, "ramp": 1},
        {"time": 7, "throttle": 0, "steer": 0, "brake": 0.5, "ramp": 0.5},
    ]
    findings = drive_findings(m.scene(vehicle(name), script), 15)
    assert [it.message for it in findings if it.severity != "note"] == []


@pytest.mark.parametrize("name", ["jump", "kerbs", "platforms", "slopes", "bullets", "solvers"])
def test_what_bundled_scenes_do_on_purpose_is_at_most_a_note(name):
    assert {it.severity for it in watched(load_scene(name), 8).findings} <= {"note"}


def test_a_tall_car_lifts_its_inner_wheels_near_one_g_before_it_rolls():
    lift, roll = found(m.cornered())
    assert "The left wheels" in lift.message
    assert lift.evidence[0].value == pytest.approx(1.0, abs=0.12)
    assert lift.step < roll.step


@pytest.mark.parametrize("kind", [it for it in CASES if it.startswith("rollover")])
def test_a_rollover_is_first_put_down_to_its_own_cause(kind):
    assert found(CASES[kind][0](), "rollover")[0].kind == kind


def test_riding_on_the_stops_is_a_warning():
    (finding,) = found(m.overloaded(), "bottoming_out")
    assert finding.severity == "warning"
    assert finding.last_step - finding.step > 170  # Three clips have seen it.


def test_a_car_that_lacks_the_grip_slides_and_does_not_creep():
    assert not found(m.parked(vehicle("hatchback", *PHYSX), 3, friction=0.048), "creep")


def test_chatter_is_found_though_an_even_count_of_substeps_hides_it_from_frames():
    assert found(m.launched(*PHYSX, "substeps=4", **GENTLY), "chatter")


@pytest.mark.parametrize("rate", [30, 60])  # At 30 Hz it is thrown within ten steps.
def test_a_damper_that_shakes_the_car_is_named(rate):
    car = vehicle("hatchback", *PHYSX, "substeps=1", "wheels.*.suspension.damping=23000")
    finding, *_ = found(m.drive(m.scene(car, rate=rate), 3, (0, 0, 0.01), 0.3), "chatter")
    assert "the damper is too stiff" in finding.message
    assert finding.parameter.endswith("suspension.damping")


@needs_shared
def test_the_sample_car_chatters_creeps_and_brakes_with_its_engine():
    assert found(m.launched(name="stock", **GENTLY), "chatter")
    assert "It needs 1.7 kN" in found(m.parked(vehicle("stock")), "creep")[0].message
    assert found(m.lifted_off(vehicle("stock")), "hard_coasting")


@pytest.mark.parametrize("wall", [{"trigger": True}, {"mask": 0}])
def test_passing_through_what_is_not_solid_is_no_tunnelling(wall):
    live = m.shot(**wall)
    assert live.latest.actors["position"][-1, 0] > 5
    assert not found(live)


def test_a_long_fall_onto_a_thin_plate_needs_no_ccd():
    plate, pellet = m.box("plate", [2, 0.005, 2], [0, 3, 0]), m.ball(0.01, [0, 100, 0])
    live = m.drive(m.scene(actors=[plate, pellet]), 6)
    assert live.latest.actors["position"][-1, 1] == pytest.approx(3.015, abs=1e-3)


def test_the_energy_gained_at_a_step_is_at_least_that_of_the_height():
    (finding,) = found(m.kerbed(), "energy_gain")[:1]
    front_share = 1.555 / 2.55
    assert 0.8 < finding.evidence[0].value / (1180 * 9.81 * 0.22 * front_share) < 1.6


def test_an_overlap_is_named_as_a_source_of_energy():
    sunk = m.box("crate", [0.5, 0.5, 0.5], [0, 0.1, 0], "dynamic")
    (finding,) = found(m.drive(m.scene(actors=[sunk]), 1), "energy_gain")
    assert "pushed out of ground" in finding.message


@pytest.mark.parametrize("seed", range(4))
def test_tumbling_bodies_and_a_users_shoves_gain_nothing_from_nowhere(seed):
    rng = random.Random(seed)

    def vector(size):
        return [rng.uniform(-size, size) for _ in range(3)]

    boxes = [
        m.box("box", [0.2, 0.3, 0.5], [2 * i, 2, 0], "dynamic", spin=vector(5), velocity=vector(3))
        for i in range(5)
    ]
    live = m.drive(m.scene(actors=boxes), 1)
    for edit in ApplyImpulse(2, (0, 3000, 0)), SetPose(3, (0, 30, 5), (0, 0, 0, 1)):
        live.submit(edit)
        for _ in range(45):
            live.tick()
    assert live.latest.actors["position"][1:3, 1].min() > 3
    assert not found(live, "energy_gain")


def test_an_artefact_gets_the_least_remedy():
    live = m.launched(*PHYSX, **GENTLY)
    verdict = finish(verdict_on(live, found(live, "chatter")[0]))
    assert verdict.nature == "numerical"
    count = verdict.remedy.values["substeps"]
    assert f"take {count} substeps" in verdict.message
    assert not found(m.launched(*PHYSX, f"substeps={count}", **GENTLY), "chatter")
    assert found(m.launched(*PHYSX, f"substeps={count - 1}", **GENTLY), "chatter")


@pytest.mark.parametrize(
    ("kind", "nature", "words"),
    [
        ("rollover_by_grip", "physics", "quarter of the step and with PGS"),
        ("tunnelling", "numerical", "turn on CCD"),
        ("deep_penetration", "numerical", "least remedy"),
        ("creep", "model", "stick firmly"),
    ],
)
def test_verdicts(kind, nature, words):
    finding = found(live := CASES[kind][0](), kind)[0]
    before = live.latest.state_hash, live.steps
    verdict = finish(verdict_on(live, finding))
    assert verdict.nature == nature
    assert words in verdict.message
    assert before == (live.latest.state_hash, live.steps)


def test_a_swerve_that_meets_the_stops_on_a_level_road_rolls_by_grip():
    script = [{"time": 0, "steer": 1, "gear": 0}, {"time": 0.5, "steer": -1}]
    car = vehicle("hatchback", "wheels.*.radius=0.62", "anti_roll_bars=[]", "components={}")
    live = m.drive(m.scene(car, script, friction=1.1), 4, (0, 0, 18))
    assert evidence(found(live, "bottoming_out")[0])["speed of compression"] > 1
    assert found(live, "rollover_by_grip")


def test_a_recording_gets_the_findings_and_verdicts_of_its_run(tmp_path):
    live, path = m.cornered(), tmp_path / "roll.mcap"
    finish(save_history(live.history, live.document, live.steps, path, lambda _: None))
    replayed = drive_findings(Replay(Recording(path)))
    assert [(it.kind, it.step, it.message) for it in replayed] == [
        (it.kind, it.step, it.message) for it in drive_findings(live)
    ]
    assert "so it is physics" in replayed[1].message


def test_a_take_over_keeps_the_past_and_drops_the_future():
    script = [{"time": 0, "gear": 0}, {"time": 5, "brake": 1}]
    live = m.drive(m.scene(vehicle("hatchback", "components={}"), script), 6.5, (0, 0, 20), 1.0)
    watch = watched(live)
    assert [it.kind for it in watch.findings] == ["bottoming_out", "lock_up"]
    finish(live.go_on_with(finish(live.fork(280)), driving=True))
    live.tick()
    assert watch.findings == []  # Until it knows which still hold.
    finish(watch.go_on(1))
    assert watch.next_step > 30
    finish(watch.go_on(1000))
    assert [it.kind for it in watch.findings] == ["bottoming_out"]


def test_little_memory_and_small_batches_find_the_same(monkeypatch):
    crates = m.box("crate", [0.2] * 3, [20, 0.2, 0], "dynamic")
    crates["repeat"] = {"type": "line", "count": 200, "spacing": [1, 0, 0]}
    script = [{"time": 0, "brake": 1, "gear": 0}]
    car = vehicle("hatchback", *PHYSX)
    live = m.drive(m.scene(car, script, [crates], slope=5), 4)
    expected = [(it.kind, it.step, it.last_step) for it in found(live)]
    monkeypatch.setattr(examiner, "MOST_BYTES", 2**21)
    watch = Watch(live)
    for _ in range(math.ceil(len(live.steps) / 7)):
        finish(watch.go_on(7))
        assert sum(it.actors.nbytes for it in watch.examiner._whole) < 2**21
    watch.examiner.catch_up()
    assert [(it.kind, it.step, it.last_step) for it in watch.findings] == expected != []
