"""``jounce import`` of files that could be taken for others, or that are for another job."""

import json
from pathlib import Path

import pytest

from sandbox import load_vehicle
from tests.places import SAMPLES
from tests.sandbox.documents.old_cars import old_car
from tests.worlds import HEADER, circle, track_text

RING = track_text(circle())
DEGREES = "".join(f"{45.6 + y:.6f},{9.3 + x:.6f}\n" for x, y in circle(0.004))
TRACE = "".join(f"{i},{it}\n" for i, it in enumerate(DEGREES.split()))


@pytest.mark.parametrize(
    "title", ["V 8 dyno run", "v 8 5.0 2019", "Solid lifters, Facet pump", "glTF of it to follow"]
)
def test_a_title_does_not_make_a_table_a_mesh(jounce, title):
    Path("a.csv").write_text(f"{title}\nrpm,Nm\n1000,100\n6000,250\n")
    assert jounce("import", "a.csv", "--into", "coupe", "-o", "car.toml")[0] == 0
    assert load_vehicle("car.toml").engine.peak_torque == 250


ASTRAY = {
    "old JSON": ("a.json", json.dumps(old_car()), "", "run jounce migrate a.json -o out.toml"),
    "old TOML": ("a.toml", (SAMPLES / "physx4_v1.toml").read_text(), "", "run jounce migrate"),
    "degrees": ("a.csv", "Latitude,Longitude\n" + DEGREES, "", "are in latitude and longitude;"),
    "a GPS trace": ("a.csv", "time,GPS_Lat,GPS_Lon\n" + TRACE, "", "in latitude and longitude;"),
    "degrees as x and y": (
        "a.csv",
        "y,x\n" + DEGREES,
        "--width 9",
        "If its points are in latitude",
    ),
    "a track into a car": ("a.csv", RING, "--into coupe", "leave out --into"),
    "a bare one": ("a.csv", RING.removeprefix(HEADER), "--into coupe", "leave out --into"),
}


@pytest.mark.parametrize("case", ASTRAY)
def test_a_file_for_another_job_is_pointed_the_right_way(jounce, case):
    name, text, options, message = ASTRAY[case]
    Path(name).write_text(text)
    status, _, err = jounce("import", name, "-o", "out.toml", *options.split())
    assert status and message in err and not Path("out.toml").exists()


def test_a_curve_headed_x_and_y_can_still_go_into_a_car(jounce):
    Path("a.csv").write_text("x,y\n1000,100\n6000,250\n")
    options = "--into", "coupe", "--rpm-column", 1, "--torque-unit", "Nm"
    assert jounce("import", "a.csv", "-o", "car.toml", *options)[0] == 0
    assert load_vehicle("car.toml").engine.peak_torque == 250
