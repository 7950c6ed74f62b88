"""Writes logs as a game would, and imports them as a user would."""

import csv
import json

import numpy as np
from typer.testing import CliRunner

from sandbox.cli.main import app, spelled_out
from sim.parameters.validation import plain
from tests.parity.runner import tuning_of


def jounce(*words):
    return CliRunner().invoke(app, spelled_out([str(it) for it in words]), catch_exceptions=False)


def write_rows(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value)


def case_as_log(folder, path):
    """Join a case's commands to its trace, and return the arguments that import that."""
    case = json.loads((folder / "case.json").read_text())
    rows = list(csv.DictReader((folder / "trace.csv").read_text().splitlines()))
    for row in rows:
        for command in case["commands"]:
            if command["step"] < round(float(row["t"]) / case["dt"]):
                row |= {it: command[it] for it in command.keys() - {"step", "gear", "thrust"}}
                row |= {"gear_request": command["gear"]} if "gear" in command else {}
                row |= dict(zip(("thrust_0", "thrust_1"), command.get("thrust", ()), strict=False))
    tuning = tuning_of(case, 1.0) | {
        "solver.type": case["solver"]["type"].lower(),
        "actors.0.shapes.0.material.tire_friction": np.max(
            [it["friction"] for it in case["ground"]]
        ),
    }
    words = [write_rows(path, rows), "--vehicle"]
    words += [folder / case["vehicle"][it] for it in ("base", "drivetrain")]
    if (block := case["vehicle"]["differential"]) in ("four_wheel", "tank"):
        words.append(f"--differential={block}")
    return words + [f"--set={path}={as_toml(plain(it))}" for path, it in tuning.items()]
