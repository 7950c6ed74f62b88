"""From PhysX's JSON to a vehicle file and back."""

import json
import random
import tomllib

import pytest

from sandbox import InputError, export_physx, import_physx, load_vehicle, write_document
from sandbox.documents.overrides import vehicle_overridden
from sim.parameters.validation import plain
from sim.vehicle import rescaled
from tests.physx_rules import DIFFERENTIALS, check_folder, loaded
from tests.places import HATCHBACK, OWN_CASES, SHARED_CASES, needs_shared


def pairs_in(folder):
    return [
        (base, drive)
        for base in sorted(folder.glob("*_Base.json"))
        for drive in sorted(folder.glob(f"{base.name.split('_')[0]}_*Drive.json"))
    ]


def altered(tmp_path, change):
    """Return the hatchback's files, with ``change`` made to all their blocks."""
    base, drive = map(loaded, HATCHBACK)
    change(base, drive)
    paths = tmp_path / "Base.json", tmp_path / "EngineDrive.json"
    for path, data in zip(paths, (base, drive), strict=True):
        path.write_text(json.dumps(data))
    return paths


def there_and_back(paths, tmp_path, *sets, **choices):
    write_document(
        tmp_path / "car.toml", import_physx(*paths, overrides=sets, **choices), force=True
    )
    export = export_physx(load_vehicle(tmp_path / "car.toml"), tmp_path / "out", force=True)
    check_folder(tmp_path / "out")
    return export, [loaded(it) for it in export.files]


def assert_unchanged(paths, tmp_path):
    has_blocks = "EngineDrive" in paths[1].name
    for block in ("multi_wheel", "four_wheel", "tank")[: 3 if has_blocks else 1]:
        export, written = there_and_back(paths, tmp_path, differential=block)
        assert json.dumps(written) == json.dumps([loaded(it) for it in paths])  # Order and types.
        assert (export.changed, export.converted, export.not_reproduced) == ([], [], [])


@pytest.mark.parametrize("paths", pairs_in(OWN_CASES / "vehicles"), ids=lambda it: it[0].stem)
def test_a_round_trip_changes_nothing(paths, tmp_path):
    assert_unchanged(paths, tmp_path)


@needs_shared
def test_nor_does_it_for_nvidias_car(tmp_path):
    pairs = pairs_in(SHARED_CASES / "vehicles")
    assert any(it[1].name == "stock_DirectDrive.json" for it in pairs)
    for i, paths in enumerate(pairs):
        (tmp_path / str(i)).mkdir()
        assert_unchanged(paths, tmp_path / str(i))


def as_a_studio_has_it(base, drive):
    base["Studio"] = {"author": "Zoë's '''car''' \\ \"x\"", "lod": None, "id": 2**70}
    base["WheelParams"][2]["Mesh"] = "rim.fbx"
    base["WheelParams"].reverse()
    base["SuspensionParams"][0]["WheelAttachment"]["Quat"] = [0, 0.0100001, 0, 0.99995]
    base["BrakeCommandResponseParams"]["WheelResponseMultipliers"] += [0.0] * 16
    base["BrakeCommandResponseParams"]["ResponseCurve"] = ["Throttle", 1.0, "ResponseCurve", []]
    for key in "UpRatios", "DownRatios":
        drive["AutoboxParams"][key] += [0.0] * 25
    for key, shares in zip(
        DIFFERENTIALS, ([0.5, 0.5, 0, 0], [0.25] * 4, [0, 0, 0.5, 0.5]), strict=True
    ):
        drive[key] |= dict.fromkeys(("TorqueRatios", "AveWheelSpeedRatios"), shares + [0.0] * 16)
    drive[DIFFERENTIALS[1]] |= {
        "CenterBias": 1.4,
        "CenterTarget": 1.3,
        "RearBias": 2,
        "RearTarget": 1.5,
    }


