"""``jounce measure``: its table, JSON, report, checks and recordings."""

import codecs
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from sandbox.analysis.plots import Curve, Plot
from sandbox.analysis.proving.catalogue import FIGURES, MANOEUVRES
from sandbox.analysis.svg import svg_of
from sandbox.cli import screens
from sandbox.documents.files import VEHICLES
from sandbox.timeline.recording import Recording
from tests.places import HATCHBACK, SAMPLES

CHECK = SAMPLES / "check_v1.toml"
HEADER = 'format = "jounce-check"\nversion = 1\n'


def test_the_table_and_the_json_agree_and_say_what_is_missing(jounce):
    asked = "measure", "saloon", "kart", "--only", "Time-To-100,braking"
    status, table, _ = jounce(*asked)
    saloon, kart = json.loads(jounce(*asked, "--json")[1])["vehicles"]
    rows = {it[0]: it[2:] for it in map(str.split, table.splitlines()) if it}
    assert status == 0 and rows["time_to_100"] == [
        f"{saloon['figures']['time_to_100']:.2f}",
        "\N{EN DASH}",
    ]
    assert kart["figures"]["time_to_100"] is None
    assert f"Kart, time_to_100: {kart['remarks']['time_to_100']}" in table
    assert list(kart["figures"]) == [it for it in rows if it in FIGURES]


def test_a_likely_mistake_is_told_beside_the_figures(jounce):
    asked = "measure", "saloon", "--only=acceleration"
    assert not jounce(*asked)[2]
    assert "is that in rpm?" in jounce(*asked, "--set", "engine.max_speed=6500")[2]


def test_physx_files_come_in_pairs_and_a_set_acts_on_every_vehicle(jounce):
    asked = "measure", *HATCHBACK, "saloon", "saloon", "--only=braking", "--json"
    dry = json.loads(jounce(*asked)[1])["vehicles"]
    icy = json.loads(jounce(*asked, "--set", "friction=0.2", "--set", "rate=120")[1])["vehicles"]
    assert len({it["name"] for it in dry}) == 3 and {it["rate"] for it in icy} == {120}
    for before, after in zip(dry, icy, strict=True):
        assert after["figures"]["braking_distance"] > 3 * before["figures"]["braking_distance"]


def test_the_report_is_one_file_with_every_figure_and_a_curve_for_each_vehicle(jounce):
    name = "<script>alert(1)</script> & co"
    text = (VEHICLES / "saloon.toml").read_text()
    Path("car.toml").write_text(text.replace('"Saloon"', f'"{name}"'))
    assert jounce("measure", "car.toml", "kart", "--report", "out.html")[0] == 0
    page = Path("out.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|<link|src=|href=|url\(", page) and len(page) < 500_000
    assert all(f"<td>{it}<" in page for it in FIGURES)
    sections = page.split("<h2>")[1:]
    assert [it.partition("<")[0] for it in sections] == [it.title for it in MANOEUVRES.values()]
    for section in sections:
        plot = ElementTree.fromstring(re.search("<svg.*?</svg>", section)[0])
        assert [it.text for it in plot.findall("{*}text")][-2:] == [name, "Kart"]


def test_a_plot_puts_its_points_where_its_axes_say():
    line = Curve("", [0, 10, np.nan, 20, 40], [5, 15, np.nan, 10, 25])
    plot = ElementTree.fromstring(svg_of(Plot("", "", "", [line])))
    runs = plot.findall("{*}path")[-1].get("d").replace("h0", "").split("M")[1:]
    (_, _, x, y), _ = (map(float, it.split()) for it in runs)
    ticks = {(it.get("text-anchor"), it.text): it for it in plot.findall("{*}text")}
    assert x == pytest.approx(float(ticks["middle", "10"].get("x")), abs=1)
    assert y == pytest.approx(float(ticks["end", "15"].get("y")) - 4, abs=1)


@pytest.mark.parametrize("values", [[], [0, 0], [np.nan], [1e30, 1e30], [1e-20, 2e-20]])
def test_a_plot_of_next_to_nothing_is_drawn(values):
    drawn = svg_of(Plot("", "", "", [Curve("", values, values)], to_scale=True))
    assert "nan" not in drawn and len(ElementTree.fromstring(drawn).findall("{*}text")) < 30


