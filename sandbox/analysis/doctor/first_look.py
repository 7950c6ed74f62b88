"""The few findings that are told, unasked, whenever a scene is loaded."""

from sandbox.analysis.doctor import controls, steadiness, units
from sandbox.analysis.doctor.examination import Examination
from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.doctor.fixes import assignments_of
from sandbox.analysis.doctor.wording import as_options
from sandbox.documents.cast import Cast, cast_of
from sandbox.documents.scene_file import SceneDocument
from sim import ParameterError


def all_advice(scene: SceneDocument, cast: Cast | None = None) -> list[str]:
    """Return what may go badly in a scene, each line beginning with whom it concerns."""
    try:
        examination = Examination(scene, cast or cast_of(scene))
        findings = [it for it in examination.loads.on_mass_ratios() if it.severity != "note"]
    except ParameterError:
        return []  # Building the scene refuses it, and says where the mistake is.
    for patient in examination.patients:
        findings += [*units.on_units(patient)] or steadiness.on_springs(patient)
        findings += [*controls.on_driving(patient), *examination.on_game(patient)]
    return [*dict.fromkeys(_line(examination, it) for it in findings)]


def _line(examination: Examination, finding: Finding) -> str:
    line, fix = f"{examination.subject_of(finding)}: {finding.message}", finding.fix
    if fix and finding.kind != "unit_mistake":
        options = as_options(assignments_of(fix, examination.scene, examination.cast))
        line += f"{', or' if finding.kind == 'mass_ratio' else ';'} use {options}"
    return line
