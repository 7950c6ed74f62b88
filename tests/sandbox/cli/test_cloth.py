"""Cloth on the command line."""

import re

import pytest


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("strech = 3", "cloths.0.*strech.*stretch"),
        ("density = nan", "cloths.0.density"),
        ("pressure = 5", "cloths.0.pressure.*closed mesh"),
        ('pins = [{ actor = "pole" }]', "cloths.0.pins.0.actor.*pole"),
        ("pins = [{ low = [5, 5, 5] }]", "cloths.0.pins.0.*holds no point"),
        ('geometry = { type = "rectangle", points = [5000, 5000] }', "cloths.0.geometry.*200,000"),
        (
            'geometry = { type = "mesh", vertices = [[0, 0, 0]], triangles = [[0, 1, 2]] }',
            "cloths.0.geometry",
        ),
        ('colours = ["red"]', "cloths.0.colours.0"),
    ],
)
def test_a_mistake_in_a_file_is_named(entry, words, tmp_path, jounce):
    (path := tmp_path / "bad.toml").write_text(
        f'format = "jounce-scene"\nversion = 1\n[[cloths]]\n{entry}'
    )
    for command in "doctor", "run":
        status, _, printed = jounce(command, path, "--seconds", 0.1)
        assert status and re.search(f"bad.toml.*{words}", printed)


def test_the_doctor_gives_a_fix_that_can_be_set(jounce):
    _, printed, _ = jounce("doctor", "barrel", "--seconds", 0, "--set", "cloths.0.max_rate=500")
    (fix,) = re.findall(r"--set (cloths\S+)", printed)
    assert jounce("doctor", "barrel", "--seconds", 0, "--strict", "--set", fix)[0] == 0
