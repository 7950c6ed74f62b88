"""Each doubt about a parameter is provoked, comes true, and is ended by its fix."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox import export_physx, import_physx, load_vehicle
from sandbox.analysis.doctor.examination import Examination, figures_for
from sandbox.analysis.doctor.first_look import all_advice
from sandbox.analysis.doctor.patient import with_values
from sandbox.analysis.doctor.treatment import examined, treated
from sandbox.documents.cast import cast_of
from sandbox.documents.changes import Changes
from sandbox.documents.files import SCENES, VEHICLES, bundled_names
from sandbox.documents.new_car.design import vehicle_for
from sandbox.documents.overrides import vehicle_overridden
from sandbox.documents.scene_file import Prop, SceneDocument, load_scene
from sandbox.documents.script import Cue
from sandbox.timeline.amendment import value_at
from sandbox.timeline.frame import Tuning
from sandbox.timeline.run import Run
from sim.parameters.validation import plain
from tests.helpers import G
from tests.places import HATCHBACK, SHARED_CASES, needs_shared
from tests.sandbox.analysis.patients import (
    PHYSX,
    car,
    evidence,
    examination,
    findings,
    fixed,
    shake,
    standing,
    steady_turn,
)
from tests.sandbox.analysis.test_mass_ratios import chain, changed, greatest_move, stack
from tests.sandbox.documents.test_new_car import random_spec
from tests.sim.vehicle.garage import on_slope, tuned, watch

PAIR = {"wheels": [0, 1], "wheelbase": 2.6, "track": 1.6}
AT_HUBS = {"suspension_model.force_origin": "attachment"}
SPRUNG = {"wheels.*.suspension.sprung_mass": 350}
LOOSE_TAIL = {f"wheels.{i}.tire.lateral_stiffness": 25_000 for i in (2, 3)}
# Each mistake in a sound car: its kind, some of its words, and the change.
MISTAKES = [
    ("unit_mistake", "wheels.0.radius is 35 m; is that in centimetres", {"wheels.*.radius": 35}),
    ("unit_mistake", "in millimetres", {"wheels.*.half_width": 100}),
    ("unit_mistake", "wheels.1.suspension.travel is 5 m", {"wheels.1.suspension.travel": 5}),
    ("unit_mistake", "in centimetres", {"wheels.3.suspension.attachment": (80, -4.4, -130)}),
    ("unit_mistake", "in N/mm", {"wheels.*.suspension.stiffness": 30}),
    ("unit_mistake", "in lbf/in", {"wheels.*.suspension.stiffness": 180}),
    ("unit_mistake", "in N s/mm", {"wheels.*.suspension.damping": 3}),
    ("unit_mistake", "in degrees", {"wheels.2.suspension.camber": [[0, 0], [1, -2]]}),
    ("unit_mistake", "in kilograms", {"wheels.*.tire.rest_load": 350}),
    ("unit_mistake", "in N/°", {"wheels.*.tire.lateral_stiffness": 1200}),
    ("unit_mistake", "in N/%", {"wheels.*.tire.longitudinal_stiffness": 600}),
    ("unit_mistake", "in rpm", {"engine.max_speed": 6500, "engine.idle_speed": 800}),
    ("unit_mistake", "in tonnes", {"chassis.mass": 1.4}),
    ("unit_mistake", "in grams", {"chassis.mass": 1.4e6}),
    ("unit_mistake", "in shares of critical damping", {"wheels.*.suspension.damping": 0.4}),
    ("unit_mistake", "in loads per radian", {"wheels.*.tire.lateral_stiffness": 18}),
    ("unit_mistake", "in kg cm²?", {"wheels.*.inertia": 12_000}),
    ("unit_mistake", "in kg cm²?", {"engine.inertia": 3000}),
    ("unit_mistake", "in kg cm²/s²", {"engine.peak_torque": 3e6}),
    ("unit_mistake", "in kg cm²/s²", {"brake.torque": 1.5e7}),
    ("unit_mistake", "in milliseconds", {"gearbox.shift_time": 300}),
    ("undamped", "0% of critical", {"wheels.*.suspension.damping": 0}),
    ("weak_brake", "its brake can slow it by only", {"brake.torque": 60}),
    ("weak_brake", "its handbrake can slow it by only", {"handbrake.torque": 1}),
    ("gearing", "gear 3 is slower than gear 2", {"gearbox.forward": [3, 1.4, 2, 1]}),
    ("gearing", "its first gear reaches", {"gearbox.final_ratio": 0.25}),
    ("opposed_steering", "opposite ways", {"steer.wheels": [1, -1, 0, 0]}),
    ("oversteer", "it will spin", LOOSE_TAIL),
    ("sprung_masses", "add up to 1,000 kg", {"wheels.*.suspension.sprung_mass": 250}),
    (
        "sprung_masses",
        "balance 0.",
        SPRUNG | {"wheels.0.suspension.sprung_mass": 550, "wheels.3.suspension.sprung_mass": 150},
    ),
    ("inertia", "is (1, 1, 1) kg m², but a box", {"chassis.inertia": (1, 1, 1)}),
    ("inertia", "but a box", {"chassis.inertia": (550, 2300, 3100)}),
    ("force_points", "0.46 m above the road", AT_HUBS),
    ("force_points", "below the road", {"wheels.*.suspension.tire_force_point": [[0, 0, -0.6, 0]]}),
    ("no_handbrake", "handbrake.torque is 0", {"handbrake.torque": 0}),
    ("no_handbrake", "handbrake.wheels is 0", {"handbrake.wheels": []}),
    ("no_brake", "no brake", {"brake": {}}),
    ("autobox_hunts", "between gears 1 and 2", {"autobox.down": [0.6]}),
    ("ackermann", "wheelbase is 4 m", {"ackermann": [PAIR | {"wheelbase": 4}]}),
    ("ackermann", "track is 0.8 m", {"ackermann": [PAIR | {"track": 0.8}]}),
    ("ackermann", "wrong way round", {"ackermann": [PAIR | {"wheels": [1, 0]}]}),
    ("bottomed_at_rest", "bump stops", {"wheels.*.suspension.stiffness": 9000}),
    ("not_driven", "no wheel is driven", {"differential.torque_ratios": []}),
    ("unstable_spring", "the spring wheels.", {"wheels.*.suspension.stiffness": 9e6}),
    ("eased_damper", "is eased to", {"wheels.*.suspension.damping": 90_000}),
    ("wheel_chatter", "at 3 substeps", PHYSX | {"substeps": 3}),
    ("wheel_chatter", "at 2 substeps", PHYSX | {"slow_substeps": 2}),
    ("slope_creep", "no lack of grip", PHYSX | {"tire_model.longitudinal_sticking.damping": 5}),
]
FAR_REACHING = "is (1, 1, 1) kg m², but a box", "below the road"  # They also shake it, or tip it.


def doubts(found):
    return [it.message for it in found.findings() if it.severity != "note"]


@pytest.mark.parametrize(("kind", "words", "tuning"), MISTAKES)
def test_a_mistake_is_named_and_its_fix_leaves_nothing_to_say(kind, words, tuning):
    found, *consequences = examination(vehicle := car(tuning)).findings()
    assert not consequences or words in FAR_REACHING
    assert found.kind == kind and words in found.message
    assert value_at(plain(vehicle), found.parameter.replace("*", "0")) is not None
    assert not findings(fixed(vehicle, found))
    assert fixed(vehicle, found).behaviour == vehicle.behaviour


def test_a_gravity_in_centimetres_is_blamed_and_not_the_rates():
    (found,) = examined(vehicle_overridden(car(), "gravity=981")).findings()
    assert "is that in cm/s²" in found.message


def test_an_engine_with_no_torque_is_told():
    assert findings(car({"engine.peak_torque": 0})).keys() == {"not_driven"}


def test_an_oversteering_car_spins_only_above_the_speed_that_is_named():
    vehicle = car(LOOSE_TAIL)
    critical = evidence(findings(vehicle)["oversteer"])["critical speed"]
    slow, fast = (steady_turn(vehicle, it * critical, 0.002)[2] for it in (0.9, 1.1))
    assert abs(slow) < 0.1 and abs(fast) > 0.3


@pytest.mark.parametrize("clearance", [0.02, -0.02])
def test_a_body_that_reaches_the_road_is_told(clearance):
    scene, bare = standing(car({"chassis.boxes": []}))
    scene.step(1 / 60, count=180)
    box = {"half_extents": [0.8, bare.read()["position"][1] - clearance, 1.3]}
    found = findings(car({"chassis.boxes": [box]}))
    assert [*found] == ["on_its_belly"] * (clearance < 0)
    if found:
        assert evidence(*found.values())["ground clearance"] == pytest.approx(clearance, abs=0.005)


def test_softening_a_wild_spring_leaves_its_damper():
    vehicle = car(PHYSX | {"substeps": 3, "wheels.*.suspension.stiffness": 1e9})
    cured = fixed(vehicle, findings(vehicle)["unstable_spring"])
    assert cured.wheels[0].suspension.damping == vehicle.wheels[0].suspension.damping
    assert "unstable_spring" not in findings(cured)


@pytest.mark.parametrize("axles", [2, 3, 10])
@pytest.mark.parametrize("tuning", [{}, PHYSX, {"drive": "direct"}], ids=str)
def test_a_sound_car_gets_no_finding(axles, tuning):
    light = {"wheels.*.mass": 10}
    assert not findings(car(tuning | light, axles=axles))


def test_what_only_looks_like_a_mistake_gets_no_finding():
    both_ends = {"steer.wheels": [1, 1, -1, -1], "ackermann": [PAIR | {"wheelbase": 1.3}]}
    for tuning in SPRUNG, {"ackermann": [PAIR]}, both_ends:
        assert not findings(car(tuning))


@pytest.mark.parametrize("name", bundled_names(VEHICLES))
def test_a_bundled_vehicle_gets_no_finding(name):
    assert not examined(load_vehicle(name)).findings()


def test_a_new_car_gets_no_warning():
    for seed in range(60):
        assert not doubts(examined(vehicle_for(random_spec(seed)))), seed


@pytest.mark.parametrize("name", sorted({*bundled_names(SCENES)} - {"solvers"}))
def test_a_bundled_scene_gets_no_warning(name):
    scene = load_scene(name)
    assert not doubts(Examination(scene, cast_of(scene)))


@needs_shared
def test_the_sample_car_is_told_its_faults_and_can_be_cured():
    stock = import_physx(
        *(SHARED_CASES / "vehicles" / f"stock_{it}.json" for it in ("Base", "EngineDrive"))
    )
    found = findings(stock)
    assert {"no_handbrake", "wheel_chatter", "slope_creep", "force_points"} <= {*found}
    assert "at 3 substeps" in found["wheel_chatter"].message
    assert evidence(found["wheel_chatter"])["chatters below"] == pytest.approx(6.8, abs=0.05)
    cured, _ = treated(stock)
    assert not findings(cured) and cured.behaviour == "physx"


def test_exportable_fixes_all_come_back_from_the_json(tmp_path):
    faults = {"handbrake.torque": 0, "autobox.down": [0.9], "chassis.inertia": (1, 1, 1)}
    sick = tuned(import_physx(*HATCHBACK), faults | {"ackermann.0.track": 3})
    cured, fixes = treated(sick, exportable=True)
    assert len(fixes) >= 5 and (cured.substeps, cured.tire_model) == (
        sick.substeps,
        sick.tire_model,
    )
    assert {*findings(import_physx(*export_physx(cured, tmp_path).files))} == {"slope_creep"}


def test_a_vehicle_alone_is_judged_under_its_games_gravity():
    seen = examined(tuned(car(), {"game.gravity": 7}))
    loads = {it.name: it.value for it in figures_for(seen.patients[0])}["axle_load"]
    assert sum(loads) == pytest.approx(1400 * 7, rel=1e-3) and not seen.findings()


def test_a_trailer_is_examined_and_treated_too():
    truck = tuned(load_vehicle("truck"), {"trailer.vehicle.wheels.*.suspension.sprung_mass": 200})
    (found,) = (seen := examined(truck)).findings()
    assert (found.kind, seen.subject_of(found)) == ("sprung_masses", "Trailer")
    assert not examined(treated(truck)[0]).findings()


def test_a_car_whose_weight_is_beyond_its_wheels_falls_over_as_foretold():
    behind = {f"wheels.{i}.suspension.attachment.2": -0.3 for i in (0, 1)}
    vehicle = car(behind | {"chassis.boxes": []})
    assert findings(vehicle)["cannot_stand"].severity == "error"
    scene, fallen = standing(vehicle)
    scene.step(1 / 60, count=90)
    assert not fallen.read_wheels()["load"][2:].any()


UNDONE = [
    ("stays_in_neutral", {}, {"throttle": 1}),
    ("missing_gear", {}, {"gear": 9}),
    ("not_steered", {"steer.wheels": []}, {"steer": 1, "gear": 1}),
    ("not_driven", {"drive": "direct", "direct_drive.torque": 0}, {"throttle": 1}),
    ("unlike_its_game", {"game.gravity": 1.62}, {"gear": 1}),
    ("other_rate", {"game.rate": 120}, {"gear": 1}),
]


@pytest.mark.parametrize(("kind", "tuning", "cue"), UNDONE)
def test_what_it_will_not_do_is_told_as_it_loads(kind, tuning, cue):
    vehicle = tuned(car(), tuning)
    seen = examination(vehicle, script=(Cue(time=0, **cue),))
    (found,) = seen.findings()
    assert found.kind == kind and found.message in "".join(all_advice(seen.scene))
    assert not findings(car(), script=(Cue(time=0, gear=1, throttle=1, steer=1),))


@pytest.mark.parametrize("tuning", [{"wheels.*.suspension.travel": 5}, {"wheels.*.radius": 35}])
def test_a_size_in_the_wrong_unit_is_queried_on_load(tuning):
    (notice,) = all_advice(examination(car(tuning)).scene)
    assert next(iter(tuning)).replace("*", "0") in notice and notice.endswith("?")
    assert not all_advice(examination(car()).scene)


def test_a_unit_inertia_is_set_beside_a_box_and_a_new_mass_is_offered_one_to_match():
    vehicle = car({"chassis.mass": 1500, "chassis.inertia": (1, 1, 1)})
    found = findings(vehicle)["inertia"]
    width, length = 1.6 + 2 * 0.33, 3.8
    assert evidence(found)["estimate about y"] == pytest.approx(1500 * (width**2 + length**2) / 12)

    seen = examination(sound := car())
    heavier = tuned(sound.params, {"chassis.mass": 2100})
    (found,) = Examination(seen.scene, seen.cast, Tuning(sim.Settings(), {2: heavier})).findings()
    assert found.fix.values == {"chassis.inertia": [3150, 3450, 825]}
    rescaled = Tuning(sim.Settings(), {2: fixed(heavier, found)})
    assert not Examination(seen.scene, seen.cast, rescaled).findings()


@pytest.mark.parametrize("seed", range(40))
def test_no_valid_vehicle_breaks_it(seed):
    rng, vehicle = np.random.default_rng(seed), load_vehicle(bundled_names(VEHICLES)[seed % 9])
    paths = "suspension.stiffness", "suspension.damping", "suspension.travel", "radius", "inertia"
    paths = [f"wheels.{which}.{it}" for it in paths for which in "0*"]
    odd = [{it: value} for it in (*paths, "chassis.mass") for value in (0, 1e-4, 1e4, 1e9)]
    odd += [{"axles": it} for it in ([], [[0]], [[0, 1]], [[0], [2]])]
    odd += [{"behaviour": "physx"}, {"wheels.*.suspension.direction": (1, 0, 0)}] * 4
    odd += [{"wheels.*.suspension.attachment": (0, 0, 0)}, {"wheels.*.tire.load_filter": [[0, 0]]}]
    odd += [{"handbrake": {"wheels": [1] + [0] * (len(vehicle.wheels) - 1)}}] * 2
    for choice in rng.choice(len(odd), 5):
        try:
            vehicle = with_values(vehicle, odd[choice])
        except sim.ParameterError:
            continue
        seen = examination(vehicle, friction=seed % 3, exportable=seed % 2)
        assert "nan" not in repr([seen.findings(), *map(figures_for, seen.patients)])
        assert isinstance(all_advice(seen.scene), list)


# What it foretells happens, and its fix stops that.


def before_and_after(vehicle, kind, measure, **scene):
    found = findings(vehicle, **scene)[kind]
    return found, measure(vehicle), measure(fixed(vehicle, found))


@pytest.mark.parametrize("exportable", [False, True])
def test_wheels_chatter_up_to_the_speed_foretold(exportable):
    def fastest_chatter(vehicle):
        scene, driven = standing(vehicle)
        driven.drive(throttle=0.25)
        rows = watch(
            scene,
            1500,
            lambda: (driven.read()["speed"], driven.read_wheels()["longitudinal_force"][2]),
        )
        return rows[1:, 0][abs(np.diff(rows[:, 1])) > 200].max(initial=0.0)

    vehicle = car(PHYSX | {"substeps": 5, "drive": "direct"})
    found, before, after = before_and_after(
        vehicle, "wheel_chatter", fastest_chatter, exportable=exportable
    )
    assert before == pytest.approx(evidence(found)["chatters below"], rel=0.1)
    assert after < 1.0


def test_it_creeps_at_the_speed_foretold():
    def creep(vehicle):
        scene, parked = on_slope(vehicle.params, 5)
        parked.drive(brake=1)
        scene.step(1 / 60, count=300)
        return abs(parked.read()["speed"])

    vehicle = car(PHYSX | {"tire_model.longitudinal_sticking.damping": 5})
    found, before, after = before_and_after(vehicle, "slope_creep", creep)
    assert before == pytest.approx(evidence(found)["creep"], rel=0.15) and after < 0.003
    assert not findings(vehicle, exportable=True)["slope_creep"].fix


def test_the_new_handbrake_holds_it_on_a_slope():
    def speed(vehicle):
        scene, parked = on_slope(vehicle.params, 15)
        parked.drive(handbrake=1)
        scene.step(1 / 60, count=180)
        return abs(parked.read()["speed"])

    _, before, after = before_and_after(car({"handbrake": {}}), "no_handbrake", speed)
    assert before > 5 and after < 0.001


def test_the_autobox_hunts_until_it_is_fixed():
    def shifts_down(vehicle):
        scene, driven = standing(vehicle)
        driven.drive(throttle=0.7)
        gears = watch(scene, 1200, lambda: driven.read()["gear"])
        return (np.diff(gears[gears > 0]) < 0).sum()

    tuning = {"autobox.down": [0.7], "autobox.pull_away": "at_once", "autobox.latency": 0.5}
    _, before, after = before_and_after(car(tuning), "autobox_hunts", shifts_down)
    assert before >= 3 and after == 0


def test_force_points_at_the_road_give_the_true_shift_of_load():
    def shifted(vehicle):
        scene, braked = standing(vehicle, speed=25)
        braked.drive(brake=0.2)
        scene.step(1 / 60, count=120)
        wheels = braked.read_wheels()
        return (wheels["load"][:2].sum() - 700 * G) / (
            -wheels["longitudinal_force"].sum() * 0.5 / 2.6
        )

    _, before, after = before_and_after(car(AT_HUBS), "force_points", shifted)
    assert before < 0.2 and after == pytest.approx(1.0, abs=0.1)


@pytest.mark.parametrize("wrong", [{"wheelbase": 9}, {"track": 0.2}, {"wheels": [1, 0]}])
def test_the_wheels_scrub_until_ackermann_is_fixed(wrong):
    def scrub(vehicle):
        scene, turning = standing(vehicle, speed=2)
        turning.drive(steer=1)
        scene.step(1 / 60, count=30)
        return np.ptp(turning.read_wheels()["slip_angle"][:2])

    _, before, after = before_and_after(car({"ackermann": [PAIR | wrong]}), "ackermann", scrub)
    assert before > 4 * after


@pytest.mark.parametrize(
    ("kind", "tuning"),
    [
        ("bottomed_at_rest", {"wheels.*.suspension.stiffness": 9000}),
        (
            "sprung_masses",
            {
                "suspension_model.force": "legacy",
                "wheels.*.suspension.rest_distance": 0.12,
                "wheels.*.suspension.sprung_mass": 100,
            },
        ),
    ],
)
def test_once_fixed_it_stands_at_half_its_travel(kind, tuning):
    def sag(vehicle):
        scene, rested = standing(vehicle)
        scene.step(1 / 60, count=300)
        return rested.read_wheels()["jounce"].mean()

    _, before, after = before_and_after(car(tuning), kind, sag)
    assert before > 0.19 and after == pytest.approx(0.12, abs=0.002)


def test_a_spring_that_no_substeps_can_steady_is_softened():
    vehicle = car({"wheels.*.suspension.stiffness": 9e6})
    _, before, after = before_and_after(vehicle, "unstable_spring", lambda it: shake(it, 60, 0.001))
    assert before > 0.01 > after


def test_an_eased_damper_gets_its_rate_back_from_the_fix():
    def sunk(vehicle):
        scene, dropped = standing(vehicle, lift=0.05)
        scene.step(1 / 60, count=180)
        return (dropped.position[1] - 0.5) / 0.05

    vehicle = car({"wheels.*.suspension.damping": 90_000})
    _, before, after = before_and_after(vehicle, "eased_damper", sunk)
    assert before < 0.1 and after == pytest.approx(np.exp(-3 * 30_000 / 90_000), rel=0.1)


# Scenes


def scene_findings(scene):
    return Examination(scene, cast_of(scene)).findings()


def with_last_fixed(scene, finding):
    return replace(scene, actors=(*scene.actors[:-1], fixed(scene.actors[-1], finding)))


def test_a_fast_thin_body_tunnels_until_it_has_ccd():
    def passes(scene):
        count = 0
        for k in range(6):
            run = Run(changed(scene, f"actors.1.position.0={-3 - 0.37 * k}"))
            run.advance(60)
            count += run.frame().actors["position"][1, 0] > 0
        return count

    wall = Prop((sim.Shape(sim.Box((0.01, 5, 5))),), motion="static")
    rod = Prop((sim.Shape(sim.Box((0.03, 0.9, 0.03))),), velocity=(200, 0, 0), spin=(0, 0, 60))
    scene = SceneDocument(settings=sim.Settings(gravity=(0, 0, 0)), actors=(wall, rod))
    (found,) = scene_findings(scene)
    cured = with_last_fixed(scene, found)
    assert found.kind == "no_ccd" and passes(scene) and not passes(cured)
    assert not scene_findings(cured)
    assert not scene_findings(changed(scene, "actors.1.velocity.0=3", "actors.1.spin.2=1"))


def test_an_actor_whose_inertia_is_unlike_its_shape_is_given_its_own():
    scene = changed(stack(1500), "actors.1.inertia=[1,1,1]")
    (found,) = scene_findings(scene)
    assert found.fix.values["inertia"] == pytest.approx([1500 * 0.32 / 12] * 3)
    assert not scene_findings(with_last_fixed(scene, found))


@pytest.mark.parametrize(
    "solver", ["{type='tgs', position_iterations=1}", "{type='pgs', position_iterations=2}"]
)
@pytest.mark.parametrize("pile", [stack, chain])
def test_a_long_pile_gives_way_until_it_has_more_iterations(pile, solver):
    scene = changed(pile(*[5] * 14), "rate=60", f"solver={solver}")
    (found,) = scene_findings(scene)
    assert found.kind == "few_iterations" and re.search(r"of 14 actors .* 'box13'", found.message)
    cured = replace(scene, settings=fixed(scene.settings, found))
    assert greatest_move(scene) > 0.06 and greatest_move(cured) < 0.025
    assert not scene_findings(cured) and not scene_findings(pile(5, 5, 5, 5, 5))


def test_a_large_ratio_that_holds_is_noted_only_where_the_light_actor_bears_the_load():
    strong = "solver.position_iterations=64"
    (found,) = scene_findings(changed(chain(1, 200), strong))
    assert (found.kind, found.severity) == ("mass_ratio", "note")
    assert not scene_findings(changed(chain(200, 1), strong))


def test_an_actor_whose_mass_is_edited_is_offered_an_inertia_to_match():
    scene = changed(stack(1500), "actors.1.inertia=[40,40,40]")

    def after(**edit):
        changes = Changes(actors={2: replace(scene.actors[1], **edit)})
        return Examination(scene, cast_of(scene), Tuning(scene.settings, {}, changes)).findings()

    (found,) = after(mass=3000)
    assert (found.kind, found.fix.values) == ("stale_inertia", {"inertia": [80, 80, 80]})
    assert not after(mass=3000, inertia=(80, 80, 80))
