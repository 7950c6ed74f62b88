"""One standard for every command that writes: nothing is replaced unasked, or left half written."""

import os
from pathlib import Path

import pytest
import typer

from sandbox.cli.main import app
from tests.places import SAMPLES

RECORDING = SAMPLES / "recording_v1.mcap"
SMALL = "--size", "320x200"
WHOLE = {  # By the file that each writes.
    "run.csv": ("run", "skid_pad", "--seconds", 0.1, "--csv", "run.csv"),
    "shot.png": ("shot", "skid_pad", "--at", 0, *SMALL, "-o", "shot.png"),
    "table.csv": ("export", RECORDING, "-o", "table.csv"),
    "lap-00000.png": ("export", RECORDING, "--fps", 0.01, *SMALL, "-o", "lap.png"),
    "engine.toml": ("import", SAMPLES / "dyno.csv", "--into", "coupe", "-o", "engine.toml"),
    "tire.toml": ("import", SAMPLES / "tire.tir", "--into", "coupe", "-o", "tire.toml"),
}
COMMANDS = WHOLE | {"run.mcap": ("run", "skid_pad", "--seconds", 0.1, "--record", "run.mcap")}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_is_replaced_only_by_force(jounce, name):
    Path(name).write_bytes(b"mine")
    status, _, err = jounce(*COMMANDS[name])
    assert status and "--force" in err and Path(name).read_bytes() == b"mine"
    assert jounce(*COMMANDS[name], "--force")[0] == 0
    assert Path(name).stat().st_size > 100 and [*Path().iterdir()] == [Path(name)]


@pytest.mark.parametrize("name", WHOLE)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(jounce, monkeypatch, name):
    def fail(_):
        raise OSError(28, "No space left on device")

    Path(name).write_bytes(b"mine")
    monkeypatch.setattr(os, "fsync", fail)
    assert f"{name}: No space left" in jounce(*COMMANDS[name], "--force")[2]
    assert Path(name).read_bytes() == b"mine" and [*Path().iterdir()] == [Path(name)]


def test_every_command_spells_its_output_alike():
    commands = typer.main.get_command(app).commands.values()
    spellings = {tuple(it.opts) for each in commands for it in each.params if "-o" in it.opts}
    assert spellings == {("-o", "--output")}


@pytest.mark.parametrize("command", [("import", "a.obj"), ("new",), ("migrate", "--template")])
def test_a_missing_folder_is_named_before_any_work(jounce, command):
    Path("a.obj").write_text("v 0 0 0\n")  # Reading it would fail.
    status, _, err = jounce(*command, "-o", "gone/out.toml")
    assert status and "gone/out.toml: there is no folder gone" in err