def test_unknown_keys_padding_and_all_three_differentials_are_kept(tmp_path):
    paths = altered(tmp_path, as_a_studio_has_it)
    assert_unchanged(paths, tmp_path)
    told = " ".join(import_physx(*paths).assumptions)
    assert all(it in told for it in ("Studio", "WheelParams.Mesh", "its loader skips"))
    for car in (
        import_physx(*paths, differential="tank"),
        import_physx(*paths, overrides=["differential.type=tank"]),
    ):
        assert car.differential.torque_ratios == (0, 0, 0.5, 0.5)


def test_a_tune_changes_its_own_keys_and_is_listed(tmp_path):
    paths = altered(tmp_path, as_a_studio_has_it)
    sets = "wheels.2.radius=0.35", "brake.wheels.3=0.6", "differential.torque_ratios=[0,0.5,0.5,0]"
    export, written = there_and_back(paths, tmp_path, *sets, "autobox.up.1=0.7")
    base, drive = map(loaded, paths)
    base["WheelParams"][1]["Radius"] = 0.35
    base["BrakeCommandResponseParams"]["WheelResponseMultipliers"][3] = 0.6
    drive[DIFFERENTIALS[0]]["TorqueRatios"][:4] = [0, 0.5, 0.5, 0]
    drive["AutoboxParams"]["UpRatios"][3] = 0.7
    assert written == [base, drive]
    assert len(export.changed) == 4 and "radius: 0.31 to 0.35, wheel 2" in export.changed


def test_the_shares_that_a_switch_of_differential_replaces_are_listed(tmp_path):
    paths = altered(tmp_path, as_a_studio_has_it)
    car = vehicle_overridden(import_physx(*paths), "differential.type=tank")
    assert any("--differential" in it for it in car.assumptions)
    export = export_physx(car, tmp_path / "out")
    assert loaded(export.files[1])[DIFFERENTIALS[2]]["TorqueRatios"][:4] == [0.5, 0.5, 0, 0]
    _, torque, speed = export.changed
    assert torque.startswith("TankDifferentialParams.TorqueRatios: [0, 0, 0.5, 0.5] to")
    assert "AveWheelSpeedRatios" in speed and torque.endswith("--differential tank")


def test_a_value_at_its_default_is_in_the_file_to_be_tuned(tmp_path):
    write_document(path := tmp_path / "car.toml", import_physx(*HATCHBACK))
    text = path.read_text()
    data = tomllib.loads(text)
    assert (data["every_wheel"]["damping"], data["clutch"]["iterations"]) == (0.25, 5)
    assert "# Do not tune here" in text.partition("[physx]")[0] and list(data)[-1] == "physx"
    added = (
        "[game]\nrate = 90\n[components.abs]\n[[anti_roll_bars]]\nwheels = [0, 1]\nstiffness = 9\n"
    )
    path.write_text(text.replace("damping = 0.25", "damping = 0.5") + added, newline="\r\n")
    export = export_physx(load_vehicle(path), tmp_path)
    assert loaded(export.files[0])["WheelParams"][3]["DampingRate"] == 0.5 and not export.warnings


def test_what_an_import_does_not_use_follows_the_scale_and_the_wheels(tmp_path):
    paths = altered(tmp_path, lambda base, _: base["AckermannParams"].update(Strength=0.0))
    car = import_physx(*paths, overrides=["axles=[[0,1],[2]]"])
    base = loaded(export_physx(car, tmp_path / "out", scale=100).files[0])
    distances = [it["RestDistance"] for it in base["SuspensionForceLegacyParams"]]
    assert distances == pytest.approx([10.3, 10.3, 12.7])
    assert base["AckermannParams"]["WheelBase"] == pytest.approx(255)


def test_wheel_ids_may_have_gaps(tmp_path):
    def renumber(base, drive):
        base["AxleDescription"][1]["WheelIds"] = [2, 5]
        for block in base.values():
            if isinstance(block, list) and "WheelId" in block[0]:
                block[3]["WheelId"] = 5
            elif "WheelResponseMultipliers" in block:
                block["WheelResponseMultipliers"] += [0.5, 0.5]
        for key in DIFFERENTIALS:
            drive[key]["TorqueRatios"] += [0.0, 0.0]
            drive[key]["AveWheelSpeedRatios"] += [0.0, 0.0]
        drive[DIFFERENTIALS[2]]["TankTracks"] = [[0, 2], [1, 5]]

    paths = altered(tmp_path, renumber)
    assert there_and_back(paths, tmp_path)[1] == [loaded(it) for it in paths]


