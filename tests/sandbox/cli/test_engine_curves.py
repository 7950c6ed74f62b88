"""``jounce import`` of dyno sheets and ``.lut`` files."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sandbox.documents.files import VEHICLES
from sim.vehicle import Start, add_vehicle
from tests.places import SAMPLES, SHARED_FILES

RPMS = np.arange(1000.0, 7001.0, 500.0)
TORQUES = 300 - ((RPMS - 4500) / 300) ** 2
WATTS = TORQUES * RPMS * math.pi / 30
LB_FT, KGF_M, HP, PS, KW = (
    TORQUES / 1.355818,
    TORQUES / 9.80665,
    WATTS / 745.7,
    WATTS / 735.5,
    WATTS / 1e3,
)


def sheet(header, *columns, separator=","):
    rows = (separator.join(f"{it:.7g}" for it in row) for row in zip(*columns, strict=True))
    return "\n".join([header] * bool(header) + [*rows]) + "\n"


@pytest.fixture
def imported(jounce):
    def run(text, *options, name="it.csv", into="coupe"):
        Path(name).write_text(text)
        status, out, err = jounce("import", name, "--into", into, "-o", "car.toml", *options)
        assert Path("car.toml").exists() == (not status)
        return (None, err) if status else (load_vehicle("car.toml").engine, out)

    return run


def torques_of(engine, rpms):
    places, values = zip(*engine.torque_curve, strict=True)
    return engine.peak_torque * np.interp(rpms * math.pi / 30 / engine.max_speed, places, values)


CLEAR = {
    "assumed": (sheet("", RPMS, TORQUES), ""),
    "gives no unit": (sheet("rpm,torque", RPMS, TORQUES), ""),
    "as in any .lut": (sheet("; 286 hp", RPMS, TORQUES, separator="|"), ""),
    "torque in N m": (sheet("Drehzahl [1/min],Drehmoment [N·m]", RPMS, TORQUES), ""),
    "torque in lb-ft": (sheet("ft-lbs,RPM", LB_FT, RPMS), ""),
    "torque in kgf-m": (sheet("rpm,Torque (kgf·m)", RPMS, KGF_M), ""),
    "power in hp": (sheet("RPM x1000,BHP", RPMS / 1000, HP), ""),
    "power in PS": (sheet("Speed,Power\nrpm,PS", RPMS[::-1], PS[::-1]), ""),
    "power in kW": (sheet("engine_speed_rad_s,PowerKW", RPMS * math.pi / 30, KW), ""),
    "agrees with column 2": (sheet("RPM,HP,Torque", RPMS, HP, LB_FT), ""),
    "column 2, 'Nm'": (sheet("rpm,Nm,lb-ft", RPMS, TORQUES, LB_FT), ""),
    "column 3, 'Engine RPM'": (
        sheet("Time (s),Roll RPM,Engine RPM,Nm", RPMS / 900, RPMS / 4, RPMS, TORQUES),
        "",
    ),
    "column 3 as torque in lb-ft": (sheet("", RPMS, HP, LB_FT), "--torque-column 3"),
    "column 2 as power": (sheet("", RPMS, KW, TORQUES), "--torque-column 2 --torque-unit KW"),
    "in lb-ft.": (sheet("rpm,Torque (Nm)", RPMS, LB_FT), "--torque-unit lbft"),
    "torque in lb-in": (sheet("rpm,Torque in-lbs", RPMS, LB_FT * 12), ""),
    "lb-ft' as torque in lb-ft": (sheet("rpm,Torque in lb-ft", RPMS, LB_FT), ""),
    "torque in daNm": (sheet("tr/min,Couple m.daN", RPMS, TORQUES / 10), ""),
    "torque in kNm": (sheet("rpm,Torque kN·m", RPMS, TORQUES / 1000), ""),
    "as rpm x10,": (sheet("RPMx10,Nm", RPMS / 10, TORQUES), ""),
    "as rpm x100,": (sheet("Engine speed (10² rpm),Nm", RPMS / 100, TORQUES), ""),
    "as rpm x1000,": (sheet('"rpm x 1,000",Nm', RPMS / 1000, TORQUES), ""),
    "column 1 as rpm x10,": (sheet("Torque against rpm x10\n", RPMS / 10, TORQUES), ""),
    "Hz)' as rpm,": (sheet("RPM (100 Hz),Nm", RPMS, TORQUES), ""),
    "as rev/s": (sheet("rev/s,Nm", RPMS / 60, TORQUES), ""),
    "in 0.1 Nm, the one": (sheet("rpm,Torque (Nm x10),kW", RPMS, TORQUES * 10, KW), ""),
    "torque in 3 Nm": (sheet("rpm,Torque %", RPMS, TORQUES / 3), "--torque-unit 3Nm"),
    "column 3, 'kW'": (sheet("rpm,Torque (% of 300 Nm),kW", RPMS, TORQUES / 3, KW), ""),
    "(hp)' as power in hp": (sheet("rpm,Pk Power (hp)", RPMS, HP), ""),
    "cat' as torque": (sheet("rpm,RX10 Nm w/ cat", RPMS, TORQUES), ""),
    "so that is assumed": (sheet("Run 10 of the 286 hp car w/o cat\n", RPMS, TORQUES), ""),
    "left out: 2, from line 16": (
        sheet("s,RPM,Nm", RPMS / 900, RPMS, TORQUES) + "-----\nMAX:,7000,300\nMIN:,1000,99\n",
        "",
    ),
    "left out: 3": (sheet("rpm,Nm", RPMS, TORQUES) + "\nAvg.,250\nMaximum\n7000,300\n", ""),
    "column 2 as rpm": (sheet("", TORQUES, RPMS), "--rpm-column 2"),
}


@pytest.mark.parametrize("said", CLEAR)
def test_every_layout_and_unit_gives_the_same_engine_and_says_how(imported, said):
    text, options = CLEAR[said]
    engine, out = imported(text, *options.split())
    assert said in out
    assert torques_of(engine, RPMS) == pytest.approx(TORQUES, rel=1e-4)
    assert engine.peak_torque == pytest.approx(300, rel=1e-4)
    assert (engine.idle_speed, engine.max_speed) == pytest.approx((104.72, 733.04), rel=1e-4)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            sheet("", RPMS, HP, LB_FT),
            "",
            "suggest torque in lb-ft in column 3. Settle it with --torque-column",
        ),
        (sheet("rpm,power", RPMS, HP), "", "does not give its unit. Settle it with --torque-unit"),
        (sheet("rpm,torque,afr", RPMS, TORQUES, RPMS * 0 + 13), "", "does not give its unit"),
        (sheet("rpm,torque (oz-in)", RPMS, TORQUES), "", "unknown unit 'oz-in'"),
        (sheet("All in lb-ft\n", RPMS, LB_FT), "", "the text above it mentions lb-ft"),
        (sheet("rpm,Before Nm,After Nm", RPMS, TORQUES, TORQUES * 1.1), "", "several columns give"),
        (sheet("Speed (mph),Nm", RPMS / 50, TORQUES), "", "export the run against rpm"),
        (sheet("km/h,Nm", RPMS / 50, TORQUES), "--rpm-column 1", "is a road speed"),
        (sheet("mph,Tach,Nm", RPMS / 50, RPMS, TORQUES), "", "no heading says rpm"),
        (sheet("rpm,Torque lbs", RPMS, LB_FT), "", "unknown unit 'lbs'"),
        (sheet("rpm,Torque in lbs", RPMS, LB_FT), "", "unknown unit 'lbs'"),
        (sheet("rpm,Torque N.mm", RPMS, TORQUES * 1000), "", "unknown unit 'n mm'"),
        (sheet("rpm,Torque %", RPMS, TORQUES / 3), "", "is a percentage"),
        (sheet("rpm,Nm x10", RPMS, TORQUES / 10), "", "could be '10 Nm' or '0.1 Nm'"),
        (sheet("rpm,Torque x10", RPMS, TORQUES / 10), "", "has a factor"),
        (sheet("rpm,Power hp (kW)", RPMS, HP), "", "names both hp and kW"),
        (sheet("rpm,Power w/ filter", RPMS, HP), "", "--torque-unit"),
        (sheet("Power in hp\n", RPMS, HP), "", "the text above it mentions hp"),
        (sheet("Power curve of May\n", RPMS, HP), "", "the text above it mentions power"),
        (sheet("Torque in % of peak\n", RPMS, TORQUES / 3), "", "mentions 'in %'"),
        (sheet("RPM x1000,Nm", RPMS, TORQUES), "", "when it is read as rpm x1000"),
        (sheet("", TORQUES, RPMS), "", "looks more like the rpm. Settle it with --rpm-column"),
        (sheet("rpm,Nm", RPMS / 1000, TORQUES), "", "head it RPM x1000"),
        (sheet("rpm,Nm", [*RPMS, *RPMS], [*TORQUES, *TORQUES * 0.7]), "", "more than one run"),
        (sheet("rpm,Nm", RPMS, TORQUES * 0), "", "its peak, 0, is outside"),
        (sheet("rpm,Nm", RPMS[:1], TORQUES[:1]), "", "at least two rows"),
        (sheet("", RPMS, TORQUES), "--torque-column 0", "no column 0; its columns are 1 to 2"),
        (sheet("", RPMS, TORQUES), "--torque-unit lb-fr", "did you mean 'lb-ft'"),
        (sheet("", RPMS, TORQUES), "--axle 0", "--axle does not apply"),
    ],
)
def test_a_doubt_names_its_cause_and_writes_nothing(imported, text, options, message):
    engine, err = imported(text, *options.split())
    assert not engine
    assert message in err


@pytest.mark.parametrize("rest", ["0|60\n", ""])
def test_a_luts_rows_below_rest_only_set_the_torque_there(imported, rest):
    text = f"-5000|400\n-1000|20\n{rest}1000|100\n6000|200\n"
    engine, out = imported(text, name="power.lut")
    assert "Rows below 0 rpm left out: 2" in out
    assert torques_of(engine, np.array([0, 500, 6000])) == pytest.approx([60, 80, 200], rel=1e-4)
    assert engine.peak_torque == 200


@pytest.mark.parametrize("noise", [0.0, 4.0])
def test_thousands_of_rows_become_a_few_points_near_the_true_curve(imported, noise):
    rpms = np.linspace(0, 9000, 5000)
    true = 200 + 60 * np.sin(rpms / 3000) + 12 * np.sin(rpms / 500)
    measured = true + np.random.default_rng(1).normal(0, noise, len(rpms))
    engine, out = imported(sheet("rpm,Nm", rpms, measured))
    errors = np.abs(torques_of(engine, rpms) - true)
    assert errors.max() < (2.5 if noise else 1.0)
    assert ("smoothed" in out) == bool(noise)
    assert f"within {np.abs(torques_of(engine, rpms) - measured).max():.2f} N m" in out
    assert engine.idle_speed == load_vehicle("coupe").engine.idle_speed


def test_the_engine_then_gains_speed_as_the_sheet_says(imported):
    engine, _ = imported(sheet("rpm,hp", RPMS, HP))
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    car = add_vehicle(scene, load_vehicle("car.toml").params, Start(position=(0, 0.55, 0)))
    car.tune("autobox.pull_away", "never")
    car.drive(throttle=1.0)
    speeds = []
    for _ in range(200):
        scene.step(1 / 1000)
        speeds.append(car.read()["engine_speed"])
    wanted = np.interp(np.array(speeds[:-1]) * 30 / math.pi, RPMS, TORQUES)
    assert engine.inertia * np.diff(speeds) * 1000 == pytest.approx(wanted, rel=0.005)


def test_a_vehicle_keeps_its_comments_and_trailer_and_changes_in_place_only_by_force(jounce):
    shutil.copy(VEHICLES / "truck.toml", "mine.toml")
    before = Path("mine.toml").read_text()
    command = "import", SAMPLES / "dyno.csv", "--into", "mine.toml", "-o", "mine.toml"
    assert "--force" in jounce(*command)[2]
    assert Path("mine.toml").read_text() == before
    assert jounce(*command, "--force", "--set", "engine.inertia=2.5")[0] == 0
    assert Path("mine.toml").read_text().splitlines()[0] == before.splitlines()[0]
    truck = load_vehicle("mine.toml")
    assert (truck.engine.inertia, truck.trailer) == (2.5, load_vehicle("truck").trailer)
    assert truck.engine.peak_torque == pytest.approx(160 * 1.355818, rel=1e-5)


def test_a_curve_needs_a_vehicle_with_an_engine(jounce, imported):
    assert "--into" in jounce("import", SAMPLES / "dyno.csv", "-o", "car.toml")[2]
    assert "has no engine" in imported(sheet("", RPMS, TORQUES), into="trailer")[1]


@pytest.mark.skipif(not SHARED_FILES.is_dir(), reason="others' files are not part of the project")
@pytest.mark.parametrize(
    ("name", "reading"), [("SV650.csv", "59.0 N m at 8,269 rpm"), ("e36_m3_power.lut", "331.0 N m")]
)
def test_real_curves(imported, name, reading):
    engine, out = imported((SHARED_FILES / name).read_text(), name=name)
    assert f"Peak torque {reading}" in out
    assert engine.peak_torque == pytest.approx(float(reading.split()[0]), abs=0.05)
