"""``jounce import`` of ``.tir`` files, checked by running the compiled tires on the rig."""

import re
from pathlib import Path

import numpy as np
import pytest

from sandbox import load_vehicle
from sandbox.documents.parts.tir_file import read_tir
from sandbox.timeline.tire_rig import TireRig
from tests.places import SAMPLES

TEXT = (SAMPLES / "tire.tir").read_text()
LOAD = 3311  # N, on each of the coupe's wheels.


def tire_with(**values):
    text = TEXT
    for key, value in values.items():
        text = re.sub(rf"(?m)^{key} .*\n", "", text) + f"{key} = {value}\n" * (value is not None)
    Path("it.tir").write_text(text)
    return Path("it.tir")


def pacejka(x, stiffness, c, d, e):
    b = stiffness / (c * d)
    return d * np.sin(c * np.arctan(b * x - e * (b * x - np.arctan(b * x))))


def worst_errors(vehicle):
    """Compare the kernels with the sample's coefficients, as the textbook puts them together."""
    rig, excess = TireRig(vehicle.params).curves(LOAD, 1.0), LOAD / 4000 - 1
    slips, along, angles, across = (it[:, 0] for it in rig)
    stiffness = LOAD * (21 + 2 * excess) * np.exp(-0.2 * excess)
    x = pacejka(slips, stiffness, 1.6, LOAD * (1.15 - 0.08 * excess), 0.35 + 0.1 * excess)
    stiffness = 18 * 4000 * np.sin(2 * np.arctan(LOAD / (1.7 * 4000)))
    y = pacejka(np.tan(angles), stiffness, 1.35, LOAD * (1.02 - 0.12 * excess), -0.7 - 0.4 * excess)
    return abs(along - x).max() / x.max(), abs(across - y)[angles < np.radians(15)].max() / y.max()


@pytest.mark.parametrize(
    ("model", "row", "limits"),
    [("magic_formula", "Magic Formula", (0.02, 1e-4)), ("physx", "PhysX's tire", (0.05, 0.03))],
)
def test_each_model_follows_the_file_as_well_as_it_says(jounce, model, row, limits):
    out = jounce("import", tire_with(), "--into", "coupe", "-o", "a.toml", "--tire-model", model)[1]
    car = load_vehicle("a.toml")
    errors = worst_errors(car)
    assert np.less(errors, limits).all()
    said = re.findall(r"\(([\d.]+)%\)", next(it for it in out.splitlines() if it.startswith(row)))
    assert [float(it) / 100 for it in said[:2]] == pytest.approx(errors, abs=0.003)
    assert ("magic_formula" in car.components) == (model == "magic_formula")
    tire = car.wheels[0].tire
    assert model != "physx" or (len(tire.friction_vs_slip), len(tire.load_filter)) == (3, 2)
    assert tire.camber_stiffness == pytest.approx(0.9 * LOAD)
    assert tire.trail == pytest.approx(0.325 * LOAD / 4000 * 0.10086, rel=1e-3)
    assert jounce("run", "--vehicle", "a.toml", "--seconds", 1)[0] == 0


def test_an_axle_can_have_a_tire_of_its_own(jounce):
    out = jounce("import", tire_with(), "--into", "coupe", "-o", "a.toml", "--axle", 1)[1]
    assert "the other wheels change to it too" in out
    pairs = zip(load_vehicle("a.toml").wheels, load_vehicle("coupe").wheels, strict=True)
    assert [new == old for new, old in pairs] == [True, True, False, False]


def test_units_signs_scales_and_pressure_are_applied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clean = read_tir(tire_with())
    other = read_tir(
        tire_with(
            LENGTH="'mm'",
            UNLOADED_RADIUS=325,
            FORCE="'kN'",
            FNOMIN=4,
            PKY1=18,
            PDY1=-1.02,
            PDY2=0.12,
        )
    )
    assert other.sideways(3000) == pytest.approx(clean.sideways(3000))
    assert other.trail(3000) == pytest.approx(clean.trail(3000))
    scaled = read_tir(tire_with(LMUX=0.5, INFLPRES=330000))
    assert scaled.lengthwise(4000).peak == pytest.approx(4000 * 1.15 * 0.5 * 0.95)
    older = read_tir(tire_with(FITTYP=6, PHY3=0.02, PVY3=-0.3))
    assert older.camber_stiffness(4000) == pytest.approx(
        0.02 * clean.sideways(4000).stiffness + 1200
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"FITTYP": 51}, "for motorcycles"),
        ({"PKY1": None}, "PKY1 is missing"),
        ({"PKY2": 0}, "no usable grip or stiffness"),
        ({"FNOMIN": 100}, "rated for 100 N, and a wheel's rest_load is 3,311 N"),
        ({"LENGTH": "'furlong'"}, "LENGTH: unknown unit 'furlong'"),
        ({"PDX1": "1\nPDX1 = 2"}, "gave it another value"),
        ({"PDX1": "high"}, "PDX1: 'high' is not a number"),
    ],
)
def test_a_file_that_makes_no_tire_is_refused(jounce, values, message):
    assert message in jounce("import", tire_with(**values), "--into", "coupe", "-o", "a.toml")[2]
    assert not Path("a.toml").exists()


def test_wild_coefficients_are_fitted_or_refused_and_never_crash(jounce):
    random, fitted = np.random.default_rng(4), 0
    keys = [*re.findall(r"(?m)^([PLQ][A-Z]{2}[\dXY]) ", TEXT), "LFZO", "PPY2", "LCX", "LKY"]
    for _ in range(40):
        values = {it: random.choice([0, -1, 0.3, 2.5, 40, 1e8]) for it in random.choice(keys, 2)}
        status, out, err = jounce(
            "import", tire_with(**values), "--into", "saloon", "-o", "a.toml", "--force"
        )
        assert ("it.tir" in err) if status else ("nan" not in out), values
        fitted += not status
    assert 5 < fitted < 40