def test_a_check_fails_on_a_figure_out_of_range_or_missing(jounce):
    asked = "--check", CHECK, "--only", "braking"
    status, _, err = jounce("measure", "saloon", *asked)
    assert (status, err) == (0, "Checks passed: 3 of 3\n")

    weak = "--set", "brake.torque=700", "--json", "--report", "out.html"
    status, out, err = jounce("measure", "saloon", "kart", *asked, *weak)
    saloon, kart = json.loads(out)["vehicles"]
    assert status == 1 and list(saloon["failures"]) == ["braking_distance", "braking_deceleration"]
    assert "Saloon: braking_distance should be at most 55.5 m, but is " in err
    assert "4 to 8 s, but it reaches only" in kart["failures"]["time_to_100"]
    assert '<p class="bad">Kart: time_to_100 should' in Path("out.html").read_text(encoding="utf-8")


def test_a_check_file_as_windows_saves_it_reads_the_same(jounce):
    text = (
        CHECK.read_text().replace("\n", "\r\n").replace("time_to", "Time_To").replace("max", "MAX")
    )
    Path("check.toml").write_bytes(codecs.BOM_UTF8 + text.encode())
    status, _, err = jounce("measure", "saloon", "--check", "check.toml", "--only", "braking")
    assert (status, err) == (0, "Checks passed: 3 of 3\n")


@pytest.mark.parametrize(
    "text, cause",
    [
        (HEADER, "it checks nothing"),
        (HEADER + "top_sped = { min = 1 }", "did you mean 'top_speed'"),
        (HEADER + "top_speed = {}", "top_speed: give a min, a max or both"),
        (HEADER + "top_speed = { min = 9, max = 2 }", "above the max"),
        (HEADER + "top_speed = { min = nan }", "top_speed.min"),
        (HEADER + "top_speed = 200", "top_speed"),
        (HEADER.replace("1", "2") + "top_speed = { min = 1 }", "version"),
        ("top_speed = { min = 1 }", 'format = "jounce-check"'),
    ],
)
def test_a_bad_check_file_is_refused_before_any_driving(jounce, text, cause):
    Path("check.toml").write_text(text)
    status, out, err = jounce("measure", "saloon", "--check", "check.toml")
    assert status and not out and "check.toml" in err and cause in err


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--only", "brakeing"], "did you mean 'braking'"),
        (["--report", "car.toml"], "end the name with .html"),
        (["--report", "kept.html"], "--force"),
        (["--report", "absent/out.html"], "absent"),
        (["--record", "kept.html"], "not a folder"),
        (["--watch", "lap", "kart"], "give one vehicle"),
        (["--check", "absent.toml"], "absent.toml"),
    ],
)
def test_a_bad_option_is_refused_before_any_driving(jounce, arguments, cause):
    shutil.copy(VEHICLES / "saloon.toml", "car.toml")
    Path("kept.html").write_text("mine")
    status, out, err = jounce("measure", "car.toml", *arguments)
    assert status and not out and cause in err
    assert Path("kept.html").read_text() == "mine"


def test_recordings_are_named_by_vehicle_and_verify(jounce):
    asked = "measure", "saloon", "kart", "--only", "braking", "--record", "runs"
    assert jounce(*asked)[0] == 0
    names = sorted(it.name for it in Path("runs").iterdir())
    assert names == ["kart-braking.mcap", "saloon-braking.mcap"]
    assert jounce("verify", "runs/kart-braking.mcap")[0] == 0
    recording = Recording(Path("runs/saloon-braking.mcap"))
    first, last = (recording.frame(recording.steps[i]).vehicles["speed"][0] for i in (1, -1))
    assert first > 27 and abs(last) < 0.5
    assert "--force" in jounce(*asked)[2]


def test_watching_hands_the_window_that_manoeuvre(jounce, monkeypatch):
    shown = []
    monkeypatch.setattr(screens, "open_window", lambda _, load: shown.append(load(None)))
    status, _, err = jounce("measure", "saloon", "--watch", "braking")
    assert shown[0].document.name == "Saloon: braking"
    assert status and "no display" in err


def test_a_rate_whose_traces_would_fill_the_memory_is_refused(jounce):
    status, _, error = jounce("measure", "saloon", "--set", "rate=10000")
    assert status and "game.rate: is 10000 Hz" in error