def numbers_of(data):
    if isinstance(data, dict | list | tuple):
        return [
            x for it in (data.values() if isinstance(data, dict) else data) for x in numbers_of(it)
        ]
    return [data]


def test_another_scale_is_the_same_car_and_goes_back_to_the_last_digit(tmp_path):
    car = import_physx(*HATCHBACK, overrides=["brake.nonlinear=[[0,0,0],[1,0,1],[1,30,0.5]]"])
    paths = export_physx(car, tmp_path / "cm", scale=100).files
    base, drive = map(loaded, paths)
    theirs = rescaled(car.params, 100)  # It goes by the declared units, not the exporter's table.
    assert base["WheelParams"][0]["MOI"] == pytest.approx(theirs.wheels[0].inertia)
    assert base["TireForceParams"][0]["RestLoad"] == pytest.approx(368_500)
    assert drive["EngineParams"]["PeakTorque"] == pytest.approx(170e4)
    base["Scale"]["Scale"] = 1.0
    (tmp_path / "Base.json").write_text(json.dumps(base))
    as_written = plain(import_physx(tmp_path / "Base.json", paths[1]).params)
    for name in "wheels", "brake", "handbrake", "ackermann", "engine", "clutch", "differential":
        wanted = plain(getattr(theirs, name))
        for wheel in wanted if name == "wheels" else ():
            wheel["tire"]["trail"] = 1.0
        assert numbers_of(as_written[name]) == pytest.approx(numbers_of(wanted)), name
    assert import_physx(*paths).wheels[0].radius == pytest.approx(0.31)
    assert_unchanged(paths, tmp_path)


def test_another_frame_is_kept(tmp_path):
    def z_up(base, _):
        base["Frame"] = {"LngAxis": 0, "LatAxis": 2, "VrtAxis": 4}
        for strut in base["SuspensionParams"]:
            x, y, z = strut["SuspensionAttachment"]["Pos"]
            strut["SuspensionAttachment"]["Pos"], strut["SuspensionTravelDir"] = (
                [z, x, y],
                [0, 0, -1],
            )

    paths = altered(tmp_path, z_up)
    assert import_physx(*paths).chassis.up == (0, 0, 1)
    assert_unchanged(paths, tmp_path)


def test_files_that_physx_would_refuse_come_back_mended(tmp_path):
    def spoil(base, drive):
        base["Frame"]["LatAxis"] = 1
        base["SuspensionParams"][0]["WheelAttachment"]["Quat"] = [0, 0, 0, 1.1]
        base["SuspensionForceParams"][1]["SprungMass"] = 0
        base["WheelParams"].append(base["WheelParams"][0] | {"WheelId": 7})
        drive["GearboxParams"]["Ratios"] += [0.0] * 25
        drive["AutoboxParams"]["UpRatios"][3:] = []
        drive[DIFFERENTIALS[1]] |= {"TorqueRatios": [0] * 4, "FrontBias": 1, "FrontTarget": 1}
        del drive[DIFFERENTIALS[2]]

    export, (base, _) = there_and_back(altered(tmp_path, spoil), tmp_path)
    assert base["SuspensionForceParams"][1]["SprungMass"] == pytest.approx(357.6, rel=0.01)
    for topic in "LatAxis", "Quat", "Ratios: the zeros", "TorqueRatios", "FrontBias: 1.01":
        assert topic in export.report()


