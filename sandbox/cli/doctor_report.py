"""What ``jounce doctor`` prints."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sandbox.analysis.doctor.examination import figures_for
from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.doctor.fixes import assignments_of
from sandbox.analysis.doctor.wording import (
    as_options,
    cells_of,
    evidence_of,
    sentence_of,
    values_of,
)
from sandbox.analysis.figures.sheet import caveats_on
from sandbox.cli.doctor_cases import Case

VERSION = 1
_MOST_SHEETS = 4  # Of one case, as text.
_MOMENT = 0.5  # s


def as_json(cases: list[Case]) -> str:
    """Return one object, with every case's findings and every vehicle's figures."""
    vehicles = [
        {
            "file": case.file,
            "id": it.placed.id,
            "name": it.placed.entrant.document.name,
            "figures": {figure.name: figure.value for figure in figures_for(it)},
            "caveats": caveats_on(it.params),
        }
        for case in cases
        for it in case.examination.patients
    ]
    findings = [_data_of(case, it) for case in cases for it in case.findings]
    report = {"version": VERSION, "findings": findings, "vehicles": vehicles}
    return msgspec.json.encode(report, enc_hook=lambda number: number.item()).decode()


def _data_of(case: Case, finding: Finding) -> dict[str, Any]:
    examination, step, fix = case.examination, finding.step, finding.fix
    return msgspec.structs.asdict(finding) | {
        "message": sentence_of(finding, examination.subject_of(finding)),
        "file": case.file,
        "set": assignments_of(fix, examination.scene, examination.cast) if fix else [],
        "seconds": None if step is None else step / examination.scene.rate,
    }


def as_text(cases: list[Case]) -> str:
    """Return each case's figures, and then its findings."""
    return "\n\n".join("\n".join(_lines(it)) for it in cases)


def _when(finding: Finding, rate: float) -> str:
    """Give both ends of a long event, as its words are of its worst moment."""
    if finding.step is None:
        return ""
    start, end = finding.step / rate, (finding.last_step or finding.step) / rate
    return f" from {start:.2f} to {end:.2f} s" if end - start > _MOMENT else f" at {start:.2f} s"


def _lines(case: Case) -> Iterator[str]:
    examination = case.examination
    yield f"{case.file}, at {1.0 / examination.step:g} Hz"
    for patient in examination.patients[:_MOST_SHEETS]:
        yield f"\n{patient.placed.entrant.document.name}"
        for figure in figures_for(patient):
            title, cells = cells_of(figure)
            if {*cells} != {"-"}:
                row = "".join(f" {it:>8}" for it in cells)
                yield f"  {title:<26}{row}" + f"   by {figure.by}" * bool(figure.by)
        yield from (f"  {it}" for it in caveats_on(patient.params))
    if (others := len(examination.patients) - _MOST_SHEETS) > 0:
        yield f"\n--json has the figures of {others} more."
    for it in case.findings:
        when = _when(it, examination.scene.rate)
        yield f"\n{it.severity}{when}: {sentence_of(it, examination.subject_of(it))}"
        if it.evidence:
            yield f"  Evidence: {evidence_of(it)}"
        if it.fix:
            how = as_options(assignments_of(it.fix, examination.scene, examination.cast))
            how = how or f"on id {it.fix.owner}, {', '.join(values_of(it.fix))}"
            yield f"  Fix: {it.fix.label}: {how}"
        elif it.parameter:
            yield f"  Parameter: {it.parameter}"
    if not case.findings:
        yield "\nNothing is amiss."
