"""The order of components, their substeps, and components of a user's own."""

import pickle
from typing import Annotated, Literal

import pytest

import sim
from sim.vehicle import Group, running_order
from sim.vehicle.kit import (
    Array,
    Car,
    Params,
    Record,
    Vec3,
    about,
    kernel,
    push_chassis,
    quantity,
    register_component,
)
from tests.helpers import DT, G, python
from tests.sim.vehicle.garage import HEIGHT, MASS, flat_scene, plain_car, set_down


class Tally(Record):
    calls: Annotated[int, about("", "How often it ran.")]
    time: Annotated[float, about("s", "For how long.")]
    last_dt: Annotated[float, about("s", "The last substep.")]
    padding: Array[float, Literal[5]]


class Thrust(Params, frozen=True):
    force: Annotated[float, quantity("N", "Forward.")] = 1400.0


@kernel
def count(car: Car, tally: Tally) -> None:
    tally.calls, tally.time, tally.last_dt = tally.calls + 1, tally.time + car.dt, car.dt


@kernel
def thrust(car: Car, params: Thrust) -> None:
    push_chassis(car, Vec3(0.0, 0.0, params.force), Vec3(0.0, 0.0, 0.0))


for name in "outer", "middle", "inner":
    register_component(name, count, after="find_road")
register_component("rocket", thrust, before="move_chassis")
register_component("stray", thrust)

NESTED = ["outer", Group(("middle", Group(("inner",), 5), "move_chassis"))]


def calls(car):
    return [car.read_component(name)["calls"] for name in ("outer", "middle", "inner")]


def test_nested_groups_multiply_their_counts_and_share_the_time():
    scene = sim.Scene()
    car = set_down(scene, plain_car({"sequence": NESTED}))
    scene.step(DT, 2)
    assert calls(car) == [2, 6, 30]
    inner = car.read_component("inner")
    assert (inner["time"], inner["last_dt"]) == pytest.approx((2 * DT, DT / 15))
    assert car.velocity.y == pytest.approx(-2 * G * DT)


def test_counts_change_at_run_time_and_memories_last():
    scene = sim.Scene()
    car, twin = (set_down(scene, plain_car({"sequence": NESTED}), (x, 0, 0)) for x in (0, 9))
    scene.step(DT)
    car.tune("substeps", 2)
    car.tune("sequence.1.components.1.substeps", 7)
    scene.step(DT)
    assert (calls(car), calls(twin)) == ([2, 5, 29], [2, 6, 30])
    car.tune("sequence", ["inner"])
    scene.step(DT)
    assert (car.read_component("inner")["calls"], calls(twin)) == (30, [3, 9, 45])
    car.remove()
    scene.step(DT)
    assert calls(twin) == [4, 12, 60]


@pytest.mark.parametrize(
    ("speed", "expected"),
    [(4.9, [1, 8, 16]), (-4.9, [1, 8, 16]), (5.1, [1, 3, 15]), (-6, [1, 3, 15])],
)
def test_one_count_holds_below_a_speed_and_another_above(speed, expected):
    scene, slow = sim.Scene(), {"slow_substeps": 8, "sequence.1.components.1.slow_substeps": 2}
    car = set_down(scene, plain_car({"sequence": NESTED} | slow), speed=speed)
    scene.step(DT)
    assert calls(car) == expected


@pytest.mark.parametrize("sequence", [None, ["rocket", Group(("move_chassis",))]])
def test_a_force_gives_the_same_impulse_in_a_group_or_outside_it(sequence):
    scene, tuning = sim.Scene(), {"components.rocket": {"force": 2 * MASS}}
    car = set_down(scene, plain_car(tuning | ({"sequence": sequence} if sequence else {})))
    scene.step(DT, 60)
    car.tune("components.rocket.force", MASS)
    scene.step(DT, 60)
    car.tune("components.rocket.force", 0)
    scene.step(DT, 60)
    assert car.velocity.z == pytest.approx(3, rel=1e-5)


def test_a_component_goes_to_its_usual_place_unless_the_sequence_names_it():
    fitted = {"abs": {}, "magic_formula": {}, "rocket": {}}
    first, second, third, _, _, group, _ = running_order(plain_car({"components": fitted}))
    assert (first, second, third) == ("select_gear", "respond_to_commands", "abs")
    assert group.components[3:] == ("magic_formula", "spin_drivetrain", "rocket", "move_chassis")
    named = plain_car({"components.abs": {}, "sequence": ["abs", "respond_to_commands"]})
    assert running_order(named) == ("abs", "respond_to_commands")
    assert plain_car({"components": fitted, "components.abs": None}).components.keys() == {
        "magic_formula",
        "rocket",
    }


def test_the_inner_loop_can_hold_just_the_tires_and_the_drivetrain():
    def speed_after_a_launch(inner, outer):
        stiff = Group(("measure_slip", "find_tire_forces", "spin_drivetrain"), inner)
        loop = Group(("compress_suspension", stiff, "move_chassis"), outer)
        scene = flat_scene()
        car = set_down(
            scene, plain_car({"sequence.4": loop, "behaviour": "physx"}), speed=5, gear=1
        )
        car.drive(throttle=0.3, gear=1)
        scene.step(DT, 60)
        return car.read()["speed"], car.read_wheels()["longitudinal_slip"][2]

    assert speed_after_a_launch(10, 2) == pytest.approx(speed_after_a_launch(1, 40), rel=0.05)


