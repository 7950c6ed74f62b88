"""Reads and examines each file that ``jounce doctor`` is given."""

from functools import reduce
from pathlib import Path
from typing import NamedTuple

from sandbox.analysis.doctor.examination import Examination, in_order
from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.doctor.treatment import examined, treated
from sandbox.analysis.doctor.wording import values_of
from sandbox.analysis.drive.findings import drive_findings
from sandbox.cli import options
from sandbox.cli.prepare import compile_engine, paired, read_vehicle, tell
from sandbox.documents import vehicle_file
from sandbox.documents.cast import cast_of
from sandbox.documents.checks import check_names
from sandbox.documents.files import SCENES, VEHICLES, blaming, bundled_names, locate
from sandbox.documents.overrides import overridden, vehicle_overridden
from sandbox.documents.scene_file import load_scene
from sandbox.documents.toml_files import read_toml
from sandbox.documents.toml_writing import write_document
from sandbox.errors import InputError
from sandbox.timeline.recording import Recording, is_recording
from sandbox.timeline.replay import Replay
from sim.parameters.paths import unknown_name


class Case(NamedTuple):
    """One vehicle, scene or recording."""

    file: str
    examination: Examination
    findings: list[Finding]


def cases_of(
    files: list[str], overrides: list[str], seconds: float, exportable: bool, out: Path | None
) -> list[Case]:
    """Examine each. JSON files go in pairs. With ``out``, the findings are those that are left."""
    groups = paired(files)
    kinds = [_kind_of(it[0]) for it in groups]
    if out and kinds != ["vehicle"]:
        raise InputError("--output: it writes one vehicle, so give one vehicle and nothing else")
    if overrides and "recording" in kinds:
        raise InputError("--set does not apply to a recording")
    cases = []
    for kind, names in zip(kinds, groups, strict=True):
        if kind == "vehicle":
            cases.append(_of_vehicle(names, overrides, exportable, out))
        elif kind == "scene":
            cases.append(_of_scene(names[0], overrides, seconds, exportable))
        else:
            cases.append(_of_recording(names[0], exportable))
    return cases


def _kind_of(name: str) -> str:
    if name.lower().endswith(".json"):
        return "vehicle"
    if is_recording(Path(name)):
        return "recording"
    vehicles, scenes = bundled_names(VEHICLES), bundled_names(SCENES)
    try:
        path = locate(name, VEHICLES if name.lower() in vehicles else SCENES, "")
    except InputError:
        known = unknown_name(name, [*vehicles, *scenes], "bundled vehicle or scene")
        raise InputError(f"there is no file {name!r}, and it is an {known}") from None
    said = str(read_toml(path).get("format", vehicle_file.FORMAT)).lower()
    return "scene" if "scene" in said else "vehicle"


def _of_vehicle(names: list[str], overrides: list[str], exportable: bool, out: Path | None) -> Case:
    vehicle = reduce(vehicle_overridden, overrides, read_vehicle(names)[0])
    with blaming(names[0]):
        if out:
            vehicle, fixes = treated(vehicle, exportable)
            write_document(out, vehicle)
            for fix in fixes:
                tell(f"{fix.label}: {', '.join(values_of(fix))}")
            tell(f"Wrote {out}, with {len(fixes)} fix{'es' * (len(fixes) != 1)}")
        examination = examined(vehicle, exportable)
        return Case(str(out or names[0]), examination, examination.findings())


def _of_scene(name: str, overrides: list[str], seconds: float, exportable: bool) -> Case:
    scene = reduce(overridden, overrides, load_scene(name))
    steps = options.steps_in(seconds, scene.rate, "--seconds")
    with blaming(name):
        check_names(scene)
        examination = Examination(scene, cast_of(scene), exportable=exportable)
        findings = examination.findings()
        if steps:
            compile_engine()
            findings += map(examination.restricted, drive_findings(scene, seconds))
    return Case(name, examination, in_order(findings))


def _of_recording(name: str, exportable: bool) -> Case:
    """Question the parameters as they are at its end."""
    replay = Replay(Recording(Path(name)))
    for notice in replay.notices:
        tell(notice)
    tuning = replay.frame(replay.steps[-1]).tuning
    examination = Examination(replay.document, replay.cast, tuning, exportable)
    compile_engine()
    happened = map(examination.restricted, drive_findings(replay))
    return Case(name, examination, in_order([*examination.findings(), *happened]))