@pytest.mark.parametrize("seed", range(12))
def test_any_tune_of_an_imported_car_reads_back(seed, tmp_path):
    chance, gears = random.Random(seed), random.Random(seed).randint(1, 9)
    forward = sorted((round(chance.uniform(0.5, 5), 3) for _ in range(gears)), reverse=True)
    sets = (
        f"gearbox.forward={forward}",
        f"gearbox.reverse={[3.0, 2.0, 1.0][: chance.randint(0, 3)]}",
        f"autobox.up={[chance.choice([0.65, 0.15, 0.8]) for _ in forward]}",
        f"autobox.down={[chance.choice([0.5, 0.35]) for _ in forward]}",
        f"wheels.*.suspension.toe={[[0, 0.01], [0.4, 0], [1, 0.02]][: chance.randint(0, 3)]}",
        f"steer.nonlinear={[[0, 0, 0], [1, 0, 1], [1, 30, 0.4]][: chance.randint(0, 3)]}",
        f"differential.type={chance.choice(['multi_wheel', 'four_wheel', 'tank'])}",
        "differential.torque_ratios=[0.2, 0.2, 0.3, 0.3]",
        chance.choice(["ackermann=[]", "ackermann.0.strength=0.3"]),
    )
    car = import_physx(*altered(tmp_path, as_a_studio_has_it))
    for assignment in sets:
        car = vehicle_overridden(car, assignment)
    export = export_physx(car, tmp_path / "out")
    check_folder(tmp_path / "out")
    read = import_physx(*export.files, differential=car.differential.type)
    for name in "gearbox", "autobox", "steer", "ackermann", "wheels", "differential":
        assert getattr(read, name) == getattr(car, name), name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"RestLoad"', '"restload"', "RestLoad: is missing; is 'restload' meant for it?"),
        ('"AxleDescription"', '"AxelDescription"', "is 'AxelDescription' meant"),
        (
            '"Radius": 0.31',
            '"Radius": -1',
            "Radius of wheel 0, read as wheels.0.radius: -1.0 is outside 0.0001 to 10000 m",
        ),
        ('"Radius": 0.31', '"Radius": NaN', "WheelParams.0.Radius: nan is not a number"),
        ('"Radius": 0.31', '"Radius": 0,31', "not valid JSON"),
        ('"Radius": 0.31', '"Radius": 0.31, "Radius": 0.4', "'Radius' is given twice"),
        ('"Frame"', '"Mine": 1e999, "Frame"', "Mine: inf is not a number"),
        ('"Frame"', f'"Mine": {"[" * 40}{"]" * 40}, "Frame"', "deeper than the limit of 32"),
        ('"Frame"', f'"Mine": {"[" * 10**5}, "Frame"', "nested too deeply"),
        ('"Frame"', f'"Mine": "{"x" * 2**20}", "Frame"', "larger than the limit of 1 MB"),
        ('"WheelId": 1', '"WheelId": 0', "has 2 entries for wheel 0"),
        ('"WheelId": 1', '"WheelId": 1.0', "WheelId: expected a whole number"),
        ("{", "version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
    ],
    ids=lambda it: it[:20],
)
def test_a_bad_file_is_explained(tmp_path, old, new, message):
    (tmp_path / "Base.json").write_text(json.dumps(loaded(HATCHBACK[0])).replace(old, new, 1))
    with pytest.raises(InputError, match=r"Base\.json") as refusal:
        import_physx(tmp_path / "Base.json", HATCHBACK[1])
    assert message in str(refusal.value)


def test_a_file_from_windows_reads_like_the_clean_one(tmp_path):
    text = "\ufeff\n" + HATCHBACK[0].read_text()
    (tmp_path / HATCHBACK[0].name).write_bytes(text.replace("\n", "\r\n").encode())
    assert import_physx(tmp_path / HATCHBACK[0].name, HATCHBACK[1]) == import_physx(*HATCHBACK)


def test_a_misspelt_optional_key_is_pointed_out(tmp_path):
    paths = altered(
        tmp_path, lambda it, _: it["SteerCommandResponseParams"].update(NonlinearResponse=[1])
    )
    assert "(did you mean NonLinearResponse?)" in import_physx(*paths).assumptions[-1]