def nested(depth, substeps=1):
    return [Group(tuple(nested(depth - 1, substeps)), substeps)] if depth else ["inner"]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (
            "sequence.0",
            "select_gears",
            "unknown component 'select_gears'; did you mean 'select_gear'",
        ),
        ("components.abz", {}, "components: unknown component 'abz'; did you mean 'abs'"),
        ("components.abs", {"slip": 7}, r"components.abs.slip: 7 is outside 0.01 to 1"),
        ("components.abs", {"slop": 0.1}, "components.abs: unknown key 'slop'"),
        ("components.abs", 3, "components.abs: expected a table"),
        ("components.stray", {}, "components.stray: it has no place"),
        ("sequence", nested(5), "nested only 4 deep"),
        ("sequence", nested(3, 100), "more than 10,000"),
        ("sequence", [Group(("inner",) * 40)] * 2, "room for 64"),
        ("suspension_model.pre_filter", "nothing", "pre_filter: unknown registered kernel"),
    ],
)
def test_a_bad_sequence_is_refused_and_changes_nothing(path, value, message):
    scene = flat_scene()
    car = set_down(scene)
    before = scene.state_hash()
    with pytest.raises(sim.ParameterError, match=message):
        car.tune(path, value)
    assert (scene.state_hash(), car.params) == (before, plain_car())


def test_only_a_kernel_that_takes_a_car_can_be_registered():
    @kernel
    def backwards(params: Thrust, car: Car) -> None:
        pass

    for misfit in backwards, lambda car: None:
        with pytest.raises(TypeError, match="component 'misfit' must"):
            register_component("misfit", misfit)
    with pytest.raises(sim.ParameterError, match="already registered"):
        register_component("outer", thrust)


def test_a_snapshot_holds_sequences_parameters_and_memories():
    scene = flat_scene()
    car = set_down(scene, plain_car({"components": {"outer": {}, "rocket": {}}}))
    scene.step(DT, 10)
    snapshot = scene.snapshot()
    scene.step(DT, 10)
    expected = scene.state_hash()
    car.tune("components", {"inner": {}, "middle": {}})
    assert scene.state_hash() != expected
    for target in scene, sim.Scene():
        target.restore(snapshot)
        target.step(DT, 10)
        assert target.state_hash() == expected
    assert car.read_component("outer")["calls"] == 20


def test_the_hash_knows_a_components_parameters():
    def hash_with(force):
        scene = sim.Scene()
        set_down(scene, plain_car({"components.rocket": {"force": force}}))
        return scene.state_hash()

    assert hash_with(1) == hash_with(1.0) != hash_with(2)


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_the_update_mode_decides_when_in_the_step_the_speed_is_gained(solver):
    def fall(mode):
        scene = sim.Scene(
            sim.Settings(solver=sim.Solver(type=solver), timing=sim.Timing(substep=DT))
        )
        car = set_down(scene, plain_car({"chassis.update_mode": mode}))
        car.apply_force((0, 0, MASS))
        scene.step(3 * DT)
        assert car.velocity == pytest.approx((0, -3 * G * DT, 3 * DT), rel=1e-5)
        return (HEIGHT - car.position.y) / (G * DT * DT)

    assert fall("velocity") == pytest.approx(1 + 2 + 3, rel=1e-5)
    assert fall("acceleration") == pytest.approx(6 if solver == "pgs" else 3 + 3 * 5 / 8, rel=1e-5)


def test_a_new_component_compiles_nothing_else(tmp_path):
    script = tmp_path / "mine.py"
    script.write_text(
        "import sim.vehicle\n"
        "from sim.jit.kernels import all_kernels\n"
        "from sim.vehicle.kit import Car, kernel, register_component\n"
        "@kernel\n"
        "def mine(car: Car) -> None:\n"
        f"    car.state.engine_throttle = 0.5  # {tmp_path.name}\n"
        "register_component('mine', mine, after='select_gear')\n"
        "print([it.name for it in all_kernels() if it.needs_compiling()])\n"
    )
    sim.precompile()
    assert python(script, PYTHONPATH=".").stdout == "['__main__:mine']\n"


def test_the_order_of_keys_means_nothing_and_they_cannot_be_changed_in_place():
    register_component("after_tires", count, after="find_tire_forces")
    names = ["abs", "rolling_resistance", "magic_formula", "after_tires"]
    one, other = (
        plain_car({"components": {it: {} for it in order}}) for order in (names, names[::-1])
    )
    assert running_order(one) == running_order(other)
    assert running_order(one)[6].components[3:5] == ("magic_formula", "after_tires")
    with pytest.raises(TypeError, match="in place"):
        one.components.pop("abs")
    assert pickle.loads(pickle.dumps(one)) == one
